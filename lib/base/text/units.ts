/** Quantities as SimGrid writes them: a number, then a unit that may be left out. */

import { InputError, type Place } from "../errors.ts";

export interface Dimension {
  /** What each unit is worth in the base unit. */
  readonly units: ReadonlyMap<string, number>;
  /** Completes "write it like ...". */
  readonly advice: string;
}

/** Products and quotients of such quantities are finite, and are not zero. */
const LARGEST = 1e100;
const DECIMAL_PREFIXES = ["k", "M", "G", "T", "P", "E", "Z", "Y"];
const BINARY_PREFIXES = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei", "Zi", "Yi"];
const LONG_PREFIXES = ["kilo", "mega", "giga", "tera", "peta", "exa", "zeta", "yotta"];
const NUMBER_AND_UNIT = /^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(\S*)\s*$/;

function multiples(unit: string, worth: number, prefixes: string[], step: number) {
  const units: [string, number][] = [[unit, worth]];
  for (const prefix of prefixes) units.push([prefix + unit, worth *= step]);
  return units;
}

/** The units of time, in seconds. */
export const TIME: Dimension = {
  units: new Map(Object.entries(
    { w: 604800, d: 86400, h: 3600, m: 60, s: 1, ms: 1e-3, us: 1e-6, ns: 1e-9, ps: 1e-12 },
  )),
  advice: '"50us", with one of ps, ns, us, ms, s, m, h, d, w',
};

/** The units of bandwidth, in bytes per second. */
export const BANDWIDTH: Dimension = {
  units: new Map([
    ...multiples("Bps", 1, DECIMAL_PREFIXES, 1000),
    ...multiples("Bps", 1, BINARY_PREFIXES, 1024),
    ...multiples("bps", 0.125, DECIMAL_PREFIXES, 1000),
    ...multiples("bps", 0.125, BINARY_PREFIXES, 1024),
  ]),
  advice: '"125MBps", with Bps (bytes) or bps (bits) after k, M, G, T... or Ki, Mi, Gi, Ti...',
};

/** The units of computing speed, in flops per second. */
export const SPEED: Dimension = {
  units: new Map([
    ...multiples("f", 1, DECIMAL_PREFIXES, 1000),
    ...multiples("flops", 1, LONG_PREFIXES, 1000),
  ]),
  advice: '"2.5Gf", with f after k, M, G, T... or flops after kilo, mega, giga, tera...',
};

/** The value of `text` in base units: finite, and not negative. `subject` names it in messages. */
export function parseQuantity(
  text: string,
  dimension: Dimension,
  subject: string,
  place: Place,
): number {
  const fail = (cause: string) =>
    new InputError(`Cannot use "${text}" as ${subject}: ${cause}`, place);
  const match = NUMBER_AND_UNIT.exec(text);
  if (!match) throw fail(`it is not a number and a unit, write it like ${dimension.advice}`);
  const unit = match[2]!;
  const worth = unit === "" ? 1 : dimension.units.get(unit);
  if (worth === undefined) throw fail(`unknown unit "${unit}", write it like ${dimension.advice}`);
  const value = Number(match[1]) * worth;
  if (value < 0) throw fail("it is negative, remove the sign");
  if (value > LARGEST) throw fail(`it is too large, keep it under ${LARGEST}`);
  if (value > 0 && value < 1 / LARGEST) throw fail(`it is too small, keep it over ${1 / LARGEST}`);
  return Math.abs(value);
}
