import { assert, assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { InputError, VerdictError } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { back, failed, simulate } from "./support.ts";

Deno.test("a host that fails kills its job, and takes none until it is back", async () => {
  const { rows, outages, failures, jobs } = await simulate({
    jobs: [{ res: 2 }, { res: 2 }],
    events: [failed(30, "1"), back(50, "1")],
  });
  assertEquals(rows, ["1 KILLED 0 0 30", "2 SUCCESSFULLY 0 50 150"]);
  assertEquals(outages, ["30,50,1,failure"]);
  assertEquals([jobs.total, jobs.killed], [2, 1]);
  assertEquals(failures, {
    hostFailures: 1,
    interruptions: 1,
    lostHostSeconds: 2 * 30,
    checkpointHostSeconds: 0,
  });
});

for (const scheduler of ["fcfs", "filler", "easy", "conservative", "sequencer"]) {
  Deno.test(`${scheduler} runs a requeued job again, which counts once`, async () => {
    const { rows, jobs, waitSeconds, turnaroundSeconds } = await simulate({
      scheduler,
      requeue: true,
      jobs: [{ res: 2, walltime: 120 }],
      events: [failed(30, "0-1"), back(50, "0-1"), failed(60, "0"), back(65, "0")],
    });
    assertEquals(rows, [
      "1 REQUEUED 0 0 30",
      "1#1 REQUEUED 30 50 60",
      "1#2 SUCCESSFULLY 60 65 165",
    ]);
    assertEquals([jobs.total, jobs.succeeded, jobs.ran], [1, 1, 1]);
    assertEquals([waitSeconds.mean, turnaroundSeconds.mean], [20 + 5, 165]);
  });
}

Deno.test("a job's own field overrides the flag, and no attempt takes another's id", async () => {
  const { rows, outages } = await simulate({
    hosts: 3,
    requeue: true,
    jobs: [{ requeue: false }, {}, { id: "2#1", subtime: 500 }],
    events: [failed(10, "0-1"), back(20, "0")],
  });
  assertEquals(rows, [
    "1 KILLED 0 0 10",
    "2 REQUEUED 0 0 10",
    "2##1 SUCCESSFULLY 10 10 110",
    "2#1 SUCCESSFULLY 500 500 600",
  ]);
  assertEquals(outages, ["10,20,0,failure", "10,,1,failure"]);
});

Deno.test("a drained host keeps its job until it fails", async () => {
  const { rows, outages } = await simulate({
    jobs: [{}],
    events: [{ ...failed(10, "0"), type: "machine_unavailable" }, failed(20, "0"), back(40, "0")],
  });
  assertEquals(rows, ["1 KILLED 0 0 20"]);
  assertEquals(outages, ["10,20,0,unavailable", "20,40,0,failure"]);
});

Deno.test("a plug-in hears of the failure, the completion and the next attempt", async () => {
  const heard = [];
  await simulate({
    jobs: [{ requeue: true }],
    events: [failed(30, "0")],
    scheduler: (cluster) => ({
      onSubmitted(job) {
        heard.push(`submitted ${job.id}, attempt ${job.attempt} of ${job.firstId}`);
        cluster.start(job);
      },
      onUnavailable: (hosts) => heard.push(`unavailable ${hosts}`),
      onHostFailure: (hosts, jobs, date) =>
        heard.push(`failure of ${hosts} hits ${jobs} at ${date}`),
      onCompleted: (job) => heard.push(`${job.id} on ${job.hosts}: ${job.state} ${job.isRequeued}`),
    }),
  });
  assertEquals(heard, [
    "submitted w0!1, attempt 0 of w0!1",
    "unavailable 0",
    "failure of 0 hits w0!1 at 30",
    "w0!1 on 0: COMPLETED_KILLED true",
    "submitted w0!1#1, attempt 1 of w0!1",
    "w0!1#1 on 1: COMPLETED_SUCCESSFULLY false",
  ]);
});

Deno.test("a job dies as it starts on a host that failed while the scheduler was deciding", async () => {
  const { rows } = await simulate({
    jobs: [{}],
    events: [failed(3, "0")],
    requeue: true,
    scheduler: (cluster) => ({
      onSubmitted(job) {
        cluster.spend(5);
        cluster.start(job);
      },
    }),
  });
  assertEquals(rows, ["1 REQUEUED 0 5 5", "1#1 SUCCESSFULLY 5 10 110"]);
});

Deno.test("a scheduler requeues a job, and its recorded decisions do so again", async () => {
  using folder = new TemporaryFolder();
  const run = { jobs: [{ checkpoint_interval: 25, checkpoint_cost: 0 }] };
  const first = await simulate({
    ...run,
    recordDecisions: folder.file("decisions.jsonl"),
    scheduler: (cluster) => {
      let running;
      cluster.callAt(40);
      return {
        onSubmitted: (job) => cluster.start(running = job),
        onCall: () => cluster.requeue(running),
      };
    },
  });
  assertEquals(first.rows, ["1 REQUEUED 0 0 40", "1#1 SUCCESSFULLY 40 40 115"]);
  assertEquals(first.failures.lostHostSeconds, 15);
  assertEquals(await simulate({ ...run, scheduler: folder.file("decisions.jsonl") }), first);
});

Deno.test("a workflow's next task waits for the last attempt of its parent", async () => {
  using folder = new TemporaryFolder();
  const dax = '<adag><job id="a" runtime="10"/><job id="b" runtime="1"/>' +
    '<child ref="b"><parent ref="a"/></child></adag>';
  const { makespanSeconds } = await simulate({
    jobs: [],
    workloads: [],
    workflows: [folder.write("flow.dax", dax)],
    events: [failed(4, "0")],
    requeue: true,
  });
  assertEquals(makespanSeconds, 4 + 10 + 1);
});

Deno.test("hosts fail at their mean rate, by the seed and not by the schedule", async () => {
  const run = (seed, count) =>
    simulate({
      hosts: 20,
      jobs: [...Array(count).fill({ res: 3 }), { subtime: 1e5, profile: "none" }],
      profiles: { none: { type: "delay", delay: 0 } },
      mtbf: 900,
      repairTime: 100,
      requeue: true,
      seed,
    });
  const { outages, failures } = await run(1, 50), early = (rows) => rows.slice(0, 1500);
  // A host's cycle lasts 1000 s on average. The count's standard deviation is 0.9 sqrt(2000).
  assertAlmostEquals(failures.hostFailures, 20 * 1e5 / 1000, 3 * 40);
  assertEquals(new Set(outages.map((row) => row.split(",")[2])).size, 20);
  for (const [start, end] of early(outages).map((row) => row.split(","))) {
    assertAlmostEquals(end - start, 100, 2e-3);
  }
  assert(failures.interruptions > 0);
  assertEquals(early((await run(1, 5)).outages), early(outages));
  assert((await run(2, 50)).outages[0] !== outages[0]);
});

Deno.test("failures that are still to come hide no stall", async () => {
  await assertRejects(
    () => simulate({ jobs: [{}], mtbf: 1e6, scheduler: () => ({ decide() {} }) }),
    VerdictError,
    "Stall at 0.000000 s: nothing is left to happen",
  );
});

Deno.test("a job that never outlasts the failures stops the run", async () => {
  await assertRejects(
    () => simulate({ jobs: [{ res: 2 }], mtbf: 1, requeue: true }),
    VerdictError,
    "job w0!1 was interrupted 10000 times in a row and saved nothing",
  );
});

Deno.test("a job that seldom or never finds its hosts up stops the run", async () => {
  // With 2 hosts it starts about once in 500 failures.
  for (const hosts of [2, 16]) {
    await assertRejects(
      () => simulate({ hosts, jobs: [{ res: hosts }], mtbf: 1, repairTime: 999, requeue: true }),
      VerdictError,
      `last ${20_000 + 20 * hosts} failures of hosts, of which ${hosts / 1000} of ${hosts} are up`,
    );
  }
});

Deno.test("the failures before the last submission do not count as in vain", async () => {
  // By then there have been about 19,800. The job outlasts them once in about 1,100 attempts.
  const { failures, jobs } = await simulate({
    jobs: [{ subtime: 99_000 }],
    profiles: { p: { type: "delay", delay: 7 } },
    mtbf: 1,
    repairTime: 9,
    requeue: true,
  });
  assertEquals(jobs.succeeded, 1);
  assert(failures.hostFailures > 20_040);
});

Deno.test("hosts that are mostly down fail at their rate, and checkpoints get a job through", async () => {
  const { failures, makespanSeconds, jobs } = await simulate({
    jobs: [{ checkpoint_interval: 0.5, checkpoint_cost: 0 }],
    profiles: { p: { type: "delay", delay: 18_000 } },
    mtbf: 1,
    repairTime: 9,
    requeue: true,
  });
  assertEquals(jobs.succeeded, 1);
  assert(failures.hostFailures > 20_040);
  // Each of the two hosts fails once in 10 s.
  assertAlmostEquals(failures.hostFailures / makespanSeconds, 0.2, 0.001);
});

Deno.test("options that would do nothing, and bad fields, are refused", async () => {
  for (
    const [options, message] of [
      [{ repairTime: 5 }, '"repairTime" is for hosts that fail at random'],
      [{ checkpointInterval: 5 }, 'add "checkpointCost"'],
      [{ mtbf: 0 }, '"mtbf" takes a number of seconds from 0.001 up'],
      [{ jobs: [{ requeue: "yes" }] }, 'has "yes" as "requeue": give true or false'],
      [{ jobs: [{ checkpoint_interval: 0 }] }, "or -1 for none"],
    ]
  ) await assertRejects(() => simulate({ jobs: [{}], ...options }), InputError, message);
});

Deno.test("a host that is down draws its wattage_off, or else nothing", async () => {
  const joulesWith = async (property) => {
    const properties = `<prop id="wattage_per_state" value="100:200"/>${property}`;
    const platform = `<platform version="4.1"><zone id="z" routing="Full">
      <host id="master_host" speed="1"/><host id="a" speed="1">${properties}</host>
      <host id="b" speed="1">${properties}</host></zone></platform>`;
    const events = [failed(30, "0-1"), back(50, "0"), back(70, "1")];
    const run = await simulate({ platform, energy: true, requeue: true, jobs: [{}], events });
    assertEquals(run.rows, ["1 REQUEUED 0 0 30", "1#1 SUCCESSFULLY 30 50 150"]);
    return run.consumedJoules;
  };
  // The hosts are down for 20 and 40 s of 150, and a delay leaves them idle.
  assertAlmostEquals(await joulesWith(""), 240 * 100, 0.1);
  assertAlmostEquals(await joulesWith('<prop id="wattage_off" value="9"/>'), 24_000 + 60 * 9, 0.1);
  await assertRejects(() => joulesWith('<prop id="wattage_off" value="9W"/>'), InputError, "9W");
});
