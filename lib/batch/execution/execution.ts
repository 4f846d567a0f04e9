/** One job on its hosts: a walk through its profile, one step at a time, against its walltime. */

import { formatPlace, invariant, type Warn } from "../../base/mod.ts";
import type { Meter } from "../../models/mod.ts";
import type { Activity, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Finding } from "../../sanitizer/mod.ts";
import type { Stoppable } from "../control/mailbox.ts";
import type { AboutJob, FinalState, Progress } from "../messages.ts";
import type { World } from "../setup.ts";
import type { Bookmark, JobSpec, JsonObject, Profile } from "../workload/model.ts";
import { isTask, type Placement, placementOfStep, type TaskProfile } from "./placement.ts";
import { TraceRun, type TraceSetup } from "./trace_run.ts";
import { Site } from "./work.ts";

interface ExecutionWatcher {
  ended(execution: Execution, state: FinalState, returnCode: number): void;
  /** The job goes on once it is told `noteDelivery`. */
  messageFromJob(execution: Execution, message: JsonObject): void;
}

/** What all executions of one simulation share. */
export interface ExecutionContext {
  readonly world: World;
  readonly watcher: ExecutionWatcher;
  /** Says each thing once, however many jobs give cause. */
  readonly warn: Warn;
}

export function executionContext(world: World, watcher: ExecutionWatcher): ExecutionContext {
  // A thousand jobs may replay one trace.
  const said = new Set<string>();
  const warn: Warn = (message, place) => {
    const line = place === undefined ? message : `${formatPlace(place)} ${message}`;
    if (!said.has(line)) world.warn(message, place);
    said.add(line);
  };
  return { world, watcher, warn };
}

const enum Token {
  StepDone,
  Walltime,
  /** A `send` or a `recv` acts in an event of its own, never inside the call that began it. */
  Send,
  Look,
}

/** The return codes of a job that was stopped before its end. */
const STOPPED = -1;
const KILLED_IN_TASK = -2;

/** Rounding leaves no more than this of a step that is done. */
const DONE_FRACTION = 1 - 1e-9;

/** A profile that is running one of its parts. Repeats are counted, never laid out. */
interface ProfileCursor {
  readonly profile: Profile;
  readonly io: Profile | undefined;
  readonly outer: ProfileCursor | undefined;
  stepIndex: number;
}

export class Execution implements Listener {
  readonly job: JobSpec;
  readonly serial: number;
  /** The task that runs on past the job's walltime. Whoever hears of the job's end stops it. */
  leftover: Stoppable | undefined = undefined;

  private readonly listener: ListenerId;
  private site: Site | undefined = undefined;
  /** In place of `site` under a layout, where each step may have its own hosts. */
  private sitesByStep: Map<Profile, Site> | undefined = undefined;
  private frame: ProfileCursor | undefined = undefined;
  private step: Profile;
  private stepStartDate = 0;
  /** What was left of the walltime when the step began. */
  private secondsLeft: number;
  /** How much of the step was done before it last began or paused. */
  private doneFraction = 0;
  private isPaused = false;
  private isFirstStep = true;
  private activity: Activity = 0;
  private walltimeTimer: Activity = 0;
  private trace: TraceRun | undefined = undefined;
  private inbox: string[] | undefined = undefined;
  private isBusy = false;
  private isOver = false;

  /**
   * Starts a job whose placement has no fault, or has it pause at the checkpoint of an earlier
   * attempt. The watcher hears nothing before this returns.
   */
  constructor(
    private readonly context: ExecutionContext,
    { job, serial }: AboutJob,
    private readonly placement: Placement,
    private readonly payer: Meter | undefined,
  ) {
    this.job = job;
    this.serial = serial;
    this.listener = context.world.kernel.addListener(this);
    this.secondsLeft = job.walltimeSeconds + (job.overrunSeconds ?? 0);
    this.step = job.profile;
    if (job.earlier?.saved === undefined) this.begin(job.profile, placement.io?.profile);
    else this.pauseAt(job.earlier.saved);
    this.isFirstStep = false;
  }

  /** Whether the job's present step, or its last, is a parallel task. */
  get isInTask(): boolean {
    return isTask(this.step);
  }

  /** Whether nothing is left of the job but rounding. */
  get isAboutToEnd(): boolean {
    for (let frame = this.frame; frame !== undefined; frame = frame.outer) {
      if (frame.stepIndex + 1 < stepCountOf(frame.profile)) return false;
    }
    return this.progressOfStep().fraction! > DONE_FRACTION;
  }

  /** Stops a delay or a parallel task until `resume`. The walltime goes on running. */
  pause(): Bookmark {
    const doneFraction = this.doneFraction = this.progressOfStep().fraction!, stepIndexes = [];
    this.spend(this.context.world.kernel.now - this.stepStartDate);
    this.beginPause();
    for (let frame = this.frame; frame !== undefined; frame = frame.outer) {
      stepIndexes.unshift(frame.stepIndex);
    }
    return { stepIndexes, doneFraction };
  }

  resume(): void {
    const { frame } = this;
    this.spend(this.context.world.kernel.now - this.stepStartDate);
    this.isPaused = false;
    this.begin(
      this.step,
      frame ? stepOf(frame.io, frame.stepIndex) : this.placement.io?.profile,
    );
  }

  /** Stops a job that has not ended, at once. Its watcher hears no more of it. */
  kill(): { progress: Progress; returnCode: number } {
    let progress = this.progressOfStep();
    for (let frame = this.frame; frame !== undefined; frame = frame.outer) {
      progress = { profileName: frame.profile.name, stepIndex: frame.stepIndex, step: progress };
    }
    this.release();
    return { progress, returnCode: this.isInTask ? KILLED_IN_TASK : STOPPED };
  }

  /** Takes a message from the scheduler, and keeps it for a `recv` step. */
  receive(message: string): void {
    if (this.isOver) return;
    (this.inbox ??= []).push(message);
    const { step } = this, { kernel } = this.context.world;
    if (step.kind !== "receive" || this.activity !== 0) return;
    // Polls that find nothing are not simulated, so a job that never gets a message is a stall.
    const pollCount = Math.max(1, Math.ceil((kernel.now - this.stepStartDate) / step.pollSeconds));
    const date = this.stepStartDate + pollCount * step.pollSeconds;
    this.activity = kernel.at(
      date > kernel.now && date < Infinity ? date : kernel.now,
      this.listener,
      Token.Look,
    );
  }

  /** Lets the job go on once the message of its `send` step has arrived. */
  noteDelivery(): void {
    if (!this.isOver && this.step.kind === "send") this.wait(this.step.sleepSeconds);
  }

  /** Why the job has not ended, given that nothing can happen any more. */
  whyStuck(): string {
    const { kind, name } = this.step;
    if (kind === "receive") return `profile "${name}" waits for a message from the scheduler`;
    return this.deadlock() === undefined
      ? `profile "${name}" would take infinite time: check its amounts and its hosts' speeds`
      : `the MPI ranks of profile "${name}" are stuck`;
  }

  /** The deadlock among the job's MPI ranks, given that nothing can happen any more. */
  deadlock(): Finding | undefined {
    return this.trace?.deadlock();
  }

  onEvent(token: Token): void {
    if (token === Token.Walltime) {
      this.walltimeTimer = 0;
      if (this.isInTask && !this.isPaused) {
        this.leftover = this.context.world.timing.leaveRunning?.(this.activity);
      }
      if (this.leftover !== undefined) this.activity = 0;
      return this.end("COMPLETED_WALLTIME_REACHED", STOPPED);
    }
    this.activity = 0;
    const { step } = this;
    if (token === Token.StepDone) this.finishStep();
    else if (step.kind === "receive") this.look(step);
    else if (step.kind === "send") this.context.watcher.messageFromJob(this, step.message);
  }

  describeEvent(token: Token): string {
    const step = `${token === Token.StepDone ? "ends" : "acts on"} profile "${this.step.name}"`;
    return `job ${this.job.id} ${token === Token.Walltime ? "reaches its walltime" : step}`;
  }

  private begin(profile: Profile, io: Profile | undefined): void {
    while (profile.kind === "sequence") {
      this.frame = { profile, io, outer: this.frame, stepIndex: 0 };
      profile = profile.steps[0]!;
      io = stepOf(io, 0);
    }
    const { kernel } = this.context.world;
    this.step = profile;
    this.stepStartDate = kernel.now;
    switch (profile.kind) {
      case "delay":
        if (this.payer !== undefined && profile.isBusy) this.setBusy(true);
        return this.wait(profile.seconds * (1 - this.doneFraction));
      case "send":
        this.activity = kernel.post(this.listener, Token.Send);
        return;
      case "receive":
        this.activity = kernel.post(this.listener, Token.Look);
        break;
      case "mpi":
      case "usage":
        this.startTrace(profile);
        break;
      default:
        this.startTask(profile, io as TaskProfile | undefined);
    }
    this.watchWalltime();
  }

  private pauseAt({ stepIndexes, doneFraction }: Bookmark): void {
    let io = this.placement.io?.profile;
    for (const stepIndex of stepIndexes) {
      this.frame = { profile: this.step, io, outer: this.frame, stepIndex };
      this.step = stepOf(this.step, stepIndex)!;
      io = stepOf(io, stepIndex);
    }
    this.doneFraction = doneFraction;
    this.beginPause();
  }

  private beginPause(): void {
    this.isPaused = true;
    this.stepStartDate = this.context.world.kernel.now;
    this.watchWalltime();
  }

  /** A wait as long as the time left counts as over the walltime. */
  private wait(seconds: number): void {
    if (seconds < this.secondsLeft) this.activity = this.sleep(seconds, Token.StepDone);
    else if (this.secondsLeft < Infinity) {
      this.walltimeTimer = this.sleep(this.secondsLeft, Token.Walltime);
    }
  }

  private sleep(seconds: number, token: Token): Activity {
    return this.context.world.timing.startDelay(seconds, this.isFirstStep, this.listener, token);
  }

  /** Makes the job's hosts draw full power, or stop doing so. The job must have a payer. */
  private setBusy(isBusy: boolean): void {
    const { energy, resources: { platformHosts } } = this.context.world;
    this.isBusy = isBusy;
    this.placement.hosts.forEachRange((first, last) =>
      energy!.setBusy(platformHosts, first, last + 1, this.payer!, isBusy)
    );
  }

  private watchWalltime(): void {
    if (this.secondsLeft === Infinity) return;
    const { kernel, timing } = this.context.world;
    this.walltimeTimer = kernel.sleep(this.secondsLeft, this.listener, Token.Walltime);
    timing.orderWalltime?.(this.walltimeTimer, this.isFirstStep);
  }

  private startTask(profile: TaskProfile, io: TaskProfile | undefined): void {
    const { tasks, timing } = this.context.world, work = tasks.newWork();
    this.findSite().describe(work, profile, io);
    work.owner = this.serial;
    work.doneFraction = this.doneFraction;
    // A task that is under way has waited out its latency.
    if (work.doneFraction > 0) work.latencySeconds = 0;
    this.activity = tasks.start(work, this.payer, this.listener, Token.StepDone);
    timing.orderTask?.(this.activity, this.isFirstStep);
  }

  private startTrace(profile: TraceSetup["profile"]): void {
    const { world, warn } = this.context,
      { hosts } = this.findSite(),
      executorsByRank = this.placement.layout ? undefined : this.job.executorsByRank;
    this.trace = new TraceRun({
      world,
      jobId: this.job.id,
      serial: this.serial,
      profile,
      hostOfRank: (rank) => hosts[executorsByRank?.[rank] ?? rank % hosts.length]!,
      firstHost: world.resources.platformHosts[this.placement.hosts.first!]!,
      payer: this.payer,
      warn,
      onFinished: () => this.finishStep(),
    });
  }

  private findSite(): Site {
    const { placement } = this, { resources } = this.context.world;
    if (placement.layout === undefined) return this.site ??= new Site(placement, resources);
    return (this.sitesByStep ??= new Map()).getOrInsertComputed(
      this.step,
      (step) => new Site(placementOfStep(this.job, step, placement, resources), resources),
    );
  }

  private look(step: Extract<Profile, { kind: "receive" }>): void {
    const message = this.inbox?.shift();
    if (message === undefined && step.onTimeout === undefined) return;
    const next = message === undefined
      ? step.onTimeout
      : step.pattern.test(message)
      ? step.onSuccess
      : step.onFailure;
    if (next === undefined) return this.finishStep();
    this.closeStep();
    this.frame = { profile: step, io: undefined, outer: this.frame, stepIndex: 0 };
    this.begin(next, undefined);
  }

  private finishStep(): void {
    this.closeStep();
    let { returnCode } = this.step;
    for (let frame = this.frame; frame !== undefined && returnCode === 0; frame = frame.outer) {
      const { profile } = frame;
      if (++frame.stepIndex < stepCountOf(profile)) {
        this.frame = frame;
        return this.begin(stepOf(profile, frame.stepIndex)!, stepOf(frame.io, frame.stepIndex));
      }
      returnCode = profile.returnCode;
    }
    this.end(returnCode === 0 ? "COMPLETED_SUCCESSFULLY" : "COMPLETED_FAILED", returnCode);
  }

  /** Sleeps count as written, not by the clock, so that a tie does not depend on the start date. */
  private closeStep(): void {
    const { step } = this;
    const seconds = step.kind === "delay"
      ? step.seconds * (1 - this.doneFraction)
      : step.kind === "send"
      ? step.sleepSeconds
      : this.context.world.kernel.now - this.stepStartDate;
    this.doneFraction = 0;
    this.spend(seconds);
  }

  /** Takes time off the walltime, and stops all that is under way. */
  private spend(seconds: number): void {
    this.secondsLeft = Math.max(0, this.secondsLeft - seconds);
    this.cancelAll();
  }

  private progressOfStep(): Progress {
    const { step } = this, profileName = step.name, { kernel, tasks } = this.context.world;
    if (this.isPaused) return { profileName, fraction: this.doneFraction };
    if (isTask(step)) return { profileName, fraction: tasks.progressOf(this.activity) };
    if (step.kind !== "delay") return { profileName, stepIndex: -1 };
    const seconds = kernel.now - this.stepStartDate + this.doneFraction * step.seconds;
    return { profileName, fraction: seconds < step.seconds ? seconds / step.seconds : 1 };
  }

  private end(state: FinalState, returnCode: number): void {
    this.release();
    this.context.watcher.ended(this, state, returnCode);
  }

  private release(): void {
    invariant(!this.isOver, "a job ends once");
    this.isOver = true;
    this.cancelAll();
    this.context.world.kernel.removeListener(this.listener);
  }

  private cancelAll(): void {
    const { kernel } = this.context.world;
    if (this.activity !== 0) kernel.cancel(this.activity);
    if (this.walltimeTimer !== 0) kernel.cancel(this.walltimeTimer);
    this.activity = this.walltimeTimer = 0;
    if (this.isBusy) this.setBusy(false);
    this.trace?.dispose();
    this.trace = undefined;
  }
}

/** With every repeat counted. Only a sequence has any. */
function stepCountOf(profile: Profile): number {
  return profile.kind === "sequence" ? profile.steps.length * profile.repeat : 0;
}

/** The step of a sequence at `index`, which counts across repeats. */
function stepOf(profile: Profile | undefined, index: number): Profile | undefined {
  return profile?.kind === "sequence" ? profile.steps[index % profile.steps.length] : undefined;
}
