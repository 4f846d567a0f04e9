/** What `prony batch` does once it has read the flags of either version of Batsim. */

import type { Arguments } from "../../base/flags/mod.ts";
import { type DebugCategory, shellWord, VerdictError } from "../../base/mod.ts";
import { type BatchOptions, loadBatch, type VERBOSITIES } from "../../batch/mod.ts";
import { type Diagnostics, writeStderr } from "../../diagnostics/mod.ts";
import { JobExplainer } from "../format/batch_explanation.ts";
import { formatBatchSummary } from "../format/batch_summary.ts";
import { reserveStdout, writeStdout } from "../format/output.ts";
import { isStartedAsBatsim } from "../launch.ts";

export const SIMGRID_VERSION = "3.32.0";

export type Verbosity = typeof VERBOSITIES[number];

export function debugCategoriesOf(verbosity: Verbosity): DebugCategory[] {
  if (verbosity === "debug") return ["run", "batch"];
  return verbosity === "network-only" ? ["batch"] : [];
}

export async function simulate(
  options: BatchOptions,
  verbosity: Verbosity,
  args: Arguments,
  diagnostics: Diagnostics,
  words: readonly string[],
  execFlags?: readonly string[],
): Promise<void> {
  if (args.has("sg-log")) diagnostics.warn("--sg-log is ignored: --debug shows prony's own logs");
  const isJson = args.has("json"), job = args.value("explain");
  const isQuiet = isJson || verbosity === "quiet", writeText = isJson ? writeStderr : writeStdout;
  let explainer: JobExplainer | undefined;
  if (isJson) reserveStdout();
  const prepared = await loadBatch(options, {
    isQuiet,
    words,
    execFlags,
    reservesStdout: isJson,
    transcribe: verbosity === "network-only" || verbosity === "debug" ? writeStderr : undefined,
    rerun: ["prony", "batch", ...words].map(shellWord).join(" "),
    // Batsim lets two runs share a prefix, so launchers such as batsim-py give all theirs the same.
    yieldsPrefix: isStartedAsBatsim(),
    observe({ world, scenario }) {
      if (job !== undefined) explainer = new JobExplainer(job, world, scenario);
      return (results) => explainer?.watch(results) ?? results;
    },
    watchReasons: () => explainer?.watchReasons(),
    onStart: ({ logAccount }) => logAccount && writeStdout(logAccount),
  });
  const run = prepared.open(diagnostics);
  const { result, summary, prefix } = await run.simulate().catch((error) => {
    // A job that waits for ever is the one most worth explaining.
    if (explainer && error instanceof VerdictError) writeText(explainer.format());
    throw error;
  });
  if (isJson) writeStdout(`${JSON.stringify(result())}\n`);
  if (!isQuiet) writeStdout(formatBatchSummary(summary, prefix!, result().logWaits));
  if (explainer) writeText((isQuiet ? "" : "\n") + explainer.format());
}
