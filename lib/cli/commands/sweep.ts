/** `prony sweep`: a whole study, one process for each run. */

import { InputError, SurroundingsError } from "../../base/errors.ts";
import { shellWord } from "../../base/text/shell.ts";
import { parseQuantity, TIME } from "../../base/text/units.ts";
import type { Diagnostics } from "../../diagnostics/diagnostics.ts";
import { processKey } from "../../diagnostics/run_folder.ts";
import { executeRuns } from "../../sweep/execute.ts";
import { lockFolder, SweepFolder } from "../../sweep/folder.ts";
import type { SweepLock } from "../../sweep/lock.ts";
import type { Limits, Outcome, Plan } from "../../sweep/model.ts";
import { commandWords } from "../../sweep/plan.ts";
import { writeResults } from "../../sweep/results.ts";
import { formatSummary } from "../../sweep/summary.ts";
import { Tally } from "../../sweep/tally.ts";
import type { Arguments, Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { readSlurmMode, readSlurmSettings, SLURM_OPTIONS } from "../options/slurm.ts";
import { requireNoTasks, runSlurmMode, sweepOnSlurm } from "../sweep_slurm.ts";
import { watching } from "../sweep_watch.ts";
import { onlyOperand, requiredValue, wholeNumber } from "../options/values.ts";

const RESULTS_REFRESH_MILLISECONDS = 5000;

export const command: Command = {
  usage: "CAMPAIGN.json -o DIR [OPTIONS]",
  description: "Runs every combination of a campaign, each as a process with its own folder, " +
    "and gathers their figures in DIR/results.csv. Started again, it does only what is missing, " +
    'has failed or has a changed input. A campaign is like {"command": "batch", "args": ["-w", ' +
    '"jobs.json"], "matrix": {"--hosts": [32, 64], "--scheduler": ["fcfs", "easy"]}}.',
  example: "prony examples demo\nprony sweep demo/campaign.json -o study",
  simulates: false,
  options: [
    { name: "output", short: "o", value: "DIR", help: "the folder of the sweep" },
    { name: "jobs", short: "j", value: "N", help: "how many runs at a time (default: every core)" },
    { name: "dry-run", help: "check the inputs, list the runs, and write nothing" },
    { name: "timeout", value: "SECONDS", help: "kill a run after that long; also as 30m or 2h" },
    { name: "max-memory", value: "MIB", help: "kill a run that holds more mebibytes than that" },
    ...SLURM_OPTIONS,
  ],
  async run(args, diagnostics) {
    const mode = readSlurmMode(args);
    if (mode !== undefined) return await runSlurmMode(mode, args, diagnostics);
    const slurm = readSlurmSettings(args);
    const campaign = onlyOperand(args, "CAMPAIGN.json"), limits = readLimits(args);
    const path = args.has("dry-run") ? args.value("output") : requiredValue(args, "output", "DIR");
    const jobs = wholeNumber(args, "jobs") ?? navigator.hardwareConcurrency;
    const { planSweep } = await import("../sweep_plan.ts");
    const plan = await planSweep(campaign, limits, jobs > 1 || !!slurm, diagnostics.warn);
    if (path === undefined || args.has("dry-run")) return writeStdout(listRuns(plan, path));
    using lock = lockFolder(path);
    const folder = new SweepFolder(path, plan);
    if (!slurm) await requireNoTasks(folder);
    folder.savePlan();
    if (slurm) return await sweepOnSlurm(folder, lock, slurm, diagnostics);
    await conclude(folder, await sweepHere(folder, lock, jobs, diagnostics));
  },
};

function readLimits(args: Arguments): Limits {
  const timeout = args.value("timeout"), memoryMebibytes = wholeNumber(args, "max-memory");
  const timeoutSeconds = timeout === undefined
    ? undefined
    : parseQuantity(timeout, TIME, "a time", { file: "--timeout" });
  if (timeoutSeconds === 0) throw new InputError("--timeout 0 would kill every run: give more");
  if (memoryMebibytes !== undefined && processKey(Deno.pid) === undefined) {
    throw new InputError("--max-memory needs Linux's /proc: use PRONY_HEAP_MB in its place");
  }
  return { timeoutSeconds, memoryMebibytes };
}

/** With a folder, it also tells which runs are done. */
function listRuns(plan: Plan, path: string | undefined): string {
  const folder = path === undefined ? undefined : new SweepFolder(path, plan);
  const toDo = new Set(folder?.runsToDo() ?? plan.runs);
  const lines = plan.runs.map((run) => {
    const words = commandWords(plan, { ...run, outputs: [] }, "").map(shellWord).join(" ");
    return `${run.id}  ${toDo.has(run) ? "to do" : "done "}  prony ${words}\n`;
  });
  return `${lines.join("")}${toDo.size} of ${plan.runs.length} to do\n`;
}

async function sweepHere(
  folder: SweepFolder,
  lock: SweepLock,
  jobs: number,
  diagnostics: Diagnostics,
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
  if (doneCount > 0) writeStdout(`${doneCount} done already, ${runs.length} to do\n`);
  if (runs.length === 0) return outcomes;
  await watching(diagnostics, tally, async ({ stop, look }) => {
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

/** Prints the summary, and throws unless every run is ok. */
async function conclude(folder: SweepFolder, outcomes: Map<string, Outcome>): Promise<void> {
  writeStdout(await formatSummary(folder, outcomes));
  const { length } = folder.runsToDo(outcomes);
  if (length === 0) return;
  throw new SurroundingsError(
    `${length} of ${folder.plan.runs.length} failed: the same command tries only those again`,
  );
}
