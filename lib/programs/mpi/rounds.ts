/** Where the values of collectives meet. The engine's messages only decide when a rank may look. */

import type { Group } from "../../mpi/mod.ts";
import type { Frames, Moment } from "../../sanitizer/mod.ts";
import { type Combine, copyOf } from "./values.ts";

const MOST_ABSENT_LISTED = 8;

/** One collective on one communicator. */
export class Round {
  /** By rank in the communicator: a copy of its value, and the size of each of its blocks. */
  readonly values: unknown[];
  readonly sizesBytes: (readonly number[] | undefined)[];
  readonly calls: ({ readonly line: number; readonly frames: Frames | undefined } | undefined)[];
  first: { readonly kind: number; readonly label: string; readonly moment: Moment } | undefined;
  /** What a `split` or `dup` makes, by position. */
  made: readonly (Rounds | undefined)[] | undefined;
  absentCount: number;
  #total: { readonly value: unknown } | undefined;
  #absent: { readonly count: number; readonly ranks: number[] } | undefined;
  readonly #prefixes: unknown[] = [];

  constructor(private readonly group: Group | undefined, size: number) {
    this.calls = new Array(size).fill(undefined);
    this.values = new Array(size).fill(undefined);
    this.sizesBytes = new Array(size).fill(undefined);
    this.absentCount = size;
  }

  /** Some ranks that have yet to enter. A deadlock's report asks once for each rank that waits. */
  someAbsent(): readonly number[] {
    if (this.#absent?.count !== this.absentCount) {
      const ranks = this.calls.keys().filter((position) => !this.calls[position])
        .take(MOST_ABSENT_LISTED).map((position) => this.group?.members[position] ?? position);
      this.#absent = { count: this.absentCount, ranks: [...ranks] };
    }
    return this.#absent.ranks;
  }

  framesOf(rank: number, line: number): Frames | undefined {
    const call = this.calls[this.group?.positionOf(rank) ?? rank];
    return call?.line === line ? call.frames : undefined;
  }

  /** Always in the order of ranks, so that no result depends on the algorithm. */
  total(combine: Combine): unknown {
    this.#total ??= { value: this.values.reduce((left, right) => combine(left, right)) };
    return copyOf(this.#total.value);
  }

  /** The combination of the values up to that of `last`. */
  prefix(last: number, combine: Combine): unknown {
    const prefixes = this.#prefixes;
    for (let next = prefixes.length; next <= last; next++) {
      const value = this.values[next];
      prefixes.push(next === 0 ? value : combine(copyOf(prefixes[next - 1]), value));
    }
    return copyOf(prefixes[last]);
  }

  /** The block that each rank has for one. Nobody else takes these, so they need no copy. */
  blocksFor(position: number): unknown[] {
    return this.values.map((blocks) => (blocks as unknown[] | undefined)?.[position]);
  }
}

/** What the ranks of one communicator share. */
export class Rounds {
  readonly #enteredCounts: Float64Array;
  /** The collectives that some rank has yet to enter, by number. */
  readonly #open = new Map<number, Round>();

  constructor(readonly group: Group | undefined, readonly size: number) {
    this.#enteredCounts = new Float64Array(size);
  }

  /** A rank's number within the communicator. */
  positionOf(rank: number): number {
    return this.group?.positionOf(rank) ?? rank;
  }

  /** The round that the rank will enter next. */
  next(position: number): Round {
    const number = this.#enteredCounts[position]!;
    let round = this.#open.get(number);
    if (round === undefined) this.#open.set(number, round = new Round(this.group, this.size));
    return round;
  }

  enter(
    position: number,
    value: unknown,
    sizesBytes: readonly number[] | undefined,
    line: number,
    frames: Frames | undefined,
  ): void {
    const round = this.next(position), number = this.#enteredCounts[position]!++;
    round.values[position] = value;
    round.sizesBytes[position] = sizesBytes;
    round.calls[position] = { line, frames };
    if (--round.absentCount === 0) this.#open.delete(number);
  }
}
