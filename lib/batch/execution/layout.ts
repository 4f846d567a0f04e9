/** Turns a layout, which holds for a whole job, into the hosts and executors of one of its steps. */

import type { Layout, Resources, Spot } from "../messages.ts";
import type { JobSpec, Profile } from "../workload/model.ts";

/** How many ranks a profile has, if it is a trace. */
export function rankCountOf(profile: Profile): number | undefined {
  if (profile.kind === "mpi") return profile.rankCount;
  return profile.kind === "usage" ? profile.phasesByRank.length : undefined;
}

/** The hosts of `step`, and for each of its executors a position among them. */
export function layOut(
  job: JobSpec,
  step: Profile,
  jobHosts: Spot["hosts"],
  layout: Layout,
  resources: Resources,
): { hosts: Spot["hosts"]; mapping: readonly number[] } {
  const { hosts, executors } = layout.overrides.get(step.name) ??
    { hosts: jobHosts, executors: layout.executors };
  if (typeof executors !== "string") return { hosts, mapping: executors };
  const turn = hosts.toArray().flatMap((id, position): number[] =>
    new Array(executors === "fill" ? resources.kindOf(id).cores : 1).fill(position)
  );
  const length = rankCountOf(step) ?? job.hostCount;
  return { hosts, mapping: Array.from({ length }, (_, executor) => turn[executor % turn.length]!) };
}
