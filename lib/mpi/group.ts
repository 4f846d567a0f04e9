/** The ranks of a communicator. Only messages of one context match, and each group has two. */

export class Group {
  readonly context: number;
  readonly #positions: ReadonlyMap<number, number>;

  /** @param id From 1 up: 0 stands for all ranks, in their order. */
  constructor(readonly id: number, readonly members: Int32Array) {
    this.context = 2 * id;
    this.#positions = new Map(Array.from(members, (rank, position) => [rank, position]));
  }

  /** Whether no rank is listed twice. */
  get isDistinct(): boolean {
    return this.#positions.size === this.members.length;
  }

  /** A rank's number within the group, or -1. */
  positionOf(rank: number): number {
    return this.#positions.get(rank) ?? -1;
  }
}
