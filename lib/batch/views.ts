/** What a debugger sees of a batch simulation. */

import { plural, type Views } from "../base/mod.ts";
import { machineViews } from "../models/mod.ts";
import type { Context } from "./control/context.ts";
import type { TrackedJob } from "./control/job.ts";
import { formatDate, nameHosts } from "./control/wording.ts";

export function batchViews({ world, registry }: Context): Views {
  return {
    jobs: () => {
      const jobs = [...registry];
      return [
        ...jobs.filter(({ state }) => state === "RUNNING").map(describeRunning),
        ...jobs.filter(({ isWaiting }) => isWaiting).map(describeWaiting),
      ];
    },
    ...machineViews(world.tasks, world.platform),
  };
}

function describeRunning({ job, hosts, startDate }: TrackedJob): string {
  return `job ${job.id} runs on ${nameHosts(hosts)} since ${formatDate(startDate)}, ` +
    `profile "${job.profile.name}"`;
}

function describeWaiting({ job, arrivalDate }: TrackedJob): string {
  return `job ${job.id} waits for ${plural(job.hostCount, "host")} ` +
    `since ${formatDate(arrivalDate)}, profile "${job.profile.name}"`;
}
