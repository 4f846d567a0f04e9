/** Each collective as a program calls it: what a rank brings, what is timed, and what it gets. */

import { type Action, ActionKind, ACTIONS } from "../../mpi/mod.ts";
import type { BlockOptions, Reduction, ReductionOptions, RootOptions, SizeOptions } from "./api.ts";
import type { CallChecks } from "./arguments.ts";
import type { Round } from "./rounds.ts";
import { copyOf, elementBytesOf } from "./values.ts";

/** One rank's part in a collective. */
export interface Part<Result> {
  readonly kind: ActionKind;
  /** As the program calls it, if that is not the name of its kind. */
  readonly name?: string;
  /** Tells apart calls of one kind, which the engine cannot. */
  readonly label?: string;
  readonly root?: number;
  readonly flops?: number;
  readonly elementBytes?: number;
  readonly value?: unknown;
  readonly sizesBytes?: readonly number[];
  /** Sets the action's counts, or its color and key. Called again at the end for a recording, when all sizes are known. */
  count(action: Action, round: Round): void;
  result(round: Round): Result;
}

/** The size of a block whose sender has yet to come. The checks pass over it. */
const UNKNOWN = NaN;

export function counted(count: number): (action: Action) => void {
  return (action) => action.sendCount = action.receiveCount = count;
}

function labelOf<Value>(reduction: Reduction<Value>): string {
  return typeof reduction === "function" ? "a function" : `"${reduction}"`;
}

/** The collectives that one rank can call on one communicator. */
export abstract class Collectives {
  constructor(readonly rank: number, readonly size: number) {}

  protected abstract takePart<Result>(part: Part<Result>): Promise<Result>;
  protected abstract checksFor(call: string): CallChecks;

  barrier(): Promise<void> {
    return this.takePart({ kind: ActionKind.Barrier, count: counted(0), result() {} });
  }

  bcast<Value>(value: Value | undefined, options: RootOptions = {}): Promise<Value> {
    const check = this.checksFor("bcast").options(options, "root", "bytes");
    const root = this.#rootOf(check, options);
    this.#needSize(check, root, value, options);
    return this.takePart({
      kind: ActionKind.Bcast,
      root,
      value: this.rank === root ? copyOf(value) : undefined,
      count: counted(check.blockBytes(value, options.bytes)),
      result: (round) => copyOf(round.values[root]) as Value,
    });
  }

  reduce<Value>(value: Value, by: Reduction<Value>, options: RootOptions & ReductionOptions = {}) {
    return this.#reduce<Value | undefined, Value>(ActionKind.Reduce, value, by, options);
  }

  allreduce<Value>(value: Value, by: Reduction<Value>, options: ReductionOptions = {}) {
    return this.#reduce<Value, Value>(ActionKind.Allreduce, value, by, options);
  }

  scan<Value>(value: Value, by: Reduction<Value>, options: ReductionOptions = {}) {
    return this.#reduce<Value, Value>(ActionKind.Scan, value, by, options);
  }

  exscan<Value>(value: Value, by: Reduction<Value>, options: ReductionOptions = {}) {
    return this.#reduce<Value | undefined, Value>(ActionKind.Exscan, value, by, options);
  }

  reduceScatter<Value>(
    blocks: readonly Value[],
    by: Reduction<Value>,
    options: BlockOptions & Pick<ReductionOptions, "flops"> = {},
  ): Promise<Value> {
    const check = this.checksFor("reduceScatter").options(options, "bytes", "flops");
    const combine = check.combiner(by);
    const sizesBytes = this.#sizesOf(check, blocks, options).map((bytes) => Math.max(1, bytes));
    const elementBytes = elementBytesOf(blocks[0], sizesBytes);
    return this.takePart({
      name: check.call,
      kind: ActionKind.ReduceScatter,
      label: `${check.call} by ${labelOf(by)}`,
      flops: check.amount("flops", options.flops ?? 0),
      elementBytes,
      value: blocks.map(copyOf),
      count: (action) => action.receiveCounts.set(sizesBytes.map((bytes) => bytes / elementBytes)),
      result: (round) =>
        round.blocksFor(this.rank).reduce((left, right) => combine(left, right)) as Value,
    });
  }

  gather<Value>(value: Value, options: RootOptions = {}): Promise<Value[] | undefined> {
    const check = this.checksFor("gather").options(options, "root", "bytes");
    const root = this.#rootOf(check, options);
    return this.takePart({
      kind: ActionKind.Gather,
      root,
      value: copyOf(value),
      count: counted(check.blockBytes(value, options.bytes)),
      result: (round) => this.rank === root ? round.values as Value[] : undefined,
    });
  }

  gatherv<Value>(value: Value, options: RootOptions = {}): Promise<Value[] | undefined> {
    const check = this.checksFor("gatherv").options(options, "root", "bytes");
    const root = this.#rootOf(check, options), sizeBytes = check.bytes(value, options.bytes);
    return this.takePart({
      kind: ActionKind.Gatherv,
      root,
      value: copyOf(value),
      sizesBytes: [sizeBytes],
      count: (action, round) => {
        action.sendCount = sizeBytes;
        if (this.rank !== root) action.receiveCounts.fill(0);
        else action.receiveCounts.set(round.sizesBytes.map((sizes) => sizes?.[0] ?? UNKNOWN));
      },
      result: (round) => this.rank === root ? round.values as Value[] : undefined,
    });
  }

  scatter<Value>(blocks: readonly Value[] | undefined, options: RootOptions = {}): Promise<Value> {
    const check = this.checksFor("scatter").options(options, "root", "bytes");
    const root = this.#rootOf(check, options), isRoot = this.rank === root;
    this.#needSize(check, root, blocks, options);
    const sizeBytes = isRoot || options.bytes === undefined
      ? this.#commonBytes(check, blocks, options)
      : check.blockBytes(undefined, options.bytes);
    return this.takePart({
      kind: ActionKind.Scatter,
      root,
      value: isRoot ? blocks!.map(copyOf) : undefined,
      count: counted(sizeBytes),
      result: (round) => (round.values[root] as Value[] | undefined)?.[this.rank] as Value,
    });
  }

  scatterv<Value>(
    blocks: readonly Value[] | undefined,
    options: BlockOptions & Pick<RootOptions, "root"> = {},
  ): Promise<Value> {
    const check = this.checksFor("scatterv").options(options, "root", "bytes");
    const root = this.#rootOf(check, options), isRoot = this.rank === root;
    const sizesBytes = isRoot ? this.#sizesOf(check, blocks, options) : undefined;
    return this.takePart({
      kind: ActionKind.Scatterv,
      root,
      value: isRoot ? blocks!.map(copyOf) : undefined,
      sizesBytes,
      count: (action, round) => {
        if (sizesBytes) action.sendCounts.set(sizesBytes);
        else action.sendCounts.fill(0);
        action.receiveCount = round.sizesBytes[root]?.[this.rank] ?? UNKNOWN;
      },
      result: (round) => (round.values[root] as Value[] | undefined)?.[this.rank] as Value,
    });
  }

  allgather<Value>(value: Value, options: SizeOptions = {}): Promise<Value[]> {
    const check = this.checksFor("allgather").options(options, "bytes");
    return this.takePart({
      kind: ActionKind.Allgather,
      value: copyOf(value),
      count: counted(check.blockBytes(value, options.bytes)),
      result: (round) => round.values.map(copyOf) as Value[],
    });
  }

  allgatherv<Value>(value: Value, options: BlockOptions = {}): Promise<Value[]> {
    const check = this.checksFor("allgatherv").options(options, "bytes");
    const sizesBytes = check.onePerRank("bytes", options.bytes, this.size)
      .map((bytes) => check.blockBytes(undefined, bytes));
    return this.takePart({
      kind: ActionKind.Allgatherv,
      value: copyOf(value),
      count: (action) => {
        action.sendCount = sizesBytes[this.rank]!;
        action.receiveCounts.set(sizesBytes);
      },
      result: (round) => round.values.map(copyOf) as Value[],
    });
  }

  alltoall<Value>(blocks: readonly Value[], options: SizeOptions = {}): Promise<Value[]> {
    const check = this.checksFor("alltoall").options(options, "bytes");
    return this.takePart({
      kind: ActionKind.Alltoall,
      count: counted(this.#commonBytes(check, blocks, options)),
      value: blocks.map(copyOf),
      result: (round) => round.blocksFor(this.rank) as Value[],
    });
  }

  alltoallv<Value>(blocks: readonly Value[], options: BlockOptions = {}): Promise<Value[]> {
    const check = this.checksFor("alltoallv").options(options, "bytes");
    const sizesBytes = this.#sizesOf(check, blocks, options);
    return this.takePart({
      kind: ActionKind.Alltoallv,
      value: blocks.map(copyOf),
      sizesBytes,
      count: (action, round) => {
        action.sendCounts.set(sizesBytes);
        action.receiveCounts.set(round.sizesBytes.map((sizes) => sizes?.[this.rank] ?? UNKNOWN));
      },
      result: (round) => round.blocksFor(this.rank) as Value[],
    });
  }

  #reduce<Result, Value>(
    kind: ActionKind,
    value: Value,
    by: Reduction<Value>,
    options: RootOptions & ReductionOptions,
  ): Promise<Result> {
    const check = this.checksFor(ACTIONS[kind].name);
    check.options(options, "bytes", "flops", ...kind === ActionKind.Reduce ? ["root"] : []);
    const combine = check.combiner(by),
      root = kind === ActionKind.Reduce ? this.#rootOf(check, options) : 0;
    const sizeBytes = check.blockBytes(value, options.bytes);
    const elementBytes = elementBytesOf(value, [sizeBytes]);
    const result = (round: Round) => {
      if (kind === ActionKind.Scan) return round.prefix(this.rank, combine);
      if (kind === ActionKind.Exscan) return round.prefix(this.rank - 1, combine);
      return kind === ActionKind.Allreduce || this.rank === root ? round.total(combine) : undefined;
    };
    return this.takePart({
      kind,
      label: `${check.call} by ${labelOf(by)}`,
      root,
      flops: check.amount("flops", options.flops ?? 0),
      elementBytes,
      value: copyOf(value),
      count: counted(sizeBytes / elementBytes),
      result: result as (round: Round) => Result,
    });
  }

  #rootOf(check: CallChecks, { root = 0 }: Pick<RootOptions, "root">): number {
    return check.whole("the root", root, 0, this.size - 1);
  }

  #needSize(check: CallChecks, root: number, value: unknown, { bytes }: SizeOptions): void {
    if (this.rank === root || value !== undefined || bytes !== undefined) return;
    check.wrong(
      "{ bytes } away from the root, where MPI too needs the size, or a value of that size",
      value,
    );
  }

  #sizesOf(
    check: CallChecks,
    blocks: readonly unknown[] | undefined,
    { bytes }: BlockOptions,
  ): number[] {
    if (bytes !== undefined) check.onePerRank("bytes", bytes, this.size);
    return check.onePerRank("blocks", blocks, this.size)
      .map((block, index) => check.bytes(block, bytes?.[index]));
  }

  #commonBytes(check: CallChecks, blocks: readonly unknown[] | undefined, { bytes }: SizeOptions) {
    const sizes = check.onePerRank("blocks", blocks, this.size).map((block) =>
      check.blockBytes(block, bytes)
    );
    const other = sizes.find((size) => size !== sizes[0]);
    if (other === undefined) return sizes[0]!;
    return check.wrong(
      `{ bytes }, or blocks of one size, unlike ${check.call}v: ${sizes[0]} bytes`,
      other,
    );
  }
}
