import { InputError } from "../../base/mod.ts";
import type { HostKind } from "../../platform/mod.ts";

/** Keeps every energy finite. */
const MOST_WATTS = 1e100;

/** What a host draws in one power state: at rest, at the least load, and with all cores busy. */
export interface Wattage {
  readonly idle: number;
  readonly epsilon: number;
  readonly full: number;
}

export function wattageText({ properties }: HostKind): string | undefined {
  return properties.get("wattage_per_state") ?? properties.get("watt_per_state");
}

/** One entry per power state. A host without the property draws nothing. */
export function readWattages(kind: HostKind): Wattage[] {
  const { speeds, place } = kind, text = wattageText(kind);
  if (text === undefined) return speeds.map(() => ({ idle: 0, epsilon: 0, full: 0 }));
  const entries = text.split(",");
  if (entries.length !== speeds.length) {
    throw new InputError(
      `Cannot use wattage_per_state: it has ${entries.length} entries for ${speeds.length} ` +
        `speeds, give one "idle:epsilon:full" per speed, separated by commas`,
      place,
    );
  }
  return entries.map((entry) => {
    const watts = entry.split(":").map(wattsIn);
    if (watts.some(Number.isNaN) || watts.length < 2 || watts.length > 3) {
      throw new InputError(
        `Cannot read "${entry.trim()}" in wattage_per_state: write watts as "idle:epsilon:full" ` +
          `or "idle:full", such as "90:120:240"`,
        place,
      );
    }
    return { idle: watts[0]!, epsilon: watts.at(-2)!, full: watts.at(-1)! };
  });
}

/** What a host draws while it is down: its `wattage_off`, or as in SimGrid nothing. */
export function readWattageOff({ properties, place }: HostKind): Wattage {
  const text = properties.get("wattage_off") ?? properties.get("watt_off") ?? "0";
  const watts = wattsIn(text);
  if (!Number.isNaN(watts)) return { idle: watts, epsilon: watts, full: watts };
  throw new InputError(`Cannot read "${text}" in wattage_off: write watts, such as "9.75"`, place);
}

/** NaN unless the word is a number of watts. */
function wattsIn(word: string): number {
  const watts = Number(word);
  return word.trim() !== "" && watts >= 0 && watts <= MOST_WATTS ? watts : NaN;
}
