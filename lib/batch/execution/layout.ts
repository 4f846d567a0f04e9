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
  const ids = hosts.toArray(), count = rankCountOf(step) ?? job.hostCount, mapping: number[] = [];
  for (let position = 0; mapping.length < count; position = (position + 1) % ids.length) {
    const turn = executors === "fill" ? resources.kindOf(ids[position]!).cores : 1;
    for (let left = Math.min(turn, count - mapping.length); left > 0; left--) {
      mapping.push(position);
    }
  }
  return { hosts, mapping };
}
