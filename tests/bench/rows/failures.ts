/** Batch runs whose hosts fail, at two sizes and beside the same jobs without failures. */

import { TemporaryFolder } from "../../support/prony.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, growthRuns, once, type Row, type Settings } from "../row.ts";
import { QUIET_FLAGS, schedule, stemOf, totalsIn } from "./batch.ts";

/** Checkpoints cost nothing, so that no job reaches its walltime. */
const FAILURE_FLAGS =
  "--mtbf 30d --repair-time 1h --requeue --checkpoint-interval 1h --checkpoint-cost 0";

/** Every job must succeed, and the hosts compute for the jobs' own time plus what was lost. */
function scheduleWithFailures(name: string, settings: Settings): Measurement {
  using folder = new TemporaryFolder();
  const stem = stemOf(name, settings), inputs = ["-p", `${stem}.xml`, "-w", `${stem}.json`];
  const flags = [...FAILURE_FLAGS.split(" "), "--figures", "figures.json", ...QUIET_FLAGS];
  const run = measure(
    [settings.prony, "batch", "--scheduler", "easy", ...inputs, ...flags],
    folder.path,
  );
  const known = JSON.parse(Deno.readTextFileSync(`${stem}.known.json`)), found = totalsIn(folder);
  const { work_lost: lost } = JSON.parse(folder.read("figures.json"));
  if (!(lost > 0)) throw new Error("no work was lost");
  checkResult("nb_jobs_success", found.nb_jobs_success, known.nb_jobs_success, 0);
  checkResult("time_computing", found.time_computing, known.time_computing + lost, 1e-6);
  return run;
}

function withFailures(name: string, settings: Settings): Measurement {
  const run = () => medianOf(growthRuns(settings), () => scheduleWithFailures(name, settings));
  return once(settings, `failures ${name}`, run);
}

function row(name: string, referenceName: string, atMost: number, measureReference): Row {
  return {
    name,
    run(settings) {
      const reference = measureReference(settings), ours = withFailures("delay-100k", settings);
      const ratio = ours.seconds / reference.seconds;
      return { ours, reference, referenceName, ratio, target: { atMost }, check: "totals" };
    },
  };
}

export const FAILURE_ROWS: readonly Row[] = [
  row("failures-100k", "10,000 jobs", 12, (settings) => withFailures("delay-10k", settings)),
  row(
    "failures-overhead",
    "no failures",
    3,
    (settings) => schedule("easy", "delay-100k", growthRuns(settings), settings),
  ),
];
