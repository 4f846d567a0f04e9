/** Chooses who takes the decisions of a batch run. */

import { InputError } from "../../base/mod.ts";
import { InputFile, MODULE_NAME } from "../../base/io/mod.ts";
import type { Outputs, Surroundings } from "../../kernel/mod.ts";
import { type BatchOptions, isGiven } from "../options.ts";
import type { Decider } from "../messages.ts";
import { ExternalScheduler } from "../protocol/external.ts";
import { BATSIM_4, type Codec } from "../protocol/codec.ts";
import { Playback, recordsBatsim5 } from "../protocol/playback.ts";
import { DecisionWriter } from "../protocol/decision_writer.ts";
import type { Invocation } from "../batsim5/invocation.ts";
import { BUILT_IN_NAMES, loadScheduler } from "./load.ts";
import { noScheduler } from "./no_scheduler.ts";
import type { ReasonWatcher } from "./slurm/reasons.ts";

export const DEFAULT_ENDPOINT = "tcp://localhost:28000";

type SchedulerKind = "built-in" | "plug-in" | "recording" | "none" | "external";

interface OpenScheduler {
  readonly decider: Decider;
  /** How its exchange is spelled, also in a recording or a transcript. */
  readonly codec: Codec;
  /** Call it on every way out. */
  close(): Promise<void>;
}

/** What the command tells a scheduler, and wants to hear of it. */
export interface Caller extends Invocation {
  /** May give what hears why `slurm` keeps a job waiting. */
  readonly watchReasons?: () => ReasonWatcher | undefined;
}

export async function openScheduler(
  options: BatchOptions,
  surroundings: Surroundings,
  outputs: Outputs,
  invocation: Caller,
): Promise<OpenScheduler> {
  const { recordDecisions } = options;
  const path = recordDecisions && outputs.claim(recordDecisions, "--record-decisions");
  const chosen = await openChosen(options, surroundings, invocation);
  if (!path) return chosen;
  const recorder = new DecisionWriter(chosen.decider, path, chosen.codec);
  return {
    ...chosen,
    decider: recorder,
    close: () => chosen.close().finally(() => recorder.close()),
  };
}

/** Throws if the options do not suit that kind of scheduler. Starts nothing. */
export function chooseScheduler(options: BatchOptions): SchedulerKind {
  const { scheduler, recordDecisions = "" } = options;
  if (recordDecisions.endsWith(".gz") || MODULE_NAME.test(recordDecisions)) {
    throw new InputError(
      `Cannot play back a recording named "${recordDecisions}": end it in .jsonl`,
      { file: "--record-decisions" },
    );
  }
  if (scheduler !== undefined) {
    if (typeof scheduler === "function" || MODULE_NAME.test(scheduler)) return "plug-in";
    if (BUILT_IN_NAMES.includes(scheduler)) return "built-in";
    // A bare word that names no file is a mistyped built-in.
    if (!/[./]/.test(scheduler) && !InputFile.find(scheduler, "scheduler")) return "built-in";
  }
  if (isGiven(options.schedulerOptions)) {
    throw new InputError(
      "Only a built-in scheduler or a plug-in takes options: --sched-cfg reaches an external one",
      { file: "--scheduler-option" },
    );
  }
  return scheduler !== undefined ? "recording" : options.noSched ? "none" : "external";
}

/** The version of Batsim that the options name, or else that their scheduler implies. */
export function batsimOf({ batsim, scheduler, schedulerLibrary }: BatchOptions): 4 | 5 {
  if (schedulerLibrary !== undefined) return 5;
  const mayBeFile = typeof scheduler === "string" && !BUILT_IN_NAMES.includes(scheduler);
  return batsim ?? (mayBeFile && recordsBatsim5(scheduler) ? 5 : 4);
}

export async function openPlayback(
  options: BatchOptions,
  invocation: Invocation = {},
): Promise<Playback> {
  const path = `${options.scheduler}`;
  if (batsimOf(options) === 4) return new Playback(path);
  const { codecOfHello } = await import("../batsim5/edc.ts");
  return new Playback(path, (hello) => codecOfHello(hello, options, invocation));
}

/** Where an external scheduler listens, unless it gets a private address. */
export function fixedEndpoint(options: BatchOptions): string | undefined {
  if (options.scheduler !== undefined || options.noSched || options.schedulerLibrary) {
    return undefined;
  }
  return options.socketEndpoint ??
    (options.schedulerCmd?.includes("{endpoint}") ? undefined : DEFAULT_ENDPOINT);
}

export function schedulerSettings({ schedulerOptions = {} }: BatchOptions): Map<string, string> {
  return new Map(Object.entries(schedulerOptions).map(([key, value]) => [key, `${value}`]));
}

async function openChosen(
  options: BatchOptions,
  surroundings: Surroundings,
  invocation: Caller,
): Promise<OpenScheduler> {
  const kind = chooseScheduler(options), { scheduler = "" } = options, codec = BATSIM_4;
  if (kind === "built-in" || kind === "plug-in") {
    const decider = await loadScheduler(
      scheduler,
      schedulerSettings(options),
      {
        keepsStacks: options.sanitize,
        onStrayError: (handler) => surroundings.onStrayError?.(handler),
        warn: surroundings.warn,
        watcher: invocation.watchReasons?.(),
      },
    );
    // A stall or an illegal decision may be the mere effect of a promise that failed.
    return { decider, codec, close: () => decider.settle?.() ?? Promise.resolve() };
  }
  if (kind === "external" && options.batsim === 5) {
    const { openEdc } = await import("../batsim5/edc.ts");
    return await openEdc(options, fixedEndpoint(options), invocation, surroundings);
  }
  if (kind === "external") {
    const decider = new ExternalScheduler(
      fixedEndpoint(options),
      options.schedulerCmd,
      surroundings.warn,
    );
    return { decider, codec, close: () => decider.close() };
  }
  const close = () => Promise.resolve();
  if (kind === "none") return { decider: noScheduler(), codec, close };
  const decider = await openPlayback(options, invocation);
  return { decider, codec: decider.codec, close };
}
