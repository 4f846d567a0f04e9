/** Reads the inputs of a sweep's runs as the runs will, but each only once, and lists their files. */

import { dirname, resolve } from "@std/path";
import { InputError, inputsOf, mapInputs, NO_DEBUG_LOG, type Warn } from "../base/mod.ts";
import type { Arguments } from "../base/flags/mod.ts";
import { moduleFiles, pathFrom, statusOf } from "../base/io/mod.ts";
import {
  BATCH_TYPES,
  type BatchOptions,
  BUILT_IN_NAMES,
  chooseScheduler,
  fixedEndpoint,
  isGiven,
  loadBatch,
  loadScheduler,
  openPlayback,
  readBatchOptions,
  readBatsim5Options,
  schedulerSettings,
  type Workload,
} from "../batch/mod.ts";
import {
  Action,
  manifestOf,
  openTrace,
  prepareReplay,
  readMpiSettings,
  readReplayOptions,
  REPLAY_TYPES,
  type TraceHints,
  type TraceOptions,
} from "../mpi/mod.ts";
import { loadPlatform, type Platform, readHostfile } from "../platform/mod.ts";
import { prepareProgram, readProgramOptions, SIMULATION_TYPES } from "../programs/mod.ts";
import type { Campaign } from "./campaign.ts";
import { requireRereadable } from "./inputs.ts";

/** Their values change nothing in how files are read, so a long list of them costs nothing. */
const PLAIN_OPTIONS = /^(hosts|mmax|seed|workflowJobsLimit|schedCfg|scheduler.*|socketEndpoint)$/;
const SCRIPT_NAME = /\.(py|sh|ts|m?js|jl|rb|pl|R|jar)$/;
/** The system's programs may differ from one node of a cluster to the next. */
const OWN_PROGRAM = /^(?!\/usr\/|\/bin\/).*\//;

/** The same files give the same array. */
export type FileGroup = readonly string[];

/**
 * Each public method throws an `InputError` for a run that could not start. The campaign's paths
 * start from its folder, and those that come back start from the current one.
 */
export class RunInputs {
  readonly #known = new Map<string, unknown>();
  readonly #endpoints = new Set<string>();
  readonly #located = (path: string) => pathFrom(this.campaign.shownFolder, path);

  /** `overlaps` says whether several runs may be alive at once. */
  constructor(
    private readonly campaign: Campaign,
    private readonly overlaps: boolean,
    private readonly warn: Warn,
  ) {}

  batsim5(args: Arguments): Promise<FileGroup[]> {
    return this.batch(args, readBatsim5Options(args));
  }

  async batch(args: Arguments, given = readBatchOptions(args)): Promise<FileGroup[]> {
    const scheduler = this.#locatedScheduler(args.value("scheduler")) ?? given.scheduler;
    const options = { ...mapInputs(given, BATCH_TYPES, this.#located), scheduler };
    const isQuiet = args.has("quiet"), prepared = await loadBatch(options, { isQuiet });
    const named = inputsOf({ ...options, site: undefined }, BATCH_TYPES).map((path) =>
      this.#file(path)
    );
    const surroundings = { warn: this.warn, debugLog: NO_DEBUG_LOG };
    const inputs = this.#isNew(options) ? prepared.open(surroundings).inputs : undefined;
    const read = inputs?.scenario.workloads ?? [];
    if (options.site !== undefined) {
      named.push(this.#once(["site", options.site], () => inputs!.siteFiles));
    }
    const profiles = this.#once(
      ["profiles", options.platform],
      () => this.#profilesOf(inputs!.world.platform),
    );
    const traces = args.values("workload").map(this.#located).map((path, at) =>
      this.#once(["traces", path], () => this.#tracesOf(read[at]!, path, options))
    );
    const choice = ["scheduler", scheduler, options.schedulerOptions, options.schedulerCmd];
    const programs = await this.#once(choice, () => this.#scheduler(options));
    if (this.overlaps) this.#claimEndpoint(fixedEndpoint(options));
    return [...named, ...profiles, ...traces, programs];
  }

  replay(args: Arguments): FileGroup[] {
    const options = mapInputs(readReplayOptions(args), REPLAY_TYPES, this.#located);
    const { platform, trace, hostfile, ranks: rankCount, dialect, assume } = options;
    const named = prepareReplay(options).files.filter((path) =>
      path !== (manifestOf(trace) ?? trace)
    )
      .map((path) => this.#file(path));
    const loaded = this.#platform(options), workingFolder = this.campaign.shownFolder;
    if (hostfile !== undefined) {
      this.#once(["hostfile", hostfile, platform], () => void readHostfile(hostfile, loaded));
    }
    return [
      ...named,
      ...this.#profilesOf(loaded),
      this.#trace(trace, { rankCount, dialect, assume, workingFolder }, true),
    ];
  }

  run(args: Arguments): FileGroup[] {
    if (!args.operands[0]) throw new InputError('Missing PROGRAM.ts: add it to "args"');
    const program = this.#located(args.operands[0]);
    const options = mapInputs(readProgramOptions(args), SIMULATION_TYPES, this.#located);
    const named = prepareProgram(options, program).files.filter((path) => path !== program)
      .map((path) => this.#file(path));
    return [
      ...named,
      ...this.#profilesOf(this.#platform(options)),
      this.#module(program, "program"),
    ];
  }

  /** A built-in policy's name is no path, and neither is a mistyped one. */
  #locatedScheduler(name: string | undefined): string | undefined {
    if (name === undefined || BUILT_IN_NAMES.includes(name)) return name;
    return /[./]/.test(name) || statusOf(this.#located(name)) ? this.#located(name) : name;
  }

  /** Only a new value or a new set of options is: the cost is the sum of the lists, not the product. */
  #isNew(options: BatchOptions): boolean {
    const given = Object.entries(options).filter(([, value]) => isGiven(value));
    const marks = [given.map(([name]) => name), ...given.filter(([it]) => !PLAIN_OPTIONS.test(it))];
    const knownBefore = this.#known.size;
    for (const mark of marks) this.#once(["batch", mark], () => {});
    return this.#known.size > knownBefore;
  }

  #claimEndpoint(endpoint: string | undefined): void {
    if (endpoint === undefined) return;
    if (!this.#endpoints.has(endpoint)) return void this.#endpoints.add(endpoint);
    throw new InputError(
      `Several runs would talk to one scheduler at ${endpoint}: add --scheduler NAME, or ` +
        "--scheduler-cmd with {endpoint} in it, or sweep with --jobs 1",
    );
  }

  #tracesOf({ profiles }: Workload, path: string, { dialect, assume }: TraceHints): FileGroup {
    const lists = new Set<FileGroup>();
    for (const { kind, json } of profiles.values()) {
      if (kind !== "mpi" && kind !== "usage") continue;
      const list = resolve(dirname(path), `${json.trace}`);
      lists.add(this.#trace(list, { dialect, assume, listRelative: true }, kind === "mpi"));
    }
    return [...lists].flat();
  }

  async #scheduler(options: BatchOptions): Promise<FileGroup> {
    const kind = chooseScheduler(options), { scheduler: name, schedulerCmd = "" } = options;
    if (typeof name !== "string") return this.#programsIn(schedulerCmd);
    if (kind === "recording") {
      const files = this.#file(name);
      await openPlayback(options);
      return files;
    }
    const settings = schedulerSettings(options);
    // A plug-in is never run here, where it could crash or hang the whole sweep.
    if (kind === "plug-in") return this.#module(name, "scheduler");
    await loadScheduler(name, settings);
    return this.#once(["no files"], () => []);
  }

  /** What a shell command starts by its path, and its scripts. Other words may name its outputs. */
  #programsIn(command: string): FileGroup {
    const declared = this.campaign.inputs.map((path) => resolve(this.#located(path)));
    return (command.match(/[^\s"';&|<>()]+/g) ?? [])
      .filter((word, at) => SCRIPT_NAME.test(word) || (at === 0 && OWN_PROGRAM.test(word)))
      .map(this.#located)
      .filter((word) => statusOf(word)?.isFile && !declared.includes(resolve(word)));
  }

  #platform({ platform: path, cfg = [] }: { platform: string; cfg?: readonly string[] }): Platform {
    const platform = this.#once(["platform", path], () => loadPlatform(path, this.warn));
    this.#once(["cfg", path, cfg], () => void readMpiSettings(platform, [...cfg], this.warn));
    return platform;
  }

  #profilesOf({ profileFiles }: Platform): FileGroup[] {
    return profileFiles.map((path) => this.#file(path));
  }

  #trace(path: string, options: Omit<TraceOptions, "warn">, readsLines: boolean): FileGroup {
    return this.#once(["trace", path, options], () => {
      const index = manifestOf(path) ?? path;
      requireRereadable(index);
      const trace = openTrace(path, { ...options, warn: this.warn });
      try {
        const files = new Set([index]), action = new Action(trace.rankCount);
        for (let rank = 0; rank < trace.rankCount; rank++) {
          files.add(trace.placeOf(rank, 1).file);
          while (readsLines && trace.next(rank, action));
        }
        return [...files];
      } finally {
        trace.close();
      }
    });
  }

  #module(path: string, what: string): FileGroup {
    this.#file(path);
    return this.#once(["module", path], () => moduleFiles(path, what));
  }

  #file(path: string): FileGroup {
    return this.#once(["file", path], () => {
      requireRereadable(path);
      return [path];
    });
  }

  #once<T>(key: unknown[], make: () => T): T {
    const text = JSON.stringify(key);
    if (!this.#known.has(text)) this.#known.set(text, make());
    return this.#known.get(text) as T;
  }
}
