/** Hands runs to Slurm, in arrays as large as the site takes, and as many as it lets wait. */

import { InputError, SurroundingsError } from "../../base/mod.ts";
import { SlurmRefusal } from "../../inspect/mod.ts";
import type { SweepFolder } from "../folder.ts";
import type { Run } from "../model.ts";
import { largestArray } from "./client.ts";
import { JobArray } from "./job_array.ts";

/** A limit of an association or a QOS. Each of our tasks that ends makes room for another. */
const TOO_MANY_JOBS = /(Max|Grp)SubmitJob/;
/** MaxJobCount, in the words of several releases. It counts others' jobs, and those just ended. */
const QUEUE_FULL = /MaxJobCount|Resource temporarily unavailable|retrying/i;
const ARRAY_TOO_LARGE = /Invalid job array specification/;
/** The job may be in the queue all the same. */
const ANSWER_LOST = /timed out|Zero Bytes|no job id/i;
/** The options of `sbatch` that a sweep sets, or that would keep it from following its tasks. */
const RESERVED = "array job-name chdir output error parsable quiet wait wrap test-only".split(" ");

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
  /** Whether Slurm has had tasks of the sweep, so that a full queue is worth waiting for. */
  #isUnderWay = false;
  #largestArray: number | undefined;
  /** How many tasks it is thought to take still. */
  #room = Infinity;

  constructor(private readonly folder: SweepFolder, private readonly settings: SubmitOptions) {}

  /** False at a limit of our own, under which only the end of a task makes room. */
  get mayHaveRoom(): boolean {
    return this.#room > 0;
  }

  noteEnded(taskCount: number): void {
    this.#room += taskCount;
  }

  /** Submits the first of `runs`, or all. With `canWait`, some of the sweep's tasks are queued. */
  async *submit(runs: readonly Run[], canWait: boolean): AsyncGenerator<JobArray> {
    const { runsPerTask, say } = this.settings;
    this.#isUnderWay ||= canWait;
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
        this.#isUnderWay = true;
        yield array;
        start += part.length;
        this.#room -= array.taskCount;
        continue;
      }
      // Slurm says that a limit is reached, but not where it lies.
      size = Math.floor(array.taskCount / 2);
      const isFull = QUEUE_FULL.test(refusal.words) && !ANSWER_LOST.test(refusal.words);
      const mayGetRoom = isFull ? this.#isUnderWay : canWait || start > 0;
      if (size > 0 && ARRAY_TOO_LARGE.test(refusal.words)) this.#largestArray = size;
      else if (!isFull && !TOO_MANY_JOBS.test(refusal.words)) throw refusal;
      else if (size === 0 && !mayGetRoom) throw refusal;
      else {
        if (!this.#hasMetLimit) say(`${refusal.message}\nTrying fewer tasks at a time.`);
        this.#hasMetLimit = true;
        if (size > 0) continue;
        this.#room = isFull ? Infinity : 0;
        return;
      }
    }
  }

  async #offer(array: JobArray): Promise<SlurmRefusal | undefined> {
    const { options, tasksAtOnce, say } = this.settings;
    try {
      // The retries of sbatch take minutes, so they are left for when nothing else can be done.
      const isLastResort = array.taskCount === 1 && !this.#isUnderWay;
      const warnings = await array.submit(options, tasksAtOnce, isLastResort ? say : undefined);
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

export function checkSbatchOption(option: string): void {
  const name = /^--([a-z][\w-]*)(=|$)/.exec(option)?.[1];
  if (name === undefined) {
    throw new InputError(
      `--sbatch takes one long option of sbatch, such as --qos=long, not "${option}"`,
    );
  }
  // sbatch takes the start of a name for the whole.
  const reserved = RESERVED.find((whole) => whole.startsWith(name));
  if (reserved === undefined) return;
  throw new InputError(`A sweep needs sbatch's --${reserved} left to itself: remove "${option}"`);
}
