/** `prony batch` */

import { InputError, VerdictError } from "../../base/errors.ts";
import type { Decider } from "../../batch/messages.ts";
import { type OutputChoice, OutputFiles } from "../../batch/output/files.ts";
import { BATSIM_VERSION } from "../../batch/output/schedule_table.ts";
import { Transcript } from "../../batch/protocol/transcript.ts";
import { checkBuiltIn } from "../../batch/schedulers/load.ts";
import type { Diagnostics } from "../../diagnostics/diagnostics.ts";
import { OutputTakenError } from "../../diagnostics/output_claims.ts";
import { writeStderr } from "../../diagnostics/writing.ts";
import { JobExplainer } from "../format/batch_explanation.ts";
import { type BatchInputs, readBatchInputs } from "../batch_inputs.ts";
import {
  COMPATIBILITY_OPTIONS,
  INPUT_OPTIONS,
  OUTPUT_OPTIONS,
  VERBOSITIES,
} from "../options/batch.ts";
import { runBatch } from "../batch_run.ts";
import {
  chooseScheduler,
  DEFAULT_ENDPOINT,
  openScheduler,
  SCHEDULER_OPTIONS,
  schedulerSettings,
} from "../batch_scheduler.ts";
import { formatBatchSummary } from "../format/batch_summary.ts";
import type { Arguments, Command } from "../command.ts";
import { isStartedAsBatsim } from "../launch.ts";
import { claimFigures, writeFigures } from "../figures.ts";
import { writeStdout } from "../format/output.ts";
import { refuseOverwriting } from "../overwriting.ts";
import { choice, wholeNumber } from "../options/values.ts";

const SIMGRID_VERSION = "3.32.0";

export const command: Command = {
  usage: "[-p PLATFORM | --hosts N] -w WORKLOAD [--scheduler NAME] [OPTIONS]",
  description: "Simulates a job scheduler on a cluster, with the flags, inputs, protocol and " +
    "result files of Batsim 4. Without --scheduler, it connects to a Batsim scheduler. A " +
    "workload may also be a site's log, in SWF or from sacct, which needs no platform.",
  example: "prony examples demo\n" +
    "prony batch -p demo/batch-cluster.xml -w demo/jobs.json --scheduler easy -E -e easy",
  simulates: true,
  options: [...INPUT_OPTIONS, ...SCHEDULER_OPTIONS, ...OUTPUT_OPTIONS, ...COMPATIBILITY_OPTIONS],
  debugCategories(args) {
    const verbosity = verbosityOf(args);
    if (verbosity === "debug") return ["run", "batch"];
    return verbosity === "network-only" ? ["batch"] : [];
  },
  async run(args, diagnostics) {
    if (args.has("version")) return writeStdout(`${BATSIM_VERSION}\n`);
    if (args.has("simgrid-version")) return writeStdout(`${SIMGRID_VERSION}\n`);
    if (args.has("enable-redis")) {
      throw new InputError(
        "Redis is not supported: drop --enable-redis, and jobs reach the scheduler in the " +
          "messages themselves. Add --forward-profiles-on-submission if it reads their profiles",
      );
    }
    if (args.has("dump-execution-context")) return writeStdout(executionContext(args));
    if (args.has("sg-log")) diagnostics.warn("--sg-log is ignored: --debug shows prony's own logs");
    await simulate(args, diagnostics);
  },
};

async function simulate(args: Arguments, diagnostics: Diagnostics): Promise<void> {
  const inputs = readBatchInputs(args, diagnostics.warn, diagnostics.debugLog);
  diagnostics.noteInputs(inputs.files);
  if (chooseScheduler(args) === "built-in") {
    const { computeCount } = inputs.world.resources;
    checkBuiltIn(args.value("scheduler")!, schedulerSettings(args), inputs.scenario, computeCount);
  }
  const explained = args.value("explain");
  const explainer = explained === undefined
    ? undefined
    : new JobExplainer(explained, inputs.world, inputs.scenario);
  const wanted = {
    energy: args.has("energy"),
    machineStates: !args.has("disable-machine-state-tracing"),
    scheduleTrace: !args.has("disable-schedule-tracing"),
    logWaits: inputs.realWaits,
  };
  const files = claimFiles(prefixOf(args), wanted, diagnostics);
  refuseOverwriting([...inputs.files, args.value("scheduler")], files.touchedPaths, "--export");
  const figuresPath = claimFigures(args, diagnostics, [...inputs.files, args.value("scheduler")]);
  if (inputs.logAccount !== "") writeStdout(inputs.logAccount);
  const scheduler = await openScheduler(args, diagnostics, inputs.files);
  let summary;
  try {
    const decider = withTranscript(scheduler.decider, args, inputs);
    summary = await runBatch(inputs, decider, files, diagnostics, explainer);
  } catch (error) {
    // A job that waits for ever is the one most worth explaining.
    if (explainer && error instanceof VerdictError) writeStdout(explainer.format());
    throw error;
  } finally {
    await scheduler.close();
  }
  if (figuresPath !== undefined) writeFigures(figuresPath, summary.figures);
  if (verbosityOf(args) !== "quiet") {
    writeStdout(formatBatchSummary(summary, files.prefix, inputs.realWaits));
  }
  if (explainer) writeStdout((verbosityOf(args) === "quiet" ? "" : "\n") + explainer.format());
}

/** Batsim lets two runs share a prefix, so launchers such as batsim-py give all theirs the same. */
function claimFiles(pattern: string, wanted: OutputChoice, diagnostics: Diagnostics): OutputFiles {
  const claim = (name: string) => diagnostics.claimOutput(name);
  try {
    return new OutputFiles(pattern, wanted, claim);
  } catch (error) {
    if (!(error instanceof OutputTakenError && isStartedAsBatsim())) throw error;
    const files = new OutputFiles(`${pattern}-%h-%p`, wanted, claim);
    diagnostics.warn(`Another run is writing ${pattern}_*, so this one writes ${files.prefix}_*`);
    return files;
  }
}

function withTranscript(decider: Decider, args: Arguments, { world }: BatchInputs): Decider {
  const verbosity = verbosityOf(args);
  if (verbosity !== "network-only" && verbosity !== "debug") return decider;
  return new Transcript(decider, world.platform.hostName(world.resources.masterHost), writeStderr);
}

function prefixOf(args: Arguments): string {
  return args.value("export") ?? "out";
}

function verbosityOf(args: Arguments): typeof VERBOSITIES[number] {
  const verbosity = choice(args, "verbosity", VERBOSITIES) ?? "information";
  return args.has("quiet") ? "quiet" : verbosity;
}

/** What a launcher such as robin asks before it starts the simulator and its scheduler. */
function executionContext(args: Arguments): string {
  const context = {
    socket_endpoint: args.value("socket-endpoint") ?? DEFAULT_ENDPOINT,
    redis_enabled: false,
    redis_hostname: args.value("redis-hostname") ?? "127.0.0.1",
    redis_port: wholeNumber(args, "redis-port", 0) ?? 6379,
    redis_prefix: args.value("redis-prefix") ?? "default",
    export_prefix: prefixOf(args),
    external_scheduler: !["no-sched", "scheduler", "scheduler-cmd"].some((flag) => args.has(flag)),
  };
  return `${JSON.stringify(context)}\n`;
}
