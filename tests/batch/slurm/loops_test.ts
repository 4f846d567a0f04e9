import { assertEquals } from "@std/assert";
import { FOUR_NODES, QUICK, simulate, startsOf, wide } from "./support.ts";

const NO_BACKFILL = "SchedulerType=sched/builtin";
const parameters = (more) => `SchedulerParameters=${QUICK},${more}`;

/** Job 1 holds 3 nodes to 100.5 and may until 600. Job 2 needs all 4, so one node stands idle. */
const BLOCKED = [wide(3), wide(4)];

Deno.test("the main loop starts nothing behind a job that lacks resources", async () => {
  const jobs = [...BLOCKED, wide(1, { minutes: 1, run: 30 })];
  assertEquals(await startsOf({ conf: NO_BACKFILL, jobs }), [0.5, 101, 201.5]);
});

Deno.test("batch_sched_delay spaces the main passes", async () => {
  const jobs = [{}, { at: 1 }, { at: 2 }, { at: 20 }];
  const conf = `${NO_BACKFILL}\nSchedulerParameters=batch_sched_delay=3`;
  assertEquals(await startsOf({ conf, jobs }), [0.5, 3.5, 3.5, 20.5]);
});

Deno.test("a job that comes to an idle machine waits for the next look, like the first", async () => {
  assertEquals(await startsOf({ jobs: [{}, { at: 1000 }] }), [0.5, 1000.5]);
});

Deno.test("a pass after an event has a depth, and that of sched_interval has none", async () => {
  // A depth of 1 is the first job and one more.
  const conf = `${NO_BACKFILL}\n${parameters("default_queue_depth=1,sched_interval=40")}`;
  assertEquals(await startsOf({ conf, jobs: [{}, {}, {}, {}] }), [0.5, 0.5, 40, 40]);
});

Deno.test("a blocked partition keeps its nodes from lower tiers, but no others", async () => {
  const machine = `NodeName=n[0-3] CPUs=4
PartitionName=main Nodes=n[0-1] PriorityTier=2
PartitionName=under Nodes=n1
PartitionName=apart Nodes=n[2-3]`;
  const jobs = [wide(1), wide(2), wide(1, { partition: "under" }), wide(1, { partition: "apart" })];
  assertEquals(await startsOf({ conf: NO_BACKFILL, machine, jobs }), [0.5, 101, 201.5, 0.5]);
});

Deno.test("a job that names two partitions starts in the one that has room", async () => {
  const machine = `NodeName=n[0-1] CPUs=4
PartitionName=main Nodes=n0
PartitionName=other Nodes=n1`;
  const { places } = await simulate({
    machine,
    jobs: [wide(1), wide(1, { partition: "main,other" })],
  });
  assertEquals(places, { 1: "0.5 on 0", 2: "0.5 on 1" });
});

Deno.test("backfill starts a job only if its limit ends before the entry above it", async () => {
  // The entry is at 600. From 0.5, 9 minutes end before it and 10 do not.
  assertEquals(await startsOf({ jobs: [...BLOCKED, wide(1, { minutes: 9, run: 30 })] }), [
    0.5,
    101,
    0.5,
  ]);
  assertEquals(await startsOf({ jobs: [...BLOCKED, wide(1, { run: 30 })] }), [0.5, 101, 201.5]);
});

Deno.test("backfill runs only on its timer", async () => {
  const jobs = [...BLOCKED, wide(1, { at: 14, minutes: 1, run: 30 })];
  assertEquals(await startsOf({ jobs }), [0.5, 101, 26.5]);
});

Deno.test("an entry holds whole nodes, however little the job asks for", async () => {
  // Job 2 is planned for 3 CPUs at 600. One CPU would stay free, yet job 3 may not have it.
  const machine = "NodeName=n0 CPUs=4\nPartitionName=main Nodes=n0";
  const jobs = [{ cpus: 2 }, { cpus: 3 }, { minutes: 20 }];
  assertEquals(await startsOf({ machine, jobs }), [0.5, 101, 101]);
});

Deno.test("every job gets an entry, and not only the head as in EASY", async () => {
  // Job 2 is planned on nodes 0 to 2 from 600, and job 3 on all from 1200. Job 4 would reach that.
  const jobs = [wide(3), wide(3), wide(4), wide(1, { minutes: 30 })];
  assertEquals(await startsOf({ jobs }), [0.5, 101, 201.5, 302]);
});

Deno.test("a start beyond bf_window gets no entry, so the job can be overtaken", async () => {
  const jobs = [...BLOCKED, wide(1, { minutes: 30, run: 200 })];
  assertEquals(await startsOf({ conf: parameters("bf_window=9"), jobs }), [0.5, 201, 0.5]);
});

Deno.test("bf_resolution rounds an entry down", async () => {
  // The entry at 600 becomes one at 0, which leaves no room.
  const jobs = [...BLOCKED, wide(1, { minutes: 9, run: 30 })];
  assertEquals(await startsOf({ conf: parameters("bf_resolution=3600"), jobs }), [0.5, 101, 201.5]);
});

Deno.test("running jobs are taken to end in batches, which makes an entry late", async () => {
  // Limits end at 120, 180 and 600. The first batch reaches 150 + 30, so job 4 is planned for 180
  // and not 120. It then takes nodes 0 and 1, where at 120 it would have needed the idle node 3.
  const running = [wide(1, { minutes: 2 }), wide(1, { minutes: 3 }), wide(1)];
  const jobs = [...running, wide(2), wide(1, { minutes: 30, run: 50 })];
  assertEquals((await startsOf({ jobs }))[4], 0.5);
});

Deno.test("a batch whose last job is on other nodes takes in one more, however late", async () => {
  const machine = `NodeName=n0 CPUs=4 Features=a
NodeName=n1 CPUs=4
NodeName=n[2-3] CPUs=4 Features=a
PartitionName=main Nodes=ALL Default=YES`;
  const startWith = async (minutes) => {
    const running = [wide(1, { minutes: 2 }), wide(1, { minutes }), wide(1)];
    const jobs = [...running, wide(2, { options: "-C a" }), wide(1, { minutes: 5 })];
    return (await startsOf({ machine, jobs }))[4];
  };
  // The first batch reaches 180. With an end on node 1 in it, job 4 is planned for 600 and not 120.
  assertEquals([await startWith(3), await startWith(4)], [0.5, 101]);
});

Deno.test("the caps of a pass hide the jobs beyond them", async () => {
  const small = wide(1, { minutes: 1, run: 30 });
  for (
    const cap of [
      "bf_max_job_test=1",
      "bf_max_job_user=1",
      "bf_max_job_part=1",
      "bf_max_job_assoc=1",
    ]
  ) {
    assertEquals(await startsOf({ conf: parameters(cap), jobs: [...BLOCKED, small] }), [
      0.5,
      101,
      201.5,
    ]);
  }
  const jobs = [...BLOCKED, { ...small, user: "bob" }];
  assertEquals(await startsOf({ conf: parameters("bf_max_job_user=1"), jobs }), [0.5, 101, 0.5]);
});

Deno.test("bf_max_job_start ends a pass", async () => {
  const jobs = [...BLOCKED, { minutes: 1, run: 50 }, { minutes: 1, run: 50 }];
  assertEquals(await startsOf({ conf: parameters("bf_max_job_start=1"), jobs }), [
    0.5,
    101,
    0.5,
    13.5,
  ]);
});

Deno.test("a job younger than bf_min_age_reserve holds no other back", async () => {
  const jobs = [...BLOCKED, wide(1, { minutes: 30, run: 200 })];
  assertEquals(await startsOf({ conf: parameters("bf_min_age_reserve=60"), jobs }), [
    0.5,
    201,
    0.5,
  ]);
});

Deno.test("a job holds its nodes for as long as it overran its limit", async () => {
  const jobs = [wide(4, { minutes: 1, run: 82, state: "TIMEOUT" }), {}];
  const { starts, ends } = await simulate({ jobs });
  assertEquals([ends[1], starts[2]], ["WALLTIME_REACHED at 82.5", 83]);
});

Deno.test("a job that is cancelled while it waits holds others back until then", async () => {
  const jobs = [wide(3), wide(4, { cancelAt: 45 }), wide(1)];
  assertEquals(await startsOf({ jobs }), [0.5, "Cancelled", 45.5]);
});

Deno.test("a job that no partition can ever start is rejected with Slurm's reason", async () => {
  const machine = `${FOUR_NODES} MaxTime=10 MaxNodes=3\nPartitionName=shut Nodes=ALL State=DOWN`;
  const jobs = [{ minutes: 11 }, wide(4), { options: "-C gold" }, { partition: "shut" }, {}];
  const { starts, warnings } = await simulate({ machine, jobs });
  assertEquals(
    Object.values(starts),
    ["PartitionTimeLimit", "PartitionNodeLimit", "BadConstraints", "PartitionDown", 0.5],
  );
  assertEquals(
    warnings.filter((text) => text.includes("PartitionDown")),
    ['"slurm" rejected 1 job (w0!4) for the reason PartitionDown'],
  );
});
