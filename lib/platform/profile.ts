/** SimGrid's profiles: the values that a speed, a bandwidth, a latency or a state takes over time. */

import { InputError, type Place } from "../base/mod.ts";

/** A speed is a share of the host's own. A state is up if it is above 0. */
export type Quantity = "speed" | "host state" | "bandwidth" | "latency" | "link state";

export interface Profile {
  /** In rising order. Before the first, the platform's own value holds. */
  readonly dates: readonly number[];
  readonly values: readonly number[];
  /** Each change comes again after this long. It is infinite if none does. */
  readonly periodSeconds: number;
  placeOf(change: number): Place;
}

/** The profile of one quantity of one host or link. */
export interface Variation {
  readonly quantity: Quantity;
  readonly id: number;
  readonly profile: Profile;
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const RANDOM_WORDS = /\b(STOCHASTIC|DET|NORM(AL)?|GAUSS(IAN)?|UNIF(ORM)?|EXP(ONENTIAL)?)\b/;
/** As for the platform's own quantities: their products and quotients stay finite. */
const LARGEST = 1e100;
/** With a shorter period, a run would do nothing but change values. */
const SHORTEST_PERIOD_SECONDS = 1e-9;

interface Loop {
  readonly keyword: string;
  readonly seconds: number;
  readonly place: Place;
}

/**
 * Reads lines of `DATE VALUE`, and at most one `PERIODICITY SECONDS` or `LOOPAFTER SECONDS`.
 * @param start Where the text begins.
 * @param periodicity That of a `<trace>`, which counts if it is above 0.
 */
export function parseProfile(text: string, start: Required<Place>, periodicity = 0): Profile {
  const dates: number[] = [], values: number[] = [], lines: number[] = [], { file } = start;
  let loop: Loop | undefined = periodicity > 0
    ? { keyword: "PERIODICITY", seconds: periodicity, place: start }
    : undefined;
  text.split(/\r\n?|\n/).forEach((whole, index) => {
    const line = whole.replace(/[#%].*/s, "").trim(), place = { file, line: start.line + index };
    if (line === "") return;
    const [first, value] = wordsOf(line, place), date = Number(first);
    if (!Number.isNaN(date)) {
      if (date < (dates.at(-1) ?? 0)) {
        throw new InputError(
          `The date ${first} goes back in time: sort the dates, from 0 up`,
          place,
        );
      }
      dates.push(date);
      values.push(value);
      lines.push(place.line);
    } else if (loop === undefined) loop = { keyword: first, seconds: value, place };
    else {
      const { line } = loop.place;
      throw new InputError(`The profile has a period on line ${line}: keep one`, place);
    }
  });
  if (dates.length === 0) {
    throw new InputError('The profile is empty: give it lines of "DATE VALUE"', start);
  }
  const periodSeconds = loop === undefined ? Infinity : periodOf(loop, dates.at(-1)!);
  return { dates, values, periodSeconds, placeOf: (change) => ({ file, line: lines[change]! }) };
}

function wordsOf(line: string, place: Place): [dateOrKeyword: string, value: number] {
  if (RANDOM_WORDS.test(line)) {
    throw new InputError(
      'Stochastic profiles are not modelled: draw the values, and write lines of "DATE VALUE"',
      place,
    );
  }
  const words = line.split(/\s+/), [first = "", second = ""] = words;
  const isNumber = (word: string) => NUMBER.test(word) && Math.abs(Number(word)) <= LARGEST;
  const isKeyword = first === "PERIODICITY" || first === "LOOPAFTER";
  if (words.length === 2 && isNumber(second) && (isKeyword || isNumber(first))) {
    return [first, Number(second)];
  }
  throw new InputError(
    `Cannot read ${JSON.stringify(line.slice(0, 60))} in a profile: write "DATE VALUE", ` +
      '"PERIODICITY SECONDS" or "LOOPAFTER SECONDS", with numbers that have no unit',
    place,
  );
}

function periodOf({ keyword, seconds, place }: Loop, lastDate: number): number {
  const period = keyword === "LOOPAFTER" ? lastDate + seconds : seconds;
  if (period >= Math.max(lastDate, SHORTEST_PERIOD_SECONDS)) return period;
  throw new InputError(
    `Cannot repeat the profile every ${period} s: a period is above 0, and not before the last ` +
      `date, ${lastDate}. For a pause after that date, write LOOPAFTER with its length`,
    place,
  );
}

/** Throws unless each value of the profile suits the quantity. */
export function checkValues({ values, periodSeconds, placeOf }: Profile, quantity: Quantity): void {
  if (quantity === "host state" || quantity === "link state") return;
  const least = quantity === "bandwidth" ? 1 / LARGEST : 0;
  const wrong = values.findIndex((value) => value < least);
  const cure = "To take it down, use a state profile";
  if (wrong >= 0) {
    const fix = least > 0 ? `give bytes per second above 0. ${cure}` : "give a number from 0 up";
    throw new InputError(`Cannot use ${values[wrong]} as a ${quantity}: ${fix}`, placeOf(wrong));
  }
  const lasting = periodSeconds < Infinity ? values : values.slice(-1);
  if (quantity === "speed" && lasting.every((value) => value === 0)) {
    throw new InputError(
      `The host's speed stays 0 for ever, so its work would never end. ${cure}`,
      placeOf(values.length - 1),
    );
  }
}
