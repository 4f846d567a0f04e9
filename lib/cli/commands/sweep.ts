/** `prony sweep`: a whole study. */

import { InputError, parseQuantity, shellWord, SurroundingsError, TIME } from "../../base/mod.ts";
import { writeStderr } from "../../diagnostics/mod.ts";
import {
  executeTask,
  OK,
  readSlurmMode,
  readSlurmOptions,
  SLURM_OPTIONS,
  type Supervisor,
  sweep,
  type SweepOptions,
  type SweepRun,
  watchSignals,
} from "../../sweep/mod.ts";
import {
  type Arguments,
  choice,
  onlyOperand,
  requiredValue,
  wholeNumber,
} from "../../base/flags/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

export const command: Command = {
  usage: "CAMPAIGN.json -o DIR [OPTIONS]",
  description: "Runs every combination of a campaign, each in a folder of its own, " +
    "and gathers their figures in DIR/results.csv. Started again, it does only what is missing, " +
    'has failed or has a changed input. A campaign is like {"command": "batch", "args": ["-w", ' +
    '"jobs.json"], "matrix": {"--hosts": [32, 64], "--scheduler": ["fcfs", "easy"]}}. With ' +
    '"replications": N, each combination runs with N seeds and gets confidence intervals.',
  example: "prony examples demo\nprony sweep demo/campaign.json -o study",
  simulates: false,
  options: [
    { name: "output", short: "o", value: "DIR", help: "the folder of the sweep" },
    { name: "jobs", short: "j", value: "N", help: "how many runs at a time (default: every core)" },
    { name: "dry-run", help: "check the inputs, list the runs, and write nothing" },
    { name: "timeout", value: "SECONDS", help: "kill a run after that long; also as 30m or 2h" },
    { name: "max-memory", value: "MIB", help: "kill a run that holds more mebibytes than that" },
    {
      name: "other-versions",
      value: "redo|keep",
      help: "what to do with the runs that another version of prony did",
    },
    ...SLURM_OPTIONS,
  ],
  async run(args, diagnostics) {
    const supervisor: Supervisor = {
      warn: diagnostics.warn,
      say: writeStdout,
      quoteSlurm: (words) => writeStderr(`${words}\n`),
      watch: (state, work) => watchSignals(diagnostics, state, work),
    };
    const action = readSlurmMode(args), output = args.value("output"), dryRun = args.has("dry-run");
    if (action === "task") {
      if (dryRun) throw new InputError("--task and --dry-run do not go together: keep one");
      const path = requiredValue(args, "output", "DIR");
      return await executeTask(path, args.value("task")!, supervisor);
    }
    const options = action === undefined ? readCampaignOptions(args) : { action };
    const { runs, summary, failure } = await sweep({ ...options, output, dryRun }, supervisor);
    writeStdout(dryRun ? formatRuns(runs) : summary);
    if (failure !== undefined) throw new SurroundingsError(failure);
  },
};

function readCampaignOptions(args: Arguments): SweepOptions {
  const timeout = args.value("timeout");
  return {
    slurm: readSlurmOptions(args),
    campaign: onlyOperand(args, "CAMPAIGN.json"),
    jobs: wholeNumber(args, "jobs"),
    otherVersions: choice(args, "other-versions", ["redo", "keep"]),
    maxMemory: wholeNumber(args, "max-memory"),
    timeout: timeout === undefined
      ? undefined
      : parseQuantity(timeout, TIME, "a time", { file: "--timeout" }),
  };
}

function formatRuns(runs: readonly SweepRun[]): string {
  const lines = runs.map(({ id, status, command }) =>
    `${id}  ${status === OK ? "done " : "to do"}  prony ${command.map(shellWord).join(" ")}\n`
  );
  const toDo = runs.filter(({ status }) => status !== OK);
  return `${lines.join("")}${toDo.length} of ${runs.length} to do\n`;
}
