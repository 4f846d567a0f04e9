/** Shapes that are hard for an incremental solver or a reader, each beside its peer's own result. */

import { join } from "@std/path";
import { TemporaryFolder } from "../../support/prony.ts";
import { generatedInputs, seedFlags } from "../inputs.ts";
import { measure, medianOf } from "../measure.ts";
import { checkResult, growthRuns, memoryUnder, type Row, type Settings } from "../row.ts";
import { hasBatsim, QUIET_FLAGS, totalsIn, withBatsched } from "./batch.ts";
import { type Mode, runSimGrid, simGridMakespan } from "./replay.ts";

const TOLERANCE = 1e-3;

function argsIn(folder: string): string[] {
  return Deno.readTextFileSync(join(folder, "args")).trim().split(" ");
}

function inputOf(name: string, settings: Settings) {
  const folder = join(generatedInputs("make-wide-inputs", ...seedFlags(settings)), name);
  return { folder, args: argsIn(folder) };
}

/** `mode` is the faster of SimGrid's two on this shape. */
function replayRow(name: string, mode: Mode, atLeast: number, mostBytes?: number): Row {
  return {
    name,
    run(settings) {
      const { folder, args } = inputOf(name, settings), reference = runSimGrid(folder, mode);
      const ours = medianOf(settings.runs, () => measure([settings.prony, ...args], folder));
      const { makespan } = JSON.parse(ours.stdout);
      checkResult("The makespan", makespan, simGridMakespan(reference), TOLERANCE);
      return {
        ours,
        reference,
        referenceName: `SimGrid, ${mode}`,
        ratio: reference.seconds / ours.seconds,
        target: { atLeast },
        memory: mostBytes === undefined ? undefined : memoryUnder(mostBytes, ours),
        check: "SimGrid",
      };
    },
  };
}

/** `variant` is batsched's name for the policy. */
function batchRow(name: string, variant: string, atLeast: number): Row {
  return {
    name,
    missing: () => hasBatsim() ? undefined : "Batsim",
    run(settings) {
      using results = new TemporaryFolder();
      const { folder, args } = inputOf(name, settings), [, ...inputs] = args.slice(0, -2);
      const flags = [...QUIET_FLAGS, "-e", results.file("out")];
      const reference = measure(
        [...withBatsched(variant, ["batsim"]), ...inputs, ...flags],
        folder,
      );
      const { makespan, mean_waiting_time } = totalsIn(results);
      const ours = medianOf(
        settings.runs,
        () => measure([settings.prony, ...args, ...flags], folder),
      );
      checkResult("The makespan", totalsIn(results).makespan, makespan, TOLERANCE);
      checkResult(
        "The mean wait",
        totalsIn(results).mean_waiting_time,
        mean_waiting_time,
        TOLERANCE,
      );
      const ratio = reference.seconds / ours.seconds;
      return {
        ours,
        reference,
        referenceName: "Batsim",
        ratio,
        target: { atLeast },
        check: "Batsim",
      };
    },
  };
}

function runMpiJobs(count: number, settings: Settings) {
  using results = new TemporaryFolder();
  const folder = generatedInputs(
    "make-wide-inputs",
    `--smpi-jobs=${count}`,
    ...seedFlags(settings),
  );
  const command = [settings.prony, ...argsIn(folder), ...QUIET_FLAGS, "-e", results.file("out")];
  const run = medianOf(growthRuns(settings), () => measure(command, folder));
  checkResult("The jobs that succeeded", totalsIn(results).nb_jobs_success, count, 0);
  return run;
}

export const MPI_JOBS_GROWTH_ROW: Row = {
  name: "concurrent-smpi-jobs",
  run(settings) {
    const reference = runMpiJobs(16, settings), ours = runMpiJobs(64, settings);
    const ratio = ours.seconds / reference.seconds;
    return {
      ours,
      reference,
      referenceName: "16 jobs",
      ratio,
      target: { atMost: 8 },
      check: "totals",
    };
  },
};

export const WIDE_ROWS: readonly Row[] = [
  replayRow("full-routes", "Lazy", 1.5, 400e6),
  replayRow("racks", "Full", 3, 400e6),
  replayRow("alltoallv-flat", "Full", 3),
  replayRow("alltoallv-repeated", "Full", 5),
  replayRow("alltoall-flat", "Full", 15),
  replayRow("multicore", "Full", 6),
  batchRow("smpi-jobs", "easy_bf", 10),
  batchRow("conservative-queue", "conservative_bf", 60),
];
