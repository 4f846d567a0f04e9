/** The states of ranks: their colours, and the time spent in each. */

import type { Timeline } from "../../model.ts";
import type { Colouring } from "../chart/blocks.ts";
import type { Details, Key } from "../chart/scene.ts";
import { CATEGORIES } from "../colours.ts";
import { formatDate } from "../format.ts";
import type { Zoom } from "../zoom.ts";

/** The colour that the least used states share. */
const OTHER = CATEGORIES.length - 1;

/** States' names and their seconds over all ranks, the longest first. */
export function secondsByState(timelines: readonly Timeline[]): [name: string, seconds: number][] {
  const totals = new Map<string, number>();
  for (const { states, blocks: { starts, ends, items } } of timelines) {
    const seconds = new Float64Array(states.length);
    items.forEach((state, block) => seconds[state]! += ends[block]! - starts[block]!);
    states.forEach((name, state) => totals.set(name, (totals.get(name) ?? 0) + seconds[state]!));
  }
  return [...totals].filter(([, seconds]) => seconds > 0).sort((one, other) => other[1] - one[1]);
}

/** For each rank, its seconds in each state that it was in. */
export function secondsByRank(
  { ranks, blocks: { starts, ends, rows, items } }: Timeline,
): Map<number, number>[] {
  const byRank = ranks.map(() => new Map<number, number>());
  items.forEach((state, block) => {
    const seconds = byRank[rows[block]!]!;
    seconds.set(state, (seconds.get(state) ?? 0) + (ends[block]! - starts[block]!));
  });
  return byRank;
}

/** A state has one colour in all timelines. */
export class StateColours {
  readonly keys: readonly Key[];
  readonly #places: ReadonlyMap<string, number>;

  constructor(timelines: readonly Timeline[]) {
    const names = secondsByState(timelines).map(([name]) => name);
    this.#places = new Map(names.map((name, place) => [name, place]));
    this.keys = names.slice(0, OTHER + 1).map((name, at) => ({
      name: at === OTHER && names.length > OTHER + 1 ? "other" : name,
      colour: CATEGORIES[at]!,
    }));
  }

  /** 0 for the state that takes the longest. */
  placeOf(name: string): number {
    return this.#places.get(name) ?? Infinity;
  }

  keyOf(name: string): Key {
    return { name, colour: CATEGORIES[Math.min(OTHER, this.placeOf(name))]! };
  }

  of({ states }: Timeline): Colouring {
    const classes = states.map((name) => Math.min(OTHER, this.placeOf(name)));
    return { colours: CATEGORIES, classOf: (state) => classes[state]! };
  }
}

/** The two dates of a stretch and its length, with digits enough for it and for the zoom. */
export function stretchDetails(
  labels: readonly string[],
  start: number,
  end: number,
  time: Zoom,
): Details {
  const step = Math.min(time.grain, (end - start) / 100 || Infinity);
  return [start, end, end - start].map((seconds, at) => [labels[at]!, formatDate(seconds, step)]);
}
