/** Who may preempt whom, and which running jobs make way. */

import type { PreemptMode, Qos } from "../../site/limits.ts";
import type { Partition, Site } from "../../site/model.ts";
import type { Request, Run, Standing } from "./jobs.ts";
import type { IsVictim } from "./nodes/gap.ts";
import type { Holder } from "./nodes/machine.ts";
import type { Plan } from "./nodes/plan.ts";

/** What gives a job the power to preempt: its QOS or its partition, by `PreemptType`. */
export type Claimant = Qos | Partition;

export class Preemption {
  /** The running jobs that any job could preempt. */
  readonly preemptable = new Set<Run>();
  readonly #site: Site;
  readonly #topTier: number;
  /** By QOS: the longest chain of others that can preempt it in turn. */
  readonly #depths = new Map<string, number>();

  constructor(site: Site) {
    this.#site = site;
    this.#topTier = Math.max(...site.partitions.map(({ priorityTier }) => priorityTier));
    const deepen = ({ preempts }: Qos, chain: readonly string[]) => {
      for (
        const victim of site.qos.filter(({ name }) =>
          preempts.includes(name) && !chain.includes(name)
        )
      ) {
        if (chain.length <= (this.#depths.get(victim.name) ?? 0)) continue;
        this.#depths.set(victim.name, chain.length);
        deepen(victim, [...chain, victim.name]);
      }
    };
    if (site.parameters.preemption.by === "qos") {
      for (const qos of site.qos) deepen(qos, [qos.name]);
    }
  }

  claimantOf({ qos, partition }: Standing): Claimant {
    return this.#site.parameters.preemption.by === "qos" ? qos : partition;
  }

  /** A job comes after those that could preempt it. Between partitions, the tiers see to that. */
  depthOf({ qos }: Standing): number {
    return this.#depths.get(qos.name) ?? 0;
  }

  /** What becomes of such a job when it is preempted. */
  modeOf({ qos, partition }: Standing): PreemptMode {
    const { by, mode } = this.#site.parameters.preemption;
    if (by === "qos") return this.#depths.has(qos.name) ? qos.preemptMode ?? mode : "off";
    return by === "partition" && partition.priorityTier < this.#topTier
      ? partition.preemptMode
      : "off";
  }

  mayPreempt(claimant: Claimant, { request: victim, start, state }: Run, now: number): boolean {
    const outranks = "preempts" in claimant
      ? claimant.preempts.includes(victim.qos.name) && claimant !== victim.qos
      : claimant.priorityTier > victim.partition.priorityTier;
    const mode = outranks ? this.modeOf(victim) : "off";
    return mode !== "off" && (state !== "running" || now >= start + this.exemptSecondsOf(victim));
  }

  /** For how long after its start a job is safe. Suspension, which loses no work, does not wait. */
  exemptSecondsOf(job: Standing): number {
    const { exemptSeconds } = this.#site.parameters.preemption;
    return this.modeOf(job) === "suspend" ? 0 : job.qos.preemptExemptSeconds ?? exemptSeconds;
  }

  /**
   * The jobs that must go for a request to start now, if that would do. Those of low priority and
   * few nodes go first, and any that can then be spared is.
   */
  victimsFor(request: Request, candidates: readonly Run[], plan: Plan): Run[] | undefined {
    const pick = (gone: readonly Run[]) => {
      const set = new Set<Holder>(gone), isVictim: IsVictim = (holder) => set.has(holder);
      return plan.pickNow(request, isVictim);
    };
    if (pick(candidates) === undefined) return undefined;
    const ranked = candidates.toSorted((one, other) =>
      Number(one.state === "running") - Number(other.state === "running") ||
      this.#priorityOf(one) - this.#priorityOf(other) || one.hosts.size - other.hosts.size ||
      one.task.order - other.task.order
    );
    let enough = ranked.length;
    for (let tooFew = 0; tooFew + 1 < enough;) {
      const middle = (tooFew + enough) >> 1;
      if (pick(ranked.slice(0, middle))) enough = middle;
      else tooFew = middle;
    }
    let victims = ranked.slice(0, enough);
    for (const spared of victims.toReversed().slice(1)) {
      const others = victims.filter((run) => run !== spared);
      if (pick(others)) victims = others;
    }
    return victims;
  }

  #priorityOf({ request: { qos, partition } }: Run): number {
    return this.#site.parameters.preemption.by === "qos" ? qos.priority : partition.priorityTier;
  }
}
