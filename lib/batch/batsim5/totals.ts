/** `schedule.json` and `real_exec_info.json` */

import manifest from "../../../deno.json" with { type: "json" };
import { unlessItFails, writeWholeFiles } from "../../base/io/mod.ts";
import { formatFixed } from "../../base/mod.ts";
import { totalsOf, type WallClock } from "../batsim4/results/schedule_table.ts";
import type { OutputFiles } from "../output/files.ts";
import type { Summary } from "../output/tally.ts";

export const BATSIM_5_VERSION = `5.0.0-rc2+prony.${manifest.version}`;

export function writeTotals(files: OutputFiles, summary: Summary, clock: WallClock): void {
  const status = unlessItFails(() => Deno.readTextFileSync("/proc/self/status")) ?? "";
  const kibibytes = (name: string) =>
    Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0);
  const totals = totalsOf(summary), { energy } = summary;
  // Where no workload has a job, Batsim counts from -1 J. The figure is its own, and follows it.
  if (energy?.spanJoules && !energy.hasSpanStart) totals.consumed_joules! += 1;
  const schedule = { batsim_version: BATSIM_5_VERSION, ...totals };
  const execution = {
    memory_VmHWM_kB: kibibytes("VmHWM"),
    memory_VmPeak_kB: kibibytes("VmPeak"),
    time_in_edc_seconds: clock.schedulingSeconds,
    time_in_simu_seconds: clock.simulationSeconds,
  };
  writeWholeFiles("results", [
    [files.pathOf("schedule.json"), flatJson(schedule)],
    [files.pathOf("real_exec_info.json"), flatJson(execution)],
  ]);
}

/** Counts are whole, and other numbers have six decimals. */
function flatJson(values: Record<string, number | string>): string {
  const lines = Object.entries(values).map(([name, value]) => {
    const isReal = typeof value === "number" && !/^(nb|memory)_/.test(name);
    return `  "${name}": ${isReal ? formatFixed(Math.max(0, value), 6) : JSON.stringify(value)}`;
  });
  return `{\n${lines.join(",\n")}\n}\n`;
}
