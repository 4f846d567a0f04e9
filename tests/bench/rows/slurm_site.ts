/** The scheduler `slurm` on a generated site of 5,860 nodes, from its folder to the result files. */

import { TemporaryFolder } from "../../support/prony.ts";
import { generatedInputs, seedFlags } from "../inputs.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, growthRuns, memoryUnder, once, type Row, type Settings } from "../row.ts";
import { QUIET_FLAGS, totalsIn } from "./batch.ts";

const PERIOD_JOBS = 60_000;
/** What FastSim's authors report for four months of ARCHER2: 7 h 20 min. */
const FASTSIM_SECONDS = 26_400;
const MOST_SECONDS = 120, MOST_BYTES = 2e9;

/** Every job must succeed, and the nodes compute for exactly the jobs' sizes times their lengths. */
function simulate(periods: number, settings: Settings): Measurement {
  const site = generatedInputs(
    "make-site-inputs",
    "--periods",
    `${periods}`,
    ...seedFlags(settings),
  );
  const rows = Deno.readTextFileSync(`${site}/sacct.txt`).trimEnd().split("\n").slice(1);
  const work = rows.map((row) => row.split("|")).reduce((sum, row) => sum + +row[6]! * +row[9]!, 0);
  const run = () => {
    using folder = new TemporaryFolder();
    const measured = measure(
      [settings.prony, "batch", "--site", site, ...QUIET_FLAGS],
      folder.path,
    );
    const totals = totalsIn(folder);
    checkResult("nb_jobs_success", totals.nb_jobs_success!, periods * PERIOD_JOBS, 0);
    checkResult("time_computing", totals.time_computing!, work, 1e-9);
    return measured;
  };
  return once(settings, `slurm-${periods}`, () => medianOf(growthRuns(settings), run));
}

export const SLURM_SITE_ROW: Row = {
  name: "slurm-600k",
  run(settings) {
    const ours = simulate(10, settings);
    return {
      ours,
      referenceName: "FastSim, stated",
      ratio: FASTSIM_SECONDS / ours.seconds,
      target: { atLeast: FASTSIM_SECONDS / MOST_SECONDS },
      memory: memoryUnder(MOST_BYTES, ours),
      check: "totals",
    };
  },
};

export const SLURM_GROWTH_ROW: Row = {
  name: "slurm-growth",
  run(settings) {
    const reference = simulate(1, settings), ours = simulate(10, settings);
    const ratio = ours.seconds / reference.seconds;
    return {
      ours,
      reference,
      referenceName: "60,000 jobs",
      ratio,
      target: { atMost: 12 },
      check: "totals",
    };
  },
};
