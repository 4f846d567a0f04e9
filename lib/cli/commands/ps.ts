/** `prony ps` */

import { dirname } from "@std/path";
import { inertText, InputError, shellWord, table } from "../../base/mod.ts";
import { formatNumber, writeStderr } from "../../diagnostics/mod.ts";
import { leftRecordings, listAllRuns, type ListedRun } from "../../inspect/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

const COLUMNS: Record<string, (run: ListedRun) => string | number | null> = {
  "PID": ({ pid }) => pid,
  "JOB": ({ job }) => job,
  "RANK": ({ rank }) => rank,
  "COMMAND": ({ command }) => command,
  "STATE": ({ state }) => state,
  "SIMULATED": ({ simulatedSeconds }) =>
    simulatedSeconds === null ? null : `${formatNumber(simulatedSeconds)} s`,
  "EVENT": ({ event }) => event,
  "PROGRESS": ({ progress }) => progress === null ? null : `${Math.floor(100 * progress)}%`,
  "BRAKE FILE": ({ brakeFile }) => brakeFile && shellWord(brakeFile),
};
const SHOWN_IF_KNOWN = ["JOB", "RANK"];

export const command: Command = {
  usage: "[--json]",
  description: "Lists your simulations and your programs under prony exec on this host: the rank " +
    "and state of each, its simulated time, its progress, and the brake file that holds it.",
  example: "prony ps",
  simulates: false,
  options: [{ name: "json", help: "print the runs as JSON, in place of the table" }],
  run(args) {
    if (args.operands.length > 0) {
      throw new InputError(`ps takes no operand: remove "${args.operands[0]}"`);
    }
    const runs = listAllRuns();
    writeStdout(inertText(args.has("json") ? `${JSON.stringify({ runs })}\n` : tableOf(runs)));
    const left = leftRecordings();
    if (left.length === 0) return;
    const folders = [...new Set(left.map((path) => shellWord(dirname(path))))].join(" ");
    writeStderr(
      `Recordings left by killed runs: ${left.length}. To read: prony crashes ${folders}\n`,
    );
  },
};

function tableOf(runs: readonly ListedRun[]): string {
  const columns = Object.entries(COLUMNS).filter(([heading, cellOf]) =>
    !SHOWN_IF_KNOWN.includes(heading) || runs.some((run) => cellOf(run) !== null)
  );
  const rows = runs.map((run) => columns.map(([, cellOf]) => `${cellOf(run) ?? "-"}`));
  return table([columns.map(([heading]) => heading), ...rows], "");
}
