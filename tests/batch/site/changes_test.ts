import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/mod.ts";
import { withLoad } from "../../../lib/batch/site/load.ts";
import { sweep } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { readSite, sacct, simulate, TWO_NODES } from "./support.ts";

Deno.test("--set reaches the cluster, the scheduler, a partition, a QOS, an account and a user", () => {
  const set = [
    "priorityweightage=5000",
    "bf_window=10",
    "partition.main.MaxTime=2:00:00",
    "qos.normal.MaxJobsPerUser=3",
    "account.lab.Fairshare=7",
    "user.ann.Share=2",
  ];
  const { site } = readSite({ "sacct.txt": sacct({ User: "ann", Account: "lab" }) }, { set });
  const { priority, backfill, main } = site.parameters;
  assertEquals([priority.weights.age, backfill.windowSeconds, main.batchDelaySeconds], [
    5000,
    600,
    0,
  ]);
  assertEquals([site.partitions[0].maxSeconds, site.qos[0].limits.maxJobsPerUser], [7200, 3]);
  assertEquals(site.associations.map(({ shares }) => shares), [1, 7, 2]);
});

Deno.test("a --set that could change nothing is refused or warned of", async () => {
  const faults = {
    "PriorityWeightAeg=1": 'did you mean "PriorityWeightAge"',
    "KillWait=1": "The model has no setting",
    "partition.mian.MaxTime=1": 'no partition "mian", did you mean "main"',
    "bf_window=soon": '--set: Cannot use "soon"',
    "partition.main.OverSubscribe=FORCE:4": "OverSubscribe=FORCE is not modelled",
    "PriorityFlags=DEPTH_OBLIVIOUS": "is not modelled",
    "PriorityFlags=NO_FAIRTREE": "is not modelled",
    "SelectTypeParameters=CR_Cor": "is not modelled",
    "AccountingStorageEnforce=limts": "is not modelled",
    "defer": "write KEY=VALUE",
  };
  for (const [text, message] of Object.entries(faults)) {
    assertThrows(() => readSite({}, { set: [text] }), InputError, message);
  }
  const { warnings } = readSite({}, {
    set: ["PriorityType=priority/basic", "PriorityWeightAge=1"],
  });
  assertEquals(warnings.map((text) => text.split(":")[0]), [
    "PriorityWeightAge has no effect on this site",
  ]);
  await assertRejects(
    () => simulate({}, { scheduler: "easy", set: ["JobRequeue=0"] }),
    InputError,
    "slurm",
  );
});

Deno.test("a QOS flag that would change what its limits mean is refused, with its line", () => {
  const read = (flags: string, minutes = "") =>
    readSite({ "qos.txt": `Name|Flags|GrpTRESMins\nnormal|${flags}|${minutes}\n` }).site;
  assertEquals([...read("DenyOnLimit,NoDecay").qos[0].flags], ["denyonlimit", "nodecay"]);
  for (const [flag, minutes] of [["Relative"], ["NoReserv"], ["NoDecay", "cpu=100"]]) {
    const error = assertThrows(() => read(`DenyOnLimit,${flag}`, minutes), InputError, `"${flag}"`);
    assertEquals(error.place.line, 2);
  }
});

Deno.test("added nodes are copies of the partition's own, and join what their models are in", () => {
  const files = {
    "slurm.conf":
      `${TWO_NODES}NodeName=g[1-4] Gres=gpu:2 Feature=fat\nPartitionName=gpu Nodes=g[1-4]\n` +
      "TopologyPlugin=topology/tree",
    "topology.conf": "SwitchName=a Nodes=n[1-2],g[1-2]\nSwitchName=b Nodes=g[3-4]",
  };
  const changed = (...addNodes) => readSite(files, { addNodes }).site;
  const namesAfter = (change) => changed(change).nodes.map(({ name }) => name).join();
  assertEquals(namesAfter("gpu=+50%"), "n1,n2,g1,g2,g2+1,g3,g4,g4+1");
  assertEquals(namesAfter("gpu=+1%"), "n1,n2,g1,g2,g3,g4,g4+1");
  assertEquals(namesAfter("fat=+1"), "n1,n2,g1,g2,g3,g4,g4+1");
  assertEquals(namesAfter("gpu=-2"), "n1,n2,g1,g3");
  const { partitions, switches, nodes } = changed("gpu=2");
  assertEquals([...partitions, ...switches].map((it) => it.nodes.length), [8, 6, 5, 3]);
  assertEquals(nodes[4].gpus, 2);
  assertThrows(() => changed("gpu=-100%"), InputError, "keep from 1");
  assertThrows(() => changed("gpus=+1"), InputError, 'did you mean "gpu"');
});

Deno.test("the machine drains for a maintenance window", async () => {
  // The window is from 120 to 300 s. Only the job whose limit ends before it may start before.
  const files = { "sacct.txt": sacct({}, { Timelimit: "00:03:00" }) };
  const { runs } = await simulate(files, { maintenance: ["2026-03-02T00:02/2026-03-02T00:05"] });
  assert(runs[1][0] < 1);
  assert(runs[2][0] >= 300 && runs[2][0] <= 331, `${runs[2]}`);
  const early = { maintenance: ["2025-03-02/2025-03-03"] };
  await assertRejects(() => simulate(files, early), InputError, "over before the first job");
});

Deno.test("under a walltime cap a job runs in parts, and counts once", async () => {
  const long = { ReqCPUS: 1, ElapsedRaw: 150, Timelimit: "00:10:00" };
  const { runs, jobs, waitSeconds, failures } = await simulate(
    { "log": sacct(long, { Submit: 5 }) },
    { workloads: ["log"], hosts: 1, scheduler: "fcfs", maxWalltime: "1" },
  );
  // Job 2 slips in after the first part, so that job 1 waits 10 s and job 2 waits 55 s.
  assertEquals(runs, { "1": [0, 60], "2": [60, 70], "1#1": [70, 130], "1#2": [130, 160] });
  assertEquals([jobs.total, jobs.succeeded, waitSeconds.mean, failures], [2, 2, 32.5, undefined]);
});

Deno.test("a job that depends on a split one waits for its last part", async () => {
  const rows = [{ ElapsedRaw: 70, Timelimit: "00:02:00" }, { SubmitLine: "sbatch -d afterok:1 a" }];
  const { runs } = await simulate({ "sacct.txt": sacct(...rows) }, { maxWalltime: "60s" });
  assert(runs[2][0] >= runs["1#1"][1]);
});

Deno.test("a scaled load keeps the mix and the span, and scales the work", () => {
  const rows = Array.from(
    { length: 300 },
    (_, at) => ({ Submit: 10 * at, ReqCPUS: 1 + at % 7, ElapsedRaw: 1 + at * at % 59 }),
  );
  const [workload] = readSite({ "sacct.txt": sacct(...rows) }).workloads;
  const workOf = ({ jobs }) =>
    jobs.reduce((sum, it) => sum + it.demand.tasks * it.profile.seconds, 0);
  for (const factor of [0.5, 1.2, 3]) {
    const scaled = withLoad(workload, factor), { jobs } = scaled;
    assert(Math.abs(workOf(scaled) / workOf(workload) / factor - 1) < 0.02, `work at ${factor}`);
    assert(Math.abs(jobs.length / 300 / factor - 1) < 0.04, `jobs at ${factor}`);
    assertEquals(new Set(jobs.map(({ id }) => id)).size, jobs.length);
    assert(jobs.every((job, at) => job.submitDate <= (jobs[at + 1]?.submitDate ?? 2990)));
  }
});

Deno.test("a scaled load keeps a copied task in its array, and copies a chain whole", async () => {
  const task = (JobID, line) => ({ JobID, SubmitLine: `sbatch ${line} a.sh` });
  const files = {
    "sacct.txt": sacct(
      ...["1_1", "1_2"].map((id) => task(id, "-a 1-2%1")),
      ...["3_1", "3_2"].map((id) => ({ ...task(id, "-a 1-2"), Submit: 100, ElapsedRaw: 20 })),
      { ...task(5, "-d afterok:3"), Submit: 101, ElapsedRaw: 20 },
      { JobID: 6, Submit: 500 },
      { JobID: 7, Submit: 300, ElapsedRaw: 60 },
    ),
  };
  const { runs } = await simulate(files, { load: 2 });
  const startsOf = (...ids) => ids.map((id) => Math.floor(runs[id][0] / 10) * 10);
  // The cap of one task at a time holds for the copies too.
  assertEquals(startsOf("1_1", "1_2", "1_1~copy1", "1_2~copy1"), [0, 10, 20, 30]);
  // The copy of the chain comes halfway to job 7, which has as much work.
  assertEquals(startsOf("5", "3~copy1_1", "3~copy1_2", "5~copy1"), [120, 200, 200, 220]);
  for (const load of [0.3, 0.5, 0.7]) {
    const ids = Object.keys((await simulate(files, { load })).runs);
    assertEquals(new Set(["3_1", "3_2", "5"].map((id) => ids.includes(id))).size, 1);
  }
});

Deno.test("the changes can be swept, and a change of the folder is seen", async () => {
  using folder = new TemporaryFolder();
  folder.write("site/slurm.conf", TWO_NODES);
  folder.write("site/sacct.txt", sacct({ ReqCPUS: 8 }, { ReqCPUS: 8 }));
  const matrix = { "--add-nodes": [null, "main=+100%"], "--set": ["JobRequeue=0"], "--load": [1] };
  const args = ["--site", "site", "--max-walltime", "1h", "--maintenance", "2026-03-02/+1"];
  const campaign = folder.write(
    "campaign.json",
    JSON.stringify({ command: "batch", args, matrix }),
  );
  const makespans = async () =>
    (await sweep({ campaign, output: folder.file("study"), jobs: 2 })).runs
      .map(({ figures }) => Math.round((figures.makespan - 60) / 10));
  assertEquals(await makespans(), [2, 1]);
  folder.write("site/sacct.txt", sacct({ ReqCPUS: 8, ElapsedRaw: 50 }));
  assertEquals(await makespans(), [5, 5]);
});
