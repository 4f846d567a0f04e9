/** `prony ps` */

import { dirname } from "@std/path";
import { InputError, shellWord, table } from "../../base/mod.ts";
import { formatNumber, writeStderr } from "../../diagnostics/mod.ts";
import { leftRecordings, listRuns, type LiveRun } from "../../inspect/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

const HEADINGS = ["PID", "COMMAND", "STATE", "SIMULATED", "EVENT", "PROGRESS", "BRAKE FILE"];

export const command: Command = {
  usage: "[--json]",
  description: "Lists your simulations on this host: the state of each, its simulated time, " +
    "its progress, and the brake file that holds it.",
  example: "prony ps",
  simulates: false,
  options: [{ name: "json", help: "print the runs as JSON, in place of the table" }],
  run(args) {
    if (args.operands.length > 0) {
      throw new InputError(`ps takes no operand: remove "${args.operands[0]}"`);
    }
    const runs = listRuns();
    writeStdout(
      args.has("json")
        ? `${JSON.stringify({ runs: runs.map(fieldsOf) })}\n`
        : table([HEADINGS, ...runs.map(cellsOf)], ""),
    );
    const left = leftRecordings();
    if (left.length === 0) return;
    const folders = [...new Set(left.map((path) => shellWord(dirname(path))))].join(" ");
    writeStderr(
      `Recordings left by killed runs: ${left.length}. To read: prony crashes ${folders}\n`,
    );
  },
};

function fieldsOf(
  { pid, facts, state, simulatedSeconds, eventNumber, progress, brakeFile }: LiveRun,
) {
  return {
    pid,
    command: facts.get("command"),
    state,
    simulatedSeconds,
    event: eventNumber,
    progress: progress ?? null,
    brakeFile: brakeFile ?? null,
  };
}

function cellsOf(run: LiveRun): string[] {
  return [
    `${run.pid}`,
    run.facts.get("command") ?? "-",
    run.state,
    `${formatNumber(run.simulatedSeconds)} s`,
    `${run.eventNumber}`,
    run.progress === undefined ? "-" : `${Math.floor(100 * run.progress)}%`,
    run.brakeFile === undefined ? "-" : shellWord(run.brakeFile),
  ];
}
