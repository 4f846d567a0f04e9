/** One batch simulation: the controller that stands between the machine and the scheduler. */

import type { Views } from "../base/mod.ts";
import type { Kernel } from "../kernel/mod.ts";
import type { Context } from "./control/context.ts";
import { Dialogue } from "./control/dialogue.ts";
import { Hosts } from "./control/hosts.ts";
import { IllegalDecision } from "./control/illegal.ts";
import { Inputs } from "./control/inputs.ts";
import { Jobs } from "./control/jobs.ts";
import { LivelockWatch } from "./control/livelock.ts";
import { Periodics } from "./control/periodics.ts";
import { Power } from "./control/power.ts";
import { Registry } from "./control/registry.ts";
import { firstDeadlock, listWaits, StallError } from "./control/stall.ts";
import { judge, keepFrames } from "./control/verdict.ts";
import { WakeUps } from "./control/wake_ups.ts";
import { formatDate } from "./control/wording.ts";
import { Outages } from "./failures/outages.ts";
import { ProfileChanges } from "./failures/profile_changes.ts";
import { RandomFailures } from "./failures/random_failures.ts";
import type { Decider, Decision } from "./messages.ts";
import type { BatchObserver } from "./observer.ts";
import type { Scenario, World } from "./setup.ts";
import { batchViews } from "./views.ts";

/** Run its kernel until no event is left, then `conclude`. An illegal decision ends the run. */
export class BatchSimulation {
  readonly kernel: Kernel;

  private readonly context: Context;
  private readonly dialogue: Dialogue;
  private readonly jobs: Jobs;
  private readonly power: Power;
  private readonly wakeUps: WakeUps;
  private readonly inputs: Inputs;
  private readonly outages: Outages;
  /** What would go on happening after the last job. */
  private readonly endless: { stop(): void }[] = [];
  /** Only once the scheduler has asked for one. */
  private periodics: Periodics | undefined = undefined;
  /** While it is `closing`, the controller's last message is under way. */
  private phase: "running" | "closing" | "closed" = "running";

  constructor(world: World, scenario: Scenario, decider: Decider, observer: BatchObserver) {
    const { rules } = scenario, { resources, timing } = world;
    this.kernel = world.kernel;
    const mailbox = timing.newMailbox({ onEmptyQueue: () => this.callIfDue() });
    const scheduler = this.dialogue = new Dialogue(world, mailbox, decider, {
      apply: (decision) => this.apply(decision),
    });
    const hosts = new Hosts(resources, rules), registry = new Registry(scenario);
    const livelock = new LivelockWatch();
    this.context = { world, rules, observer, mailbox, hosts, registry, livelock, scheduler };
    this.jobs = new Jobs(this.context, scenario.recovery);
    this.power = new Power(this.context);
    this.wakeUps = new WakeUps(this.context);
    const outages = this.outages = new Outages(this.context, scenario, this.jobs);
    this.inputs = new Inputs(this.context, scenario, this.jobs, outages);
    if (world.varying) {
      this.endless.push(new ProfileChanges(this.context, world.varying, outages));
    }
    if (scenario.failureLaw !== undefined) {
      const { jobs, inputs } = this;
      this.endless.push(
        new RandomFailures(world.kernel, resources.computeCount, scenario.failureLaw, outages, {
          awaitsOnlyJobs: () => jobs.closedCount < jobs.submittedCount && !inputs.hasMoreToCome,
          stall: (cause) => this.stall(cause, false),
        }),
      );
    }

    observer.hostsChanged(hosts.counts(), false);
    const workloads = registry.workloads(), { site } = scenario, { round } = timing;
    scheduler.tell({ date: 0, type: "begins", resources, rules, workloads, site, round });
    if (!timing.lingers || this.inputs.isFinished) scheduler.call();
  }

  describe(): string {
    const { now, eventCount, outside } = this.kernel;
    const { submittedCount, runningCount, closedCount } = this.jobs;
    return `at ${formatDate(now)} of simulated time, after ${eventCount} events, ` +
      `${closedCount} of ${this.knownJobCount()} jobs have ended, ${runningCount} run and ` +
      `${submittedCount - runningCount - closedCount} wait` +
      (outside === undefined ? "" : "; the scheduler's reply is awaited");
  }

  views(): Views {
    return batchViews(this.context);
  }

  progress(): number {
    return this.jobs.closedCount / Math.max(1, this.knownJobCount());
  }

  /** Throws a `VerdictError` if the simulation has stalled before its end. */
  conclude(): void {
    if (!this.dialogue.isOver) throw this.stall("nothing is left to happen", true);
  }

  private knownJobCount(): number {
    const { jobCount, droppedCount } = this.inputs;
    return Math.max(this.jobs.submittedCount, jobCount - droppedCount);
  }

  private callIfDue(): void {
    const { dialogue } = this, { now } = this.kernel;
    if (dialogue.isBusy) return;
    if (!dialogue.hasNews) {
      if (this.phase === "closing" || (this.phase === "running" && !this.isFinished())) return;
      if (this.phase === "running" && this.context.world.timing.lingers) return this.beginClosing();
      dialogue.tell({ date: now, type: "ends" });
      for (const source of this.endless) source.stop();
    }
    const { livelock, mailbox } = this.context;
    const isAlone = this.jobs.runningCount === 0 && !this.inputs.hasMoreToCome;
    const fault = livelock.noteCall(now - mailbox.busySeconds, isAlone);
    if (fault !== undefined) throw this.stall(this.outages.blame(fault), false);
    dialogue.call();
  }

  private isFinished(): boolean {
    return this.jobs.closedCount === this.jobs.submittedCount && this.inputs.isFinished &&
      !this.context.registry.isOpen && this.wakeUps.pendingCount === 0 &&
      this.power.switchCount === 0 && !this.outages.holdsJobs && !this.periodics?.pendingCount;
  }

  private beginClosing(): void {
    this.phase = "closing";
    this.context.mailbox.send({ deliver: () => void (this.phase = "closed") }, undefined);
  }

  /** Drops all that is under way or still to come, so that the next request is the last. */
  private forceStop(): void {
    this.jobs.abandon();
    for (const source of this.endless.splice(0)) source.stop();
    for (const { activity } of this.kernel.pendingEvents()) this.kernel.cancel(activity);
    this.context.mailbox.clear();
    this.dialogue.abandon();
    this.beginClosing();
  }

  private stall(cause: string, isDry: boolean): StallError {
    const waits = [
      ...listWaits(this.context, this.inputs.workflows, isDry),
      ...this.outages.describeHeldJobs(),
    ];
    const deadlock = isDry ? firstDeadlock(this.context) : undefined;
    return new StallError({ date: this.kernel.now, cause, waits, deadlock });
  }

  private apply(decision: Decision): void {
    const { world, registry } = this.context;
    try {
      this.dispatch(decision);
      if (decision.frames !== undefined) keepFrames(registry, decision);
    } catch (error) {
      if (!(error instanceof IllegalDecision)) throw error;
      const verdict = judge(this.context, decision, error);
      if (world.sanitizer.wants(verdict.findings[0]!.name)) throw verdict;
    }
  }

  private dispatch(decision: Decision): void {
    const { registry, scheduler } = this.context;
    switch (decision.type) {
      case "execute":
        return this.jobs.execute(decision);
      case "reject":
        return this.jobs.reject(decision.jobId);
      case "kill":
        return this.jobs.kill(decision);
      case "call-later":
        return decision.id === undefined
          ? this.wakeUps.add(decision.wakeDate, this.dialogue.requestDate)
          : this.wakeUps.addNamed(decision.wakeDate, decision.id);
      case "start-periodic":
        return (this.periodics ??= new Periodics(this.context)).start(decision);
      case "stop-periodic":
        return (this.periodics ??= new Periodics(this.context)).stop(decision);
      case "force-stop":
        return this.forceStop();
      case "set-pstate":
        return this.power.request(decision.hosts, decision.pstate, decision.manner);
      case "query-energy":
        return scheduler.tell({
          date: this.kernel.now,
          type: "energy",
          joules: this.power.totalJoules(),
        });
      case "register-profile":
        return registry.registerProfile(
          decision.workloadName,
          decision.profileName,
          decision.profile,
        );
      case "register-job":
        return this.jobs.register(decision);
      case "finish-registration":
        return void (registry.isOpen = false);
      case "continue-registration":
        return registry.reopen();
      case "set-metadata":
        return void (registry.get(decision.jobId).metadata = decision.metadata);
      case "change-state":
        return this.jobs.changeState(decision.jobId, decision.state);
      case "job-message":
        return this.jobs.sendMessage(decision.jobId, decision.message);
    }
  }
}
