/** `prony sweep`: two jobs beside one, tiny runs, and resuming beside reading the records. */

import { planSweep } from "../../../lib/sweep/planner.ts";
import { lockFolder, RUN_FILES, SweepFolder } from "../../../lib/sweep/folder.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { measure, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

const PARALLEL_RUNS = 40;
const TRIAL_STEPS = 200_000;
const PROGRAM = `export default function (sim) {
  sim.spawn("worker", "node-0", async (actor) => {
    for (let step = Number(sim.args[0]); step > 0; step--) await actor.sleep(1);
  });
}`;

const HOST_COUNTS = 10, LABELS = 1000;
const READ_ALL = `for (const { name } of Deno.readDirSync("out/runs")) {
  const folder = "out/runs/" + name + "/";
  const { sizesBytes } = JSON.parse(Deno.readTextFileSync(folder + "outcome.json"));
  for (const file in sizesBytes) Deno.statSync(folder + file);
}`;

const upTo = (length: number, first = 0) => Array.from({ length }, (_, at) => first + at);

const JOBS_ROW: Row = {
  name: "sweep-jobs",
  run({ prony }) {
    using folder = new TemporaryFolder();
    const args = ["-p", inProject("fixtures/examples/flat.xml"), folder.write("p.ts", PROGRAM)];
    // As many steps as make a run last a second on this machine.
    let steps = TRIAL_STEPS;
    for (let trial = 0; trial < 4; trial++) {
      steps = Math.ceil(steps / measure([prony, "run", ...args, `${steps}`]).seconds);
    }
    const matrix = { "--seed": upTo(PARALLEL_RUNS) };
    folder.write("c.json", JSON.stringify({ command: "run", args: [...args, steps], matrix }));
    const sweep = (jobs: string) => {
      const measured = measure([prony, "sweep", "c.json", "-o", jobs, "--jobs", jobs], folder.path);
      const rows = folder.read(`${jobs}/results.csv`).trim().split("\n").slice(1);
      const total = rows.reduce((sum, row) => sum + Number(row.split(",")[4]), 0);
      checkResult("the sum of the makespans", total, PARALLEL_RUNS * steps, 0);
      return measured;
    };
    const reference = sweep("1"), ours = sweep("2"), ratio = reference.seconds / ours.seconds;
    return { ours, reference, referenceName: "--jobs 1", ratio, target: { atLeast: 1.7 } };
  },
};

const TINY_RUNS = 200;

const TINY_RUNS_ROW: Row = {
  name: "sweep-tiny-runs",
  run({ prony }) {
    using folder = new TemporaryFolder();
    const args = ["-w", inProject("fixtures/examples/jobs.json"), "--scheduler", "easy"];
    const matrix = { "--hosts": upTo(TINY_RUNS, 16) };
    folder.write("c.json", JSON.stringify({ command: "batch", args, matrix }));
    const ours = measure([prony, "sweep", "c.json", "-o", "out", "--jobs", "1"], folder.path);
    const tables = () =>
      folder.list("out/runs").map((run) => folder.read(`out/runs/${run}/out_jobs.csv`));
    const swept = tables();
    const reference = measure([
      "bash",
      "-ec",
      'for run in out/runs/*; do (. "$run/command.sh"); done',
    ], folder.path);
    const sameCount = tables().filter((table, at) => table === swept[at]).length;
    checkResult("the runs that equal those by hand", sameCount, TINY_RUNS, 0);
    const ratio = reference.seconds / ours.seconds;
    return { ours, reference, referenceName: "a process each", ratio, target: { atLeast: 3 } };
  },
};

const RESUME_ROW: Row = {
  name: "sweep-resume",
  run({ prony, runs }) {
    using folder = new TemporaryFolder();
    const args = ["-w", inProject("fixtures/examples/site.swf"), "--scheduler", "easy"];
    const sweepWords = (labelCount: number) => {
      const matrix = { "--hosts": upTo(HOST_COUNTS, 200), "--sched-cfg": upTo(labelCount) };
      folder.write("c.json", JSON.stringify({ command: "batch", args, matrix }));
      return [prony, "sweep", "c.json", "-o", "out"];
    };
    measure(sweepWords(1), folder.path);
    const words = sweepWords(LABELS);
    const importMap = `--import-map=${inProject("lib/offline/import_map.json")}`;
    measure([Deno.execPath(), "run", "-A", importMap, import.meta.filename!, folder.path]);
    const ours = medianOf(runs, () => {
      const measured = measure(words, folder.path);
      const doneCount = Number(/^(\d+) done already, 0 to do/.exec(measured.stdout)?.[1]);
      checkResult("the runs found done", doneCount, HOST_COUNTS * LABELS, 0);
      return measured;
    });
    const read = [Deno.execPath(), "eval", READ_ALL];
    const reference = medianOf(runs, () => measure(read, folder.path));
    const ratio = ours.seconds / reference.seconds;
    return { ours, reference, referenceName: "reading the records", ratio, target: { atMost: 5 } };
  },
};

/**
 * A built-in scheduler never reads `--sched-cfg`, so the runs that differ only in it have the same
 * outputs. They get links to those of the one that really ran, and are recorded as any run is.
 */
async function finishByLinking(path: string): Promise<void> {
  using _lock = lockFolder(`${path}/out`);
  const plan = await planSweep(`${path}/c.json`, {}, true, () => {});
  const folder = new SweepFolder(`${path}/out`, plan);
  for (const [real, ...copies] of Map.groupBy(plan.runs, (run) => run.parameters[0]).values()) {
    const source = folder.folderOf(real!), outcome = folder.outcomeOf(real!)!;
    const names = [...Deno.readDirSync(source)].map(({ name }) => name)
      .filter((name) => name !== RUN_FILES.outcome);
    for (const copy of copies) {
      const target = folder.folderOf(copy);
      Deno.mkdirSync(target);
      for (const name of names) Deno.linkSync(`${source}/${name}`, `${target}/${name}`);
      folder.record(copy, outcome);
    }
  }
}

export const SWEEP_ROWS = [JOBS_ROW, TINY_RUNS_ROW, RESUME_ROW];

// Planning is asynchronous and a row is not, so that step is a process of its own.
if (import.meta.main) await finishByLinking(Deno.args[0]!);
