/** Writes one debug line. */
export type DebugLine = (message: string) => void;

/**
 * Gives the writer of a debug category, or `undefined` when it is off. Ask once and keep the
 * answer: `debug?.(...)` then builds no message in an ordinary run.
 */
export type DebugLog = (category: DebugCategory) => DebugLine | undefined;

/** What `--debug` can turn on. */
export const DEBUG_CATEGORIES = {
  run: "the start and end of the run, and the inputs it reads",
  mpi: "each action of each rank, and each match of a send with a receive",
  batch: "each request to the scheduler, each decision, and each job's start and end",
  actors: "each call that an actor of a program makes",
  network: "each flow as it starts and ends",
  solver: "each recomputation of the network's shares",
} as const;

export type DebugCategory = keyof typeof DEBUG_CATEGORIES;

export const NO_DEBUG_LOG: DebugLog = () => undefined;
