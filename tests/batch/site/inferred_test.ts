import { assertEquals, assertStringIncludes } from "@std/assert";
import { sacct, simulate } from "./support.ts";

const on = (Partition, NodeList, NCPUS, gpus, Start) => {
  const AllocTRES = `cpu=${NCPUS},node=1${gpus ? `,gres/gpu=${gpus}` : ""}`;
  return { Partition, NodeList, NCPUS, AllocTRES, Start, Account: `secret-${Partition}` };
};

/** Two CPU nodes, which are idle while the third GPU job waits for one of two GPUs. */
const ROWS = [
  on("cpu", "c1", 4, 0, 0),
  on("cpu", "c2", 1, 0, 0),
  on("gpu", "g1", 1, 1, 0),
  on("gpu", "g1", 1, 1, 0),
  on("gpu", "g1", 1, 1, 10),
];
const run = (rows, options) =>
  simulate({ log: sacct(...rows) }, { workloads: ["log"], ...options });

Deno.test("a log's partitions each get their own machine, with any policy", async () => {
  // Node c2 is taken to be like c1, so there are 4 + 4 + 2 processors, or 3 nodes.
  for (const [scheduler, hosts] of [["easy", 10], ["fcfs", 10], ["slurm", 3]]) {
    const { runs, computeHosts } = await run(ROWS, { scheduler });
    assertEquals([computeHosts, runs[5][0] - runs[4][0] >= 10], [hosts, true], scheduler);
  }
  assertEquals((await run(ROWS, { scheduler: "easy", hosts: 10 })).runs[5], [0, 10]);
  assertEquals((await run(ROWS, { scheduler: "easy", addNodes: ["gpu=+1"] })).runs[5], [0, 10]);
});

Deno.test("without node lists, a partition has its peak use", async () => {
  const { computeHosts, runs } = await run(ROWS.map(({ NodeList: _, ...row }) => row), {
    scheduler: "easy",
  });
  // Five CPUs need two nodes of 4, and two GPUs two nodes of 1.
  assertEquals([computeHosts, runs[5]], [10, [10, 20]]);
});

Deno.test("GPU jobs keep to the nodes that have GPUs, within one partition", async () => {
  const { runs } = await run(ROWS.map((row) => ({ ...row, Partition: "all" })), {
    scheduler: "easy",
  });
  assertEquals(runs[5], [10, 20]);
});

Deno.test("figures come by group, and a raw log's accounts are numbered", async () => {
  const { tables } = await run(ROWS, { scheduler: "easy" });
  const rows = tables["groups.csv"].replaceAll(".000000", "").trim().split("\n").slice(1);
  // The GPU jobs wait 0, 0 and 10 s, and use 30 CPU-seconds. The others use 50.
  assertEquals(rows.slice(0, 4), [
    "partition,cpu,2,0,0,0,1,0.013889,0,0,0",
    "partition,gpu,3,3.333333,0,10,1.333333,0.008333,3.333333,0,10",
    "account,account1,2,0,0,0,1,0.013889,0,0,0",
    "account,account2,3,3.333333,0,10,1.333333,0.008333,3.333333,0,10",
  ]);
  assertStringIncludes(rows.slice(4).join(), "size,1 CPU,4,2.500000,");
  assertStringIncludes(rows.slice(4).join(), "size,3 to 4 CPUs,1,");
});

Deno.test("an account has one number in every run of its log", async () => {
  // The first account uses the most, unless its wide job is rejected.
  const log = sacct(
    { Account: "ann", ReqCPUS: 8 },
    { Account: "ann", Submit: 1 },
    { Account: "bob", Submit: 2, ReqCPUS: 2 },
  );
  for (
    const [hosts, expected] of [[8, ["account1,2", "account2,1"]], [2, [
      "account2,1",
      "account1,1",
    ]]]
  ) {
    const { tables } = await simulate({ log }, { workloads: ["log"], hosts, scheduler: "fcfs" });
    assertEquals(tables["groups.csv"].match(/account\d,\d/g), expected);
  }
});
