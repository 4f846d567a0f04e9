/** Chooses who takes the decisions of a batch run. */

import { InputError } from "../base/errors.ts";
import { InputFile } from "../base/io/input.ts";
import type { Decider } from "../batch/messages.ts";
import { openExternal } from "../batch/protocol/external.ts";
import { Playback } from "../batch/protocol/playback.ts";
import { Recorder } from "../batch/protocol/recording.ts";
import { BUILT_IN_NAMES, loadScheduler } from "../batch/schedulers/load.ts";
import { noScheduler } from "../batch/schedulers/no_scheduler.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { Arguments, Option } from "./command.ts";
import { MODULE_NAME } from "./module_files.ts";
import { refuseOverwriting } from "./overwriting.ts";
import { asksToSanitize } from "./options/sanitizer.ts";

export const DEFAULT_ENDPOINT = "tcp://localhost:28000";

export const SCHEDULER_OPTIONS: readonly Option[] = [
  {
    name: "scheduler",
    value: "NAME|FILE",
    help: "a built-in scheduler such as easy, a plug-in FILE.ts, or recorded decisions",
  },
  {
    name: "scheduler-option",
    value: "KEY=VALUE",
    repeatable: true,
    help: "a setting of a built-in scheduler or a plug-in",
  },
  {
    name: "scheduler-cmd",
    value: "COMMAND",
    help: "start a Batsim 4 scheduler; {endpoint} becomes a private address",
  },
  {
    name: "socket-endpoint",
    short: "s",
    value: "ENDPOINT",
    help: `where a Batsim 4 scheduler listens (${DEFAULT_ENDPOINT})`,
  },
  {
    name: "record-decisions",
    output: {},
    value: "FILE",
    help: "save the exchange, for --scheduler FILE",
  },
  { name: "no-sched", help: "use no scheduler: start every job at once on the first hosts" },
];

const EXCLUSIVE_FLAGS = [
  ["scheduler", "scheduler-cmd"],
  ["scheduler", "socket-endpoint"],
  ["no-sched", "scheduler"],
  ["no-sched", "scheduler-cmd"],
] as const;

type SchedulerKind = "built-in" | "plug-in" | "recording" | "none" | "external";

interface OpenScheduler {
  readonly decider: Decider;
  /** Call it on every way out. */
  close(): Promise<void>;
}

/** `inputFiles` are those that a recording must not replace. */
export async function openScheduler(
  args: Arguments,
  diagnostics: Diagnostics,
  inputFiles: Iterable<string | undefined>,
): Promise<OpenScheduler> {
  const kind = chooseScheduler(args);
  const pattern = args.value("record-decisions");
  if (pattern === undefined) return await openChosen(kind, args, diagnostics);
  const path = diagnostics.claimOutput(pattern);
  refuseOverwriting([...inputFiles, args.value("scheduler")], [path], "--record-decisions");
  const chosen = await openChosen(kind, args, diagnostics);
  const recorder = new Recorder(chosen.decider, path);
  return { decider: recorder, close: () => chosen.close().finally(() => recorder.close()) };
}

/** Throws if the flags contradict each other. Starts nothing. */
export function chooseScheduler(args: Arguments): SchedulerKind {
  for (const [one, other] of EXCLUSIVE_FLAGS) {
    if (!args.has(one) || !args.has(other)) continue;
    throw new InputError(`Cannot have both --${one} and --${other}: a run has one scheduler`);
  }
  checkRecordingName(args.value("record-decisions") ?? "");
  const name = args.value("scheduler");
  if (name !== undefined) {
    if (MODULE_NAME.test(name)) return "plug-in";
    // A bare word that names no file is a mistyped built-in.
    const isBare = !/[./]/.test(name) && InputFile.find(name, "scheduler") === undefined;
    if (isBare || BUILT_IN_NAMES.includes(name)) return "built-in";
  }
  if (args.has("scheduler-option")) {
    throw new InputError(
      "Only a built-in scheduler or a plug-in takes options: --sched-cfg reaches an external one",
      { file: "--scheduler-option" },
    );
  }
  return name !== undefined ? "recording" : args.has("no-sched") ? "none" : "external";
}

/** Where an external scheduler listens, unless it gets a private address. */
export function fixedEndpoint(args: Arguments): string | undefined {
  if (args.has("scheduler") || args.has("no-sched")) return undefined;
  return args.value("socket-endpoint") ??
    (args.value("scheduler-cmd")?.includes("{endpoint}") ? undefined : DEFAULT_ENDPOINT);
}

async function openChosen(
  kind: SchedulerKind,
  args: Arguments,
  diagnostics: Diagnostics,
): Promise<OpenScheduler> {
  const inProcess = (decider: Decider) => ({ decider, close: () => Promise.resolve() });
  const name = args.value("scheduler") ?? "";
  if (kind === "built-in" || kind === "plug-in") {
    const decider = await loadScheduler(
      name,
      schedulerSettings(args),
      asksToSanitize(args),
      (handler) => diagnostics.onStrayError(handler),
    );
    // A stall or an illegal decision may be the mere effect of a promise that failed.
    return { decider, close: () => decider.settle?.() ?? Promise.resolve() };
  }
  if (kind === "recording") {
    return inProcess(new Playback(name));
  }
  if (kind === "none") {
    return inProcess(noScheduler());
  }
  const decider = openExternal(fixedEndpoint(args), args.value("scheduler-cmd"), diagnostics.warn);
  return { decider, close: () => decider.close() };
}

export function schedulerSettings(args: Arguments): Map<string, string> {
  return new Map(
    args.values("scheduler-option").map((setting) => {
      const equals = setting.indexOf("=");
      if (equals > 0) return [setting.slice(0, equals), setting.slice(equals + 1)];
      throw new InputError(`Cannot read "${setting}": write KEY=VALUE`, {
        file: "--scheduler-option",
      });
    }),
  );
}

function checkRecordingName(pattern: string): void {
  if (!pattern.endsWith(".gz") && !MODULE_NAME.test(pattern)) return;
  throw new InputError(`Cannot play back a recording named "${pattern}": end it in .jsonl`, {
    file: "--record-decisions",
  });
}
