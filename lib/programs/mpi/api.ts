/** What the ranks of `sim.mpi` are written against. */

/** The last argument of `sim.mpi`. */
export interface MpiOptions {
  /** Ranks take these hosts in turn. By default all hosts in the order of their names. */
  readonly hosts?: readonly string[];
}

/** What a completed request tells. */
export interface Message<Value = unknown> {
  /** The receiver's own copy, or a collective's result. A send has none, nor has a receive from `null`. */
  readonly value: Value;
  /** The rank that sent it, in the communicator. It is -1 for a collective or a `null` peer. */
  readonly source: number;
  readonly tag: number;
  readonly bytes: number;
}

/** A send, receive or collective under way. Exactly one wait, or one successful test, must complete it. */
export interface MpiRequest<Value = unknown> {
  readonly kind: "send" | "receive" | "collective";
  /** Never set: it only carries the type of the value to `wait`. */
  readonly valueType?: Value;
}

/** The last argument of a call that sends a value. */
export interface SizeOptions {
  /** What the network carries. By default it is derived from the value. */
  readonly bytes?: number;
}

/** The last argument of a send. */
export interface SendOptions extends SizeOptions {
  /** A whole number below 2^31. By default 0. */
  readonly tag?: number;
}

/** The last argument of a receive. */
export interface ReceiveOptions {
  /** The message's tag, 0 by default. */
  readonly tag?: number | "any";
  /** The room for the message. A larger one is a `truncation`. By default there is no limit. */
  readonly maxBytes?: number;
}

/** The last argument of a collective with a root. `bytes` is the size of one rank's block. */
export interface RootOptions extends SizeOptions {
  /** The root rank of the collective, 0 by default. */
  readonly root?: number;
}

/** The last argument of a reduction. */
export interface ReductionOptions extends SizeOptions {
  /** What the arithmetic costs this rank, after the messages. By default nothing. */
  readonly flops?: number;
}

/** The last argument of a collective whose blocks differ in size. */
export interface BlockOptions {
  /** The size of each rank's block. By default they are derived from the values. */
  readonly bytes?: readonly number[];
}

/**
 * How to combine two values. A name works on numbers and, element by element, on arrays of them. A
 * function must be associative; its left argument is that of the lower ranks.
 */
export type Reduction<Value> =
  | "sum"
  | "product"
  | "min"
  | "max"
  | ((left: Value, right: Value) => Value);

/**
 * Collectives that return at once, and go on while the rank does other things. The wait for such a
 * request gives the result as its message's `value`. All ranks must start them in the same order.
 */
export interface NonBlockingCollectives {
  /** Starts a `barrier`. */
  ibarrier(): Promise<MpiRequest<void>>;
  /** Starts a `bcast`. */
  ibcast<Value>(value: Value | undefined, options?: RootOptions): Promise<MpiRequest<Value>>;
  /** Starts a `reduce`. */
  ireduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: RootOptions & ReductionOptions,
  ): Promise<MpiRequest<Value | undefined>>;
  /** Starts an `allreduce`. */
  iallreduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<MpiRequest<Value>>;
  /** Starts a `scan`. */
  iscan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<MpiRequest<Value>>;
  /** Starts an `exscan`. */
  iexscan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<MpiRequest<Value | undefined>>;
  /** Starts a `reduceScatter`. */
  ireduceScatter<Value>(
    blocks: readonly Value[],
    reduction: Reduction<Value>,
    options?: BlockOptions & Pick<ReductionOptions, "flops">,
  ): Promise<MpiRequest<Value>>;
  /** Starts a `gather`. */
  igather<Value>(value: Value, options?: RootOptions): Promise<MpiRequest<Value[] | undefined>>;
  /** Starts a `gatherv`. */
  igatherv<Value>(value: Value, options?: RootOptions): Promise<MpiRequest<Value[] | undefined>>;
  /** Starts a `scatter`. */
  iscatter<Value>(
    blocks: readonly Value[] | undefined,
    options?: RootOptions,
  ): Promise<MpiRequest<Value>>;
  /** Starts a `scatterv`. */
  iscatterv<Value>(
    blocks: readonly Value[] | undefined,
    options?: BlockOptions & Pick<RootOptions, "root">,
  ): Promise<MpiRequest<Value>>;
  /** Starts an `allgather`. */
  iallgather<Value>(value: Value, options?: SizeOptions): Promise<MpiRequest<Value[]>>;
  /** Starts an `allgatherv`. */
  iallgatherv<Value>(value: Value, options: Required<BlockOptions>): Promise<MpiRequest<Value[]>>;
  /** Starts an `alltoall`. */
  ialltoall<Value>(blocks: readonly Value[], options?: SizeOptions): Promise<MpiRequest<Value[]>>;
  /** Starts an `alltoallv`. */
  ialltoallv<Value>(blocks: readonly Value[], options?: BlockOptions): Promise<MpiRequest<Value[]>>;
}

/**
 * One rank's view of a group of ranks. Each promise must be awaited before the rank's next call.
 * Values are copied as they are sent. A peer of `null` is `MPI_PROC_NULL`: nothing travels.
 */
export interface Communicator extends NonBlockingCollectives {
  /** This rank's number here, from 0. */
  readonly rank: number;
  readonly size: number;

  /** Returns at once if the message is small, and else once it has been received. */
  send(destination: number | null, value: unknown, options?: SendOptions): Promise<void>;
  /** Returns once the message has been received, however small it is. */
  ssend(destination: number | null, value: unknown, options?: SendOptions): Promise<void>;
  /** Waits for the oldest message that fits. */
  recv<Value = unknown>(
    source: number | "any" | null,
    options?: ReceiveOptions,
  ): Promise<Message<Value>>;
  /** Sends and receives at once, with one tag, so that a ring of ranks cannot deadlock. */
  sendRecv<Value>(
    destination: number | null,
    value: Value,
    source: number | "any" | null,
    options?: SendOptions & Pick<ReceiveOptions, "maxBytes">,
  ): Promise<Message<Value>>;

  /** Starts a send. It is awaited because starting may take time. */
  isend(
    destination: number | null,
    value: unknown,
    options?: SendOptions,
  ): Promise<MpiRequest<undefined>>;
  /** Starts a receive. */
  irecv<Value = unknown>(
    source: number | "any" | null,
    options?: ReceiveOptions,
  ): Promise<MpiRequest<Value>>;
  /** Completes a request of this rank, made on any communicator. */
  wait<Value>(request: MpiRequest<Value>): Promise<Message<Value>>;
  /** Completes all the requests, and gives their messages in the same order. */
  waitAll<Value>(requests: readonly MpiRequest<Value>[]): Promise<Message<Value>[]>;
  /** Completes the request that is done first. Take it out of the list before the next call. */
  waitAny<Value>(
    requests: readonly MpiRequest<Value>[],
  ): Promise<Message<Value> & { readonly index: number }>;
  /** Takes the time of `smpi/test`, and then completes the request if it is done. */
  test<Value>(request: MpiRequest<Value>): Promise<Message<Value> | undefined>;

  /** Waits until every rank has come. */
  barrier(): Promise<void>;
  /** Gives the root's value to all. The others pass `bytes`, or a value of the same size. */
  bcast<Value>(value: Value | undefined, options?: RootOptions): Promise<Value>;
  /** Gives the combination of all values to the root. */
  reduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: RootOptions & ReductionOptions,
  ): Promise<Value | undefined>;
  /** Gives the combination of all values to all. */
  allreduce<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value>;
  /** Gives each rank the combination of the values up to its own. */
  scan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value>;
  /** Gives each rank the combination of the values before its own, and rank 0 none. */
  exscan<Value>(
    value: Value,
    reduction: Reduction<Value>,
    options?: ReductionOptions,
  ): Promise<Value | undefined>;
  /** Gives each rank the combination of the blocks that all have for it. */
  reduceScatter<Value>(
    blocks: readonly Value[],
    reduction: Reduction<Value>,
    options?: BlockOptions & Pick<ReductionOptions, "flops">,
  ): Promise<Value>;
  /** Gives all values, which have one size, to the root. */
  gather<Value>(value: Value, options?: RootOptions): Promise<Value[] | undefined>;
  /** As `gather`, for values of any sizes. */
  gatherv<Value>(value: Value, options?: RootOptions): Promise<Value[] | undefined>;
  /** Gives each rank its block of the root's. The others pass `bytes`, or blocks of that size. */
  scatter<Value>(blocks: readonly Value[] | undefined, options?: RootOptions): Promise<Value>;
  /** As `scatter`, for blocks of any sizes. The others need not know them. */
  scatterv<Value>(
    blocks: readonly Value[] | undefined,
    options?: BlockOptions & Pick<RootOptions, "root">,
  ): Promise<Value>;
  /** Gives all values, which have one size, to all. */
  allgather<Value>(value: Value, options?: SizeOptions): Promise<Value[]>;
  /** As `allgather`, for values of any sizes, which every rank must know. */
  allgatherv<Value>(value: Value, options: Required<BlockOptions>): Promise<Value[]>;
  /** Gives each rank the block that each has for it. All have one size. */
  alltoall<Value>(blocks: readonly Value[], options?: SizeOptions): Promise<Value[]>;
  /** As `alltoall`, for blocks of any sizes. */
  alltoallv<Value>(blocks: readonly Value[], options?: BlockOptions): Promise<Value[]>;

  /** Makes a communicator of the ranks with the same color, in the order of `key`, then of rank. */
  split(color: number, key?: number): Promise<Communicator>;
  /** A rank whose color is `null` joins none. */
  split(color: number | null, key?: number): Promise<Communicator | undefined>;
  /** Makes a communicator of the same ranks, whose messages never match this one's. */
  dup(): Promise<Communicator>;
}
