import { assertEquals } from "@std/assert";
import { readSubmitLine } from "../../../lib/batch/site/jobs/submit_line.ts";
import { ONE_CORE } from "../../../lib/batch/workload/demand.ts";
import { swf } from "../logs/support.ts";
import { MONDAY, readSite, sacct, simulate, TWO_NODES } from "./support.ts";

const CONF =
  `${TWO_NODES}DefMemPerCPU=1000\nNodeName=g[1-2] CPUs=4 RealMemory=8000 Gres=gpu:a100:2`;
const jobsOf = (...rows) => readSite({ "slurm.conf": CONF, "sacct.txt": sacct(...rows) }).jobs;

/** What differs from one core. */
function demandOf(row) {
  const entries = Object.entries(jobsOf(row)[0].demand);
  return Object.fromEntries(entries.filter(([key, value]) => value !== ONE_CORE[key]));
}

Deno.test("a command's options end at its script, and may be short, glued or cut", () => {
  assertEquals(
    readSubmitLine(
      "/bin/sbatch --parsable --time=5 -J x -N2 --depend afterok:1 --mem=1G -H --nice a.sh -n 9",
    ),
    { nodes: "2", dependency: "afterok:1", mem: "1G", nice: "" },
  );
  assertEquals(readSubmitLine("sbatch -c 2 --wrap srun -n 4"), { "cpus-per-task": "2", wrap: "" });
  assertEquals(readSubmitLine("python submit.py -N 3"), {});
});

Deno.test("a demand comes from the command, where it has the options", () => {
  const ReqTRES = "cpu=8,gres/gpu=2,mem=500M,node=1";
  assertEquals(
    demandOf({ ReqTRES, SubmitLine: "sbatch -n 4 -c 2 --mem=500 --gres=gpu:a100:2 a.sh" }),
    { tasks: 4, coresPerTask: 2, memoryPerHost: 500, gpusPerHost: 2, gpuType: "a100" },
  );
  assertEquals(
    demandOf({ SubmitLine: "srun -N 1-2 --mem=0 --exclusive x" }),
    { maxHosts: 2, isGreedy: true, memoryPerHost: Infinity, isExclusive: true },
  );
  assertEquals(`${jobsOf({ SubmitLine: "srun -x n[1-2],gone x" })[0].demand.hosts}`, "2-3");
});

Deno.test("the options of a script are inferred from the totals", () => {
  const row = (ReqTRES, AllocTRES = ReqTRES) => ({ ReqTRES, AllocTRES, SubmitLine: "sbatch a.sh" });
  const two = { minHosts: 2, maxHosts: 2 };
  // The default memory, 1000 for each CPU, was not asked for.
  assertEquals(demandOf(row("cpu=4,mem=4000M,node=2")), { tasks: 4, ...two });
  assertEquals(
    demandOf(row("cpu=2,gres/gpu=4,mem=6G,node=2")),
    { tasks: 2, ...two, memoryPerHost: 3072, gpusPerHost: 2 },
  );
  assertEquals(demandOf(row("cpu=6,mem=6000M,node=1", "")), { tasks: 6 });
  // It ran on two nodes, so `node=1` was no count.
  assertEquals(
    demandOf(row("cpu=6,mem=3000M,node=1", "cpu=6,mem=3000M,node=2")),
    { tasks: 6, memoryPerCore: 500 },
  );
  assertEquals(
    demandOf(row("cpu=2,mem=2000M,node=2", "cpu=8,mem=8000M,node=2")),
    { tasks: 2, ...two, isExclusive: true },
  );
  assertEquals(demandOf({ ReqMem: "700Mc", ReqGRES: "gpu:1" }), {
    memoryPerCore: 700,
    gpusPerHost: 1,
  });
});

Deno.test("the account names each option that the model leaves out", () => {
  const SubmitLine = "srun -N 2 -w n1 --contiguous --exclusive=user --gres=nvme:1 -L far x";
  const { ledger } = readSite({ "sacct.txt": sacct({ SubmitLine }) }).log;
  assertEquals(ledger.entries("noted").map(({ reason }) => /for (.*), which/.exec(reason)[1]), [
    "--contiguous",
    "--exclusive=user",
    "some of its nodes by name",
    "a GRES other than GPUs",
    "a licence that slurm.conf lacks",
  ]);
});

Deno.test("the real wait of a suspended job holds its pause, as the simulated one does", () => {
  const [job] = readSite({
    "slurm.conf": `${TWO_NODES}PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG`,
    "sacct.txt": sacct({ Start: 5, End: 45, ElapsedRaw: 10 }),
  }).jobs;
  assertEquals(job.logWaitSeconds, 5 + 30);
});

Deno.test("a choice of features is told from a pipe in a command", () => {
  const jobs = jobsOf(
    { Constraints: "a|b", Reservation: "", SubmitLine: "sbatch -N 2 a.sh" },
    { Constraints: "a", SubmitLine: "sbatch -N 2 --wrap x | y" },
  );
  assertEquals(jobs.map(({ demand }) => [demand.features, demand.minHosts]), [["a|b", 2], [
    "a",
    2,
  ]]);
});

Deno.test("Eligible holds a job only where nothing else explains it", () => {
  const jobs = jobsOf(
    { JobID: "1_0", JobIDRaw: 2, Eligible: 1, SubmitLine: "sbatch a.sh" },
    { JobID: 3, Eligible: 50, SubmitLine: "sbatch -d afterok:2,afterany:1_* a.sh" },
    { JobID: 4, Eligible: 60, SubmitLine: "sbatch -d afterok:999 a.sh" },
    { JobID: 5, Eligible: 70, SubmitLine: "sbatch a.sh" },
    { JobID: 6, Submit: 5, Eligible: 99, SubmitLine: "sbatch --begin=now+1minute a.sh" },
    { JobID: 7, Submit: 7200, SubmitLine: "sbatch -b 01:00 a.sh" },
  );
  const beginDates = jobs.map(({ submission }) => submission.beginDate);
  assertEquals(beginDates, [undefined, undefined, 60, 70, 65, 25 * 3600]);
  assertEquals(jobs[1].submission.dependency, "afterok:1_0,afterany:1");
});

Deno.test("a job ends as it did, and one that never started waits as long as it did", async () => {
  const { jobResults, runs, logWaits } = await simulate({
    "sacct.txt": sacct(
      { ReqCPUS: 2, Start: 0, ElapsedRaw: 82, State: "TIMEOUT" },
      { ReqCPUS: 2, Start: 0, ElapsedRaw: 60 },
      { ReqCPUS: 2, Start: 3, State: "FAILED" },
      { ReqCPUS: 8, Submit: 1, Start: "None", End: 30, ElapsedRaw: 0, State: "CANCELLED by 7" },
    ),
  });
  assertEquals(jobResults.map(({ id, state }) => `${id} ${state}`).sort(), [
    "w0!1 COMPLETED_WALLTIME_REACHED",
    "w0!2 COMPLETED_SUCCESSFULLY",
    "w0!3 COMPLETED_FAILED",
    "w0!4 REJECTED",
  ]);
  assertEquals([runs[1], runs[2]].map(([start, end]) => end - start), [82, 60]);
  assertEquals([logWaits.jobs, logWaits.real.mean], [3, 1]);
});

Deno.test("a job that was preempted and requeued is one job, with all its waits", () => {
  const jobs = jobsOf(
    { JobID: 1, Submit: 0, Start: 5, ElapsedRaw: 15, State: "PREEMPTED" },
    { JobID: 1, Submit: 20, Eligible: 141, Start: 150, ElapsedRaw: 40 },
  );
  const facts = jobs.map((
    job,
  ) => [job.shortId, job.submitDate, job.profile.seconds, job.logWaitSeconds]);
  assertEquals(facts, [["1", 0, 40, 5 + 130]]);
  assertEquals(jobs[0].submission.beginDate, undefined);
});

Deno.test("a job from before the period keeps its start, and stays out of the comparison", () => {
  const { jobs } = readSite({
    "site.json": JSON.stringify({ format: "prony-site", version: 1, since: MONDAY + 100 }),
    "sacct.txt": sacct({ Start: 95 }, { Submit: 10, Start: 300 }, { Submit: 100, Start: 107 }),
  });
  const facts = jobs.map((
    { submission, logWaitSeconds },
  ) => [submission.beginDate, logWaitSeconds]);
  assertEquals(facts, [[95, -1], [100, -1], [undefined, 7]]);
});

Deno.test("no outcome in the log moves the schedule", async () => {
  const rows = [{ ReqCPUS: 8 }, { ReqCPUS: 3, Submit: 1 }, { ReqCPUS: 6, Submit: 2 }];
  const outcome = { Start: 500, End: 510, NodeList: "n2", Priority: 9, Reason: "None" };
  const blind = await simulate({ "sacct.txt": sacct(...rows) });
  const told = await simulate({
    "sacct.txt": sacct(...rows.map((row) => ({ ...row, ...outcome }))),
  });
  assertEquals(told.tables["jobs.csv"], blind.tables["jobs.csv"]);
});

Deno.test("the processors of an SWF log are tasks on the site's nodes", () => {
  const [job] = readSite({ "sacct.txt": swf("; MaxProcs: 64\n", { given: 6 }) }).jobs;
  assertEquals([job.demand.tasks, job.hostCount, job.submission.partition], [6, 2, "main"]);
});

Deno.test("a range of nodes with no count of tasks has its tasks on each node that it gets", async () => {
  const range = { ReqCPUS: 3, SubmitLine: "srun -N 1-2 --ntasks-per-node=3 --mem=1 x" };
  const other = { ReqCPUS: 2, SubmitLine: "srun -n 2 --mem=1 x" };
  const { runs } = await simulate({ "sacct.txt": sacct(range, other, other) });
  // Each node has one CPU left, so that only one of the others starts beside it.
  assertEquals([1, 2, 3].map((id) => runs[id][0]), [0.5, 0.5, 11]);
});
