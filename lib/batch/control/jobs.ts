/** The life of jobs, from their submission until the controller learns of their end. */

import { type DebugLine, edgesOf, invariant } from "../../base/mod.ts";
import { type Energy, Meter } from "../../models/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { type Placement, placementFault } from "../execution/placement.ts";
import { checkpointsOf } from "../execution/checkpoints.ts";
import { Execution, type ExecutionContext, executionContext } from "../execution/execution.ts";
import type { AboutJob, Decision, FinalState, Progress } from "../messages.ts";
import type { JobSpec, JsonObject, Recovery } from "../workload/model.ts";
import { nextAttempt, suspensionOf } from "./attempts.ts";
import type { Context } from "./context.ts";
import { IllegalDecision } from "./illegal.ts";
import { COMPLETED_STATES, type JobOwner, type TrackedJob } from "./job.ts";
import { Occasion, type Sender } from "./mailbox.ts";
import { RecordedEvents } from "./recorded_events.ts";
import { formatDate, nameHosts } from "./wording.ts";

interface Victim {
  readonly job: TrackedJob;
  /** False if the job had already ended by itself. */
  readonly wasRunning: boolean;
  readonly progress: Progress | undefined;
}

export class Jobs {
  submittedCount = 0;
  runningCount = 0;
  closedCount = 0;
  /** Hears of each job that has begun to run, and may make it `fail`. */
  onStarted: ((job: TrackedJob, placement: Placement) => void) | undefined = undefined;

  private readonly context: Context;
  private readonly kernel: Kernel;
  private readonly executionContext: ExecutionContext;
  private readonly recorded: RecordedEvents;
  private readonly debug: DebugLine | undefined;

  private readonly completion: Sender<TrackedJob> = {
    deliver: (job) => {
      this.announceEnd(job);
      if (job.interruption !== undefined) this.requeue(job);
    },
  };
  private readonly killer: Sender<Victim[]> = { deliver: (victims) => this.announceKill(victims) };
  private readonly messenger: Sender<AboutJob & { message: JsonObject }> = {
    deliver: (about) => {
      this.context.livelock.noteDynamicJob();
      this.context.scheduler.tell({ date: this.kernel.now, type: "job-message", ...about });
      this.context.registry.at(about.serial).execution?.noteDelivery();
    },
  };

  /** @param recovery For the jobs that do not say. */
  constructor(context: Context, private readonly recovery: Recovery | undefined) {
    const { world, registry, mailbox } = this.context = context;
    this.kernel = world.kernel;
    this.recorded = new RecordedEvents(world.kernel.recorder);
    this.debug = world.debugLog("batch");
    this.executionContext = executionContext(world, {
      ended: (execution, state, returnCode) =>
        this.onEnd(registry.at(execution.serial), state, returnCode),
      messageFromJob: ({ job, serial }, message) => {
        const firstHost = registry.at(serial).hosts.first!;
        mailbox.send(this.messenger, { job, serial, message }, Occasion.Due, firstHost);
      },
    });
  }

  /** Submits a job of a workload or, with an `owner`, of a workflow. */
  submit(spec: JobSpec, owner: JobOwner | undefined): void {
    const job = this.context.registry.enter(spec);
    job.owner = owner;
    this.admit(job, true);
  }

  register(
    { jobId: id, job: given, isUndated }: Extract<Decision, { type: "register-job" }>,
  ): void {
    const { registry, rules } = this.context;
    const json = isUndated ? { ...given, subtime: this.kernel.now } : given;
    const job = registry.enter(registry.parseJob(id, json));
    job.isDynamic = true;
    this.admit(job, rules.acknowledgesDynamicJobs);
  }

  execute(decision: Extract<Decision, { type: "execute" }>): void {
    const { world, registry, hosts, observer } = this.context;
    const { jobId, serial, ioJob } = decision;
    const job = serial === undefined ? registry.get(jobId) : registry.at(serial);
    if (!job.isWaiting) throw wrongState(job, "a waiting job can start");
    hosts.checkKnown(decision.hosts);
    if (ioJob !== undefined && ioJob.hosts.size > 0) hosts.checkKnown(ioJob.hosts);
    hosts.checkFree(decision, registry, this.context.scheduler.news);
    decision.layout?.overrides.forEach((spot) => {
      hosts.checkKnown(spot.hosts);
      hosts.checkFree(spot, registry, this.context.scheduler.news);
    });
    const { job: spec } = job;
    const placement = {
      layout: decision.layout,
      hosts: decision.hosts,
      shares: decision.shares,
      mapping: decision.mapping,
      storageMapping: decision.storageMapping,
      io: ioJob && { hosts: ioJob.hosts, profile: registry.ioProfile(spec, ioJob) },
    };
    const fault = placementFault(spec, placement, world.resources);
    if (fault !== undefined) throw new IllegalDecision("placement", fault);

    job.hosts = decision.hosts;
    job.shares = decision.shares;
    this.recorded.start(job.id, job.hosts);
    this.markRunning(job);
    hosts.occupy(job);
    if (world.energy !== undefined) this.startBilling(job, world.energy);
    observer.jobStarted(job);
    observer.hostsChanged(hosts.counts(), true);
    this.debug?.(`${formatDate(job.startDate)}: ${job.id} starts on ${nameHosts(job.hosts)}`);
    job.checkpoints = checkpointsOf(spec, this.recovery, this.executionContext);
    const execution = new Execution(this.executionContext, job, placement, job.meter);
    job.execution = execution;
    job.earlyMessages?.forEach((message) => execution.receive(message));
    if (job.checkpoints !== undefined) job.checkpoints.follow(execution);
    else if (spec.earlier?.saved !== undefined) execution.resume();
    this.onStarted?.(job, placement);
  }

  reject(id: string): void {
    const job = this.context.registry.get(id);
    if (!job.isWaiting) throw wrongState(job, "a waiting job can be rejected");
    job.state = "REJECTED";
    this.recorded.end(id, job.state);
    job.finishDate = this.kernel.now;
    this.close(job);
  }

  /** With `requeues`, the next attempt of each job that was running follows its completion. */
  kill(decision: Extract<Decision, { type: "kill" }>): void {
    const { jobIds: ids, requeues, suspends, isAlwaysAnswered } = decision;
    const victims: Victim[] = [];
    for (const id of ids) {
      const job = this.context.registry.get(id);
      if (Number.isNaN(job.startDate)) {
        throw wrongState(job, "a job that has started can be killed");
      }
      if (!Number.isNaN(job.killRequestDate)) continue;
      job.killRequestDate = this.kernel.now;
      const wasRunning = job.state === "RUNNING";
      if (wasRunning && suspends) job.interruption = suspensionOf(job);
      else if (wasRunning && requeues) this.noteInterruption(job, true);
      const outcome = job.execution?.kill();
      if (wasRunning) this.stop(job, "COMPLETED_KILLED", outcome?.returnCode ?? -1);
      victims.push({ job, wasRunning, progress: outcome?.progress });
    }
    if (victims.length === 0 && !isAlwaysAnswered) return;
    this.context.mailbox.send(this.killer, victims, Occasion.Kill);
  }

  /** Stops the running jobs where they are. They get no end, and nobody hears of it. */
  abandon(): void {
    for (const job of this.context.registry) job.execution?.kill();
  }

  /** Kills a running job for a failure. If it is to be requeued, `requeue` must follow. */
  fail(job: TrackedJob, isRequeued: boolean): void {
    this.noteInterruption(job, isRequeued);
    this.stop(job, "COMPLETED_KILLED", job.execution!.kill().returnCode);
    this.announceEnd(job);
  }

  /** Submits the next attempt of a job that was interrupted. */
  requeue(job: TrackedJob): void {
    const { registry } = this.context;
    const spec = nextAttempt(job, this.kernel.now, (id) => registry.isTakenAttemptId(id));
    const attempt = registry.enter(spec);
    attempt.owner = job.owner;
    attempt.isDynamic = job.isDynamic;
    attempt.metadata = job.metadata;
    this.admit(attempt, true);
  }

  /** Records the state of a job that the scheduler plays out itself. No event answers it. */
  changeState(id: string, state: string): void {
    const job = this.context.registry.get(id);
    const completed = COMPLETED_STATES.find((name) => name === state);
    if (job.isWaiting && state === "REJECTED") this.reject(id);
    else if (job.isWaiting && state === "RUNNING") this.markRunning(job);
    else if (job.state === "RUNNING" && completed !== undefined) {
      job.execution?.kill();
      this.stop(job, completed, 0);
      this.close(job);
    } else {
      const ends = COMPLETED_STATES.join(" or ");
      throw wrongState(
        job,
        `a waiting job can become RUNNING or REJECTED, and a running one ${ends}`,
      );
    }
  }

  sendMessage(id: string, message: string): void {
    const job = this.context.registry.get(id);
    if (job.state === "SUBMITTED") (job.earlyMessages ??= []).push(message);
    else job.execution?.receive(message);
  }

  private admit(job: TrackedJob, isAnnounced: boolean): void {
    const { job: spec, serial } = job, date = job.arrivalDate = this.kernel.now;
    this.recorded.submission(job.id, spec.hostCount);
    this.submittedCount++;
    this.noteChange(job);
    this.context.observer.jobSubmitted(spec, job.isDynamic);
    if (isAnnounced) this.context.scheduler.tell({ date, type: "submitted", job: spec, serial });
  }

  private markRunning(job: TrackedJob): void {
    job.state = "RUNNING";
    job.startDate = this.kernel.now;
    this.runningCount++;
    this.noteChange(job);
  }

  private onEnd(job: TrackedJob, state: FinalState, returnCode: number): void {
    const execution = job.execution!;
    if (job.job.nextPart !== undefined && state === "COMPLETED_SUCCESSFULLY") {
      job.interruption = { isRequeued: true, lostSeconds: 0, endsPart: true };
    }
    this.stop(job, state, returnCode);
    this.context.mailbox.sendEnd(this.completion, job, execution);
  }

  private noteInterruption(job: TrackedJob, isRequeued: boolean): void {
    const lostSeconds = this.kernel.now - (job.checkpoints?.safeDate ?? job.startDate);
    job.interruption = { isRequeued, lostSeconds };
  }

  /** Fixes the job's end and frees its hosts. */
  private stop(job: TrackedJob, state: FinalState, returnCode: number): void {
    const { world: { energy }, hosts, observer } = this.context;
    invariant(job.state === "RUNNING", "a job's hosts are released once");
    job.state = state;
    this.recorded.end(job.id, state);
    job.returnCode = returnCode;
    job.finishDate = this.kernel.now;
    this.runningCount--;
    this.debug?.(`${formatDate(job.finishDate)}: ${job.id} ends as ${state}`);
    if (job.execution === undefined) return;
    job.execution = undefined;
    job.checkpoints?.stop();
    hosts.vacate(job);
    if (energy !== undefined) this.endBilling(job, energy);
    observer.jobEnded(job);
    observer.hostsChanged(hosts.counts(), true);
  }

  private announceEnd(job: TrackedJob): void {
    const { job: spec, serial, returnCode, hosts } = job, state = job.state as FinalState;
    const { scheduler } = this.context, date = this.kernel.now;
    const isRequeued = job.interruption?.isRequeued;
    scheduler.tell({
      date,
      type: "completed",
      job: spec,
      serial,
      state,
      returnCode,
      isRequeued,
      hosts,
    });
    this.close(job);
  }

  private announceKill(victims: readonly Victim[]): void {
    for (const { job } of victims.filter(({ wasRunning }) => wasRunning)) {
      this.announceEnd(job);
      if (job.interruption !== undefined) this.requeue(job);
    }
    const jobs = victims.map(({ job: { job, serial }, progress }) =>
      progress ? { job, serial, progress } : { job, serial }
    );
    this.context.scheduler.tell({ date: this.kernel.now, type: "killed", jobs });
  }

  private close(job: TrackedJob): void {
    this.closedCount++;
    this.noteChange(job);
    this.context.registry.noteClosed(job);
    this.context.observer.jobClosed(job);
    if (!job.interruption?.isRequeued) job.owner?.jobClosed(job);
  }

  private noteChange({ isDynamic }: TrackedJob): void {
    if (isDynamic) this.context.livelock.noteDynamicJob();
    else this.context.livelock.noteInput();
  }

  private startBilling(job: TrackedJob, energy: Energy): void {
    job.meter = new Meter();
    job.hostJoules = -this.setTenant(job, energy, true);
  }

  private endBilling(job: TrackedJob, energy: Energy): void {
    job.hostJoules += this.setTenant(job, energy, false);
    job.ownJoules = job.meter!.joulesAt(this.kernel.now);
    job.meter = undefined;
  }

  /** Makes a job share its hosts' idle power, or ends that. Returns all that they have used. */
  private setTenant({ hosts, meter }: TrackedJob, energy: Energy, isTenant: boolean): number {
    const { platformHosts } = this.context.world.resources, edges = edgesOf(hosts);
    let joules = 0; // Always added in the same order, so that a job of no length gets exactly 0.
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let id = edges[edge]!; id < edges[edge + 1]!; id++) {
        joules += energy.hostJoules(platformHosts[id]!);
        if (isTenant) energy.occupy(platformHosts[id]!, meter!);
        else energy.vacate(platformHosts[id]!, meter!);
      }
    }
    return joules;
  }
}

function wrongState(job: TrackedJob, allowed: string): IllegalDecision {
  const found = `job ${job.id} ${job.describeState()}, and only ${allowed}`;
  return new IllegalDecision("job-state", found, [job]);
}
