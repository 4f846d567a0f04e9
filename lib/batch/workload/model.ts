/** Jobs, profiles and external events, with nothing left of the version that spelled them. */

import type { JsonObject } from "../../base/formats/mod.ts";
import type { InputFile } from "../../base/io/mod.ts";
import type { IdSet, Place } from "../../base/mod.ts";
import type { Demand, Submission } from "./demand.ts";

export type { JsonObject };

export interface Workload {
  /** `w0`, `wf0`, or what the scheduler named it. */
  readonly name: string;
  /** An absolute path. A workload that the scheduler created has none. */
  readonly file: string | undefined;
  /** Where a job of that file stands in it. It takes time. */
  placeOfJob?(job: JobSpec): Place;
  /** When a job sets out for the controller, if that is not exactly its `submitDate`. */
  readonly arrivalOf?: (job: JobSpec) => number;
  /** Its `nb_res`. */
  readonly hostCount: number;
  /** In the order of submission. */
  readonly jobs: readonly JobSpec[];
  /** Those that a job or a sequence names, and those that the scheduler registers. */
  readonly profiles: Map<string, Profile>;
  /** The file's other profiles. A job that the scheduler registers may still name one. */
  readonly unusedProfiles?: ReadonlyMap<string, Profile>;
}

export interface JobSpec {
  readonly workload: Workload;
  /** `w0!1` */
  readonly id: string;
  /** `1` */
  readonly shortId: string;
  readonly submitDate: number;
  /** With a demand, the fewest whole hosts that hold it. */
  readonly hostCount: number;
  readonly demand?: Demand | undefined;
  readonly submission?: Submission | undefined;
  /** Infinite if it has none. */
  readonly walltimeSeconds: number;
  /** How long it goes on past its walltime before it is stopped, which no scheduler foresees. */
  readonly overrunSeconds?: number | undefined;
  /** How long it waited on the real machine, for the figures alone. Negative if that is unknown. */
  readonly logWaitSeconds?: number | undefined;
  readonly profile: Profile;
  /** `smpi_ranks_to_hosts_mapping`: for each rank, its executor. */
  readonly executorsByRank: readonly number[] | undefined;
  /** As it was written, unknown fields included. */
  readonly json: JsonObject;
  /** What it says itself about failures. */
  readonly recovery?: Recovery;
  /** Only for a job that carries on from one that was requeued. */
  readonly earlier?: EarlierAttempts;
  /** What is submitted as its next attempt once it has run to its end, under a cap on walltimes. */
  readonly nextPart?: JobPart | undefined;
}

export type JobPart = Pick<JobSpec, "profile" | "walltimeSeconds" | "overrunSeconds" | "nextPart">;

/** How a job meets failures. What one job leaves undefined is as the command line says. */
export interface Recovery {
  readonly requeues?: boolean;
  /** The time that it works between two checkpoints. Infinite if it takes none. */
  readonly intervalSeconds?: number;
  readonly costSeconds?: number;
  readonly restartSeconds?: number;
}

export interface EarlierAttempts {
  readonly first: JobSpec;
  /** The part that this attempt runs, which is `first` itself unless the job was split. */
  readonly part: JobPart;
  readonly count: number;
  /** How long they ran, together. */
  readonly runSeconds: number;
  /** How many of the last ones wrote no checkpoint. */
  readonly fruitlessCount: number;
  readonly saved: Bookmark | undefined;
}

/** How far a job has come in its profile. */
export interface Bookmark {
  /** For each sequence that it is in, from the outermost, the index of the step. */
  readonly stepIndexes: readonly number[];
  /** Of the innermost step, from 0 to 1. */
  readonly doneFraction: number;
}

/** All that lies inside a profile that runs others. */
export interface Contents {
  readonly depth: number;
  /** With every repeat counted. */
  readonly stepCount: number;
  /** The profiles that run no others, each once. */
  readonly leaves: readonly Profile[];
}

interface ProfileBase {
  readonly name: string;
  readonly returnCode: number;
  /** As a Batsim 4 scheduler expects to read it. */
  readonly json: JsonObject;
  readonly contents?: Contents;
}

export type Profile =
  & ProfileBase
  & (
    | {
      readonly kind: "delay";
      readonly seconds: number;
      /** Whether its hosts draw full power meanwhile, as for a job of a log, and not idle power. */
      readonly isBusy?: boolean;
    }
    | {
      readonly kind: "parallel";
      readonly flops: readonly number[];
      /** Entry `i * n + j` goes from executor i to executor j. */
      readonly bytes: readonly number[];
      /** The array that its description left out, and that is all zeros here. */
      readonly omitted?: "flops" | "bytes";
    }
    | {
      readonly kind: "homogeneous";
      readonly flops: number;
      readonly bytes: number;
      /** Whether the amounts are each executor's and pair's, or totals as in version 4 or 5. */
      readonly spread: "each" | "total" | "total-over-pairs";
    }
    | { readonly kind: "sequence"; readonly steps: readonly Profile[]; readonly repeat: number }
    | {
      readonly kind: "storage";
      readonly label: string;
      readonly readBytes: number;
      readonly writtenBytes: number;
      readonly spread: "each" | "total";
    }
    | {
      readonly kind: "staging";
      readonly from: string;
      readonly to: string;
      readonly bytes: number;
    }
    | MpiTrace
    | UsageTrace
    | { readonly kind: "send"; readonly message: JsonObject; readonly sleepSeconds: number }
    | {
      readonly kind: "receive";
      readonly pattern: RegExp;
      readonly onSuccess: Profile | undefined;
      readonly onFailure: Profile | undefined;
      readonly onTimeout: Profile | undefined;
      readonly pollSeconds: number;
    }
  );

export interface UsagePhase {
  /** The part of the host's cores that is used, from 0 to 1. */
  readonly usage: number;
  /** On each of those cores. */
  readonly flops: number;
}

export interface WorkflowTask {
  /** A delay, named `wf0_TASKID`. */
  readonly profile: Profile;
  readonly hostCount: number;
  readonly walltimeSeconds: number;
  readonly parentCount: number;
  /** In the order in which they are submitted when they become ready together. */
  readonly children: readonly WorkflowTask[];
}

export interface Workflow {
  /** It has no jobs of its own: each task becomes one when its parents have completed. */
  readonly workload: Workload;
  readonly startDate: number;
  readonly roots: readonly WorkflowTask[];
  readonly taskCount: number;
}

export type ExternalEvent =
  & { readonly date: number; readonly place: Place }
  & (
    | {
      /** An unavailable host finishes its jobs, and one that has failed loses them. */
      readonly kind: "available" | "unavailable" | "failed";
      readonly hosts: IdSet;
      /** A few words for the table of outages. */
      readonly cause?: string;
    }
    | { readonly kind: "other"; readonly json: JsonObject }
  );

export interface MpiTrace {
  readonly kind: "mpi";
  readonly traceList: string;
  readonly rankCount: number;
  /** The list and what it names, as they were when the profile was read. Each job reads them. */
  readonly files: readonly InputFile[];
}

export interface UsageTrace {
  readonly kind: "usage";
  readonly phasesByRank: readonly (readonly UsagePhase[])[];
  readonly files: readonly InputFile[];
}
