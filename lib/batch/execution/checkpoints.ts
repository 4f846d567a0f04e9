/** A job that stops working at intervals to save its state, and can start again from there. */

import { InputError } from "../../base/mod.ts";
import type { Activity, Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Bookmark, JobSpec, Profile, Recovery } from "../workload/model.ts";
import { leavesOf } from "../workload/profiles.ts";
import type { Execution, ExecutionContext } from "./execution.ts";
import { isTask } from "./placement.ts";

interface Plan {
  readonly intervalSeconds: number;
  readonly costSeconds: number;
  readonly restartSeconds: number;
}

const enum Token {
  Due,
  Done,
}

/** The checkpoints of a job that starts now, if it takes any. */
export function checkpointsOf(
  job: JobSpec,
  defaults: Recovery | undefined,
  { world, warn }: ExecutionContext,
): Checkpoints | undefined {
  const own = job.recovery;
  const intervalSeconds = own?.intervalSeconds ?? defaults?.intervalSeconds ?? Infinity;
  if (intervalSeconds === Infinity) return undefined;
  const costSeconds = own?.costSeconds ?? defaults?.costSeconds;
  if (costSeconds === undefined) {
    warn('A job with a "checkpoint_interval" and no "checkpoint_cost" takes no checkpoint');
    return undefined;
  }
  const leaf = unpausableLeafOf(job.profile);
  if (leaf !== undefined) {
    throw new InputError(
      `Cannot take checkpoints of job ${job.id}: its profile "${leaf.name}" is no delay and no ` +
        'parallel task. Give the job "checkpoint_interval": -1',
      job.workload.placeOfJob?.(job.earlier?.first ?? job),
    );
  }
  const restartSeconds = own?.restartSeconds ?? defaults?.restartSeconds ?? 0;
  return new Checkpoints(world.kernel, { intervalSeconds, costSeconds, restartSeconds }, job);
}

/** A step of a profile in which a job cannot stop and go on later, if it has one. */
export function unpausableLeafOf(profile: Profile): Profile | undefined {
  return leavesOf(profile).find((leaf) => leaf.kind !== "delay" && !isTask(leaf));
}

export class Checkpoints implements Listener {
  /** The latest whole checkpoint, which may be that of an earlier attempt. */
  saved: Bookmark | undefined;
  /** All that the job has done since this date is lost if it is interrupted. */
  safeDate: number;
  /** The time of the checkpoints that it has written, and of the one that it has read. */
  spentSeconds = 0;

  readonly #listener: ListenerId;
  #execution: Execution | undefined;
  #timer: Activity = 0;
  /** What is being written or read, and for how long. */
  #pause: { readonly bookmark: Bookmark; readonly seconds: number } | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly plan: Plan,
    private readonly job: JobSpec,
  ) {
    this.saved = job.earlier?.saved;
    this.safeDate = kernel.now;
    this.#listener = kernel.addListener(this);
  }

  /** @param execution It has just begun, and is paused if that was at `saved`. */
  follow(execution: Execution): void {
    this.#execution = execution;
    if (this.saved === undefined) this.#wait(this.plan.intervalSeconds, Token.Due);
    else this.#beginPause(this.saved, this.plan.restartSeconds);
  }

  /** Call it once, when the execution is over. */
  stop(): void {
    if (this.#timer !== 0) this.kernel.cancel(this.#timer);
    this.kernel.removeListener(this.#listener);
    this.#execution = undefined;
  }

  onEvent(token: Token): void {
    const execution = this.#execution!;
    this.#timer = 0;
    if (token === Token.Due) {
      if (!execution.isAboutToEnd) this.#beginPause(execution.pause(), this.plan.costSeconds);
      return;
    }
    this.saved = this.#pause!.bookmark;
    this.spentSeconds += this.#pause!.seconds;
    this.safeDate = this.kernel.now;
    execution.resume();
    this.#wait(this.plan.intervalSeconds, Token.Due);
  }

  describeEvent(token: Token): string {
    return `job ${this.job.id} ${token === Token.Due ? "begins a" : "is done with its"} checkpoint`;
  }

  #beginPause(bookmark: Bookmark, seconds: number): void {
    this.#pause = { bookmark, seconds };
    this.#wait(seconds, Token.Done);
  }

  #wait(seconds: number, token: Token): void {
    this.#timer = this.kernel.sleep(seconds, this.#listener, token);
  }
}
