import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { readTextTree } from "../../lib/base/io/text_tree.ts";
import { SweepFolder } from "../../lib/sweep/folder.ts";
import { isRunning, ownerFor } from "../../lib/sweep/owner.ts";
import { Running, sleep, waitUntil } from "../support/process.ts";
import { inProject, testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { Study } from "./support.ts";

/** For each run, whether another sweep leaves it as it is. */
async function untouched(study) {
  const before = study.marks();
  await study.sweep();
  return study.marks().map((mark) => before.includes(mark));
}

testWithBinary("only what is new, damaged or has a changed import is done again", async () => {
  using study = new Study();
  study.programCampaign([1, 2]);
  await study.sweep();
  study.write("factor.ts", study.read("factor.ts"));
  study.programCampaign([3, 2, 1]);
  assertEquals(await untouched(study), [false, true, true]);
  const [first, second] = study.column("run");
  Deno.removeSync(study.file("out/runs", first, "figures.json"));
  study.write(`out/runs/${second}/outcome.json`, '{"sta');
  assertEquals(await untouched(study), [false, false, true]);

  // The same size and date, so only the content tells.
  const { mtime } = Deno.statSync(study.file("factor.ts"));
  Deno.utimeSync(study.write("factor.ts", "export const factor = 5;"), mtime, mtime);
  assertEquals(await untouched(study), [false, false, false]);
  assertEquals(study.column("makespan"), ["15", "10", "5"]);
});

testWithBinary("a listed trace, a workload's trace and a named input count as inputs", async () => {
  using study = new Study();
  const write = (name, rank, text) => study.write(`t/${name}${rank}`, `${rank} ${text}\n`);
  for (const [name, text] of [["a", "compute 1e9"], ["b", "compute 1e9"], ["u", "m_usage 1 9"]]) {
    for (const rank of [0, 1]) write(name, rank, text);
    study.write(`t/${name}.txt`, `${name}0\n${name}1\n`);
  }
  study.campaign("replay", ["-p", "flat.xml", "t/{list}.txt"], { list: ["a", "b"] });
  await study.sweep();
  write("b", 1, "compute 2e9");
  assertEquals(await untouched(study), [true, false]);

  for (const [name, type] of [["a", "smpi"], ["u", "usage_trace"]]) {
    const jobs = [{ id: 1, subtime: 0, res: 2, profile: "p" }];
    const profiles = { p: { type, trace: `${name}.txt` } };
    study.write(`t/${name}.json`, JSON.stringify({ nb_res: 2, jobs, profiles }));
  }
  const args = ["-p", "batch-cluster.xml", "--scheduler", "fcfs"];
  study.campaign("batch", args, { "-w": ["t/a.json", "t/u.json"] }, { inputs: ["t/b0"] });
  await study.sweep();
  write("a", 1, "compute 3e9");
  assertEquals(await untouched(study), [false, true]);
  write("u", 1, "m_usage 1 8");
  assertEquals(await untouched(study), [true, false]);
  write("b", 0, "compute 4e9");
  assertEquals(await untouched(study), [false, false]);
});

/** All that does not depend on the wall clock. */
function resultsOf(study) {
  const rows = study.rows().map((row) => ({ ...row, wall_seconds: "" }));
  const files = readTextTree(study.file("out/runs"))
    .map(([name, text]) => [name, /(outcome|process)\.json|_schedule\.csv/.test(name) ? "" : text]);
  return { rows, files, top: study.list("out").filter((name) => name !== "trash") };
}

testWithBinary("a sweep that is killed at random moments resumes to the same results", async () => {
  using study = new Study();
  const start = performance.now();
  await study.sweep(0, ["--jobs", "2"]);
  const wholeSeconds = (performance.now() - start) / 1000, expected = resultsOf(study);
  let killCount = 0;
  for (const seed of [1, 2, 3]) {
    const random = new Random(seed), finished = new Map();
    Deno.removeSync(study.file("out"), { recursive: true });
    for (let round = 0; round < 3; round++) {
      await using sweep = study.start(["--jobs", "2"]);
      await sleep(0.7 * random.fraction() * wholeSeconds);
      sweep.kill("SIGKILL");
      const { status, stderr } = await sweep.finished;
      assert(status === 0 || status === 137, `seed ${seed}: ${stderr}`);
      if (status === 137) killCount++;
      for (const { run } of expected.rows) {
        try {
          if (!finished.has(run)) finished.set(run, study.read(`out/runs/${run}/outcome.json`));
        } catch {
          // It has not ended yet.
        }
      }
    }
    await study.sweep();
    assertEquals(resultsOf(study), expected, `seed ${seed}`);
    for (const [run, text] of finished) {
      assertEquals(study.read(`out/runs/${run}/outcome.json`), text, `seed ${seed}`);
    }
  }
  assert(killCount > 0);
});

testWithBinary("the runs of a killed sweep die with it", async () => {
  using study = new Study();
  study.programCampaign(["spin"]);
  await using sweep = study.start();
  await waitUntil(() => study.spinner());
  sweep.kill("SIGKILL");
  await waitUntil(() => !isRunning(study.spinner()));
});

testWithBinary("an orphan is ended, but not a process that only has its id", async () => {
  using study = new Study();
  study.programCampaign([1, 2]);
  await study.sweep();
  await using orphan = new Running(["sleep", "100"]);
  await using stranger = new Running(["sleep", "100"]);
  const owners = [ownerFor(orphan.pid), { ...ownerFor(stranger.pid), startTicks: 1 }];
  study.column("run").forEach((run, at) => {
    study.write(`out/runs/${run}/process.json`, JSON.stringify(owners[at]));
    Deno.removeSync(study.file("out/runs", run, "outcome.json"));
  });
  await study.sweep();
  assertEquals((await orphan.finished).signal, "SIGKILL");
  assert(isRunning(ownerFor(stranger.pid)));
});

testWithBinary("sweeps that start together do each run once", async () => {
  using study = new Study();
  study.write(
    "program.ts",
    `export default (sim) =>
    Deno.writeTextFileSync("done", sim.args[0], { append: true });`,
  );
  study.programCampaign([1, 2, 3]);
  const outcomes = await Promise.all([1, 2, 3].map(() => study.start().finished));
  for (const { status, stderr } of outcomes) {
    if (status !== 0) assertStringIncludes(stderr, "Another sweep is using this folder");
  }
  assertEquals([...study.read("done")].sort(), ["1", "2", "3"]);
  assertEquals(study.column("status"), ["ok", "ok", "ok"]);
});

testWithBinary("a folder of format 1 still opens, and none of its runs is done again", async () => {
  using study = new Study();
  for (const [name, text] of readTextTree(inProject("fixtures/sweep-1"))) study.write(name, text);
  const folder = SweepFolder.open(study.file("out")), before = study.rows();
  // 1e9 flops at 1 Gflop/s, then at 2.
  assertEquals([...folder.outcomes().values()].map(({ figures }) => figures.makespan), [1, 0.5]);
  assertStringIncludes((await study.sweep()).stdout, "2 done already, 0 to do");
  assertEquals(study.column("wall_seconds"), before.map((row) => row.wall_seconds));
  await study.byHand("report", "out");
});
