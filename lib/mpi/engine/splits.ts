/** Where the colors and keys of `comm_split` meet, since they decide who exchanges messages. */

import { divide, type Wish } from "../collectives/communicators.ts";
import { Group } from "../group.ts";

/** One split of one communicator. */
export class Split {
  /** By position in the parent. */
  readonly wishes: (Wish | undefined)[];
  absentCount: number;
  #parts: readonly (readonly number[])[] | undefined;
  #made: Map<number, Group> | undefined;

  constructor(readonly parent: Group | undefined, size: number) {
    this.wishes = new Array(size).fill(undefined);
    this.absentCount = size;
  }

  /** The positions of each new communicator's members. It is asked once all have entered. */
  get parts(): readonly (readonly number[])[] {
    return this.#parts ??= divide(this.wishes);
  }

  /** The members of a rank's new communicator. Its id is the parent's, whose context it borrows. */
  madeFor(position: number): Group | undefined {
    const { parent } = this;
    this.#made ??= new Map(this.parts.flatMap((positions) => {
      const members = Int32Array.from(positions, (at) => parent?.members[at] ?? at);
      const group = new Group(parent?.id ?? 0, members);
      return positions.map((at) => [at, group] as const);
    }));
    return this.#made.get(position);
  }
}

export class Splits {
  /** By the parent's id, oldest first, the splits that some rank has yet to enter. */
  readonly #open = new Map<number, Split[]>();

  enter(parent: Group | undefined, size: number, position: number, wish: Wish): Split {
    const id = parent?.id ?? 0, open = this.#open.get(id) ?? [];
    // A rank that joins no communicator does not wait for the others, and may run ahead.
    let split = open.find(({ wishes }) => wishes[position] === undefined);
    if (split === undefined) open.push(split = new Split(parent, size));
    split.wishes[position] = wish;
    if (--split.absentCount === 0) open.shift();
    if (open.length === 0) this.#open.delete(id);
    else this.#open.set(id, open);
    return split;
  }
}
