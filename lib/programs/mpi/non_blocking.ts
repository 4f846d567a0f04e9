/** The non-blocking collectives. Each takes the arguments of its blocking twin, and its result. */

import type {
  BlockOptions,
  MpiRequest,
  NonBlockingCollectives,
  Reduction,
  ReductionOptions,
  RootOptions,
  SizeOptions,
} from "./api.ts";
import type { CallChecks } from "./arguments.ts";
import { Collectives, type Part } from "./collectives.ts";

/** Collectives whose calls give a request in place of their result. */
class Starter extends Collectives {
  constructor(
    { rank, size }: Collectives,
    private readonly start: (part: Part<unknown>) => Promise<MpiRequest>,
    private readonly checks: (call: string) => CallChecks,
  ) {
    super(rank, size);
  }

  protected takePart<Result>(part: Part<Result>): Promise<Result> {
    return this.start(part) as Promise<Result>;
  }

  protected checksFor(call: string): CallChecks {
    return this.checks(`i${call}`);
  }
}

export abstract class AllCollectives extends Collectives implements NonBlockingCollectives {
  protected abstract startPart<Result>(part: Part<Result>): Promise<MpiRequest<Result>>;

  ibarrier() {
    return this.#start((twin) => twin.barrier());
  }

  ibcast<Value>(value: Value | undefined, options?: RootOptions) {
    return this.#start((twin) => twin.bcast(value, options));
  }

  ireduce<Value>(value: Value, by: Reduction<Value>, options?: RootOptions & ReductionOptions) {
    return this.#start((twin) => twin.reduce(value, by, options));
  }

  iallreduce<Value>(value: Value, by: Reduction<Value>, options?: ReductionOptions) {
    return this.#start((twin) => twin.allreduce(value, by, options));
  }

  iscan<Value>(value: Value, by: Reduction<Value>, options?: ReductionOptions) {
    return this.#start((twin) => twin.scan(value, by, options));
  }

  iexscan<Value>(value: Value, by: Reduction<Value>, options?: ReductionOptions) {
    return this.#start((twin) => twin.exscan(value, by, options));
  }

  ireduceScatter<Value>(
    blocks: readonly Value[],
    by: Reduction<Value>,
    options?: BlockOptions & Pick<ReductionOptions, "flops">,
  ) {
    return this.#start((twin) => twin.reduceScatter(blocks, by, options));
  }

  igather<Value>(value: Value, options?: RootOptions) {
    return this.#start((twin) => twin.gather(value, options));
  }

  igatherv<Value>(value: Value, options?: RootOptions) {
    return this.#start((twin) => twin.gatherv(value, options));
  }

  iscatter<Value>(blocks: readonly Value[] | undefined, options?: RootOptions) {
    return this.#start((twin) => twin.scatter(blocks, options));
  }

  iscatterv<Value>(
    blocks: readonly Value[] | undefined,
    options?: BlockOptions & Pick<RootOptions, "root">,
  ) {
    return this.#start((twin) => twin.scatterv(blocks, options));
  }

  iallgather<Value>(value: Value, options?: SizeOptions) {
    return this.#start((twin) => twin.allgather(value, options));
  }

  iallgatherv<Value>(value: Value, options: Required<BlockOptions>) {
    return this.#start((twin) => twin.allgatherv(value, options));
  }

  ialltoall<Value>(blocks: readonly Value[], options?: SizeOptions) {
    return this.#start((twin) => twin.alltoall(blocks, options));
  }

  ialltoallv<Value>(blocks: readonly Value[], options?: BlockOptions) {
    return this.#start((twin) => twin.alltoallv(blocks, options));
  }

  #start<Result>(call: (twin: Collectives) => Promise<Result>): Promise<MpiRequest<Result>> {
    const twin = new Starter(this, (part) => this.startPart(part), (name) => this.checksFor(name));
    return call(twin) as Promise<MpiRequest<Result>>;
  }
}
