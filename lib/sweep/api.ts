/** What the library's `sweep` takes and gives. */

/** A campaign, and how to run it. */
export interface SweepOptions {
  /** The campaign's JSON file. It is needed unless there is an `action`. */
  readonly campaign?: string;
  /** The folder of the sweep. It is needed unless this is a dry run. */
  readonly output?: string;
  /** How many runs go at a time. By default, one on every core, or as many as Slurm allows. */
  readonly jobs?: number;
  /** Checks the inputs and lists the runs, and writes nothing. */
  readonly dryRun?: boolean;
  /** A run is killed after this many seconds. */
  readonly timeout?: number;
  /** A run is killed when it holds more than this many mebibytes. */
  readonly maxMemory?: number;
  /** What becomes of the runs that another version of prony did. Without it, none may join them. */
  readonly otherVersions?: "redo" | "keep";
  /** Submits the runs to Slurm as job arrays. Without it, they run on this host. */
  readonly slurm?: SlurmOptions;
  /** Comes back to the Slurm tasks of `output`, as the flag of the same name does. */
  readonly action?: "status" | "collect" | "cancel";
  /** Stops the sweep, which then throws the signal's reason. Tasks on Slurm go on. */
  readonly signal?: AbortSignal;
}

/** How a sweep submits its runs to Slurm. */
export interface SlurmOptions {
  /** Long options for `sbatch`, such as `--partition=short`. */
  readonly sbatch?: readonly string[];
  /** How many runs each task does, one after another. By default, one. */
  readonly pack?: number;
  /** Submits the tasks, and does not wait for them. */
  readonly detach?: boolean;
}

/** One combination of a campaign, and how it ended. */
export interface SweepRun {
  /** The name of the run's folder under `runs/`. */
  readonly id: string;
  /** The run's value for each parameter of the matrix, and its `seed` if there are replications. */
  readonly parameters: Readonly<Record<string, string>>;
  /** The words after `prony`, without the flags that name outputs. */
  readonly command: readonly string[];
  /** As in `results.csv`: `ok`, `pending`, or how the run failed. */
  readonly status: string;
  /** One line on the failure. */
  readonly reason?: string;
  /** The run's columns in `results.csv`. Only a sweep that has just gathered them has these. */
  readonly figures?: Readonly<Record<string, number>>;
}

/** Where the runs of a sweep stand. */
export interface SweepResult {
  readonly runs: readonly SweepRun[];
  /** The failures, the crashes and the counts, as `prony sweep` prints them at its end. */
  readonly summary: string;
  /** What is left undone, if `prony sweep` would end with status 1. */
  readonly failure?: string;
}
