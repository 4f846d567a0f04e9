import { assertEquals, assertStringIncludes } from "@std/assert";
import { testWithBinary } from "../support/prony.ts";
import { AnswersFolder } from "./answers_support.ts";

/** Each job is its date, its hosts and its seconds. They are numbered from 1. */
function folderOf(...jobs: [number, number, number][]): AnswersFolder {
  const workload = {
    nb_res: 4,
    jobs: jobs.map(([subtime, res, seconds], at) => (
      { id: at + 1, subtime, res, walltime: seconds + 1, profile: `p${seconds}` }
    )),
    profiles: Object.fromEntries(
      jobs.map(([, , delay]) => [`p${delay}`, { type: "delay", delay }]),
    ),
  };
  return new AnswersFolder({ "w.json": JSON.stringify(workload) });
}

const BATCH = ["batch", "--hosts", "4", "-w", "w.json", "-q"];

testWithBinary("it names who held the hosts, who was ahead and who overtook", async () => {
  // Job 4 is backfilled beside job 1. Job 2 runs from 100 s to 150 s.
  using folder = folderOf([0, 3, 100], [5, 4, 50], [10, 2, 10], [20, 1, 30]);
  const easy = [...BATCH, "--scheduler", "easy-classic"];
  assertEquals(
    await folder.succeed(...easy, "--explain", "3"),
    `Job w0!3 asked for 2 hosts at 10 s, and started at 150 s on hosts 0-1.
It waited 140 s:
  140 s  100.0%  too few hosts were free: other jobs held them
Enough hosts were never free before.
Held its hosts meanwhile: 2 jobs
  w0!2  hosts 0-1  from 100 s to 150 s
  w0!1  hosts 0-1  from 0 s to 100 s
Ahead of it in order of arrival: 1 job
  w0!2  4 hosts  submitted at 5 s  started at 100 s
Overtook it: 1 job
  w0!4  1 host  submitted at 20 s  started at 20 s
`,
  );
  await folder.succeed(...easy, "-e", "plain");
  assertEquals(folder.read("out_jobs.csv"), folder.read("plain_jobs.csv"));
  assertStringIncludes(await folder.succeed(...easy, "--explain", "w0!4"), "It did not wait.");
  // Under FCFS, host 3 is idle from 20 s to 100 s.
  const fcfs = await folder.succeed(...BATCH, "--scheduler", "fcfs", "--explain", "4");
  assertStringIncludes(fcfs, "80 s  61.5%  enough hosts were free");
});

testWithBinary("each attempt of a requeued job has its own explanation", async () => {
  using folder = folderOf([0, 4, 100]);
  const event = (type, timestamp) => JSON.stringify({ type, timestamp, resources: "2" });
  folder.write("events", `${event("machine_failed", 30)}\n${event("machine_available", 50)}\n`);
  const words = [...BATCH, "--scheduler", "fcfs", "--events", "events", "--requeue", "--explain"];
  assertStringIncludes(
    await folder.succeed(...words, "1"),
    "It did not wait.\nIt was requeued at 30 s: --explain 'w0!1#1' covers its next wait.\n",
  );
  assertStringIncludes(
    await folder.succeed(...words, "1#1"),
    "It waited 20 s:\n  20 s  100.0%  too few hosts were free, for an outage",
  );
});

testWithBinary("an outage and sleeping hosts are named as such", async () => {
  using folder = folderOf([10, 4, 5]);
  folder.write(
    "e",
    `{"type":"machine_unavailable","resources":"2","timestamp":1}
     {"type":"machine_available","resources":"2","timestamp":40}`,
  );
  const outage = await folder.succeed(...BATCH, "--scheduler=filler", "--events=e", "--explain=1");
  assertStringIncludes(outage, "30 s  100.0%  too few hosts were free, for an outage");
  // A host takes 100 s to wake.
  using late = folderOf([0, 1, 5], [100_000, 4, 5]);
  const sleep = await late.succeed(...BATCH, "-E", "--scheduler=power-saver", "--explain=2");
  assertStringIncludes(sleep, "100 s  100.0%  enough hosts had no job, but some were asleep");
});

testWithBinary("a rejected job and one that waits for ever are explained too", async () => {
  using folder = folderOf([0, 9, 5], [10, 4, 5]);
  const rejected = await folder.succeed(...BATCH, "--scheduler=fcfs", "--explain=1");
  assertStringIncludes(rejected, "was rejected at 0 s");
  folder.write("e", `{"type":"machine_unavailable","resources":"2","timestamp":1}`);
  const { status, stdout } = await folder.run(
    ...BATCH,
    "--scheduler=filler",
    "--events=e",
    "--explain=2",
  );
  assertEquals(status, 3);
  assertStringIncludes(stdout, "was still waiting when the run ended");
});

testWithBinary("an unknown or ambiguous job is refused before anything is written", async () => {
  using folder = folderOf([0, 1, 5]);
  for (
    const [flags, words] of [[["--explain=7"], "No job is named"], [
      ["-w", "w.json", "--explain=1"],
      "'w1!1'",
    ]]
  ) {
    const { status, stderr } = await folder.run(...BATCH, "--scheduler=fcfs", ...flags);
    assertEquals([status, folder.list()], [2, ["p.xml", "w.json"]]);
    assertStringIncludes(stderr, words);
  }
});
