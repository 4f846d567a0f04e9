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

/** Members as runs, each of three numbers: the first rank, a count and a step. */
export function runsOf(members: Int32Array): number[] {
  const runs = [];
  for (let start = 0, end = 1; start < members.length; start = end++) {
    const step = end < members.length ? members[end]! - members[start]! : 1;
    while (end < members.length && members[end]! - members[end - 1]! === step) end++;
    runs.push(members[start]!, end - start, step);
  }
  return runs;
}

/** The members that a file has given as runs. It throws what `fault` makes of a wrong one. */
export function expandRuns(
  runs: ArrayLike<number>,
  rankCount: number,
  fault: (cause: string) => Error,
): Int32Array {
  const members: number[] = [], isRank = (rank: number) => rank >= 0 && rank < rankCount;
  for (let at = 0; at < runs.length; at += 3) {
    const first = runs[at]!, count = runs[at + 1]!, step = runs[at + 2]!;
    if (
      ![first, count, step].every(Number.isInteger) || count < 1 || !isRank(first) ||
      !isRank(first + (count - 1) * step) || members.length + count > rankCount
    ) {
      throw fault(
        `Cannot take ${count} ranks from ${first} in steps of ${step}: ` +
          `a communicator has some of the ranks 0 to ${rankCount - 1}, each once`,
      );
    }
    for (let index = 0; index < count; index++) members.push(first + index * step);
  }
  return Int32Array.from(members);
}
