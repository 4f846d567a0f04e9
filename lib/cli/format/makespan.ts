import { formatSeconds } from "../../base/mod.ts";

export function formatMakespan(result: { makespan: number; approximate?: true }): string {
  return formatSeconds(result.makespan) + (result.approximate ? " (approximate)" : "");
}
