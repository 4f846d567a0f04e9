/** One trace on one platform, from the files to the result. */

import {
  checkOptions,
  countFrom,
  formatSeconds,
  INPUT,
  inputsOf,
  type OptionTypes,
  PATH,
  SWITCH,
  TEXTS,
  type Views,
} from "../base/mod.ts";
import { FlowMachine, machineViews } from "../models/mod.ts";
import {
  flowKernel,
  type Kernel,
  Outputs,
  type Prepared,
  type Run,
  RUN_TYPES,
  type RunOptions,
  sanitizerOf,
  type Surroundings,
} from "../kernel/mod.ts";
import {
  initialSpeedOf,
  loadPlatform,
  placeRanks,
  type Platform,
  readHostfile,
} from "../platform/mod.ts";
import { SanitizerError } from "../sanitizer/mod.ts";
import { Application } from "./engine/application.ts";
import { describeRank } from "./checks/deadlock.ts";
import { FailureReport } from "./checks/failure.ts";
import { CriticalPath } from "./explain/critical_path.ts";
import type { Explanation } from "./explain/explanation.ts";
import { manifestOf } from "./recording/folder.ts";
import { readMpiSettings } from "./settings.ts";
import { openTimeline, type Timeline } from "./timeline/timelines.ts";
import { readAssumptions } from "./trace/assumptions.ts";
import type { Dialect } from "./trace/dialect.ts";
import { openTrace } from "./trace/open.ts";
import { type RealRun, type Trace, TRACE_TYPES, type TraceHints } from "./trace/trace.ts";

/** The options of `replay`. Files are given by their paths. */
export interface ReplayOptions extends RunOptions, TraceHints {
  /** A SimGrid platform in XML. */
  readonly platform: string;
  /** The folder of a recording, a merged trace, or a list of one file per rank. */
  readonly trace: string;
  /** Where the ranks run. By default, on all hosts in the order of their names. */
  readonly hostfile?: string;
  /** How many ranks there are. By default, as many as the trace has. */
  readonly ranks?: number;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
  /** Predicts for cores that compute this many times as fast. */
  readonly cpuScale?: number;
  /** A file for a timeline of every action and message. */
  readonly paje?: string;
  /** A file for the same timeline, for the Perfetto viewer. */
  readonly perfetto?: string;
  /** Adds `explanation` to the result. */
  readonly explain?: boolean;
  /** Goes faster on crowded links, with a makespan within about 1 %. */
  readonly approximate?: boolean;
}

export const REPLAY_TYPES: OptionTypes<ReplayOptions> = {
  ...RUN_TYPES,
  ...TRACE_TYPES,
  platform: { ...INPUT, isRequired: true },
  hostfile: INPUT,
  trace: { ...INPUT, isRequired: true },
  ranks: countFrom(1),
  cfg: TEXTS,
  cpuScale: {
    kind: "other",
    expected: "a number above 0",
    accepts: (it) => typeof it === "number" && it > 0 && it < Infinity,
  },
  paje: PATH,
  perfetto: PATH,
  explain: SWITCH,
  approximate: SWITCH,
};

/** Times are simulated seconds. `computing`, `sleeping` and `waiting` add up to `finish`. */
export interface RankResult {
  readonly rank: number;
  readonly host: string;
  readonly finish: number;
  readonly computing: number;
  readonly sleeping: number;
  /** Inside MPI calls, apart from the arithmetic of reductions. */
  readonly waiting: number;
}

/** What `prony replay --json` prints. */
export interface ReplayResult {
  /** The latest finish. */
  readonly makespan: number;
  /** Present if the option `approximate` was set. */
  readonly approximate?: true;
  readonly dialect: Dialect;
  /** Of a recording of a real program. */
  readonly recorded?: RealRun;
  readonly ranks: readonly RankResult[];
  /** What the times rest on that the trace does not show. Absent if there is nothing. */
  readonly notes?: readonly string[];
  /** The critical path and the busiest links, if `explain` is set. */
  readonly explanation?: Explanation;
}

export function prepareReplay(options: ReplayOptions): Prepared<Replay> {
  checkOptions(options, REPLAY_TYPES);
  readAssumptions(options.assume ?? []);
  const files = inputFilesOf(options);
  return { files, open: (surroundings) => new Replay(options, surroundings) };
}

/** A recording's manifest stands for its folder, since only files are kept from being replaced. */
function inputFilesOf(options: ReplayOptions): string[] {
  return inputsOf({ ...options, trace: manifestOf(options.trace) ?? options.trace }, REPLAY_TYPES);
}

/** A replay whose files are open. The driver closes them. */
export class Replay implements Run<ReplayResult> {
  readonly kernel: Kernel;
  readonly #platform: Platform;
  readonly #machine: FlowMachine;
  readonly #trace: Trace;
  readonly #hosts: Int32Array;
  readonly #timeline: Timeline | undefined;
  readonly #criticalPath: CriticalPath | undefined;
  readonly #application: Application;
  readonly #saveFigures: ReturnType<Outputs["claimFigures"]>;

  constructor(options: ReplayOptions, surroundings: Surroundings) {
    const { warn, debugLog } = surroundings, sanitizer = sanitizerOf(options, surroundings);
    const platform = this.#platform = loadPlatform(options.platform, warn);
    const settings = readMpiSettings(platform, [...options.cfg ?? []], warn);
    const listed = options.hostfile === undefined
      ? undefined
      : readHostfile(options.hostfile, platform);
    const kernel = this.kernel = flowKernel(settings.precisionSeconds, surroundings);
    const { ranks: rankCount, dialect, assume } = options;
    const trace = this.#trace = openTrace(options.trace, {
      rankCount,
      dialect,
      assume,
      warn,
      instance: kernel.core.instance,
    });
    try {
      const hosts = this.#hosts = placeRanks(trace.rankCount, platform, listed);
      trace.runOn?.(platform, hosts, settings.protocol.recordedSpeed);
      debugLog("run")?.(
        `replaying ${options.trace}, ${hosts.length} ranks, on ${options.platform}`,
      );
      const machine = this.#machine = new FlowMachine(kernel, platform, settings.network, debugLog);
      if (options.approximate) machine.approximate();
      const hostNames = () => Array.from(hosts, (host) => platform.hostName(host));
      const rankFiles = Array.from(hosts, (_, rank) => trace.placeOf(rank, 1).file);
      surroundings.noteInputs?.(rankFiles);
      const outputs = new Outputs(
        surroundings,
        inputFilesOf(options).concat(rankFiles, platform.profileFiles),
      );
      this.#saveFigures = outputs.claimFigures(options);
      this.#timeline = openTimeline(options, outputs.claim, kernel, hostNames);
      if (options.explain) {
        this.#criticalPath = new CriticalPath(kernel, platform, settings.network, hosts);
      }
      this.#application = new Application({
        machine,
        source: trace,
        hosts,
        protocol: settings.protocol,
        collectives: settings.collectives,
        cpuScale: options.cpuScale,
        speedOf: (host) => initialSpeedOf(platform.hostKind(host)),
        hostName: (host) => platform.hostName(host),
        sanitizer,
        warn,
        debugLog,
        watchers: [this.#timeline, this.#criticalPath],
      });
      if (machine.changes) {
        const report = new FailureReport(kernel, this.#application, hosts);
        machine.changes.watchHosts((host, failure) => report.noteHostDown(host, failure));
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  describe(): string {
    const rankCount = this.#hosts.length, { now, eventCount } = this.kernel;
    return `at ${formatSeconds(now)} of simulated time, after ${eventCount} events, ` +
      `${rankCount - this.#application.unfinishedCount} of ${rankCount} ranks have finished`;
  }

  views(): Views {
    const ranks = () => {
      const states = this.#states();
      return Array.from(
        this.#hosts,
        (host, rank) =>
          `rank ${rank} on ${this.#platform.hostName(host)} ${describeRank(rank, states)}`,
      );
    };
    return { ranks, ...machineViews(this.#machine, this.#platform) };
  }

  progress(): number {
    return this.#trace.fractionRead();
  }

  /** Throws a `VerdictError` if the ranks are in a deadlock, or one has missed a collective. */
  conclude(): ReplayResult {
    const application = this.#application;
    application.warnOfUnreceived();
    const verdict = application.verdict();
    if (verdict !== undefined) throw new SanitizerError([verdict]);
    const ranks = Array.from(this.#hosts, (host, rank) => {
      const finish = application.finishDates[rank]!;
      const { computingSeconds: computing, sleepingSeconds: sleeping } = application.timesOf(rank);
      const waiting = Math.max(0, finish - computing - sleeping);
      return { rank, host: this.#platform.hostName(host), finish, computing, sleeping, waiting };
    });
    const makespan = ranks.reduce((latest, { finish }) => Math.max(latest, finish), 0);
    const { dialect, notes, realRun } = this.#trace;
    const explanation = this.#criticalPath?.explain(this.#trace);
    return {
      makespan,
      ...this.#machine.isApproximate && { approximate: true },
      dialect,
      ...realRun && { recorded: realRun },
      ranks,
      ...notes.length > 0 && { notes },
      ...explanation && { explanation },
    };
  }

  save({ makespan, approximate, ranks }: ReplayResult): void {
    const meanOf = (part: "computing" | "waiting") =>
      ranks.reduce((sum, rank) => sum + rank[part], 0) / ranks.length;
    this.#saveFigures?.({
      makespan,
      ranks: ranks.length,
      mean_computing_time: meanOf("computing"),
      mean_waiting_time: meanOf("waiting"),
      ...approximate && { approximate: 1 },
    });
  }

  close(): void {
    this.#trace.close();
    this.#timeline?.close();
  }

  #states() {
    return Array.from(this.#hosts, (_, rank) => this.#application.stateOf(rank));
  }
}
