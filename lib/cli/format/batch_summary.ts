/** What `prony batch` prints at the end. */

import {
  duration,
  type FailureFigures,
  formatFixed,
  labelledLines,
  percent,
  plural,
  roundFixed,
  type Statistics,
  table,
} from "../../base/mod.ts";
import type { Summary, WaitComparison } from "../../batch/mod.ts";

const JOULES_PER_KILOWATT_HOUR = 3.6e6;

export function formatBatchSummary(
  summary: Summary,
  prefix: string,
  real?: WaitComparison,
): string {
  const { energy, figures } = summary, { waitSeconds, boundedSlowdown, utilisation } = figures;
  const rows = [
    ...real ? comparisonRows(real) : [],
    ["jobs", describeJobs(summary)],
    ["makespan", duration(figures.makespanSeconds)],
    ["span", `${duration(figures.spanSeconds)} from the first submission`],
  ];
  if (waitSeconds) rows.push(["mean wait", duration(waitSeconds.mean)]);
  if (real) rows.push(["real wait", describeRealWait(real)]);
  if (waitSeconds) rows.push(["median wait", describeMedianWait(waitSeconds)]);
  if (boundedSlowdown) rows.push(["bounded slowdown", describeSlowdown(boundedSlowdown)]);
  if (utilisation !== null) {
    const { computeCores: cores, computeHosts } = figures;
    const whole = cores === undefined ? plural(computeHosts, "host") : plural(cores, "CPU");
    rows.push(["utilisation", `${percent(utilisation)} of ${whole}`]);
  }
  if (figures.failures) rows.push(...failureRows(figures.failures, summary));
  if (energy) {
    const { totalJoules, idleJoules } = energy;
    const kilowattHours = formatFixed(totalJoules / JOULES_PER_KILOWATT_HOUR, 3);
    const idle = totalJoules > 0 ? `, ${percent(idleJoules / totalJoules)} outside jobs` : "";
    rows.push(["energy", `${formatFixed(totalJoules, 0)} J (${kilowattHours} kWh)${idle}`]);
    const spanJoules = formatFixed(energy.spanJoules, 0);
    if (spanJoules !== formatFixed(totalJoules, 0)) {
      rows.push(["consumed", `${spanJoules} J from the first submission to the last finish`]);
    }
  }
  rows.push(["results", `${prefix}*`]);
  return labelledLines(rows, 18);
}

function describeJobs({ figures: { jobs }, unfinishedJobs, unsubmittedJobs }: Summary): string {
  const groups = Object.entries({
    "succeeded": jobs.succeeded,
    "failed": jobs.failed,
    "reached the walltime": jobs.reachedWalltime,
    "killed": jobs.killed,
    "rejected": jobs.rejected,
    "unfinished": unfinishedJobs,
    "never submitted": unsubmittedJobs,
  }).filter(([, count]) => count > 0);
  const total = groups.reduce((sum, [, count]) => sum + count, 0);
  if (total === 0) return "0";
  return `${total}: ${groups.map(([state, count]) => `${count} ${state}`).join(", ")}`;
}

function failureRows(failures: FailureFigures, { busyHostSeconds }: Summary): string[][] {
  const { hostFailures, interruptions, lostHostSeconds, checkpointHostSeconds } = failures;
  const describe = (seconds: number) =>
    `${formatFixed(seconds, 0)} host-seconds` +
    (seconds > 0 ? `, ${percent(seconds / busyHostSeconds)} of the hosts' busy time` : "");
  return [
    [
      "failures",
      `${plural(hostFailures, "host failure")}, ${plural(interruptions, "interruption")} of jobs`,
    ],
    ["work lost", describe(lostHostSeconds)],
    ...checkpointHostSeconds > 0 ? [["checkpoints", describe(checkpointHostSeconds)]] : [],
  ];
}

function describeMedianWait({ median, p95 }: Statistics): string {
  return `${duration(median)}, 95th percentile ${duration(p95)}`;
}

function describeSlowdown({ mean, median, p95 }: Statistics): string {
  return `${formatFixed(mean, 2)} on average, median ${formatFixed(median, 2)}, ` +
    `95th percentile ${formatFixed(p95, 2)}`;
}

function comparisonRows({ simulated, real }: WaitComparison): string[][] {
  const labels = { mean: "  mean", median: "  median", p95: "  95th percentile" };
  const cells = (Object.keys(labels) as (keyof typeof labels)[]).map((name) => {
    const error = simulated[name] / real[name] - 1;
    // Against a real wait of 0, only another 0 has a relative error.
    const shown = real[name] > 0
      ? `${error < 0 ? "" : "+"}${percent(error)}`
      : simulated[name] > 0
      ? ""
      : "+0.0%";
    return [...[simulated, real].map((waits) => duration(roundFixed(waits[name], 1))), shown];
  });
  const lines = table([["simulated", "real", "error"], ...cells], "").split("\n");
  return ["waits", ...Object.values(labels)].map((label, at) => [label, lines[at]!]);
}

function describeRealWait({ real, jobs }: WaitComparison): string {
  return `${duration(real.mean)} on average in the log, over ${plural(jobs, "job")}`;
}
