/** Campaigns through a real Slurm, whose MaxArraySize is 3. */

import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { withoutCore } from "../support/faulty.ts";
import { run, waitUntil } from "../support/process.ts";
import { BINARY } from "../support/prony.ts";
import type { Cluster } from "./cluster.ts";
import { Study } from "./study.ts";

const AWKWARD_NAME = `it's 100%a "été" $(touch x); %j`;

function submissions(stdout: string): { job: string; size: string }[] {
  return [...stdout.matchAll(/^Submitted job (\d+): (.*)$/gm)]
    .map(([, job, size]) => ({ job: job!, size: size! }));
}

export async function completedByASecondCall(cluster: Cluster): Promise<void> {
  const schedulers = ["fcfs", "hang.ts", "crash.ts", "easy", "fcfs.ts"];
  using study = new Study({ "--scheduler": schedulers }, AWKWARD_NAME);
  const sweep = withoutCore(...study.sweep("--on", "slurm"));
  await using running = cluster.spawn(sweep, { env: { TROUBLE: "1" } });
  await running.waitFor("Waiting.");
  const arrays = submissions(running.stdout);
  assertEquals(arrays.map(({ size }) => size), ["3 runs in 3 tasks", "2 runs in 2 tasks"]);
  await waitUntil(() => study.list().includes("hanging"), 200);
  await cluster.lines("scancel", `${arrays[0]!.job}_1`);
  const first = await running.finished;
  assertEquals(first.status, 1, first.stdout + first.stderr);
  assertEquals(study.statuses(), ["ok", "cancelled", "crashed (SIGSEGV)", "ok", "ok"]);
  assertMatch(first.stdout, /1 process on localhost.* died here: signal 11/);

  const processOfFirst = () =>
    study.read(`${study.output}/runs/${study.rows()[0]!.run}/process.json`);
  const before = processOfFirst();
  const second = await cluster.run(study.sweep("--on", "slurm", "--pack", "2"));
  assertEquals(second.status, 0, second.stdout + second.stderr);
  assertEquals(submissions(second.stdout).map(({ size }) => size), ["2 runs in 1 task"]);
  assertEquals(processOfFirst(), before);

  const local = await run([BINARY, "sweep", "campaign.json", "-o", "local"], { cwd: study.path });
  assertEquals(local.status, 0, local.stderr);
  assertEquals(study.rows(), study.rows("local"));
}

export async function cancelledFromAfar(cluster: Cluster): Promise<void> {
  using study = new Study({ "--hosts": [32, 33, 34, 35] });
  const flags = ["--partition", "short", "--account", "lab", "--time", "7", "--mem", "300M"];
  const sweep = study.sweep("--on", "slurm", "--detach", "--sbatch", "--hold", ...flags);
  assertEquals(submissions((await cluster.lines(...sweep)).join("\n")).length, 2);
  const queue = () => cluster.lines("squeue", "-h", "-r", "-p", "short", "-o", "%a %l %m");
  assertEquals(await queue(), Array(4).fill("lab 7:00 300M"));

  // Filters of the user's own must hide no task.
  const env = { SQUEUE_PARTITION: "main", SCANCEL_STATE: "RUNNING" };
  const again = await cluster.run(sweep, { env });
  assertEquals([again.status, submissions(again.stdout)], [0, []], again.stderr);
  const status = (await cluster.lines(...study.visit("--status"))).join("\n");
  assertMatch(status, /3 tasks pending \(JobHeld\w+\).*4 runs: 4 queued/s);
  const local = await cluster.run(study.sweep());
  assertEquals(local.status, 2);
  assertStringIncludes(local.stderr, "Slurm still has 4 tasks");

  const cancelled = await cluster.run(study.visit("--cancel"), { env });
  assertEquals(cancelled.status, 0, cancelled.stderr);
  assertEquals(await queue(), []);
  assertEquals(study.statuses(), Array(4).fill("cancelled"));
}

export async function refused(cluster: Cluster): Promise<void> {
  using study = new Study({ "--hosts": [32] });
  const { status, stderr } = await cluster.run(study.sweep("--on", "slurm", "--partition", "none"));
  assertEquals(status, 1);
  assertStringIncludes(stderr, "Invalid partition name specified");
  assertEquals([study.statuses(), study.list("study/slurm")], [["pending"], []]);
}

/** It leaves the cluster without a node. */
export async function nodeLost(cluster: Cluster): Promise<void> {
  using study = new Study({ "--scheduler": ["fcfs", "hang.ts", "easy"] });
  const sweep = study.sweep("--on", "slurm", "--pack", "3");
  await using running = cluster.spawn(sweep, { env: { TROUBLE: "1" } });
  await waitUntil(() => study.list().includes("hanging"), 200);
  running.kill("SIGHUP");
  assertEquals((await running.finished).signal, "SIGHUP");
  assertEquals(
    (await cluster.lines(...study.visit("--status"))).at(-1),
    "3 runs: 1 ok, 1 running, 1 queued",
  );
  await cluster.lines("scontrol", "update", "NodeName=localhost", "State=DOWN", "Reason=test");
  const { stdout } = await cluster.run(study.visit("--collect"));
  assertEquals(study.statuses(), ["ok", "node lost", "node lost"]);
  assertStringIncludes(stdout, "node lost: 2 runs on localhost");
}

/** Left to itself, `sbatch` would retry the first array for two minutes. */
export async function queueFull(cluster: Cluster): Promise<void> {
  using study = new Study({ "--hosts": [32, 33, 34, 35] });
  const sweep = study.sweep("--on", "slurm", "--detach", "--sbatch", "--hold");
  const { status, stdout, stderr } = await cluster.run(sweep, { timeoutSeconds: 100 });
  assertEquals(status, 1, stdout + stderr);
  assertStringIncludes(stderr, "Trying fewer tasks");
  const queued = await cluster.lines("squeue", "--noheader", "--array");
  assertEquals(queued.length, 2);
  assertStringIncludes(stderr, "2 runs cannot be submitted");
}
