/** The table of commands. Each is loaded only when it is called, to keep start-up short. */

import type { CommandEntry } from "./command.ts";

export const COMMANDS: ReadonlyMap<string, CommandEntry> = new Map<string, CommandEntry>([
  ["replay", {
    summary: "replay an MPI trace on a platform",
    load: () => import("./commands/replay.ts"),
  }],
  ["record", {
    summary: "record a real MPI program for a replay",
    load: () => import("./commands/record.ts"),
  }],
  ["batch", { summary: "simulate a job scheduler", load: () => import("./commands/batch.ts") }],
  ["run", { summary: "simulate a program of your own", load: () => import("./commands/run.ts") }],
  ["sweep", { summary: "run a whole study", load: () => import("./commands/sweep.ts") }],
  ["check", {
    summary: "list the faults of input files",
    load: () => import("./commands/check.ts"),
  }],
  ["route", {
    summary: "explain the time of one message",
    load: () => import("./commands/route.ts"),
  }],
  ["calibrate", {
    summary: "measure a site's network for a platform",
    load: () => import("./commands/calibrate.ts"),
  }],
  ["convert", {
    summary: "turn a site's log into JSON",
    load: () => import("./commands/convert.ts"),
  }],
  ["snapshot", {
    summary: "save a Slurm site, to simulate it",
    load: () => import("./commands/snapshot.ts"),
  }],
  ["report", {
    summary: "draw results in an HTML file",
    load: () => import("./commands/report.ts"),
  }],
  ["types", {
    summary: "write the declarations for plug-ins",
    load: () => import("./commands/types.ts"),
  }],
  ["attach", { summary: "debug a live run", load: () => import("./commands/attach.ts") }],
  ["crashes", {
    summary: "group the crash reports of a job",
    load: () => import("./commands/crashes.ts"),
  }],
  ["exec", {
    summary: "give a native program the diagnostics",
    load: () => import("./commands/exec.ts"),
  }],
  ["examples", {
    summary: "write the shipped examples",
    load: () => import("./commands/examples.ts"),
  }],
  ["ps", { summary: "list your runs on this host", load: () => import("./commands/ps.ts") }],
  ["stack", {
    summary: "show where a busy or hung run is",
    load: () => import("./commands/stack.ts"),
  }],
  ["completions", {
    summary: "print shell completions",
    async load() {
      const { completionsCommand } = await import("./commands/completions.ts");
      return { command: completionsCommand(COMMANDS) };
    },
  }],
]);
