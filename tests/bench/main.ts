/** `deno task bench`: prints tables, and fails if a result is wrong or a target is missed. */

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { reasonOf } from "../../lib/base/errors.ts";
import { BINARY } from "../support/prony.ts";
import { measure, type Measurement, medianOf } from "./measure.ts";
import { meetsTarget, once, type Outcome, type Row, type Settings } from "./row.ts";
import { BATCH_GROWTH_ROWS, BATCH_ROWS, ZEROMQ_ROW } from "./rows/batch.ts";
import { BATSIM_5_ROWS } from "./rows/batsim5.ts";
import { CRASHES_ROW } from "./rows/crashes.ts";
import { DIAGNOSTICS_ROWS } from "./rows/diagnostics.ts";
import { FAILURE_ROWS } from "./rows/failures.ts";
import { PROGRAM_GROWTH_ROWS } from "./rows/program_growth.ts";
import { PROGRAM_ROWS } from "./rows/programs.ts";
import { REPLAY_GROWTH_ROWS } from "./rows/growth.ts";
import { PREDICTION_ROWS } from "./rows/prediction.ts";
import { RECORDER_ROWS } from "./rows/recorder.ts";
import { REPLAY_ROWS } from "./rows/replay.ts";
import { REPORT_ZOOM_ROW } from "./rows/report.ts";
import { SITE_LOG_ROWS } from "./rows/site_log.ts";
import { SLURM_GROWTH_ROW, SLURM_SITE_ROW } from "./rows/slurm_site.ts";
import { STACKS_ROW } from "./rows/stacks.ts";
import { START_UP_ROW } from "./rows/start_up.ts";
import { SWEEP_ROWS } from "./rows/sweep.ts";
import { MPI_JOBS_GROWTH_ROW, WIDE_ROWS } from "./rows/wide.ts";

const TABLES: Record<string, readonly Row[]> = {
  speed: [...REPLAY_ROWS, ...BATCH_ROWS],
  wide: [...WIDE_ROWS, ZEROMQ_ROW],
  growth: [
    ...BATCH_GROWTH_ROWS,
    SLURM_GROWTH_ROW,
    ...FAILURE_ROWS,
    MPI_JOBS_GROWTH_ROW,
    ...PROGRAM_GROWTH_ROWS,
    ...REPLAY_GROWTH_ROWS,
  ],
  other: [
    ...PROGRAM_ROWS,
    ...SITE_LOG_ROWS,
    SLURM_SITE_ROW,
    ...BATSIM_5_ROWS,
    ...RECORDER_ROWS,
    ...PREDICTION_ROWS,
    START_UP_ROW,
    CRASHES_ROW,
    STACKS_ROW,
    REPORT_ZOOM_ROW,
    ...SWEEP_ROWS,
    ...DIAGNOSTICS_ROWS,
  ],
};
const ROWS = Object.values(TABLES).flat();

const USAGE = `Usage: deno task bench [--quick] [--floor] [--seed N] [--count] [--runs N] [ROW...]

  ROW       a table, a row, or the start of a row's name
  --quick   speed, wide and growth only, with no variants, each size once, and SimGrid's faster mode
  --floor   also give each input's floor: start-up, plus reading its bytes
  --seed N  generate other inputs
  --count   give the diagnostics' cost in instructions, with valgrind (very slow)
  --runs N  take the median of N runs of prony (default 3)

${
  Object.entries(TABLES).map(([name, rows]) => `${name}: ${rows.map((row) => row.name).join(", ")}`)
    .join("\n")
}

Needs python3, GNU time and SimGrid's smpirun.`;

/** With their widths, since each line is printed as soon as it is known. */
const COLUMNS = {
  "Row": Math.max(...ROWS.map((row) => row.name.length)),
  "prony": 17,
  "Reference": 17,
  "Its figures": 17,
  "Ratio": 6,
  "Target": 7,
  "Memory": 12,
  "Check": 7,
  "Verdict": 7,
  "Floor": 8,
};
type Column = keyof typeof COLUMNS;
type Cells = Partial<Record<Column, string>>;
const RUNS_OF_A_FLOOR = 7;

function printLine(columns: readonly Column[], cellOf: (column: Column) => string): void {
  console.log(`| ${columns.map((name) => cellOf(name).padEnd(COLUMNS[name])).join(" | ")} |`);
}

function figures({ seconds, peakBytes }: Measurement): string {
  return `${seconds.toPrecision(3)} s, ${Math.round(peakBytes / 1e6)} MB`;
}

function floorOf(inputs: readonly string[], settings: Settings): string {
  const version = () => measure([settings.prony, "--version"]);
  const startUp = once(settings, "start-up", () => medianOf(RUNS_OF_A_FLOOR, version));
  const start = performance.now();
  for (const path of inputs) Deno.readFileSync(path);
  return `${(startUp.seconds + (performance.now() - start) / 1000).toFixed(3)} s`;
}

function cellsOf(outcome: Outcome): Cells {
  const { ours, reference, target } = outcome;
  return {
    "prony": ours && figures(ours),
    "Reference": outcome.referenceName,
    "Its figures": reference && figures(reference),
    "Ratio": outcome.ratio.toPrecision(4),
    "Target": "atLeast" in target ? `>= ${target.atLeast}` : `<= ${target.atMost}`,
    "Memory": outcome.memory?.words,
    "Check": outcome.check,
    "Verdict": meetsTarget(outcome) ? "met" : "MISSED",
  };
}

/** Prints a row, and says whether it met its target. */
function runRow(row: Row, columns: readonly Column[], settings: Settings): boolean {
  const missing = row.missing?.();
  if (missing !== undefined) {
    console.error(`${row.name}: skipped, since ${missing} is not on PATH`);
    return true;
  }
  let cells: Cells = { Verdict: "FAILED" };
  try {
    const outcome = row.run(settings), { inputs } = outcome;
    const floor = inputs && columns.includes("Floor") ? floorOf(inputs, settings) : undefined;
    cells = { ...cellsOf(outcome), Floor: floor };
  } catch (error) {
    console.error(`${row.name}: ${reasonOf(error)}`);
  }
  printLine(columns, (column) => column === "Row" ? row.name : cells[column] ?? "");
  return cells.Verdict === "met";
}

/** A whole name stands for that row alone, though others may start with it. */
function rowsNamed(word: string, isQuick: boolean): readonly Row[] {
  if (Object.hasOwn(TABLES, word)) {
    return TABLES[word]!.filter((row) => !(isQuick && row.isVariant));
  }
  const exact = ROWS.find((row) => row.name === word);
  return exact ? [exact] : ROWS.filter((row) => row.name.startsWith(word));
}

function runTables(rows: readonly Row[], showsFloor: boolean, settings: Settings): boolean {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Deno ${Deno.version.deno}`);
  return Object.entries(TABLES).flatMap(([name, table]) => {
    const chosen = table.filter((row) => rows.includes(row));
    if (chosen.length === 0) return [];
    const columns = (Object.keys(COLUMNS) as Column[])
      .filter((column) => column !== "Floor" || (showsFloor && name === "speed"));
    console.log(`\n${name}\n`);
    printLine(columns, (column) => column);
    printLine(columns, (column) => "-".repeat(COLUMNS[column]));
    return chosen.map((row) => runRow(row, columns, settings));
  }).every(Boolean);
}

function main(args: string[]): number {
  const flag = { type: "boolean" } as const, text = { type: "string" } as const;
  const options = { quick: flag, floor: flag, count: flag, help: flag, runs: text, seed: text };
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const { quick, floor, count, help, runs = "3", seed, ...unknownFlags } = values;
  const everyTable = quick ? ["speed", "wide", "growth"] : Object.keys(TABLES);
  const words = positionals.length > 0 ? positionals : everyTable;
  const chosen = words.map((word) => rowsNamed(word, Boolean(quick)));
  const isMisused = Object.keys(unknownFlags).length > 0 || !/^[1-9]\d*$/.test(`${runs}`) ||
    !/^\d+$/.test(`${seed ?? 0}`) || chosen.some((rows) => rows.length === 0);
  if (help || isMisused) {
    console.error(USAGE);
    return help ? 0 : 2;
  }
  const settings: Settings = {
    prony: BINARY,
    isQuick: Boolean(quick),
    runs: Number(runs),
    countsInstructions: Boolean(count),
    seed: seed === undefined ? undefined : Number(seed),
    measured: new Map(),
  };
  // The first run of a binary unpacks it.
  measure([BINARY, "--version"]);
  return runTables(chosen.flat(), Boolean(floor), settings) ? 0 : 1;
}

Deno.exit(main(Deno.args));
