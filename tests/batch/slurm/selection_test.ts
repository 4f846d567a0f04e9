import { assertEquals } from "@std/assert";
import { hasFeatures } from "../../../lib/batch/allocation/features.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { batch } from "../../../lib/mod.ts";
import { FOUR_NODES, placesOf, startsOf, wide, writeSite } from "./support.ts";

const machineOf = (nodes) => `${nodes}\nPartitionName=main Nodes=ALL`;
const on = (node, cpus) => ({ cpus, options: `-w n${node}` });

Deno.test("jobs share a node, and one that fits a node gets the tightest", async () => {
  const jobs = [on(0, 1), on(1, 3), on(2, 2), {}];
  assertEquals((await placesOf({ jobs }))[3], "0.5 on 1");
});

Deno.test("--ntasks-per-node is the least on a node as well as the most", async () => {
  const jobs = [on(0, 2), { cpus: 6, options: "--ntasks-per-node=3" }];
  assertEquals((await placesOf({ jobs }))[1], "0.5 on 1-2");
});

Deno.test("a job takes the tightest run of nodes that suffices, or else the largest", async () => {
  // Nodes 3 and 6 are taken, which leaves runs of 3, 2 and 1.
  const machine = machineOf("NodeName=n[0-7] CPUs=4"), taken = [on(3, 4), on(6, 4)];
  const placeOf = async (nodes) => (await placesOf({ machine, jobs: [...taken, wide(nodes)] }))[2];
  assertEquals(await placeOf(1), "0.5 on 7");
  assertEquals(await placeOf(2), "0.5 on 4-5");
  assertEquals(await placeOf(4), "0.5 on 0-2 7");
});

Deno.test("tasks with no node count spread over what is free, and fill each node in turn", async () => {
  // 10 tasks take 3 + 4 + 3 CPUs, which leaves 1 on node 2.
  const jobs = [on(0, 1), { cpus: 10 }, {}];
  assertEquals((await placesOf({ jobs })).slice(1), ["0.5 on 0-2", "0.5 on 2"]);
});

Deno.test("a job with a node count passes over nodes too full to be of use", async () => {
  const jobs = [on(0, 3), on(1, 3), { nodes: 2, cpus: 6 }];
  assertEquals((await placesOf({ jobs }))[2], "0.5 on 2-3");
});

Deno.test("light nodes go first, and LLN takes the least loaded", async () => {
  const weighted = machineOf("NodeName=n0 CPUs=4 Weight=9\nNodeName=n1 CPUs=4");
  assertEquals(await placesOf({ machine: weighted, jobs: [{}] }), ["0.5 on 1"]);
  const spread = await placesOf({
    machine: `${FOUR_NODES} LLN=YES`,
    jobs: [{ cpus: 2 }, {}, {}, {}, {}],
  });
  assertEquals(spread, [0, 1, 2, 3, 1].map((node) => `0.5 on ${node}`));
});

Deno.test("memory keeps jobs apart only where it is counted", async () => {
  const machine = machineOf("NodeName=n0 CPUs=4 RealMemory=8000");
  const jobs = [{ options: "--mem=5000" }, { cpus: 2, options: "--mem-per-cpu=2000" }];
  assertEquals(await startsOf({ machine, jobs }), [0.5, 0.5]);
  const conf = "SelectTypeParameters=CR_Core_Memory";
  assertEquals(await startsOf({ conf, machine, jobs }), [0.5, 101]);
  // With no default, a job that asks for none has all of it.
  assertEquals(await startsOf({ conf, machine, jobs: [{}, {}] }), [0.5, 101]);
  assertEquals(
    await startsOf({ conf: `${conf}\nDefMemPerCPU=3000`, machine, jobs: [{}, {}, {}] }),
    [0.5, 0.5, 101],
  );
});

Deno.test("MaxMemPerCPU gives a job more CPUs", async () => {
  const machine = machineOf("NodeName=n0 CPUs=4 RealMemory=8000");
  const conf = "SelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\nMaxMemPerCPU=1000";
  const jobs = [{ options: "--mem-per-cpu=3000" }, {}, {}];
  assertEquals(await startsOf({ conf, machine, jobs }), [0.5, 0.5, 101]);
});

Deno.test("GPUs are counted, and their type and features choose the nodes", async () => {
  const machine = machineOf(`NodeName=n0 CPUs=4 Features=old
NodeName=n1 CPUs=4 Gres=gpu:v100:2 Features=old,ib
NodeName=n2 CPUs=4 Gres=gpu:a100:1 Features=new,ib`);
  const jobs = ["--gres=gpu:a100:1", "--gres=gpu:2", "-C ib&new", "--gres=gpu:1"]
    .map((options) => ({ options }));
  assertEquals(await placesOf({ machine, jobs }), ["0.5 on 2", "0.5 on 1", "0.5 on 2", "101 on 1"]);
});

Deno.test("a job is given whole CPUs, cores, sockets or nodes", async () => {
  const machine = machineOf("NodeName=n0 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2");
  const jobs = Array.from({ length: 9 }, () => ({}));
  const units = {
    "SelectTypeParameters=CR_CPU": 8,
    "SelectTypeParameters=CR_Core": 4,
    "SelectTypeParameters=CR_Socket": 2,
    "SelectType=select/linear": 1,
  };
  for (const [conf, count] of Object.entries(units)) {
    const starts = await startsOf({ conf, machine, jobs });
    assertEquals(starts.filter((start) => start === 0.5).length, count, conf);
  }
});

Deno.test("an exclusive job needs an empty node, and keeps it", async () => {
  const machine = machineOf("NodeName=n0 CPUs=4");
  assertEquals(await startsOf({ machine, jobs: [{}, { options: "--exclusive" }, {}] }), [
    0.5,
    101,
    201.5,
  ]);
});

Deno.test("MaxCPUsPerNode holds for all the jobs of a partition together", async () => {
  const machine = `${machineOf("NodeName=n0 CPUs=4")} MaxCPUsPerNode=2\nPartitionName=gpu Nodes=n0`;
  assertEquals(await startsOf({ machine, jobs: [{}, {}, { partition: "gpu" }, {}] }), [
    0.5,
    0.5,
    0.5,
    101,
  ]);
});

Deno.test("under a tree, a job stays below the lowest switch that has room", async () => {
  using folder = new TemporaryFolder();
  const machine = machineOf("NodeName=n[0-7] CPUs=4");
  writeSite(folder, {
    conf: "TopologyPlugin=topology/tree",
    machine,
    jobs: [on(0, 4), wide(4), wide(1)],
  });
  folder.write(
    "topology.conf",
    `SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n[2-3]\nSwitchName=left Switches=a,b
SwitchName=c Nodes=n[4-5]\nSwitchName=d Nodes=n[6-7]\nSwitchName=right Switches=c,d
SwitchName=top Switches=left,right\n`,
  );
  const { jobResults } = await batch({ site: folder.path, jobResults: true });
  assertEquals(jobResults.map(({ hosts }) => hosts), [[0], [4, 5, 6, 7], [1]]);
});

Deno.test("a constraint is read from left to right, with parentheses", () => {
  const cases = {
    "a": true,
    "a&c": false,
    "a,b": true,
    "c|b": true,
    "a|b&c": false,
    "a|(b&c)": true,
    "(c|d)&a": false,
    "[c|a]&b": true,
    "[a*2&c*4]": true,
    "a*2": true,
  };
  for (const [constraint, holds] of Object.entries(cases)) {
    assertEquals(hasFeatures(constraint, ["a", "b"]), holds, constraint);
  }
});

Deno.test("a range of nodes, or --spread-job, takes as many as are free and waits for no more", async () => {
  const placeOf = async (job) => (await placesOf({ jobs: [wide(1), job] }))[1];
  assertEquals(await placeOf({ cpus: 4 }), "0.5 on 1");
  assertEquals(await placeOf({ cpus: 4, options: "-N 1-2" }), "0.5 on 1-2");
  assertEquals(await placeOf({ cpus: 4, options: "-N 2-4" }), "0.5 on 1-3");
  assertEquals(await placeOf({ cpus: 2, options: "--spread-job" }), "0.5 on 1-2");
});
