import { assertEquals, assertMatch } from "@std/assert";
import { gzipSync } from "node:zlib";
import { inProject, TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { assertEnds, FCFS_COMMAND, spawnBatch, testWithZmq, THREE_JOBS } from "./support.ts";

const VERSION_1 = Deno.readTextFileSync(inProject("fixtures/recordings/three-jobs-v1.jsonl"));

/** Dates with more than six decimals, which only an exact recording reproduces. */
const AWKWARD = JSON.stringify({
  nb_res: 4,
  jobs: Array.from({ length: 60 }, (_, id) => (
    { id, subtime: id / 7, res: 1 + id % 4, walltime: 9, profile: id % 3 ? "a" : "b" }
  )),
  profiles: { a: { type: "delay", delay: 1 / 3 }, b: { type: "delay", delay: Math.E } },
});

testWithZmq("any scheduler's recording gives the same jobs from another folder", async (folder) => {
  const here = folder.write("here/w.json", AWKWARD), there = folder.write("there/é.json", AWKWARD);
  const plugIn = folder.write(
    "none.ts",
    "export default (cluster) => ({ onSubmitted: (job) => cluster.reject(job) });",
  );
  const schedulers = [
    ["--scheduler", "easy"],
    ["--scheduler", "preempt"],
    ["--scheduler-cmd", FCFS_COMMAND],
    ["--scheduler", plugIn],
  ];
  for (const scheduler of schedulers) {
    const recording = ["--record-decisions", "saved.jsonl"];
    await assertEnds(spawnBatch(folder, ["-w", here, ...scheduler, ...recording]), 0);
    await assertEnds(spawnBatch(folder, ["-w", there, "--scheduler", "saved.jsonl", "-e", "b"]), 0);
    assertEquals(folder.read("b_jobs.csv"), folder.read("out_jobs.csv"));
  }
});

testWithBinary("a recording of format version 1 plays, however it was saved", async () => {
  using folder = new TemporaryFolder();
  const files = [
    folder.write("plain", VERSION_1),
    folder.write("windows.jsonl", `\ufeff${VERSION_1.replaceAll("\n", " \r\n\r\n").trimEnd()}`),
    folder.write("packed.jsonl.gz", gzipSync(VERSION_1)),
  ];
  for (const file of files) {
    await assertEnds(spawnBatch(folder, ["--scheduler", file]), 0);
    // Job 3 is too large. Job 2 waits for job 1 to end at 10, and takes 2.25 s.
    const rows = /^3,.*REJECTED.*\n1,.*\n2,.*,10\.000000,2\.250000,12\.250000,/m;
    assertMatch(folder.read("out_jobs.csv"), rows);
  }
});

testWithBinary("playing stops at the first difference, with its line and both values", async () => {
  using folder = new TemporaryFolder();
  folder.write("saved.jsonl", VERSION_1);
  folder.write("w.json", Deno.readTextFileSync(THREE_JOBS).replace('"res": 2', '"res": 1'));
  await assertEnds(
    spawnBatch(folder, ["-w", "w.json", "--scheduler", "saved.jsonl"]),
    3,
    "saved.jsonl:4: The run differs from the recording at date 1.5",
    "request.events[0].data.job.res\n  recorded: 2\n  this run: 1\n",
  );
});

testWithBinary("a short, damaged, newer or foreign file is refused at its line", async () => {
  using folder = new TemporaryFolder();
  const cases = [
    [VERSION_1.split("\n").slice(0, 3).join("\n"), 3, "saved:3: The recording ends here"],
    [VERSION_1.replace('"alloc":"0-2"', '"alloc":0'), 2, "saved:3: Cannot play this exchange"],
    [VERSION_1.replace('"version":1', '"version":2'), 2, "saved:1: Cannot play format version 2"],
    ["import zmq\n", 2, "saved:1: Cannot use this file as a scheduler"],
  ];
  for (const [text, status, message] of cases) {
    folder.write("saved", text);
    await assertEnds(spawnBatch(folder, ["--scheduler", "saved"]), status, message);
  }
});

testWithBinary("a recording is not lost to a run that reads it or cannot start", async () => {
  using folder = new TemporaryFolder();
  folder.write("saved", VERSION_1);
  const recording = ["--record-decisions", "./saved"];
  await assertEnds(spawnBatch(folder, ["--scheduler", "saved", ...recording]), 2, "saved");
  await assertEnds(spawnBatch(folder, ["--scheduler-cmd", "false {endpoint}", ...recording]), 1);
  assertEquals(folder.read("saved"), VERSION_1);
});

testWithBinary("--no-sched lets jobs overlap, and a second scheduler is refused", async () => {
  using folder = new TemporaryFolder();
  await assertEnds(spawnBatch(folder, ["--no-sched"]), 0);
  assertMatch(folder.read("out_jobs.csv"), /^2,.*SUCCESSFULLY.*,0-1,/m);
  const both = spawnBatch(folder, ["--no-sched", "--scheduler", "easy"]);
  await assertEnds(both, 2, "Cannot have both --no-sched and --scheduler");
});
