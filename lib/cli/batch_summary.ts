/** What `prony batch` prints at the end. */

import type { RealWaits } from "../batch/logs/real_waits.ts";
import type { Summary } from "../batch/output/tally.ts";
import { percent } from "./quantities.ts";

const JOULES_PER_KILOWATT_HOUR = 3.6e6;

export function formatBatchSummary(summary: Summary, prefix: string, real?: RealWaits): string {
  const { energy, computeHosts } = summary;
  const rows = [
    ["jobs", describeJobs(summary)],
    ["makespan", duration(summary.makespanSeconds)],
    ["span", `${duration(summary.spanSeconds)} from the first submission`],
    ["mean wait", duration(summary.meanWaitSeconds)],
    ...real ? [["real wait", describeRealWaits(real)]] : [],
    ["bounded slowdown", `${summary.meanBoundedSlowdown.toFixed(2)} on average`],
    [
      "utilisation",
      `${percent(summary.utilisation)} of ${computeHosts} ${computeHosts === 1 ? "host" : "hosts"}`,
    ],
  ];
  if (energy) {
    const { totalJoules, idleJoules } = energy;
    const kilowattHours = (totalJoules / JOULES_PER_KILOWATT_HOUR).toFixed(3);
    const idle = totalJoules > 0 ? `, ${percent(idleJoules / totalJoules)} outside jobs` : "";
    rows.push(["energy", `${totalJoules.toFixed(0)} J (${kilowattHours} kWh)${idle}`]);
  }
  rows.push(["results", `${prefix}_*`]);
  return rows.map(([label, value]) => `${label!.padEnd(18)}${value}\n`).join("");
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
  const jobs = count === 1 ? "1 job" : `${count} jobs`;
  return `${duration(meanSeconds)} on average in the log, over ${jobs}`;
}

export function duration(seconds: number): string {
  const exact = `${Number(seconds.toFixed(6))} s`, hours = seconds / 3600;
  if (hours < 1) return exact;
  return `${exact} (${hours < 48 ? `${hours.toFixed(1)} h` : `${(hours / 24).toFixed(1)} days`})`;
}
