/** Chooses who takes the decisions of a batch run. */

import { InputError } from "../../base/mod.ts";
import { InputFile, MODULE_NAME } from "../../base/io/mod.ts";
import type { Outputs, Surroundings } from "../../kernel/mod.ts";
import { type BatchOptions, isGiven } from "../options.ts";
import type { Decider } from "../messages.ts";
import { ExternalScheduler } from "../protocol/external.ts";
import { Playback } from "../protocol/playback.ts";
import { DecisionWriter } from "../protocol/decision_writer.ts";
import { BUILT_IN_NAMES, loadScheduler } from "./load.ts";
import { noScheduler } from "./no_scheduler.ts";

export const DEFAULT_ENDPOINT = "tcp://localhost:28000";

type SchedulerKind = "built-in" | "plug-in" | "recording" | "none" | "external";

interface OpenScheduler {
  readonly decider: Decider;
  /** Call it on every way out. */
  close(): Promise<void>;
}

export async function openScheduler(
  options: BatchOptions,
  surroundings: Surroundings,
  outputs: Outputs,
): Promise<OpenScheduler> {
  const { recordDecisions } = options;
  const path = recordDecisions && outputs.claim(recordDecisions, "--record-decisions");
  const chosen = await openChosen(options, surroundings);
  if (!path) return chosen;
  const recorder = new DecisionWriter(chosen.decider, path);
  return { decider: recorder, close: () => chosen.close().finally(() => recorder.close()) };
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

/** Where an external scheduler listens, unless it gets a private address. */
export function fixedEndpoint(options: BatchOptions): string | undefined {
  if (options.scheduler !== undefined || options.noSched) return undefined;
  return options.socketEndpoint ??
    (options.schedulerCmd?.includes("{endpoint}") ? undefined : DEFAULT_ENDPOINT);
}

export function schedulerSettings({ schedulerOptions = {} }: BatchOptions): Map<string, string> {
  return new Map(Object.entries(schedulerOptions).map(([key, value]) => [key, `${value}`]));
}

async function openChosen(
  options: BatchOptions,
  surroundings: Surroundings,
): Promise<OpenScheduler> {
  const kind = chooseScheduler(options), { scheduler = "" } = options;
  if (kind === "built-in" || kind === "plug-in") {
    const decider = await loadScheduler(
      scheduler,
      schedulerSettings(options),
      options.sanitize,
      (handler) => surroundings.onStrayError?.(handler),
    );
    // A stall or an illegal decision may be the mere effect of a promise that failed.
    return { decider, close: () => decider.settle?.() ?? Promise.resolve() };
  }
  if (kind === "external") {
    const decider = new ExternalScheduler(
      fixedEndpoint(options),
      options.schedulerCmd,
      surroundings.warn,
    );
    return { decider, close: () => decider.close() };
  }
  const decider = kind === "none" ? noScheduler() : new Playback(`${scheduler}`);
  return { decider, close: () => Promise.resolve() };
}
