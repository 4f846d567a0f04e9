/** What the diagnostics flags ask for, or failing them their variables. */

import {
  DEBUG_CATEGORIES,
  type DebugCategory,
  DECIMAL,
  InputError,
  suggestion,
} from "../base/mod.ts";
import type { Arguments } from "../base/flags/mod.ts";

/** Paths are still patterns. */
export interface CrashSettings {
  readonly crashFolder: string;
  readonly writesCrashFiles: boolean;
}

export interface DiagnosticsSettings extends CrashSettings {
  readonly debugCategories: ReadonlySet<DebugCategory>;
  readonly debugFile: string | undefined;
  /** With a brake point, the file that the run creates there. */
  readonly brakeFile: string | undefined;
  /** The brake points, in simulated seconds and as an event's number, or infinity. */
  readonly brakeDate: number;
  readonly brakeEvent: number;
  readonly wantsDebugger: boolean;
  readonly brakeTimeoutSeconds: number;
  readonly watchdogSeconds: number;
  /** The crash folder, if the user has named one. */
  readonly recordingFolder: string | undefined;
}

/** A value, and the flag or variable that gave it. */
interface Choice {
  readonly text: string;
  readonly source: string;
}

/** Cannot fail, so that it serves before the command line has been read. */
export function readCrashSettings(flags?: Arguments): CrashSettings {
  return {
    crashFolder: choose(flags?.value("crash-dir"), "--crash-dir", "PRONY_BACKTRACE_DIR")?.text ??
      ".",
    writesCrashFiles: !flags?.has("no-backtrace") && Deno.env.get("PRONY_BACKTRACE") !== "0",
  };
}

export function readDiagnosticsSettings(flags: Arguments): DiagnosticsSettings {
  const chosen = (flag: string, ...variables: string[]) =>
    choose(flags.value(flag), `--${flag}`, ...variables);
  const debugFile = chosen("debug-file", "PRONY_DEBUG_FILENAME", "HFI_DEBUG_FILENAME")?.text;
  const debugFlag = flags.has("debug") ? flags.values("debug").join(",") : undefined;
  const debug = choose(debugFlag, "--debug", "PRONY_DEBUG");
  const timeout = chosen("brake-timeout", "PRONY_BRAKE_TIMEOUT");
  const watchdog = chosen("watchdog", "PRONY_WATCHDOG");
  return {
    ...readCrashSettings(flags),
    ...readBrakeSettings(flags),
    debugCategories: new Set(debug ? parseCategories(debug) : debugFile ? ["run"] : []),
    debugFile,
    brakeTimeoutSeconds: timeout ? parseSeconds(timeout) : Infinity,
    // Zero turns it off.
    watchdogSeconds: (watchdog && parseSeconds(watchdog)) || Infinity,
    recordingFolder: chosen("crash-dir", "PRONY_BACKTRACE_DIR")?.text,
  };
}

/** The launcher's `debugger.c` must come to the same `wantsDebugger`, or to yes. */
function readBrakeSettings(flags: Arguments) {
  const names = ["PRONY_BRAKE_FILE_NAME", "HFI_BRAKE_FILE_NAME"];
  const file = choose(flags.value("brake"), "--brake", ...names)?.text;
  const hasPointFlag = flags.has("brake-at") || flags.has("brake-at-event");
  const point = (flag: string, variable: string) =>
    choose(flags.value(flag), `--${flag}`, ...hasPointFlag ? [] : [variable]);
  const date = point("brake-at", "PRONY_BRAKE_AT");
  const event = point("brake-at-event", "PRONY_BRAKE_AT_EVENT");
  const defaultFile = `${readCrashSettings(flags).crashFolder}/prony-%p,%h.brake`;
  const brakeFile = file ?? ((date ?? event) && defaultFile.replace(/^\.\//, ""));
  return {
    brakeFile,
    brakeDate: date ? parseSeconds(date) : Infinity,
    brakeEvent: event ? parseEventNumber(event) : Infinity,
    wantsDebugger: readDebuggerChoice(flags) ?? brakeFile !== undefined,
  };
}

function readDebuggerChoice(flags: Arguments): boolean | undefined {
  if (flags.has("no-debugger")) return false;
  if (flags.has("debugger")) return true;
  const text = Deno.env.get("PRONY_DEBUGGER");
  if (!text) return undefined;
  if (text === "0" || text === "1") return text === "1";
  throw new InputError(`Cannot read "${text}" as a switch: give 1 or 0`, {
    file: "PRONY_DEBUGGER",
  });
}

function parseEventNumber({ text, source }: Choice): number {
  if (/^\d+$/.test(text) && Number(text) >= 1) return Number(text);
  throw new InputError(`Cannot read "${text}" as an event's number: they count from 1`, {
    file: source,
  });
}

/** The first that is set wins. An empty one turns the setting off. */
function choose(
  given: string | undefined,
  flag: string,
  ...variables: string[]
): Choice | undefined {
  if (given !== undefined) return given === "" ? undefined : { text: given, source: flag };
  for (const source of variables) {
    const text = Deno.env.get(source);
    if (text !== undefined) return text === "" ? undefined : { text, source };
  }
  return undefined;
}

function parseCategories({ text, source }: Choice): DebugCategory[] {
  const known = Object.keys(DEBUG_CATEGORIES) as DebugCategory[];
  return text.split(",").map((name) => name.trim()).filter(Boolean).flatMap((name) => {
    if (name === "all") return known;
    const category = known.find((candidate) => candidate === name);
    if (category) return [category];
    const hint = suggestion(name, [...known, "all"]) || ".";
    throw new InputError(
      `Unknown debug category "${name}"${hint} Choose among ${known.join(", ")} and all`,
      { file: source },
    );
  });
}

/** A decimal number or `inf`. `launcher/exec_options.c` must read the same spellings. */
function parseSeconds({ text, source }: Choice): number {
  if (/^\+?inf(inity)?$/i.test(text.trim())) return Infinity;
  if (DECIMAL.test(text.trim()) && Number(text) >= 0) return Number(text);
  throw new InputError(`Cannot read "${text}" as a time: give seconds, such as 600`, {
    file: source,
  });
}
