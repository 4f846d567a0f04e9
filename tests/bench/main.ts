/** `deno task bench`: prints a table, and fails if a result is wrong or a target is missed. */

import { cpus } from "node:os";
import { parseArgs } from "@std/cli/parse-args";
import { reasonOf } from "../../lib/base/errors.ts";
import { BINARY } from "../support/prony.ts";
import type { Measurement } from "./measure.ts";
import { meetsTarget, type Outcome, type Row, type Settings } from "./row.ts";
import { batchRows } from "./rows/batch.ts";
import { CRASHES_ROW } from "./rows/crashes.ts";
import { DIAGNOSTICS_ROWS } from "./rows/diagnostics.ts";
import { REPLAY_ROWS } from "./rows/replay.ts";
import { START_UP_ROW } from "./rows/start_up.ts";

const ROWS: readonly Row[] = [
  ...REPLAY_ROWS,
  ...batchRows(),
  START_UP_ROW,
  CRASHES_ROW,
  ...DIAGNOSTICS_ROWS,
];

const USAGE = `Usage: deno task bench [--quick] [--count] [--runs N] [ROW...]

  ROW       a row, or the start of its name: ${ROWS.map((row) => row.name).join(", ")}
  --quick   run a peer only in the mode known to be its faster one
  --count   give the diagnostics' cost in instructions, with valgrind (very slow)
  --runs N  take the median of N runs of prony (default 3)

Needs python3, GNU time and SimGrid's smpirun.`;

const COLUMNS = ["Row", "prony", "Reference", "Its figures", "Ratio", "Target", "Verdict"];
const WIDTHS = [22, 17, 17, 17, 6, 7, 7];

function printLine(cells: readonly string[]): void {
  console.log(`| ${WIDTHS.map((width, i) => (cells[i] ?? "").padEnd(width)).join(" | ")} |`);
}

function figures({ seconds, peakBytes }: Measurement): string {
  return `${seconds.toPrecision(3)} s, ${Math.round(peakBytes / 1e6)} MB`;
}

function cellsOf(outcome: Outcome): string[] {
  const { ours, reference, referenceName, ratio, target } = outcome;
  const bound = "atLeast" in target ? `>= ${target.atLeast}` : `<= ${target.atMost}`;
  const verdict = meetsTarget(outcome) ? "met" : "MISSED";
  return [figures(ours), referenceName, figures(reference), ratio.toPrecision(4), bound, verdict];
}

/** Prints a row, and says whether it met its target. */
function runRow(row: Row, settings: Settings): boolean {
  try {
    const outcome = row.run(settings);
    printLine([row.name, ...cellsOf(outcome)]);
    return meetsTarget(outcome);
  } catch (error) {
    printLine([row.name, "", "", "", "", "", "FAILED"]);
    console.error(`${row.name}: ${reasonOf(error)}`);
    return false;
  }
}

function main(args: string[]): number {
  const { _: words, quick, count, help, runs: runsText = "3", ...unknownFlags } = parseArgs(args, {
    boolean: ["quick", "count", "help"],
    string: ["runs"],
  });
  const chosen = words.map((word) => ROWS.filter((row) => row.name.startsWith(String(word))));
  const runs = Number(runsText);
  const isMisused = Object.keys(unknownFlags).length > 0 || !Number.isInteger(runs) || runs < 1 ||
    chosen.some((rows) => rows.length === 0);
  if (help || isMisused) {
    console.error(USAGE);
    return help ? 0 : 2;
  }
  const settings = {
    prony: BINARY,
    isQuick: Boolean(quick),
    runs,
    countsInstructions: Boolean(count),
  };
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Deno ${Deno.version.deno}\n`);
  printLine(COLUMNS);
  printLine(WIDTHS.map((width) => "-".repeat(width)));
  const rows = words.length > 0 ? chosen.flat() : ROWS;
  return rows.map((row) => runRow(row, settings)).every(Boolean) ? 0 : 1;
}

Deno.exit(main(Deno.args));
