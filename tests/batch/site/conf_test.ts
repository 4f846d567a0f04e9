import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/mod.ts";
import { TIME, TRES, TRES_WEIGHTS } from "../../../lib/batch/site/values.ts";
import { readConf, readSite, TWO_NODES } from "./support.ts";

Deno.test("a time has Slurm's six forms, of which a bare number is minutes", () => {
  const texts = ["7", "1:30", "2:00:05", "0-4", "1-2:30", "1-00:00:01", "INFINITE", "4h"];
  assertEquals(texts.map(TIME.read), [420, 90, 7205, 14_400, 95_400, 86_401, Infinity, undefined]);
});

Deno.test("a time is whole seconds, so that a job may ask for exactly the limit", () => {
  for (let minutes = 0; minutes < 120; minutes++) {
    const text = `${Math.floor(minutes / 60)}:${minutes % 60}`;
    assertEquals(
      [text, `${text}:00`, `0-${text}`].map(TIME.read),
      [1, 60, 60].map((it) => it * minutes),
    );
  }
});

Deno.test("a QOS's grace time is in seconds, unless it is written as a time", () => {
  const graceOf = (text) =>
    readSite({}, { set: [`qos.normal.GraceTime=${text}`] }).site.qos[0].graceSeconds;
  assertEquals(["90", "00:01:30"].map(graceOf), [90, 90]);
});

Deno.test("memory is in MiB, and a weight for a GiB is 1024 times less for each", () => {
  assertEquals([...TRES.read("CPU=1K,mem=2G,node=-1")], [["cpu", 1024], ["mem", 2048]]);
  assertEquals([...TRES_WEIGHTS.read("Mem=0.5G,GRES/gpu=.5")], [["mem", 1 / 2048], [
    "gres/gpu",
    0.5,
  ]]);
});

Deno.test("slurm.conf reads as sites write it", () => {
  const { nodes, partitions, parameters } = readConf(
    "prioritymaxage = 14-0  # two weeks\r\n" +
      "SchedulerParameters==bf_window=60,\\\r\nmax_job_bf=9,defer\r\n" +
      "PartitionName=DEFAULT MaxTime=30 Priority=5\n" +
      "PartitionName=fat Nodes=large,r1n01 Shared=EXCLUSIVE\n" +
      "include /etc/slurm/nodes.conf\n" +
      "NodeSet=large Feature=big\n",
    {
      "nodes.conf": "NodeName=DEFAULT RealMemory=100 Weight=3\nNodeName=DEFAULT Procs=8\n" +
        "NodeName=r[1-2]n[01-02] weight= 4\nNodeName=later State=FUTURE\n" +
        'NodeName=b Features="big,ib" Gres=gpu:a100:2(S:0,1),gpu:v100:1,nvme:1 MemSpecLimit=10\n',
    },
  );
  assertEquals(nodes.map(({ name }) => name), ["r1n01", "r1n02", "r2n01", "r2n02", "b"]);
  assertEquals([nodes[0].cores, nodes[0].memory, nodes[0].weight], [8, 100, 4]);
  assertEquals([nodes[4].memory, nodes[4].gpus, nodes[4].gpuTypes], [90, 3, ["a100", "v100"]]);
  const [{ nodes: members, maxSeconds, priorityTier, priorityJobFactor, isExclusive }] = partitions;
  assertEquals([members, maxSeconds, isExclusive], [[0, 4], 1800, true]);
  assertEquals([priorityTier, priorityJobFactor], [5, 5]);
  assertEquals(parameters.priority.maxAgeSeconds, 14 * 86_400);
  const { backfill } = parameters;
  assertEquals([backfill.windowSeconds, backfill.maxJobsTested], [3600, 9]);
});

Deno.test("CPUs counts threads, unless it equals the number of cores", () => {
  const sizeOf = (words) => {
    const [node] = readConf(`NodeName=n ${words}\nPartitionName=p Nodes=n`).nodes;
    return [node.cores, node.threadsPerCore];
  };
  const layout = "Sockets=2 CoresPerSocket=3 ThreadsPerCore=2";
  assertEquals(sizeOf(layout), [12, 2]);
  assertEquals(sizeOf(`CPUs=6 ${layout}`), [6, 1]);
  assertEquals(sizeOf(`CoreSpecCount=1 ${layout}`), [10, 2]);
  assertEquals(sizeOf("CPUs=8 ThreadsPerCore=2"), [8, 2]);
  assertEquals(sizeOf("Boards=2 SocketsPerBoard=2 CoresPerSocket=5"), [20, 1]);
});

Deno.test("what bears on scheduling and is not modelled is listed, and nothing else", () => {
  const { omissions } = readConf(
    `${TWO_NODES}SlurmctldPort=1\nSuspendTime=1\nCompleteWait=0\nPriorityWieghtAge=1\n` +
      "SchedulerParameters=bf_continue,bf_max_time=5\nPreemptMode=SUSPEND,GANG\n" +
      "PartitionName=two Nodes=n1 OverSubscribe=FORCE:2 AllowGroups=ALL\n",
  );
  assertEquals(omissions.map(({ subject, place }) => `${subject} ${place.line}`), [
    "SuspendTime 6",
    "PreemptMode=GANG 10",
    "PriorityWieghtAge 8",
    "bf_max_time 9",
    "OverSubscribe=FORCE 11",
  ]);
});

Deno.test("a fault of slurm.conf is named with its line", () => {
  const faults = {
    "PartitionName=p Nodes=n3": 'No node is named "n3"',
    "PriorityMaxAge=7 days": "Cannot read what follows PriorityMaxAge",
    "PriorityMaxAge=7d": 'Cannot use "7d" as PriorityMaxAge',
    "SelectType=select/serial": "write one of cons_tres",
    "NodeName=n2": '"n2" is declared twice',
    "Include slurm.conf": "it includes itself",
    "Include /no/such.conf": "copy it beside this one",
  };
  for (const [line, message] of Object.entries(faults)) {
    assertEquals(assertThrows(() => readConf(TWO_NODES + line), InputError, message).place.line, 5);
  }
});
