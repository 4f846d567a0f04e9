import { assertEquals } from "@std/assert";
import { FOUR_NODES, QUICK, startsOf, wide } from "./support.ts";

const qosWith = (key, value) => `Name|${key}\nnormal|${value}`;
const TREE = (key, [top, lab, ann]) =>
  `Account|User|ParentName|${key}
top||root|${top ?? ""}
lab||top|${lab ?? ""}
club||top|
lab|ann||${ann ?? ""}`;
const BOB = { user: "bob" }, CLUB = { user: "cy", account: "club" };

Deno.test("a job that a limit holds is passed over", async () => {
  const qos = qosWith("MaxJobsPU", 1), conf = "SchedulerType=sched/builtin";
  assertEquals(await startsOf({ conf, qos, jobs: [{}, {}, BOB] }), [0.5, 101, 0.5]);
  const stop = `${conf}\nSchedulerParameters=${QUICK},assoc_limit_stop`;
  const associations = TREE("GrpTRES", [, , "cpu=1"]);
  assertEquals(await startsOf({ conf: stop, associations, jobs: [{}, {}, BOB] }), [0.5, 101, 101]);
});

Deno.test("limits count only where they are enforced", async () => {
  const site = { conf: "AccountingStorageEnforce=associations", qos: qosWith("GrpJobs", 1) };
  assertEquals(await startsOf({ ...site, jobs: [{}, {}] }), [0.5, 0.5]);
});

Deno.test("a QOS counts for all its jobs, for each user or for each account", async () => {
  const jobs = [{ cpus: 2 }, { cpus: 2 }, { ...BOB, cpus: 2 }, { ...CLUB, cpus: 2 }];
  const starts = (key) => startsOf({ qos: qosWith(key, "cpu=3"), jobs });
  assertEquals(await starts("GrpTRES"), [0.5, 101, 201.5, 302]);
  assertEquals(await starts("MaxTRESPA"), [0.5, 101, 201.5, 0.5]);
  assertEquals(await starts("MaxTRESPU"), [0.5, 101, 0.5, 0.5]);
});

Deno.test("a group's limit holds at every level, and MaxJobs passes down to each user", async () => {
  const jobs = [{}, {}, BOB, CLUB];
  assertEquals(await startsOf({ associations: TREE("GrpJobs", [3, 2]), jobs }), [
    0.5,
    0.5,
    101,
    0.5,
  ]);
  assertEquals(await startsOf({ associations: TREE("GrpJobs", [2, 3]), jobs }), [
    0.5,
    0.5,
    101,
    101,
  ]);
  assertEquals(await startsOf({ associations: TREE("MaxJobs", [1]), jobs }), [0.5, 101, 0.5, 0.5]);
  assertEquals(await startsOf({ associations: TREE("MaxJobs", [1, , 2]), jobs }), [
    0.5,
    0.5,
    0.5,
    0.5,
  ]);
});

Deno.test("the first definition wins: partition's QOS, job's QOS, association", async () => {
  const jobs = [{}, {}, {}], associations = TREE("MaxJobs", [, , 1]);
  const qos = (flags) => `Name|MaxJobsPU|Flags\nnormal|2|${flags}\npart|3|`;
  const machine = `${FOUR_NODES} QOS=part`;
  assertEquals(await startsOf({ associations, qos: qos(""), jobs }), [0.5, 0.5, 101]);
  assertEquals(await startsOf({ machine, associations, qos: qos(""), jobs }), [0.5, 0.5, 0.5]);
  assertEquals(await startsOf({ machine, associations, qos: qos("OverPartQOS"), jobs }), [
    0.5,
    0.5,
    101,
  ]);
});

Deno.test("a limit counts what a job is given, and a shared node once", async () => {
  const exclusive = { options: "--exclusive" };
  assertEquals(await startsOf({ qos: qosWith("GrpTRES", "cpu=7"), jobs: [exclusive, exclusive] }), [
    0.5,
    101,
  ]);
  const jobs = [{ cpus: 2 }, { cpus: 2 }, {}];
  assertEquals(await startsOf({ qos: qosWith("MaxTRESPU", "node=1"), jobs }), [0.5, 0.5, 101]);
});

Deno.test("GrpTRESRunMins eases as the running jobs use up their limits", async () => {
  // Job 2 needs 10 of the 15 minutes, so job 1 must have 5 left at most: from 300. The full pass comes then.
  const qos = qosWith("GrpTRESRunMins", "cpu=15"), jobs = [{ run: 500 }, {}];
  assertEquals(await startsOf({ qos, jobs }), [0.5, 300]);
});

Deno.test("GrpTRESMins holds jobs until the usage has decayed, or for ever", async () => {
  const site = { qos: qosWith("GrpTRESMins", "cpu=1"), jobs: [{ cpus: 2 }, { at: 200 }] };
  assertEquals(await startsOf(site), [0.5, "QOSGrpCpuMinutesLimit"]);
  // At 100.5 the usage is 2 * 600 / ln 2 * (1 - 2^(-1/6)) = 188.9 s. It is under 60 s from 1093.
  const conf = "PriorityType=priority/multifactor\nPriorityDecayHalfLife=10\nPriorityCalcPeriod=1";
  const [, start] = await startsOf({ ...site, conf });
  assertEquals(start > 1093 && start < 1093 + 70, true, `${start}`);
});

Deno.test("a job that passes a limit by itself is rejected", async () => {
  const reasons = [
    ["MaxWall", "5", "QOSMaxWallDurationPerJobLimit"],
    ["MaxTRES", "node=1", "QOSMaxNodePerJobLimit"],
    ["MaxTRESPerNode", "cpu=3", "QOSMaxCpuPerNode"],
    ["MaxTRESMins", "cpu=79", "QOSMaxCpuMinutesPerJobLimit"],
    ["MaxTRESPU", "cpu=7", "QOSMaxCpuPerUserLimit"],
  ];
  for (const [key, value, reason] of reasons) {
    const jobs = [wide(2), { minutes: 5 }];
    assertEquals(await startsOf({ qos: qosWith(key, value), jobs }), [reason, 0.5]);
  }
});

Deno.test("a job beyond MaxSubmitJobs comes once another has ended", async () => {
  assertEquals(await startsOf({ qos: qosWith("MaxSubmitPU", 2), jobs: [{}, { run: 50 }, {}] }), [
    0.5,
    0.5,
    51,
  ]);
});

Deno.test("only the first jobs under MaxJobsAccrue age", async () => {
  // Job 3 begins to age when job 2 starts, at 101, so job 4 is the older by then.
  const conf =
    "PriorityType=priority/multifactor\nPriorityCalcPeriod=1\nPriorityWeightAge=9000\nPriorityMaxAge=10";
  const jobs = [wide(4, CLUB), wide(4, { at: 1 }), wide(4, { at: 2 }), wide(4, { ...BOB, at: 30 })];
  assertEquals(await startsOf({ conf, jobs }), [0.5, 101, 201.5, 302]);
  assertEquals(await startsOf({ conf, qos: qosWith("MaxJobsAccruePU", 1), jobs }), [
    0.5,
    101,
    302,
    201.5,
  ]);
});
