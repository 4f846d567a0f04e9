/** A job's figures as Batsim defines them, for its row and for Batsim's totals alike. */

import type { JobRecord } from "../../observer.ts";

const SHORTEST_RUN_SECONDS = 1e-5;

/** False for a job that was rejected, or that the scheduler declared over without starting it. */
export function hasRun({ state, hosts }: JobRecord): boolean {
  return state !== "REJECTED" && hosts.size > 0;
}

/** A job that takes no time is given a little, unless it was killed as it started. */
export function finishDateOf({ state, startDate, finishDate }: JobRecord): number {
  const isInstant = finishDate === startDate && state !== "COMPLETED_KILLED";
  return isInstant ? startDate + SHORTEST_RUN_SECONDS : finishDate;
}

export function stretchOf(turnaroundSeconds: number, runSeconds: number): number {
  return turnaroundSeconds / (runSeconds || SHORTEST_RUN_SECONDS);
}
