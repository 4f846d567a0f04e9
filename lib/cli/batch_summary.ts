/** What `prony batch` prints at the end. */

import { formatFixed } from "../base/printf.ts";
import { labelledLines, percent, plural } from "../base/wording.ts";
import type { RealWaits } from "../batch/logs/real_waits.ts";
import type { Summary } from "../batch/output/tally.ts";
import { duration } from "./quantities.ts";

const JOULES_PER_KILOWATT_HOUR = 3.6e6;

export function formatBatchSummary(summary: Summary, prefix: string, real?: RealWaits): string {
  const { energy, computeHosts } = summary;
  const rows = [
    ["jobs", describeJobs(summary)],
    ["makespan", duration(summary.makespanSeconds)],
    ["span", `${duration(summary.spanSeconds)} from the first submission`],
    ["mean wait", duration(summary.meanWaitSeconds)],
    ...real ? [["real wait", describeRealWaits(real)]] : [],
    ["bounded slowdown", `${formatFixed(summary.meanBoundedSlowdown, 2)} on average`],
    ["utilisation", `${percent(summary.utilisation)} of ${plural(computeHosts, "host")}`],
  ];
  if (energy) {
    const { totalJoules, idleJoules } = energy;
    const kilowattHours = formatFixed(totalJoules / JOULES_PER_KILOWATT_HOUR, 3);
    const idle = totalJoules > 0 ? `, ${percent(idleJoules / totalJoules)} outside jobs` : "";
    rows.push(["energy", `${formatFixed(totalJoules, 0)} J (${kilowattHours} kWh)${idle}`]);
  }
  rows.push(["results", `${prefix}_*`]);
  return labelledLines(rows, 18);
}

function describeJobs({ jobsByState, unfinishedJobs, unsubmittedJobs }: Summary): string {
  const groups = Object.entries({
    "succeeded": jobsByState.COMPLETED_SUCCESSFULLY,
    "failed": jobsByState.COMPLETED_FAILED,
    "reached the walltime": jobsByState.COMPLETED_WALLTIME_REACHED,
    "killed": jobsByState.COMPLETED_KILLED,
    "rejected": jobsByState.REJECTED,
    "unfinished": unfinishedJobs,
    "never submitted": unsubmittedJobs,
  }).filter(([, count]) => count > 0);
  const total = groups.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return "0";
  return `${total}: ${groups.map(([state, count]) => `${count} ${state}`).join(", ")}`;
}

function describeRealWaits({ meanSeconds, count }: RealWaits): string {
  return `${duration(meanSeconds)} on average in the log, over ${plural(count, "job")}`;
}
