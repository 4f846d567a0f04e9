/** One batch simulation, from its options to files that are whole or marked as partial. */

import {
  checkOptions,
  columnsOf,
  flagOf,
  InputError,
  inputsOf,
  plural,
  PronyError,
} from "../base/mod.ts";
import { refuseOverwriting } from "../base/io/mod.ts";
import { OutputTakenError } from "../diagnostics/mod.ts";
import { drive, Outputs, type Prepared, type Surroundings } from "../kernel/mod.ts";
import { readAssumptions } from "../mpi/mod.ts";
import { mayHaveOutages } from "./failures/outages.ts";
import { type Audience, type BatchInputs, readBatchInputs, type Sites } from "./inputs.ts";
import type { Decider } from "./messages.ts";
import type { BatchObserver, JobRecord } from "./observer.ts";
import { BATCH_TYPES, type BatchOptions, isGiven } from "./options.ts";
import { CoreUse } from "./output/core_use.ts";
import { OutputFiles } from "./output/files.ts";
import { type BatchResult, type JobResult, jobResultOf } from "./output/job_results.ts";
import { LogTables } from "./output/log_tables.ts";
import { Results } from "./output/results.ts";
import type { Summary } from "./output/tally.ts";
import { Transcript } from "./batsim4/codec/transcript.ts";
import type { Scenario } from "./setup.ts";
import {
  batsimOf,
  type Caller,
  chooseScheduler,
  openScheduler,
  schedulerSettings,
} from "./schedulers/choice.ts";
import { checkBuiltIn } from "./schedulers/load.ts";
import { BatchSimulation } from "./simulation.ts";
import { SITE_TYPES, type SiteOptions, withSiteScheduler } from "./site/options.ts";
import { TimedDecider } from "./timed_decider.ts";

const ONE_SCHEDULER = "a run has one scheduler";
const EXCLUSIVE_OPTIONS = [
  ["platform", "hosts"],
  ["schedCfg", "schedCfgFile"],
  ["scheduler", "schedulerCmd", ONE_SCHEDULER],
  ["scheduler", "socketEndpoint", ONE_SCHEDULER],
  ["schedulerLibrary", "scheduler", ONE_SCHEDULER],
  ["schedulerLibrary", "schedulerCmd", ONE_SCHEDULER],
  ["schedulerLibrary", "socketEndpoint", ONE_SCHEDULER],
  ["schedulerLibrary", "noSched", ONE_SCHEDULER],
  ["noSched", "scheduler", ONE_SCHEDULER],
  ["noSched", "schedulerCmd", ONE_SCHEDULER],
] as const;

/** What a command adds to a batch run. */
export interface FrontEnd extends Audience, Caller {
  /** How to run it again, for the marker of partial results. */
  readonly rerun?: string;
  /** Whether to take another prefix when a live run has this one. */
  readonly yieldsPrefix?: boolean;
  /** Called once the inputs are read, and may give an observer that comes before the results. */
  readonly observe?: (inputs: BatchInputs) => (results: BatchObserver) => BatchObserver;
  /** Called once the outputs are claimed. */
  readonly onStart?: (inputs: BatchInputs) => void;
}

export interface BatchOutcome {
  /** It takes time, which a quiet run saves. */
  result(): BatchResult;
  readonly summary: Summary;
  /** What the paths of the result files start with. */
  readonly prefix: string | undefined;
}

/** Checks the options, and loads the code that they need. */
export async function loadBatch(
  options: BatchOptions,
  frontEnd?: FrontEnd,
): Promise<Prepared<BatchRun>> {
  checkOptions(options, BATCH_TYPES);
  const needsSites = options.scheduler === "slurm" || !(options.platform || options.hosts) ||
    Object.keys(SITE_TYPES).some((name) => isGiven(options[name as keyof SiteOptions]));
  return prepareBatch(options, frontEnd, needsSites ? await import("./site/mod.ts") : undefined);
}

/** As `loadBatch`, for a caller that needs no `sites` or has them. */
export function prepareBatch(
  given: BatchOptions,
  frontEnd: FrontEnd = {},
  sites?: Sites,
): Prepared<BatchRun> {
  checkOptions(given, BATCH_TYPES);
  const options = { ...withSiteScheduler(given), batsim: batsimOf(given) };
  readAssumptions(options.assume ?? []);
  for (const [one, other, reason] of EXCLUSIVE_OPTIONS) {
    if (!isGiven(options[one]) || !isGiven(options[other])) continue;
    const both = [one, other].map((name) => `--${flagOf(name, BATCH_TYPES[name])}`).join(" and ");
    throw new InputError(
      reason ? `Cannot have both ${both}: ${reason}` : `Cannot use both ${both}: keep one`,
    );
  }
  if (options.enableProfileReuse && !options.enableDynamicJobs) {
    throw new InputError("--enable-profile-reuse is for dynamic jobs: add --enable-dynamic-jobs");
  }
  const { scheduler } = options, isBuiltIn = chooseScheduler(options) === "built-in";
  const schedulerFiles = typeof scheduler === "string" && !isBuiltIn ? [scheduler] : [];
  return {
    files: [...inputsOf(options, BATCH_TYPES), ...schedulerFiles],
    open: (surroundings) => new BatchRun(options, surroundings, frontEnd, schedulerFiles, sites),
  };
}

/** A batch run whose inputs have been read. It writes and starts nothing before `simulate`. */
export class BatchRun {
  readonly inputs: BatchInputs;
  readonly #outputs: Outputs;
  readonly #builtIn: string | undefined;
  readonly #jobResults: JobResult[] | undefined;
  readonly #logTables: LogTables | undefined;
  readonly #cores: CoreUse | undefined;
  #oversizedCount = 0;
  #unsuitedCount = 0;

  constructor(
    private readonly options: BatchOptions,
    private readonly surroundings: Surroundings,
    private readonly frontEnd: FrontEnd,
    schedulerFiles: readonly string[],
    sites: Sites | undefined,
  ) {
    const { files } = this.inputs = readBatchInputs(options, surroundings, frontEnd, sites);
    surroundings.noteInputs?.(files);
    this.#outputs = new Outputs(surroundings, [...files, ...schedulerFiles]);
    if (options.jobResults) this.#jobResults = [];
    this.#logTables = LogTables.of(this.inputs, options);
    this.#cores = CoreUse.of(this.inputs.world, this.inputs.scenario);
    if (chooseScheduler(options) === "built-in") this.#builtIn = `${options.scheduler}`;
  }

  async simulate(): Promise<BatchOutcome> {
    const { options, frontEnd, inputs } = this, { platform, resources } = inputs.world;
    if (this.#builtIn) {
      const settings = schedulerSettings(options);
      checkBuiltIn(this.#builtIn, settings, inputs.scenario, resources.computeCount);
    }
    const observe = frontEnd.observe?.(inputs);
    const files = options.export === undefined ? undefined : this.#claimFiles(options.export);
    const saveFigures = this.#outputs.claimFigures(options);
    frontEnd.onStart?.(inputs);
    const scheduler = await openScheduler(options, this.surroundings, this.#outputs, frontEnd);
    const { transcribe } = frontEnd, masterName = platform.hostName(resources.masterHost);
    const decider = transcribe
      ? new Transcript(scheduler.decider, scheduler.codec, masterName, transcribe)
      : scheduler.decider;
    const rules = { ...inputs.scenario.rules, ...scheduler.codec.rules };
    const summary = await this.#run({ ...inputs.scenario, rules }, decider, files, observe).finally(
      scheduler.close,
    );
    saveFigures?.(columnsOf(summary.figures));
    if (frontEnd.isQuiet && this.#builtIn && this.#builtIn !== "slurm") {
      this.#warnOfRejections(summary.headline.jobs.rejected);
    }
    return {
      result: () => {
        const logWaits = this.#logTables?.figures.comparison(), jobResults = this.#jobResults;
        return { ...summary.figures, ...logWaits && { logWaits }, ...jobResults && { jobResults } };
      },
      summary,
      prefix: files?.stem,
    };
  }

  #claimFiles(pattern: string): OutputFiles {
    const { options } = this, { reserve, inputs } = this.#outputs;
    const isBatsim5 = options.batsim === 5;
    const wanted = {
      isBatsim5,
      energy: isGiven(options.energy),
      pstateChanges: options.tracePstateChanges,
      machineStates: isBatsim5
        ? isGiven(options.traceMachineState)
        : !options.disableMachineStateTracing,
      scheduleTrace: !isBatsim5 && !options.disableScheduleTracing,
      outages: mayHaveOutages(this.inputs.world, this.inputs.scenario) ||
        this.#logTables?.hasOutages,
      cores: this.#cores !== undefined,
      logTables: this.#logTables?.names,
    };
    let files;
    try {
      files = new OutputFiles(pattern, wanted, reserve);
    } catch (error) {
      if (!(error instanceof OutputTakenError && this.frontEnd.yieldsPrefix)) throw error;
      files = new OutputFiles(pattern + (isBatsim5 ? "%h-%p-" : "-%h-%p"), wanted, reserve);
      this.surroundings
        .warn(
          `Another run is writing ${pattern}${files.separator}*, so this one writes ${files.stem}*`,
        );
    }
    refuseOverwriting(inputs, files.touchedPaths, "--export");
    return files;
  }

  async #run(
    scenario: Scenario,
    decider: Decider,
    files: OutputFiles | undefined,
    observe = (results: BatchObserver) => results,
  ): Promise<Summary> {
    const { world } = this.inputs;
    const results = new Results(
      world,
      scenario,
      (record) => this.#noteJob(record),
      this.#logTables,
      this.#cores,
    );
    const timed = new TimedDecider(decider, () => results.flush(), this.#builtIn !== undefined);
    const simulation = new BatchSimulation(world, scenario, timed, observe(results));
    files?.begin(this.frontEnd.rerun ?? "the same call of batch()");
    const failures: unknown[] = [];
    try {
      if (files) results.open(files);
      await drive(simulation, this.surroundings);
    } catch (error) {
      failures.push(error);
    }
    failures.push(...timed.end());
    try {
      const summary = results.close(failures.length > 0, timed);
      if (failures.length === 0) {
        files?.markWhole();
        return summary;
      }
    } catch (error) {
      failures.push(error);
    }
    throw files ? explained([...new Set(failures)], files) : failures[0];
  }

  #noteJob(record: JobRecord): void {
    this.#jobResults?.push(jobResultOf(record));
    if (record.state !== "REJECTED") return;
    if (record.job.hostCount > this.inputs.world.resources.computeCount) this.#oversizedCount++;
    else if (record.job.walltimeSeconds < Infinity) this.#unsuitedCount++;
  }

  /** A built-in policy rejects a job that is too large and, if it plans, one with no walltime. */
  #warnOfRejections(rejectedCount: number): void {
    const hosts = plural(this.inputs.world.resources.computeCount, "host");
    const reasons = [
      [this.#oversizedCount, `for asking for more than the machine's ${hosts}`],
      [this.#unsuitedCount, "for lack of hosts that suit the demand or partition"],
      [rejectedCount - this.#oversizedCount - this.#unsuitedCount, "for having no walltime"],
    ] as const;
    for (const [count, reason] of reasons.filter(([count]) => count > 0)) {
      this.surroundings.warn(`"${this.#builtIn}" rejected ${plural(count, "job")} ${reason}`);
    }
  }
}

/** The first failure, which decides the status, with a word on the others and on the results. */
function explained(failures: readonly unknown[], files: OutputFiles): unknown {
  const [first] = failures;
  const causes = failures.map((error) => error instanceof PronyError ? error.message : `${error}`);
  for (const cause of causes) files.noteCause(cause);
  if (first instanceof PronyError) {
    first.message = [...causes, `The results are partial, as ${files.markerPath} says.`].join("\n");
  }
  return first;
}
