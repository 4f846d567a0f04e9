/** Hosts that are out of service, and what becomes of the jobs that a failure hits. */

import { IdSet } from "../../base/mod.ts";
import type { Context } from "../control/context.ts";
import type { TrackedJob } from "../control/job.ts";
import type { Jobs } from "../control/jobs.ts";
import type { Sender } from "../control/mailbox.ts";
import { nameHosts } from "../control/wording.ts";
import { type Placement, storageHostsOf } from "../execution/placement.ts";
import type { Scenario, World } from "../setup.ts";
import type { ExternalEvent } from "../workload/model.ts";
import { Occupants } from "./occupants.ts";

/** Why a host is out of service. It comes back once no reason is left. */
export const enum Reason {
  /** An event has made it unavailable. Alone of the reasons, this lets its jobs finish. */
  Drained = 1,
  Event = 2,
  Chance = 4,
  Profile = 8,
}

/** A storage host or a link that is down. A scheduler cannot place a job away from it. */
export interface Blocker {
  readonly name: string;
  isDown(): boolean;
}

/** A message that only has the controller look for news. */
const NUDGE: Sender<undefined> = { deliver() {} };

/** Whether a failure may kill a job of this run. */
export function mayFail({ platform }: World, { eventLists, failureLaw }: Scenario): boolean {
  return failureLaw !== undefined ||
    platform.variations.some(({ quantity }) => quantity.endsWith("state")) ||
    eventLists.some((events) => events.some(({ kind }) => kind === "failed"));
}

/** Whether a host may go out of service in this run, with or without its jobs. */
export function mayHaveOutages(world: World, scenario: Scenario): boolean {
  return mayFail(world, scenario) ||
    scenario.eventLists.some((events) => events.some(({ kind }) => kind === "unavailable"));
}

/**
 * A failure takes effect at once, and is among the scheduler's news from then on. A job that the
 * scheduler starts on the host before it has heard is killed as it starts.
 */
export class Outages {
  readonly #reasonsByHost = new Map<number, number>();
  readonly #occupants: Occupants | undefined;
  /** The jobs that are requeued once their blocker is back, since they would only fail again. */
  #held: { readonly job: TrackedJob; readonly blocker: Blocker }[] = [];
  /** How many attempts were killed with nothing saved, and are to be made again. */
  #fruitlessCount = 0;

  constructor(
    private readonly context: Context,
    private readonly scenario: Scenario,
    private readonly jobs: Jobs,
  ) {
    if (!mayFail(context.world, scenario)) return;
    this.#occupants = new Occupants(context.world.resources.platformHosts.length);
    jobs.onStarted = (job, placement) => this.#noteStart(job, placement);
  }

  get holdsJobs(): boolean {
    return this.#held.length > 0;
  }

  /** Grows whenever a job ends for good, or an attempt ends that has saved some work. */
  get progress(): number {
    return this.jobs.closedCount - this.#fruitlessCount;
  }

  /** For the report on a stall. */
  describeHeldJobs(): string[] {
    return this.#held.map(({ job, blocker }) =>
      `job ${job.id} is requeued once ${blocker.name} is back`
    );
  }

  /** Adds to the cause of a livelock: failures, too, can call a scheduler for ever and in vain. */
  blame(cause: string): string {
    return this.#occupants === undefined
      ? cause
      : `${cause}. Or else hosts fail so often that a waiting job never finds enough of them up`;
  }

  apply({ kind, hosts, cause }: Exclude<ExternalEvent, { kind: "other" }>): void {
    if (kind === "available") this.end(hosts, Reason.Drained | Reason.Event);
    else this.begin(hosts, kind === "failed" ? Reason.Event : Reason.Drained, cause);
  }

  begin(ids: IdSet, reason: Reason, cause?: string): void {
    const { world: { kernel }, hosts, observer, scheduler } = this.context;
    const isFailure = reason !== Reason.Drained;
    const lost = this.#select(ids, (id) => isFailure ? !this.#isDown(id) : !this.#isOut(id));
    for (const id of ids) this.#setReasons(id, this.#reasonsOf(id) | reason);
    hosts.setAvailable(ids, false);
    observer.hostsLost(lost, cause ?? (isFailure ? "failure" : "unavailable"), isFailure);
    observer.hostsChanged(hosts.counts(), false);
    const failedJobs = isFailure ? this.#occupants!.of(ids) : undefined;
    scheduler.tell({ date: kernel.now, type: "unavailable", hosts: ids, failedJobs });
    for (const job of failedJobs ?? []) this.hit(job, this.#blockerAmong(ids, job));
  }

  /** Takes away these reasons, which may be several. */
  end(ids: IdSet, reasons: number): void {
    const { world: { kernel }, hosts, observer, scheduler } = this.context;
    for (const id of ids) this.#setReasons(id, this.#reasonsOf(id) & ~reasons);
    const back = this.#select(ids, (id) => !this.#isOut(id));
    if (back.size > 0) {
      hosts.setAvailable(back, true);
      observer.hostsRegained(back);
      observer.hostsChanged(hosts.counts(), false);
      scheduler.tell({ date: kernel.now, type: "available", hosts: back });
    }
    this.releaseJobs();
  }

  /** Kills a running job, and requeues it if it, the run or its Slurm site asks for that. */
  hit(job: TrackedJob, blocker: Blocker | undefined): void {
    const { recovery, submission } = job.job;
    const requeues = recovery?.requeues ??
      (this.scenario.recovery?.requeues === true || submission?.mayRequeue === true);
    const saved = job.checkpoints?.saved, hasSaved = saved && saved !== job.job.earlier?.saved;
    if (requeues && !hasSaved) this.#fruitlessCount++;
    this.jobs.fail(job, requeues);
    if (requeues && blocker) this.#held.push({ job, blocker });
    else if (requeues) this.jobs.requeue(job);
  }

  /** Requeues the jobs whose blockers are back. */
  releaseJobs(): void {
    const held = this.#held;
    this.#held = held.filter(({ blocker }) => blocker.isDown());
    for (const { job, blocker } of held) if (!blocker.isDown()) this.jobs.requeue(job);
  }

  /** For a change that came by no message, after which the controller would not look for news. */
  wakeScheduler(): void {
    this.context.mailbox.send(NUDGE, undefined);
  }

  #noteStart(job: TrackedJob, placement: Placement): void {
    const { world: { kernel, resources }, scheduler } = this.context;
    const used = resources.storageCount === 0
      ? job.hosts
      : job.hosts.union(storageHostsOf(job.job, placement, resources));
    this.#occupants!.add(job, used);
    // A scheduler starts a job on a compute host that is out only if that is still news to it.
    if (used.size === job.hosts.size && scheduler.news.length === 0) return;
    const down = this.#select(used, (id) => this.#isDown(id));
    if (down.size === 0) return;
    scheduler.tell({ date: kernel.now, type: "unavailable", hosts: down, failedJobs: [job] });
    this.hit(job, this.#blockerAmong(down, job));
  }

  /** The hosts that a job uses without holding them, if any of those are among `ids`. */
  #blockerAmong(ids: IdSet, job: TrackedJob): Blocker | undefined {
    if (this.context.world.resources.storageCount === 0) return undefined;
    const used = this.#select(
      ids.difference(job.hosts),
      (id) => this.#occupants!.of(IdSet.range(id, 1)).includes(job),
    );
    if (used.size === 0) return undefined;
    return { name: nameHosts(used), isDown: () => used.toArray().some((id) => this.#isDown(id)) };
  }

  #select(ids: IdSet, holds: (id: number) => boolean): IdSet {
    return IdSet.from(ids.toArray().filter(holds));
  }

  #setReasons(id: number, reasons: number): void {
    const { energy, resources } = this.context.world;
    this.#reasonsByHost.set(id, reasons);
    energy?.setDown(resources.platformHosts[id]!, this.#isDown(id));
  }

  #reasonsOf(id: number): number {
    return this.#reasonsByHost.get(id) ?? 0;
  }

  #isOut(id: number): boolean {
    return this.#reasonsOf(id) !== 0;
  }

  #isDown(id: number): boolean {
    return this.#reasonsOf(id) > Reason.Drained;
  }
}
