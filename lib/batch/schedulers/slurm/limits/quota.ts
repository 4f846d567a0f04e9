/** Which limits bear on a job. The first definition of each wins, and all of them count it. */

import type { AssociationLimits, Qos, QosLimits } from "../../../site/limits.ts";
import type { Parameters } from "../../../site/parameters.ts";
import type { Member } from "../priority/share_tree.ts";
import type { Decay } from "../priority/usage.ts";
import { Ceiling, type Claim } from "./ceiling.ts";
import type { Gate, Gates } from "./gate.ts";
import { ASSOCIATION_RULES, QOS_RULES, reasonOf, type Rule } from "./rules.ts";

/** The limits on the jobs of one association, QOS and partition. */
export class Quota {
  readonly submitted: Gates = { counting: [], holding: [] };
  readonly accruing: Gates = { counting: [], holding: [] };
  /** Those that count running jobs. */
  readonly counting: Ceiling[] = [];
  /** Those on the number of jobs, which Slurm looks at before it looks for nodes. */
  readonly onJobs: Ceiling[] = [];
  readonly onResources: Ceiling[] = [];
  readonly onOneJob: Ceiling[] = [];

  /** The reason for which a job could never start, if there is one. */
  refusal(claim: Claim): string | undefined {
    const refusing = (ceiling: Ceiling) => ceiling.refuses(claim);
    const ceiling = this.onOneJob.find(refusing) ?? this.onJobs.find(refusing) ??
      this.onResources.find(refusing);
    return ceiling?.settings.reason ??
      this.submitted.holding.find(({ most }) => most === 0)?.reason;
  }
}

/** The first of the ceilings that makes a job wait. */
export function firstHolding(
  ceilings: readonly Ceiling[],
  claim: Claim,
  now: number,
): Ceiling | undefined {
  for (let at = 0; at < ceilings.length; at++) {
    if (ceilings[at]!.holds(claim, now)) return ceilings[at];
  }
}

/** One value of one limit. */
interface Definition {
  readonly rule: Rule;
  readonly resource: string;
  readonly most: number;
}

export class Quotas {
  readonly #parameters: Parameters;
  readonly #decay: Decay;
  /** The cluster's licences hold jobs back as a limit does, whatever is enforced. */
  readonly #licenses: readonly Ceiling[];
  /** By the QOS or association that they count for, and then by name. */
  readonly #counters = new Map<Qos | Member, Map<string, Ceiling | Gate>>();

  constructor(parameters: Parameters, decay: Decay) {
    this.#parameters = parameters;
    this.#decay = decay;
    this.#licenses = Array.from(parameters.licenses, ([resource, most]) => {
      const reason = "Licenses";
      return new Ceiling({ measure: "running", resource, most, reason, isSafe: false, decay });
    });
  }

  /** The order is the partition's QOS, the job's, the user's association and the accounts above. */
  quotaFor(member: Member, jobQos: Qos, partitionQos: Qos | undefined): Quota {
    const quota = new Quota(), byQos = new Set<string>(), inherited = new Set<string>();
    quota.counting.push(...this.#licenses);
    quota.onResources.push(...this.#licenses);
    if (!this.#parameters.enforcesLimits) return quota;
    const qosList = [...new Set([partitionQos ?? jobQos, jobQos])];
    for (const qos of jobQos.flags.has("overpartqos") ? qosList.reverse() : qosList) {
      for (const definition of definitionsOf(qos.limits, QOS_RULES)) {
        const { rule: { key, per }, resource } = definition, name = `${key} ${resource}`;
        const whose = per === undefined ? "" : member.association[per];
        this.#add(quota, qos, `${name} ${whose}`, definition, !byQos.has(name));
        byQos.add(name);
      }
    }
    for (let level: Member | undefined = member; level !== undefined; level = level.parent) {
      for (const definition of definitionsOf(level.association.limits, ASSOCIATION_RULES)) {
        const { rule: { key, yieldsTo }, resource } = definition, name = `${key} ${resource}`;
        // A group's limit holds at its own level, and any other passes down to the user.
        const isGroup = key.startsWith("grp");
        if (!isGroup && inherited.has(name)) continue;
        inherited.add(name);
        const isOverridden = byQos.has(`${yieldsTo ?? key} ${resource}`);
        this.#add(quota, isGroup ? level : member, name, definition, !isOverridden);
      }
    }
    return quota;
  }

  #add(
    quota: Quota,
    owner: Qos | Member,
    name: string,
    definition: Definition,
    isEnforced: boolean,
  ): void {
    const { measure } = definition.rule;
    const counter = this.#counters.getOrInsertComputed(owner, () => new Map())
      .getOrInsertComputed(name, () => this.#newCounter(definition));
    if (counter instanceof Ceiling) {
      const isOnOneJob = measure.startsWith("job");
      if (!isOnOneJob) quota.counting.push(counter);
      const onMany = definition.resource === "" ? quota.onJobs : quota.onResources;
      if (isEnforced) (isOnOneJob ? quota.onOneJob : onMany).push(counter);
    } else {
      const gates = measure === "submitted" ? quota.submitted : quota.accruing;
      gates.counting.push(counter);
      if (isEnforced) gates.holding.push(counter);
    }
  }

  #newCounter({ rule, resource, most }: Definition): Ceiling | Gate {
    const { measure } = rule, reason = reasonOf(rule, resource);
    if (measure === "submitted" || measure === "accruing") {
      return { most, reason, count: 0, waiting: [] };
    }
    const isSafe = this.#parameters.enforcesSafeLimits;
    return new Ceiling({ measure, resource, most, reason, isSafe, decay: this.#decay });
  }
}

function definitionsOf(
  limits: QosLimits & AssociationLimits,
  rules: readonly Rule[],
): Definition[] {
  return rules.flatMap((rule) => {
    const value = limits[rule.key];
    if (typeof value !== "number") {
      return Array.from(value ?? [], ([resource, most]) => ({ rule, resource, most }));
    }
    return [{ rule, resource: "", most: rule.key.endsWith("Seconds") ? value / 60 : value }];
  });
}
