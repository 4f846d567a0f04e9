import { assertEquals } from "@std/assert";
import { EPOCH, placesOf, QUICK, reserved, simulate, startsOf, wide } from "./support.ts";

const after = (dependency, rest = {}) => ({ options: `-d ${dependency}`, ...rest });
const NEVER = "DependencyNeverSatisfied";

Deno.test("each kind of dependency waits for its own event", async () => {
  const first = [{}, { run: 50, state: "FAILED" }];
  const starts = {
    "afterok:1": 101,
    "afterok:2": NEVER,
    "afternotok:2": 51,
    "afternotok:1": NEVER,
    "afterany:1:2": 101,
    "afterany:2,afterok:1": 101,
    "afterok:2?afterany:1": 101,
    "afterany:1?afterany:2": 51,
    "afterok:999": 0.5,
    // The pass that starts job 1 does not see it yet, so it waits for backfill's next.
    "after:1": 13.5,
    // It is eligible at 60.5, and backfill last ran at 51, after the end of job 2.
    "after:1+1": 64,
  };
  for (const [dependency, start] of Object.entries(starts)) {
    assertEquals((await startsOf({ jobs: [...first, after(dependency)] }))[2], start, dependency);
  }
});

Deno.test("a job waits for its licences, and holds no other back", async () => {
  const jobs = [{ options: "-L cad:2" }, { options: "-L cad" }, {}, { options: "-L cad:3" }];
  assertEquals(await startsOf({ conf: "Licenses=cad:2", jobs }), [0.5, 101, 0.5, "Licenses"]);
});

Deno.test("--switches waits for one leaf, but no longer than it says", async () => {
  // Nodes 0 and 2 are busy, so that each leaf has one free.
  const busy = ["n0", "n2"].map((name) => wide(1, { options: `-w ${name}` }));
  const startWith = async (options, parameters = "") => {
    const conf = `TopologyPlugin=topology/tree\nSchedulerParameters=${QUICK}${parameters}`;
    const topology = "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-3]\n" +
      "SwitchName=top Switches=a,b";
    return (await startsOf({ conf, topology, jobs: [...busy, wide(2, { options })] }))[2];
  };
  assertEquals(await startWith(""), 0.5);
  assertEquals(await startWith("--switches=1"), 101);
  // Backfill's next pass, of those every 13 s from 0.5 s, finds that the wait is over.
  assertEquals(await startWith("--switches=1@0:20"), 26.5);
  assertEquals(await startWith("--switches=1@5", ",max_switch_wait=30"), 39.5);
});

Deno.test("under ACCRUE_ALWAYS a job ages while it is held", async () => {
  const conf = "PriorityType=priority/multifactor\nPriorityWeightAge=9999\nPriorityMaxAge=60\n" +
    "PriorityCalcPeriod=1\nPriorityFlags=";
  const jobs = [wide(4), wide(4, { options: "--begin=now+50" }), wide(4, { at: 20 })];
  assertEquals(await startsOf({ conf, jobs }), [0.5, 201.5, 101]);
  assertEquals(await startsOf({ conf: `${conf}ACCRUE_ALWAYS`, jobs }), [0.5, 101, 201.5]);
});

Deno.test("a job of several partitions keeps out of those that bar its account or QOS", async () => {
  const startUnder = async (rule) => {
    const machine = "NodeName=n[0-1] CPUs=4\nPartitionName=main Nodes=n0 Default=YES\n" +
      `PartitionName=own Nodes=n1 ${rule}`;
    return (await startsOf({ machine, jobs: [wide(1), { partition: "main,own" }] }))[1];
  };
  for (const rule of ["AllowAccounts=ALL", "AllowAccounts=x,Lab", "DenyQos=low"]) {
    assertEquals(await startUnder(rule), 0.5, rule);
  }
  for (const rule of ["AllowAccounts=x", "DenyAccounts=lab", "AllowQos=high"]) {
    assertEquals(await startUnder(rule), 101, rule);
  }
});

Deno.test("a long chain behind a failed job is rejected whole", async () => {
  const chain = Array.from({ length: 5000 }, (_, at) => after(`afterok:${at + 1}`));
  const starts = await startsOf({ jobs: [{ state: "FAILED" }, ...chain] });
  assertEquals(new Set(starts.slice(1)), new Set([NEVER]));
});

Deno.test("a singleton waits for its user's earlier jobs of that name", async () => {
  const one = after("singleton"),
    jobs = [{}, one, one, { ...one, user: "bob" }, { ...one, name: "x" }];
  assertEquals(await startsOf({ jobs }), [0.5, 101, 201.5, 0.5, 0.5]);
});

Deno.test("an array runs up to its limit, and others depend on all or one of its tasks", async () => {
  const tasks = [1, 2, 3].map((index) => ({
    id: `1_${index}`,
    run: 10 * index,
    options: "-a 1-3%2",
  }));
  const pairs = [1, 2].map((index) => after("aftercorr:1", { id: `5_${index}` }));
  const { starts } = await simulate({ jobs: [...tasks, after("afterok:1", { id: 4 }), ...pairs] });
  assertEquals(starts, { "1_1": 0.5, "1_2": 0.5, "1_3": 11, 4: 41.5, "5_1": 11, "5_2": 21 });
});

Deno.test("only the first tasks of an array get entries", async () => {
  // Job 1 ends by 600. Each task then takes 3 nodes, and the second 3 of which one is idle now.
  const machine = "NodeName=n[0-5] CPUs=4\nPartitionName=main Nodes=ALL";
  const tasks = [1, 2].map((index) => wide(3, { id: `2_${index}` }));
  const jobs = [wide(5), ...tasks, wide(1, { id: 4, minutes: 30, run: 50 })];
  const startWith = async (most) => {
    const conf = `SchedulerParameters=${QUICK},bf_max_job_array_resv=${most}`;
    return (await simulate({ conf, machine, jobs })).starts[4];
  };
  assertEquals([await startWith(1), await startWith(2)], [0.5, 201.5]);
});

Deno.test("a job waits for its --begin", async () => {
  assertEquals(await startsOf({ jobs: [{ options: "--begin=now+25" }] }), [25.5]);
});

Deno.test("maintenance drains the machine, and a job that it holds blocks no other", async () => {
  const reservations = reserved("work", 300, 1000, "Nodes=ALL Flags=MAINT");
  const conf = "SchedulerType=sched/builtin", jobs = [{}, { minutes: 4 }];
  // The first full pass after 1000 is at 1020.
  assertEquals(await startsOf({ conf, reservations, jobs }), [1020, 0.5]);
});

Deno.test("a reservation's nodes are for the jobs that name it, once it has begun", async () => {
  const reservations = reserved("course", 200, 900, "Nodes=n[0-1] Users=ann");
  const jobs = [wide(1), wide(1, { minutes: 3 }), wide(2, { reservation: "course" })];
  assertEquals(await placesOf({ reservations, jobs }), ["0.5 on 2", "0.5 on 3", "200.5 on 0-1"]);
});

Deno.test("a magnetic reservation draws the jobs of its users", async () => {
  const reservations = reserved("course", 0, 900, "Nodes=n3 Users=ann Flags=MAGNETIC");
  assertEquals(await placesOf({ reservations, jobs: [{ user: "bob" }, {}] }), [
    "0.5 on 0",
    "0.5 on 3",
  ]);
});

Deno.test("a job that still waits when its reservation ends becomes like any other", async () => {
  const reservations = reserved("course", 0, 50, "Nodes=n0 Users=ann");
  const job = wide(1, { reservation: "course" });
  assertEquals(await placesOf({ reservations, jobs: [job, job] }), ["0.5 on 0", "52.5 on 1"]);
});

Deno.test("a drained node finishes its job and takes no other", async () => {
  const events = `NodeName|TimeStart|TimeEnd|State\nn0|${EPOCH + 10}|${EPOCH + 295}|DRAIN`;
  const { places, ends } = await simulate({ events, jobs: [wide(4), wide(4), wide(3)] });
  assertEquals([ends[1], places[2], places[3]], [
    "SUCCESSFULLY at 100.5",
    "299.5 on 0-3",
    "104.5 on 1-3",
  ]);
});
