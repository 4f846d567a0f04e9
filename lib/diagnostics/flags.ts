/** The flags that every simulating command takes. */

import { DEBUG_CATEGORIES, type DebugCategory } from "../base/mod.ts";
import type { RunDescription } from "./recorder/session.ts";
import { readDiagnosticsSettings } from "./settings.ts";
import type { ProcessDiagnostics } from "./start.ts";
import type { Arguments, Option } from "../base/flags/mod.ts";
import { refuseOverwriting } from "../base/io/mod.ts";

export const DIAGNOSTICS_OPTIONS: Option[] = [
  { name: "stats", help: "print the speed, the solver's work and the peak memory on stderr" },
  {
    name: "debug",
    value: "LIST",
    repeatable: true,
    help: `write debug lines: ${Object.keys(DEBUG_CATEGORIES).join(", ")} or all (PRONY_DEBUG)`,
  },
  {
    name: "debug-file",
    output: {},
    value: "PATTERN",
    help: "append them there; %h host, %p pid, %r rank, %j job (PRONY_DEBUG_FILENAME)",
  },
  {
    name: "brake",
    value: "FILE",
    help: "pause before the first event while FILE exists (PRONY_BRAKE_FILE_NAME)",
  },
  {
    name: "brake-at",
    value: "SECONDS",
    help: "create that file and pause at this simulated time instead (PRONY_BRAKE_AT)",
  },
  {
    name: "brake-at-event",
    value: "N",
    help: "the same just before event N, counting from 1 (PRONY_BRAKE_AT_EVENT)",
  },
  { name: "debugger", help: 'let "prony attach" in, as any brake does (PRONY_DEBUGGER=1)' },
  { name: "no-debugger", help: "open no port, even with a brake (PRONY_DEBUGGER=0)" },
  {
    name: "brake-timeout",
    value: "SECONDS",
    help: "go on regardless after that long (PRONY_BRAKE_TIMEOUT)",
  },
  {
    name: "watchdog",
    value: "SECONDS",
    help: "print the stack when no event has fired for that long (PRONY_WATCHDOG)",
  },
  {
    name: "crash-dir",
    value: "PATTERN",
    help: "where crash files go, by default the current folder (PRONY_BACKTRACE_DIR)",
  },
  {
    name: "no-backtrace",
    help: "leave fatal signals alone, write no crash file (PRONY_BACKTRACE=0)",
  },
  { name: "sanitize", help: "also make the checks that cost time, with stacks (PRONY_SANITIZE=1)" },
  {
    name: "suppress",
    value: "LIST",
    repeatable: true,
    help: "pass over the sanitizer's findings of these names (PRONY_SUPPRESS)",
  },
];

export function configureDiagnostics(
  diagnostics: ProcessDiagnostics,
  args: Arguments,
  run: RunDescription,
  impliedCategories: readonly DebugCategory[] = [],
): void {
  const settings = readDiagnosticsSettings(args);
  if (settings.debugFile !== undefined) {
    refuseOverwriting(run.paths, [settings.debugFile], "--debug-file");
  }
  const debugCategories = new Set([...settings.debugCategories, ...impliedCategories]);
  diagnostics.configure({ ...settings, debugCategories }, run);
}
