import { assertEquals } from "@std/assert";
import { FOUR_NODES, simulate, wide } from "./support.ts";

const tiers = (mode, more = "") => ({
  conf: `PreemptType=preempt/partition_prio\nPreemptMode=${mode}`,
  machine: `${FOUR_NODES} PriorityTier=2\nPartitionName=low Nodes=ALL ${more}`,
});
const low = (nodes, rest = {}) => wide(nodes, { partition: "low", ...rest });
const urgent = (nodes) => wide(nodes, { at: 20, run: 30 });

Deno.test("free nodes go first, then the smallest victims, and none that can be spared", async () => {
  const endsWith = async (nodes) =>
    Object.values(
      (await simulate({ ...tiers("CANCEL"), jobs: [low(2), low(1), urgent(nodes)] })).ends,
    );
  const [spared, killed] = ["SUCCESSFULLY at 100.5", "KILLED at 20.5"];
  assertEquals(await endsWith(1), [spared, spared, "SUCCESSFULLY at 50.5"]);
  assertEquals(await endsWith(2), [spared, killed, "SUCCESSFULLY at 51"]);
  assertEquals(await endsWith(3), [killed, spared, "SUCCESSFULLY at 51"]);
  assertEquals(await endsWith(4), [killed, killed, "SUCCESSFULLY at 51"]);
});

Deno.test("nothing is preempted for a job that would not start anyway", async () => {
  const { ends } = await simulate({
    ...tiers("CANCEL"),
    jobs: [wide(2), low(2, { run: 80 }), urgent(3)],
  });
  assertEquals(ends[2], "SUCCESSFULLY at 80.5");
});

Deno.test("a requeued job waits 120 s and runs again from its start", async () => {
  const jobs = [low(4), urgent(1), { at: 21, options: "-d afterok:1" }];
  const { ends, starts } = await simulate({ ...tiers("REQUEUE"), jobs });
  assertEquals([ends[1], ends["1#1"], starts[3]], [
    "REQUEUED at 20.5",
    "SUCCESSFULLY at 241",
    241.5,
  ]);
  const once = await simulate({
    ...tiers("REQUEUE"),
    jobs: [low(4, { options: "--no-requeue" }), urgent(1)],
  });
  assertEquals(once.ends[1], "KILLED at 20.5");
});

Deno.test("a suspended job keeps its work and its nodes", async () => {
  // It has run for 20 s, and goes on when the urgent job ends. Job 3 cannot take its idle nodes.
  const jobs = [low(4), urgent(1), low(1, { at: 25, minutes: 1, run: 5 })];
  const { places, ends } = await simulate({ ...tiers("SUSPEND,GANG"), jobs });
  assertEquals(places, { 1: "0.5 on 0-3", 2: "20.5 on 0", "1#1": "50.5 on 0-3", 3: "130.5 on 0" });
  assertEquals(ends["1#1"], "SUCCESSFULLY at 130.5");
});

Deno.test("GraceTime delays the end of a victim", async () => {
  const { ends, starts } = await simulate({
    ...tiers("CANCEL", "GraceTime=15"),
    jobs: [low(4), urgent(1)],
  });
  assertEquals([ends[1], starts[2]], ["KILLED at 35.5", 36]);
});

Deno.test("a QOS preempts those on its list, once their exempt time is over", async () => {
  const conf = "PreemptType=preempt/qos\nPreemptMode=CANCEL";
  const qos = "Name|Preempt|PreemptExemptTime\nnormal|spot|\nspot||00:00:45\nsafe||";
  const jobs = [{ cpus: 8, qos: "safe" }, { cpus: 8, qos: "spot" }, { at: 20 }];
  const { ends, places } = await simulate({ conf, qos, jobs });
  // Backfill's first beat after 45 is its fifth.
  assertEquals([ends[1], ends[2], places[3]], [
    "SUCCESSFULLY at 100.5",
    "KILLED at 52.5",
    "53 on 2",
  ]);
});
