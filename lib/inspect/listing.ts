/** Simulations and native programs in one list, which is what `prony ps --json` prints. */

import { listPrograms } from "./programs.ts";
import { listRuns, type LiveRun } from "./runs.ts";
import { rankIn } from "./stacks/stacks.ts";

export interface ListedRun {
  readonly pid: number;
  readonly job: string | null;
  readonly rank: number | null;
  /** A command of prony's such as `batch`, or `exec` and a program's name. */
  readonly command: string | null;
  readonly state: LiveRun["state"];
  readonly simulatedSeconds: number | null;
  readonly event: number | null;
  /** From 0 to 1. */
  readonly progress: number | null;
  readonly brakeFile: string | null;
}

/** This user's on this host, the simulations first. */
export function listAllRuns(): ListedRun[] {
  const simulations = listRuns().map((run) => ({
    pid: run.pid,
    job: run.facts.get("job") ?? null,
    rank: rankIn(run.facts.get("rank")) ?? null,
    command: run.facts.get("command") ?? null,
    state: run.state,
    simulatedSeconds: run.simulatedSeconds,
    event: run.eventNumber,
    progress: run.progress ?? null,
    brakeFile: run.brakeFile ?? null,
  }));
  const programs = listPrograms().map((program) => ({
    pid: program.pid,
    job: program.slurmJob ?? null,
    rank: rankIn(program.rank) ?? null,
    command: `exec ${program.name}`,
    state: program.state,
    simulatedSeconds: null,
    event: null,
    progress: null,
    brakeFile: program.brakeFile ?? null,
  }));
  return [...simulations, ...programs.sort((a, b) => (a.rank ?? -1) - (b.rank ?? -1))];
}
