/** The table of commands. Each is loaded only when it is called, to keep start-up short. */

import type { Command } from "./command.ts";

interface CommandEntry {
  /** Its line in `prony --help`. */
  readonly summary: string;
  load(): Promise<{ command: Command }>;
}

export const COMMANDS: ReadonlyMap<string, CommandEntry> = new Map<string, CommandEntry>([
  ["replay", { summary: "replay an MPI trace on a platform", load: () => import("./replay.ts") }],
  ["batch", { summary: "simulate a job scheduler", load: () => import("./batch.ts") }],
  ["run", { summary: "simulate a program of your own", load: () => import("./run.ts") }],
  ["sweep", { summary: "run a whole study", load: () => import("./sweep.ts") }],
  ["check", { summary: "list the faults of input files", load: () => import("./check.ts") }],
  ["route", { summary: "explain the time of one message", load: () => import("./route.ts") }],
  ["convert", { summary: "turn a site's log into JSON", load: () => import("./convert.ts") }],
  ["report", { summary: "draw results in an HTML file", load: () => import("./report.ts") }],
  ["types", { summary: "write the declarations for plug-ins", load: () => import("./types.ts") }],
  ["attach", { summary: "debug a live run", load: () => import("./attach.ts") }],
  ["crashes", { summary: "group the crash reports of a job", load: () => import("./crashes.ts") }],
  ["exec", { summary: "give a native program the diagnostics", load: () => import("./exec.ts") }],
  ["examples", { summary: "write the shipped examples", load: () => import("./examples.ts") }],
  ["ps", { summary: "list your runs on this host", load: () => import("./ps.ts") }],
  ["stack", { summary: "print the stack of a busy run", load: () => import("./stack.ts") }],
  ["completions", { summary: "print shell completions", load: () => import("./completions.ts") }],
]);
