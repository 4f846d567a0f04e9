/** A whole study, with a folder for each run. */

import {
  checkOptions,
  countFrom,
  InputError,
  isRecord,
  oneOf,
  type OptionType,
  type OptionTypes,
  PATH,
  SWITCH,
  TEXTS,
} from "../base/mod.ts";
import { processKey } from "../diagnostics/mod.ts";
import type { SlurmOptions, SweepOptions, SweepResult } from "./api.ts";
import { executeRuns } from "./execute.ts";
import { lockFolder, type SweepFolder } from "./folder.ts";
import type { SweepLock } from "./lock.ts";
import type { Limits, Outcome } from "./model.ts";
import { concluded, listRuns, writeResults } from "./results.ts";
import { requireNoTasks, returnToTasks, sweepOnSlurm } from "./slurm/sweep.ts";
import { checkSbatchOption } from "./slurm/submitter.ts";
import { formatSummary } from "./summary.ts";
import type { Supervisor } from "./supervisor.ts";
import { Tally } from "./tally.ts";
import { folderFor, refuseMixing } from "./versions.ts";

const RESULTS_REFRESH_MILLISECONDS = 5000;

const other = (expected: string, accepts: OptionType["accepts"]): OptionType => (
  { kind: "other", expected, accepts }
);

export const SWEEP_TYPES: OptionTypes<SweepOptions> = {
  campaign: PATH,
  output: PATH,
  jobs: countFrom(1),
  dryRun: SWITCH,
  timeout: other("a number of seconds", (it) => typeof it === "number"),
  maxMemory: countFrom(1),
  otherVersions: oneOf(["redo", "keep"]),
  slurm: other("an object", isRecord),
  action: oneOf(["status", "collect", "cancel"]),
  signal: other("an AbortSignal", (it) => it instanceof AbortSignal),
};

const SLURM_TYPES: OptionTypes<SlurmOptions> = {
  sbatch: TEXTS,
  pack: countFrom(1),
  detach: SWITCH,
};

export async function sweep(options: SweepOptions, supervisor: Supervisor): Promise<SweepResult> {
  checkOptions(options, SWEEP_TYPES);
  checkOptions(options.slurm ?? {}, SLURM_TYPES);
  const { campaign, output, action, dryRun, slurm, jobs = navigator.hardwareConcurrency } = options;
  if (action !== undefined && dryRun) {
    throw new InputError(`--${action} and --dry-run do not go together: keep one`);
  }
  if (output === undefined && !dryRun) throw new InputError("Missing flag: add --output DIR");
  if (action !== undefined) return await returnToTasks(action, output!, supervisor);
  if (campaign === undefined) throw new InputError('Missing "campaign": name its JSON file');
  slurm?.sbatch?.forEach(checkSbatchOption);
  const limits = limitsOf(options);
  // On demand, since it loads the three simulations.
  const { planSweep } = await import("./planner.ts");
  const plan = await planSweep(campaign, limits, jobs > 1 || !!slurm, supervisor.warn);
  if (output === undefined || dryRun) {
    const outcomes = output === undefined
      ? new Map()
      : folderFor(output, plan, options.otherVersions).outcomes();
    return { runs: listRuns(plan, outcomes), summary: "" };
  }
  using lock = lockFolder(output);
  const folder = folderFor(output, plan, options.otherVersions);
  if (options.otherVersions === undefined) refuseMixing(folder);
  if (!slurm) await requireNoTasks(folder);
  folder.savePlan();
  if (slurm) {
    return await sweepOnSlurm(folder, lock, { ...slurm, tasksAtOnce: options.jobs }, supervisor);
  }
  const outcomes = await sweepHere(folder, lock, jobs, supervisor);
  const complaint = "failed: the same command tries only those again";
  return concluded(folder, outcomes, await formatSummary(folder, outcomes), complaint);
}

function limitsOf({ timeout: timeoutSeconds, maxMemory: memoryMebibytes }: SweepOptions): Limits {
  if (timeoutSeconds !== undefined && !(timeoutSeconds > 0)) {
    throw new InputError(`--timeout ${timeoutSeconds} would kill every run: give more`);
  }
  if (memoryMebibytes !== undefined && processKey(Deno.pid) === undefined) {
    throw new InputError("--max-memory needs Linux's /proc: use PRONY_HEAP_MB in its place");
  }
  return { timeoutSeconds, memoryMebibytes };
}

async function sweepHere(
  folder: SweepFolder,
  lock: SweepLock,
  jobs: number,
  supervisor: Supervisor,
): Promise<Map<string, Outcome>> {
  const outcomes = folder.outcomes(), runs = folder.runsToDo(outcomes);
  const tally = new Tally(runs.length, jobs), doneCount = folder.plan.runs.length - runs.length;
  let writeTime = 0;
  const write = () => {
    lock.confirm();
    writeResults(folder, outcomes);
    writeTime = performance.now();
  };
  // First of all, so that no row of a changed input still says "ok".
  write();
  if (doneCount > 0) supervisor.say(`${doneCount} done already, ${runs.length} to do\n`);
  if (runs.length === 0) return outcomes;
  await supervisor.watch(tally, async ({ stop, look }) => {
    await executeRuns(folder, runs, {
      jobs,
      stop,
      beforeRun({ id }) {
        lock.confirm();
        tally.noteStart(id);
        return look();
      },
      afterRun({ id }, outcome) {
        outcomes.set(id, outcome);
        tally.noteEnd(id, outcome);
        if (performance.now() > writeTime + RESULTS_REFRESH_MILLISECONDS) write();
      },
    });
    write();
  });
  return outcomes;
}
