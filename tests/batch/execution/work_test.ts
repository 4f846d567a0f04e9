import { assertEquals, assertStringIncludes } from "@std/assert";
import { Bench, delay, each, sequence } from "./support.ts";

const SPREAD = { generation_strategy: "DefinedAmountsSpreadUniformly" };
const PROFILES = {
  wait: delay(1),
  compute: each(300, 0),
  talk: each(0, 100),
  matrix: { type: "parallel", cpu: [100, 200], com: [0, 500, 0, 0] },
  total: { type: "parallel_homogeneous_total", cpu: 0, com: 600 },
  total5: { type: "ParallelTaskHomogeneousProfile", cpu: 600, com: 1200, ...SPREAD },
  dump: { type: "parallel_homogeneous_pfs", bytes_to_read: 100, bytes_to_write: 200 },
  dump5: { type: "ParallelTaskOnStorageHomogeneousProfile", bytes_to_write: 200, ...SPREAD },
  fast: { type: "parallel_homogeneous_pfs", bytes_to_read: 100, storage: "fast" },
  stage: { type: "data_staging", size: 700, direction: "hpst_to_lcst" },
  steps: sequence(["compute", "wait"], 2),
  ioSteps: sequence(["dump", "wait"]),
  ioTwice: sequence(["dump", "dump"]),
};

Deno.test("a parallel task lasts as long as its busiest core or link", () => {
  using bench = new Bench(PROFILES);
  assertEquals(bench.seconds("compute", "0-2"), 3);
  // Each link carries 100 bytes to and from each of two peers.
  assertEquals(bench.seconds("talk", "0-2"), 4);
  assertEquals(bench.seconds("matrix", "0-1"), 5);
});

Deno.test("executors that are mapped to one host share its cores", () => {
  using bench = new Bench(PROFILES);
  // 3 × 300 flops on two cores.
  assertEquals(bench.seconds("compute", "1 3", { mapping: [1, 1, 0, 1] }), 4.5);
});

Deno.test("totals are divided by the hosts given, and by their pairs in version 5", () => {
  using bench = new Bench(PROFILES);
  // 600 / 3 and 1200 / 6 bytes per pair, four pairs on each link.
  assertEquals(bench.seconds("total", "0-2", { res: 1 }), 8);
  assertEquals(bench.seconds("total5", "0-2", { res: 1 }), 8);
  assertEquals(bench.seconds("total5", "0"), 6);
});

Deno.test("storage traffic meets on the storage host's link", () => {
  using bench = new Bench(PROFILES);
  assertEquals(bench.seconds("dump", "0-1"), 6);
  assertEquals(bench.seconds("dump5", "0-3"), 2);
  assertEquals(bench.seconds("fast", "0-2", { storage: { fast: 4 } }), 3);
  assertEquals(bench.seconds("stage", "4-5"), 7);
});

Deno.test("an IO job's flops go on the same core as the job's", () => {
  using bench = new Bench(PROFILES);
  // Host 1 computes 300 + 300.
  assertEquals(bench.seconds("compute", "0-1", { io: ["compute", "1-2"] }), 6);
});

Deno.test("an IO job goes with a mapping and a storage mapping", () => {
  using bench = new Bench(PROFILES);
  // Four hosts read 100 bytes each from host 4, while host 0 computes 2 × 300 on two cores.
  assertEquals(
    bench.seconds("compute", "0", { mapping: [0, 0], storage: { fast: 4 }, io: ["fast", "0-4"] }),
    4,
  );
});

Deno.test("an IO sequence follows the job's through its repeats", () => {
  using bench = new Bench(PROFILES);
  assertEquals(bench.seconds("steps", "0-1", { io: ["ioSteps", "0-1 5"] }), 2 * (6 + 1));
});

Deno.test("a placement that does not suit the profile is named with both values", () => {
  using bench = new Bench(PROFILES);
  for (
    const [placement, fault] of [
      [["wait", "0-2", { res: 2 }], "asks for 2 hosts, but is given 3 (0-2)"],
      [["total", "", { res: 2 }], "is given none"],
      [["wait", "0", { res: 3, mapping: [0, 0] }], "asks for 3 hosts, but its mapping has 2"],
      [["wait", "0-1", { mapping: [0, 2] }], "executor 1 at position 2"],
      [["steps", "3-4"], 'profile "compute" computes on host 4 (hpst_host)'],
      [["fast", "0"], "2 storage hosts, none of that name"],
      [["fast", "0", { storage: { slow: 4 } }], 'has only "slow"'],
      [["fast", "0", { storage: { fast: 1 } }], "gives host 1, and the storage hosts are 4 to 5"],
      [["compute", "0", { io: ["matrix", "0-2"] }], "has 2 executors, but is given 3"],
      [
        ["steps", "0", { io: ["dump", "0"] }],
        'a sequence of 2, but its IO profile "dump" is one parallel task',
      ],
      [["steps", "0", { io: ["ioTwice", "0"] }], "only a parallel task can take the work"],
      [["compute", "0", { io: ["wait", "0"] }], "is of type delay"],
    ]
  ) assertStringIncludes(bench.fault(...placement), fault);
});
