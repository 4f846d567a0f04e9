/** Hands runs to Slurm, in arrays as large as the site takes, and as many as it lets wait. */

import { SurroundingsError } from "../../base/errors.ts";
import type { SweepFolder } from "../folder.ts";
import type { Run } from "../model.ts";
import { largestArray, SlurmRefusal } from "./client.ts";
import { JobArray } from "./job_array.ts";

/** A limit of an association or a QOS, or MaxJobCount. */
const TOO_MANY_JOBS = /(Max|Grp)SubmitJob|Resource temporarily unavailable/;
const ARRAY_TOO_LARGE = /Invalid job array specification/;
/** The job may be in the queue all the same. */
const ANSWER_LOST = /timed out|Zero Bytes|no job id/i;

interface SubmitOptions {
  /** For `sbatch`. */
  readonly options: readonly string[];
  readonly runsPerTask: number;
  /** Of each array. */
  readonly tasksAtOnce: number | undefined;
  /** Is given words of Slurm that are no failure. */
  say(text: string): void;
  onSubmitted(array: JobArray): void;
}

export class Submitter {
  #hasMetLimit = false;
  #largestArray: number | undefined;
  /** How many tasks it is thought to take still. */
  #room = Infinity;

  constructor(private readonly folder: SweepFolder, private readonly settings: SubmitOptions) {}

  noteEnded(taskCount: number): void {
    this.#room += taskCount;
  }

  /** Submits the first of `runs`, or all. With `canWait`, some of the sweep's tasks are queued. */
  async *submit(runs: readonly Run[], canWait: boolean): AsyncGenerator<JobArray> {
    const { runsPerTask, say } = this.settings;
    if (runs.length === 0) return;
    this.#largestArray ??= await largestArray();
    if (this.#largestArray === 0) {
      throw new SurroundingsError(
        "This site allows no job arrays (MaxArraySize is 0): put a local sweep in one job instead",
      );
    }
    if (!canWait) this.#room = Math.max(this.#room, 1);
    let size = this.#largestArray;
    for (let start = 0; start < runs.length && this.#room > 0;) {
      const part = runs.slice(start, start + Math.min(size, this.#room) * runsPerTask);
      const array = JobArray.create(this.folder, part, runsPerTask);
      const refusal = await this.#offer(array);
      if (refusal === undefined) {
        yield array;
        start += part.length;
        this.#room -= array.taskCount;
        continue;
      }
      // Slurm says that a limit is reached, but not where it lies.
      size = Math.floor(array.taskCount / 2);
      if (size > 0 && ARRAY_TOO_LARGE.test(refusal.words)) this.#largestArray = size;
      else if (!TOO_MANY_JOBS.test(refusal.words)) throw refusal;
      else if (size === 0 && !canWait && start === 0) throw refusal;
      else {
        if (!this.#hasMetLimit) say(`${refusal.message}\nTrying fewer tasks at a time.`);
        this.#hasMetLimit = true;
        if (size === 0) this.#room = 0;
      }
    }
  }

  async #offer(array: JobArray): Promise<SlurmRefusal | undefined> {
    const { options, tasksAtOnce, say } = this.settings;
    try {
      const warnings = await array.submit(options, tasksAtOnce);
      if (warnings !== "") say(warnings);
    } catch (error) {
      const mayBeQueued = error instanceof SlurmRefusal
        ? ANSWER_LOST.test(error.words)
        : array.jobId !== undefined;
      if (!mayBeQueued) array.withdraw();
      if (error instanceof SlurmRefusal) return error;
      throw error;
    }
    this.settings.onSubmitted(array);
  }
}
