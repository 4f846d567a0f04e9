/** What both loops do to one job at one instant: check its limits, find its nodes and start it. */

import type { Partition, Reservation } from "../../site/model.ts";
import type { Context } from "./context.ts";
import type { Request, Run } from "./jobs.ts";
import { firstHolding } from "./limits/quota.ts";
import { allot } from "./nodes/allotment.ts";
import type { IsVictim, Offer } from "./nodes/gap.ts";
import { Plan } from "./nodes/plan.ts";
import type { Claimant } from "./preemption.ts";
import { periodAt } from "./reservations.ts";
import type { Runs } from "./runs.ts";
import { allocatedTres, withLicenses } from "./tres.ts";

export const STARTED = "Started";
/** Slurm's reason for a job whose nodes are busy. */
export const RESOURCES = "Resources";

/** Slurm's reason for a job that is not even tried now, if it has one. */
export function holdOf(request: Request, now: number): string | undefined {
  const { array, booking, quota } = request;
  if (array !== undefined && array.runningCount >= array.mostRunning) return "JobArrayTaskLimit";
  if (booking !== undefined && periodAt(booking, now) === undefined) return "Reservation";
  return firstHolding(quota.onJobs, request, now)?.settings.reason;
}

/** Slurm's reason for a job whose resources would pass a limit, if it has one. */
export function excessOf(request: Request, now: number): string | undefined {
  return firstHolding(request.quota.onResources, request, now)?.settings.reason;
}

export class Pass {
  readonly context: Context;
  readonly now: number;
  /** The partitions whose nodes no later job of this pass gets. */
  readonly withheld: Partition[] = [];
  readonly #runs: Runs;
  readonly #windowSeconds: number;
  #plan: Plan | undefined;
  #reservedPlans: Map<Reservation, Plan> | undefined;
  /** The running jobs that some waiting job may preempt. */
  #exposed: readonly Run[] | undefined;
  #victimTests: Map<Claimant, IsVictim | undefined> | undefined;

  /** @param windowSeconds How far ahead its plans reach. */
  constructor(context: Context, runs: Runs, windowSeconds: number) {
    this.context = context;
    this.now = context.cluster.now;
    this.#runs = runs;
    this.#windowSeconds = windowSeconds;
  }

  /** The request must have no hold. */
  planFor({ booking }: Request): Plan {
    if (booking === undefined) return this.#plan ??= this.#newPlan(undefined);
    return (this.#reservedPlans ??= new Map<Reservation, Plan>())
      .getOrInsertComputed(periodAt(booking, this.now)!, (period) => this.#newPlan(period));
  }

  withhold(partition: Partition): void {
    this.withheld.push(partition);
    this.#plan = this.#reservedPlans = undefined;
  }

  /** Says which running jobs the request may preempt, if there are any. */
  victimTestOf(request: Request): IsVictim | undefined {
    const { preemption } = this.context;
    if (preemption.preemptable.size === 0) return undefined;
    this.#victimTests ??= new Map();
    return this.#victimTests.getOrInsertComputed(preemption.claimantOf(request), (claimant) => {
      const isVictim: IsVictim = (run) => preemption.mayPreempt(claimant, run as Run, this.now);
      return this.#findExposed().some(isVictim) ? isVictim : undefined;
    });
  }

  /** Starts the request's first task, or preempts for it. Returns `STARTED` or Slurm's reason. */
  tryToStart(request: Request): string {
    const { machine, preemption } = this.context, isVictim = this.victimTestOf(request);
    const mayFit = request.shape.leastNodes <= machine.vacant.size + machine.tenancies.size;
    const picks = mayFit ? this.planFor(request).pickNow(request) : undefined;
    if (picks !== undefined) return this.#start(request, picks);
    if (isVictim === undefined) return RESOURCES;
    const plan = this.planFor(request);
    const victims = preemption.victimsFor(request, this.#findExposed().filter(isVictim), plan);
    if (victims === undefined) return RESOURCES;
    for (const victim of victims) this.#runs.preempt(victim);
    // A job that is killed frees its nodes for a later pass, and one that is suspended at once.
    const isGone: IsVictim = (holder) => victims.includes(holder as Run);
    const isFree = victims.every(({ state }) => state === "suspended");
    return isFree ? this.#start(request, plan.pickNow(request, isGone)!) : RESOURCES;
  }

  #start(request: Request, picks: readonly Offer[]): string {
    const { site, preemption } = this.context, { shape, seconds, quota } = request;
    const allotment = allot(shape, picks, preemption.modeOf(request) === "suspend");
    const { parts } = allotment, { submission } = request.tasks[0]!.job;
    const tres = withLicenses(allocatedTres(parts, request.partition, site), submission);
    const ceiling = firstHolding(quota.onResources, { tres, seconds, parts }, this.now);
    if (ceiling !== undefined) return ceiling.settings.reason;
    const plan = this.planFor(request);
    plan.noteStart(this.#runs.start(request, allotment, tres), allotment);
    // Reservations may overlap, so that the plans of the others still offer these nodes.
    for (const [period, other] of this.#reservedPlans ?? []) {
      if (other !== plan) this.#reservedPlans!.delete(period);
    }
    return STARTED;
  }

  #newPlan(within: Reservation | undefined): Plan {
    const { machine, search, preemption, queue } = this.context, now = Math.floor(this.now);
    return new Plan(machine, search, {
      now,
      latest: Math.floor(Math.min(now + this.#windowSeconds, within?.end ?? Infinity)),
      shortestSeconds: queue.shortestSeconds,
      within,
      withheld: this.withheld,
      exposed: preemption.preemptable.size > 0 ? this.#findExposed() : [],
    });
  }

  #findExposed(): readonly Run[] {
    if (this.#exposed !== undefined) return this.#exposed;
    const { preemption, queue } = this.context, claimants = [...queue.claimants.keys()];
    return this.#exposed = [...preemption.preemptable].filter((run) =>
      claimants.some((claimant) => preemption.mayPreempt(claimant, run, this.now))
    );
  }
}
