/** A sweep's side of its tasks: it submits what is not queued yet, and collects what has ended. */

import type { Warn } from "../../base/mod.ts";
import { SlurmRefusal } from "../../inspect/mod.ts";
import type { SweepFolder } from "../folder.ts";
import type { Outcome, Run } from "../model.ts";
import { roughly } from "../tally.ts";
import { JobArray } from "./job_array.ts";
import type { Submitter } from "./submitter.ts";
import { collect, type LiveTask, surveyTasks } from "./survey.ts";

const SHORTEST_PAUSE_SECONDS = 2;
const LONGEST_PAUSE_SECONDS = 60;
/** Of the time waited so far, so that a long study asks seldom and a short one ends soon. */
const PAUSE_SHARE = 0.2;
/** Slurm gives a cancelled task 30 s to end, by default. */
const COMPLETION_SECONDS = 45;
const MOST_FAILED_POLLS = 10;

interface Following {
  readonly stop: AbortSignal;
  readonly warn: Warn;
  onEnded(): void;
}

/** It needs the sweep's lock. */
export class Session {
  live: LiveTask[] = [];
  /** The runs that wait for room in the queue, or for a task with their old inputs to end. */
  backlog: Run[] = [];
  #arrays: JobArray[];
  #endedRunCount = 0;
  readonly #start = performance.now();

  constructor(readonly folder: SweepFolder) {
    this.#arrays = JobArray.allIn(folder.path);
  }

  /** Collects what has ended, and waits a little for what is just ending, as after `scancel`. */
  async catchUp(): Promise<void> {
    const completing = () => idsOf(this.live.filter(({ state }) => state === "COMPLETING"));
    await this.#collect();
    const awaited = completing(), start = performance.now();
    while (!awaited.isDisjointFrom(completing()) && secondsSince(start) < COMPLETION_SECONDS) {
      await pause(start);
      await this.#collect();
    }
    this.#endedRunCount = 0;
  }

  /** Until no run is left, it collects them, and submits the backlog as room is made. */
  async follow(submitter: Submitter, { stop, warn, onEnded }: Following): Promise<void> {
    const start = performance.now();
    for (let failedPolls = 0; this.live.length + this.backlog.length > 0;) {
      await pause(start, stop);
      if (stop.aborted) return;
      let endedCount: number;
      try {
        endedCount = await this.#collect();
        failedPolls = 0;
      } catch (error) {
        if (stop.aborted) return;
        if (!(error instanceof SlurmRefusal) || ++failedPolls > MOST_FAILED_POLLS) throw error;
        if (failedPolls === 1) warn(`Asking again later, since ${error.message}`);
        continue;
      }
      submitter.noteEnded(endedCount);
      if (endedCount === 0 && !(this.backlog.length > 0 && submitter.mayHaveRoom)) continue;
      try {
        await this.submit(submitter);
      } finally {
        onEnded();
      }
    }
  }

  describe(): string {
    const running = this.live.filter(({ state }) => state === "RUNNING").length;
    const waiting = this.backlog.length > 0 ? `, ${this.backlog.length} runs to submit` : "";
    const share = this.progress(), secondsLeft = secondsSince(this.#start) * (1 - share) / share;
    const estimate = share > 0 ? `, about ${roughly(secondsLeft)} left` : "";
    return `tasks: ${running} running, ${this.live.length - running} queued${waiting}${estimate}`;
  }

  progress(): number {
    const leftCount = this.live.reduce((sum, { runs }) => sum + runs.length, this.backlog.length);
    return this.#endedRunCount / (this.#endedRunCount + leftCount);
  }

  /** Asks Slurm once, and gives the number of tasks that have ended since the last time. */
  async #collect(): Promise<number> {
    const survey = await surveyTasks(this.#arrays);
    collect(survey);
    if (this.#arrays.some((array) => array.wasCancelled())) this.backlog = [];
    for (const { runs } of survey.ended) this.#endedRunCount += runs.length;
    this.live = survey.live;
    this.#arrays = [...new Set(this.live.map(({ array }) => array))];
    return survey.ended.length;
  }

  /** Wants every run that is neither good nor queued already with its present inputs. */
  wantMissing(): void {
    const queuedInputs = new Map<string, string>();
    for (const { array, runs } of this.live) {
      for (const run of runs) queuedInputs.set(run.id, array.folder.inputsOf(run));
    }
    this.backlog = this.folder.runsToDo()
      .filter((run) => queuedInputs.get(run.id) !== this.folder.inputsOf(run));
  }

  async submit(submitter: Submitter): Promise<void> {
    const queued = idsOf(this.live);
    const free = this.backlog.filter(({ id }) => !queued.has(id));
    for await (const array of submitter.submit(free, this.live.length > 0)) {
      const tasks = array.uncollectedTasks().map((index) => {
        return { array, index, runs: array.runsOf(index), state: "PENDING", reason: "None" };
      });
      const submitted = idsOf(tasks);
      this.#arrays.push(array);
      this.live = this.live.concat(tasks);
      this.backlog = this.backlog.filter(({ id }) => !submitted.has(id));
    }
  }

  /** Without the failures of earlier attempts at runs that are queued again. */
  outcomes(): Map<string, Outcome> {
    const outcomes = this.folder.outcomes();
    for (const { array, index, runs } of this.live) {
      for (const { id } of runs.slice(array.progressOf(index)?.endedCount ?? 0)) {
        outcomes.delete(id);
      }
    }
    return outcomes;
  }
}

function idsOf(tasks: readonly LiveTask[]): Set<string> {
  return new Set(tasks.flatMap(({ runs }) => runs.map(({ id }) => id)));
}

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}

/** Between two looks at the queue, in a wait that began at `start`. */
async function pause(start: number, stop?: AbortSignal): Promise<void> {
  const share = PAUSE_SHARE * secondsSince(start);
  const seconds = Math.min(Math.max(share, SHORTEST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS);
  const timers = process.getBuiltinModule("node:timers/promises");
  await timers.setTimeout(1000 * seconds, undefined, { signal: stop }).catch(() => {});
}
