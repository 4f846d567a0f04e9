/** A job as the scheduler `slurm` keeps it: waiting in a partition, or running. */

import type { Qos, Tres } from "../../site/limits.ts";
import type { Partition } from "../../site/model.ts";
import type { Allocation } from "../../workload/demand.ts";
import type { Job } from "../api.ts";
import type { Cap } from "./backfill_caps.ts";
import type { Quota } from "./limits/quota.ts";
import type { Holder, Part } from "./nodes/machine.ts";
import type { Shape } from "./nodes/shape.ts";
import type { FixedTerms } from "./priority/multifactor.ts";
import type { Member } from "./priority/share_tree.ts";
import type { Booking } from "./reservations.ts";

/** What the jobs of one association, QOS and partition have in common. */
export interface Standing {
  readonly partition: Partition;
  readonly member: Member;
  readonly qos: Qos;
  readonly quota: Quota;
  readonly caps: readonly Cap[];
}

/** One job, or one task of an array, from its submission to its end. */
export interface Task {
  job: Job;
  /** Its place in the order of submission. */
  readonly order: number;
  readonly array: JobArray | undefined;
  /** One for each partition and reservation in which it may start. */
  requests: readonly Request[];
  /** Slurm's reason while it is not yet in the queue. */
  hold: string | undefined;
  isOver: boolean;
  /** Whether the limits on submitted jobs count it. */
  isCounted: boolean;
  /** When it began to age. */
  ageDate: number;
  /** The count of its `--switches`, until it has waited for that long enough. */
  mostLeaves: number;
  run: Run | undefined;
}

export interface JobArray {
  readonly id: string;
  readonly order: number;
  /** Its `%N`. */
  readonly mostRunning: number;
  runningCount: number;
  /** How many of its tasks have been submitted and have not ended. */
  taskCount: number;
  /** Those of its tasks that wait together. */
  requests: readonly Request[];
}

/** A pair of job and partition in the queue. It stands for all the like tasks of an array. */
export interface Request extends Standing {
  /** Those that wait, in order. A job's requests share the list. */
  readonly tasks: Task[];
  readonly array: JobArray | undefined;
  readonly booking: Booking | undefined;
  readonly shape: Shape;
  /** Its time limit, in whole seconds. */
  readonly seconds: number;
  readonly tres: Tres;
  readonly order: number;
  /** Packs what comes before the priority: the power to preempt, a reservation and the tier. */
  readonly rank: number;
  /** Absent under `priority/basic`. */
  terms: FixedTerms | undefined;
  /** Those from the first refresh on, by when Slurm has found that the job takes whole nodes. */
  laterTerms: FixedTerms | undefined;
  /** The part of the priority that is neither age nor fair share. */
  basePriority: number;
  priority: number;
}

export interface Run extends Holder, Allocation {
  readonly task: Task;
  readonly request: Request;
  readonly parts: readonly Part[];
  readonly tres: Tres;
  /** The time that it had left at `start`. */
  seconds: number;
  /** When it began, or last resumed. */
  start: number;
  /** A doomed job has been chosen for preemption, and may be in its grace time. */
  state: "running" | "doomed" | "suspended";
}
