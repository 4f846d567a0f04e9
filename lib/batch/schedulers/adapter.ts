/** Lets a scheduler written against the public API answer the simulation's requests. */

import { invariant } from "../../base/mod.ts";
import type { Beginning, Decider, Decision, Reply, Request, SchedulerEvent } from "../messages.ts";
import type { Cluster, Scheduler } from "./api.ts";
import { ClusterView, releaseHosts, type Session } from "./cluster.ts";
import { HostBook } from "./hosts.ts";
import { type TrackedJob, TrackedJobs } from "./jobs.ts";

/** The cluster puts a new list in its place at the first decision. */
const NO_DECISIONS: Decision[] = [];

export class SchedulerAdapter implements Decider {
  private session: Session | undefined;
  private scheduler: Scheduler = {};

  constructor(
    private readonly factory: (cluster: Cluster, begins: Beginning) => Scheduler,
    private readonly options: ReadonlyMap<string, string>,
    private readonly keepsStacks = false,
  ) {}

  decide({ now, events }: Request): Reply {
    const session = this.session ??= openSession(events[0], this.keepsStacks);
    session.now = session.round(now);
    session.decisions = NO_DECISIONS;
    for (let index = 0; index < events.length; index++) {
      this.deliver(session, events[index]!, session.round(events[index]!.date));
    }
    // The end of the simulation comes alone, and takes the list away.
    if (session.decisions !== undefined) this.scheduler.decide?.();
    const reply = { now: session.now, decisions: session.decisions ?? NO_DECISIONS };
    session.decisions = undefined;
    return reply;
  }

  private deliver(session: Session, event: SchedulerEvent, date: number): void {
    const { scheduler } = this, { hosts } = session;
    switch (event.type) {
      case "submitted": {
        const { view } = session.jobs.track(event);
        return scheduler.onSubmitted?.(view, date);
      }
      case "completed": {
        const job = session.jobs.track(event);
        releaseHosts(session, job);
        job.state = event.state;
        job.returnCode = event.returnCode;
        job.isRequeued = event.isRequeued === true;
        forgetIfOver(session, job);
        return scheduler.onCompleted?.(job.view, date);
      }
      case "killed": {
        const kills = event.jobs.map((kill) => {
          const job = session.jobs.track(kill);
          job.isBeingKilled = false;
          forgetIfOver(session, job);
          return { job: job.view, progress: structuredClone(kill.progress) };
        });
        return scheduler.onKilled?.(kills, date);
      }
      case "pstate-changed":
        hosts.endSwitch(event.hosts, event.pstate);
        return scheduler.onPstateChanged?.(event.hosts, event.pstate, date);
      case "energy":
        return scheduler.onEnergy?.(session.round(event.joules), date);
      case "wake-up":
        return scheduler.onCall?.(date);
      case "available":
        hosts.setAvailable(event.hosts, true);
        return scheduler.onAvailable?.(event.hosts, date);
      case "unavailable": {
        hosts.setAvailable(event.hosts, false);
        scheduler.onUnavailable?.(event.hosts, date);
        const jobs = event.failedJobs?.map((job) => session.jobs.track(job).view);
        return jobs && scheduler.onHostFailure?.(event.hosts, jobs, date);
      }
      case "external":
        return scheduler.onExternalEvent?.(structuredClone(event.json), date);
      case "job-message": {
        const { view } = session.jobs.track(event);
        return scheduler.onJobMessage?.(view, structuredClone(event.message), date);
      }
      case "no-more-jobs":
        return scheduler.onNoMoreJobs?.(date);
      case "no-more-events":
        return scheduler.onNoMoreEvents?.(date);
      case "begins": {
        const cluster = new ClusterView(session, event, this.options);
        this.scheduler = this.factory(cluster, event);
        return;
      }
      case "ends":
        session.decisions = undefined;
        return scheduler.onEnd?.(date);
    }
  }
}

function openSession(first: SchedulerEvent | undefined, keepsStacks: boolean): Session {
  invariant(first?.type === "begins", "a scheduler first hears that the simulation begins");
  const { resources, rules, round } = first, hosts = new HostBook(resources, rules);
  return { now: 0, decisions: undefined, hosts, keepsStacks, round, jobs: new TrackedJobs(round) };
}

function forgetIfOver({ jobs }: Session, job: TrackedJob): void {
  if (job.returnCode !== undefined && !job.isBeingKilled) jobs.delete(job);
}
