/**
 * Gives the communicators of all ranks one numbering, since each rank has numbered its own. Two are
 * the same if they have the same parent and members, and as many such came before them.
 */

import { expandRuns, Group } from "../group.ts";
import type { Line } from "./line.ts";

/** One rank's view of a communicator. */
interface Known {
  /** None for the world. */
  readonly group: Group | undefined;
  /** How many have been made from it, by the spelling of their members. */
  childCounts?: Map<string, number>;
}

export class Communicators {
  /** By rank, and then by the rank's own number. */
  readonly #known: Map<number, Known>[];
  /** Those that some members have yet to reach, so that a freed one leaves nothing behind. */
  readonly #awaited = new Map<string, { group: Group; absentCount: number }>();
  #count = 0;

  constructor(private readonly rankCount: number) {
    this.#known = Array.from({ length: rankCount }, () => new Map([[0, { group: undefined }]]));
  }

  /** Takes in the rest of a `comm` line. */
  define(rank: number, line: Line): void {
    const id = line.whole("communicator", 1), parent = this.#find(rank, line), runs = line.rest();
    const spelling = runs.join(), counts = parent.childCounts ??= new Map();
    const ordinal = counts.get(spelling) ?? 0;
    counts.set(spelling, ordinal + 1);
    const key = `${parent.group?.id ?? 0} ${ordinal} ${spelling}`;
    const awaited = this.#awaited.getOrInsertComputed(key, () => {
      const members = expandRuns(runs, this.rankCount, (cause) => line.fault(cause));
      return { group: new Group(++this.#count, members), absentCount: members.length };
    });
    const { group } = awaited;
    if (!group.isDistinct || group.positionOf(rank) < 0) {
      throw line.fault(`Communicator ${id} must list rank ${rank}, and no rank twice`);
    }
    if (--awaited.absentCount === 0) this.#awaited.delete(key);
    this.#known[rank]!.set(id, { group });
  }

  /** Reads a rank's own number for a communicator. */
  read(rank: number, line: Line): Group | undefined {
    return this.#find(rank, line).group;
  }

  #find(rank: number, line: Line): Known {
    const id = line.whole("communicator"), known = this.#known[rank]!.get(id);
    if (known === undefined) throw line.fault(`No earlier line defines communicator ${id}`);
    return known;
  }
}
