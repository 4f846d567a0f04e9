/** Reads the inputs of a sweep's runs as the runs will, but each only once, and lists their files. */

import { dirname, resolve } from "@std/path";
import { statusOf } from "../base/io/best_effort.ts";
import { InputError, type Warn } from "../base/errors.ts";
import { Playback } from "../batch/protocol/playback.ts";
import { loadScheduler } from "../batch/schedulers/load.ts";
import type { Workload } from "../batch/workload/model.ts";
import { Action } from "../mpi/action.ts";
import { readSettings } from "../mpi/settings.ts";
import { openTrace, type TraceHints, type TraceOptions } from "../mpi/trace/open.ts";
import { loadPlatform } from "../platform/load.ts";
import { readHostfile } from "../platform/placement.ts";
import type { Platform } from "../platform/platform.ts";
import { requireRereadable } from "../sweep/inputs.ts";
import { prepareBatch } from "../batch/run.ts";
import { INPUT_OPTIONS, readBatchOptions, SCHEDULER_OPTIONS } from "./options/batch.ts";
import { chooseScheduler, schedulerSettings } from "../batch/schedulers/choice.ts";
import type { Arguments } from "./command.ts";
import { moduleFiles } from "../base/io/module_files.ts";
import { readOptions } from "./commands/replay.ts";
import { readTraceHints } from "./options/traces.ts";
import { requiredValue, wholeNumber } from "./options/values.ts";

const BATCH_FILE_FLAGS = ["platform", "workload", "workflow", "events", "sched-cfg-file"];
/** Their values need no file to be checked, so a long list of them costs nothing. */
const BATCH_PLAIN_FLAGS = ["hosts", "mmax", "workflow-jobs-limit", "sched-cfg"];
const SCRIPT_NAME = /\.(py|sh|ts|m?js|jl|rb|pl|R|jar)$/;
/** The system's programs may differ from one node of a cluster to the next. */
const OWN_PROGRAM = /^(?!\/usr\/|\/bin\/).*\//;

/** The same files give the same array. */
export type FileGroup = readonly string[];

/** Each method throws an `InputError` for a run that could not start. */
export class SweepInputs {
  readonly #known = new Map<string, unknown>();

  /** `declared` are the inputs that the campaign names itself. */
  constructor(private readonly declared: readonly string[], private readonly warn: Warn) {}

  async batch(args: Arguments): Promise<FileGroup[]> {
    wholeNumber(args, "hosts");
    for (const flag of ["mmax", "workflow-jobs-limit"]) wholeNumber(args, flag, 0);
    const named = [
      ...BATCH_FILE_FLAGS.flatMap((flag) => args.values(flag)),
      ...args.values("workflow-start").filter((_, at) => at % 2 === 0),
    ].map((path) => this.#file(path));
    this.#readBatchIfNew(args);
    const traces = args.values("workload")
      .map((path) => this.#once<FileGroup>(["traces", path], () => []));
    const choice = SCHEDULER_OPTIONS.map(({ name }) => [args.has(name), args.values(name)]);
    return [
      ...named,
      ...traces,
      await this.#once(["scheduler", choice], () => this.#scheduler(args)),
    ];
  }

  replay(args: Arguments): FileGroup[] {
    const { platform, trace, hostfile, ranks, dialect, assume } = readOptions(args);
    const named = [platform, hostfile ?? []].flat().map((path) => this.#file(path));
    const loaded = this.#platform(args);
    if (hostfile !== undefined) {
      this.#once(["hostfile", hostfile, platform], () => void readHostfile(hostfile, loaded));
    }
    return [...named, this.#trace(trace, { rankCount: ranks, dialect, assume }, true)];
  }

  run(args: Arguments): FileGroup[] {
    const [program] = args.operands;
    if (!program) throw new InputError('Missing PROGRAM.ts: add it to "args"');
    for (const flag of ["seed", "shuffle"]) wholeNumber(args, flag, 0);
    wholeNumber(args, "explore");
    const platform = this.#file(requiredValue(args, "platform", "PLATFORM"));
    this.#platform(args);
    return [platform, this.#module(program, "program")];
  }

  /** Only for a new value or a new set of flags: the cost is the sum of the lists, not the product. */
  #readBatchIfNew(args: Arguments): void {
    const given = INPUT_OPTIONS.map(({ name }) => name).filter((name) => args.has(name));
    const values = given.filter((name) => !BATCH_PLAIN_FLAGS.includes(name))
      .map((name) => [name, args.values(name)]);
    const knownBefore = this.#known.size;
    for (const mark of [given, args.operands, ...values]) this.#once(["batch", mark], () => {});
    if (this.#known.size === knownBefore) return;
    const { workloads } = prepareBatch(readBatchOptions(args), { isQuiet: args.has("quiet") })
      .open({ warn: this.warn, debugLog: () => undefined }).inputs.scenario;
    args.values("workload").forEach((path, at) =>
      this.#once(["traces", path], () => this.#tracesOf(workloads[at]!, path, readTraceHints(args)))
    );
  }

  #tracesOf({ profiles }: Workload, path: string, hints: TraceHints): FileGroup {
    const lists = new Set<FileGroup>();
    for (const { kind, json } of profiles.values()) {
      if (kind !== "mpi" && kind !== "usage") continue;
      const list = resolve(dirname(path), `${json.trace}`);
      lists.add(this.#trace(list, { ...hints, listRelative: true }, kind === "mpi"));
    }
    return [...lists].flat();
  }

  async #scheduler(args: Arguments): Promise<FileGroup> {
    const options = readBatchOptions(args);
    prepareBatch(options);
    const kind = chooseScheduler(options), name = args.value("scheduler");
    if (name === undefined) return this.#programsIn(args.value("scheduler-cmd") ?? "");
    if (kind === "recording") {
      const files = this.#file(name);
      new Playback(name);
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
    const declared = this.declared.map((path) => resolve(path));
    return (command.match(/[^\s"';&|<>()]+/g) ?? [])
      .filter((word, at) => SCRIPT_NAME.test(word) || (at === 0 && OWN_PROGRAM.test(word)))
      .filter((word) => statusOf(word)?.isFile && !declared.includes(resolve(word)));
  }

  #platform(args: Arguments): Platform {
    const path = args.value("platform")!, cfg = args.values("cfg");
    const platform = this.#once(["platform", path], () => loadPlatform(path, this.warn));
    this.#once(["cfg", path, cfg], () => void readSettings(platform, [...cfg], this.warn));
    return platform;
  }

  #trace(path: string, options: Omit<TraceOptions, "warn">, readsLines: boolean): FileGroup {
    return this.#once(["trace", path, options], () => {
      requireRereadable(path);
      const trace = openTrace(path, { ...options, warn: this.warn });
      try {
        const files = new Set([path]), action = new Action(trace.rankCount);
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
