/** What a sweep keeps in its folder. All of it is plain JSON. */

export const SWEEP_COMMANDS = ["batch", "replay", "run"] as const;
export type SweepCommand = typeof SWEEP_COMMANDS[number];

/** A command line whose outputs have no folder yet. Equal runs have equal words. */
export interface RunWords {
  readonly flags: readonly string[];
  /** Each is a path inside the run's folder. */
  readonly outputs: readonly (readonly [flag: string, name: string])[];
  readonly operands: readonly string[];
}

export interface Run extends RunWords {
  /** The name of its folder. It follows from its words alone, so it stays when the matrix grows. */
  readonly id: string;
  /** One for each of the plan's `parameterNames`. */
  readonly parameters: readonly string[];
  /** Its place in the plan's `inputSets`. */
  readonly inputSet: number;
}

export interface InputState {
  readonly path: string;
  /** Of the content. */
  readonly digest: string;
  /** Changes whenever the file is written, on whichever host it is read. */
  readonly stamp: string;
}

/** All the files that a run reads. Many runs share one set. */
export interface InputSet {
  readonly digest: string;
  readonly files: readonly InputState[];
}

/** For each run. */
export interface Limits {
  readonly timeoutSeconds?: number;
  readonly memoryMebibytes?: number;
}

export interface Plan {
  readonly command: SweepCommand;
  /** That of the campaign file. Every run starts in it. */
  readonly workingFolder: string;
  readonly parameterNames: readonly string[];
  /** If it is set, the last parameter is the seed, which goes from 1 to this for each combination. */
  readonly replications?: number;
  /** The versions of prony whose runs are to be done again. */
  readonly outdatedVersions?: readonly string[];
  readonly limits: Limits;
  readonly inputSets: readonly InputSet[];
  readonly runs: readonly Run[];
}

export const OK = "ok";
/** Of a run that was stopped together with its sweep. */
export const INTERRUPTED = "interrupted";
/** Of a run that was killed for the memory it held. */
export const MEMORY_LIMIT = "memory limit";
/** Of a run with no outcome for its present inputs. */
export const PENDING = "pending";

/** By the name of their column. One that has no value is left out. */
export type Figures = Readonly<Record<string, number>>;

/** How a run ended. */
export interface Outcome {
  /** `ok`, or how it failed. */
  readonly status: string;
  readonly host?: string;
  readonly wallSeconds?: number;
  /** One line on the failure. */
  readonly reason?: string;
  readonly figures?: Figures;
  /** That of the prony that did the run. It is added when the outcome is stored. */
  readonly version?: string;
}

/** By the id of the run. */
export type Outcomes = ReadonlyMap<string, Outcome>;
