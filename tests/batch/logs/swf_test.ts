import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { generatedLog } from "../../support/generated_log.ts";
import { inProject } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { jobsOf, read, reasons, swf, swfLine } from "./support.ts";

Deno.test("limits and run times of 0 are adjusted, and each change is counted", () => {
  const text = swf("", {}, { run: 60 }, { run: 61.5 }, { run: 0 }, { run: 0, limit: -1 });
  const log = read(text);
  assertEquals(jobsOf(log).map((job) => job.slice(3)), [
    [10, 60],
    [60, 60.001],
    [61.5, 60],
    [0.001, 60],
    [0.001, 0.002],
  ]);
  assertEquals(log.adjustedCount, 4);
  assertEquals(reasons(log, "adjusted"), {
    "ran exactly to its limit": [1, 2],
    "ran past its limit": [1, 3],
    "run time of 0": [2, 4],
    "no limit": [1, 5],
  });
  assertEquals(jobsOf(read(text, { allowOverrun: true }))[2], [3, 0, 1, 61.5, 61.501]);
});

Deno.test("a row that cannot be simulated is skipped with its reason", () => {
  const jobs = [
    { status: 0 },
    { status: 5 },
    { run: -1 },
    { given: -1 },
    { submit: -1 },
    { run: 0, given: -1, asked: 4, status: 5 },
    { run: "1,5" },
    { given: 1e10 },
    { id: 1, status: 0 },
  ];
  const log = read(`${swf("", ...jobs)}10 0 0 5`);
  assertEquals([log.ledger.readCount, jobsOf(log).map(([id]) => id)], [10, [1, 2]]);
  assertEquals(reasons(log, "skipped", "unreadable"), {
    "no run time": [1, 3],
    "no size": [1, 4],
    "no submit time": [1, 5],
    "cancelled before it started": [1, 6],
    "field 4 (run time) is not a time": [1, 7],
    "field 5 (processors given) is not a count": [1, 8],
    "the same as an earlier row": [1, 9],
    "fewer than 18 fields": [1, 10],
  });
});

Deno.test("sizes are those asked, or those given, in processors or whole nodes", () => {
  const jobs = [{ given: 8, asked: 5 }, { given: 3, asked: -1 }];
  const text = swf("; MaxNodes: 4\n;MaxProcs:\t16 (8 8)\n", ...jobs);
  const sizes = (options) => {
    const log = read(text, options);
    return [log.machine.hostCount, ...log.rows.map((row) => row.hostCount)];
  };
  assertEquals(sizes({}), [16, 5, 3]);
  assertEquals(sizes({ jobSize: "given" }), [16, 8, 3]);
  assertEquals(sizes({ hostUnit: "node" }), [4, 2, 1]);
  assertEquals(sizes({ hostUnit: "node", nodeSize: 2 }), [8, 3, 2]);
  assertThrows(() => read(swf("", ...jobs), { hostUnit: "node" }), InputError, "--node-size");
  assertEquals(read(swf("; MaxNodes: 4\n", ...jobs)).machine.hostCount, 8);
  assertEquals(read(swf("; MaxNodes: 9\n", ...jobs)).machine.hostCount, 9);
});

Deno.test("a log without waits has the machine of its header, or none", () => {
  for (const wait of [-1, 0]) {
    const jobs = [16, 8, 16, 4].map((given) => ({ given, wait }));
    assertEquals(read(swf("; MaxNodes: 16\n", ...jobs)).machine.hostCount, 16);
  }
  const jobs = [{ given: 16, wait: -1 }, { given: 8, wait: -1 }];
  for (const header of ["", "; MaxNodes: 4\n"]) {
    assertThrows(() => read(swf(header, ...jobs)).machine, InputError, "add --hosts N");
  }
  assertEquals(read(swf("", jobs[0], { ...jobs[1], submit: 10 })).machine.hostCount, 16);
  // The two jobs that are known to have run together hold 6 + 6.
  const dated = [{ given: 6, wait: 1 }, { given: 6 }, jobs[1]];
  assertEquals(read(swf("; MaxNodes: 8\n", ...dated)).machine.hostCount, 12);
});

Deno.test("a log that has lost many rows to damage is refused", () => {
  const log = (whole, damaged) =>
    read(swf("", ...Array(whole).fill({}), ...Array(damaged).fill({ run: "1,5" })));
  assertEquals([log(1, 10).rows.length, log(209, 11).rows.length], [1, 209]);
  assertThrows(() => log(208, 11), InputError, ":209: Cannot use 11 rows of this SWF log");
});

Deno.test("the peak use is the largest sum of sizes at any second", () => {
  for (let seed = 0; seed < 50; seed++) {
    const random = new Random(seed), used = new Array(60).fill(0);
    const jobs = Array.from({ length: 12 }, () => {
      const [submit, wait, run, given] = [30, 9, 9, 8].map((most) => random.integer(1, most));
      for (let second = 0; second < run; second++) used[submit + wait + second] += given;
      return { submit, wait, run, given };
    });
    assertEquals(read(swf("", ...jobs)).machine.hostCount, Math.max(...used), `seed ${seed}`);
  }
});

Deno.test("a preempted job counts once, and an exit code makes no part", () => {
  const parts = [{ id: 1, run: 4, status: 2 }, { id: 1, submit: -1, run: 6, status: 3 }];
  for (const header of ["; Preemption: Double\n", ""]) {
    assertEquals(jobsOf(read(swf(header, { id: 1, run: 11 }, ...parts))), [[1, 0, 1, 11, 60]]);
  }
  assertEquals(jobsOf(read(swf("; Preemption: Yes\n", ...parts))), [[1, 0, 1, 10, 60]]);
  assertEquals(read(swf("", { status: 2 }, { status: 3 }, { status: 137 })).rows.length, 3);
});

Deno.test("ties keep the file's order, ids are kept apart, and calendar dates start at 0", () => {
  const at = (id, seconds) => ({ id, submit: 1356996147 + seconds });
  const log = read(swf("", at(9, 5), at(10, 5), at(0, 5), at(9, 0.1), at(-1, 0)));
  assertEquals(jobsOf(log).map((job) => job.slice(0, 2)), [
    ["line5", 0],
    ["9~2", 0.1],
    [9, 5],
    [10, 5],
    [0, 5],
  ]);
});

Deno.test("blanks, line ends, comments and further columns change nothing", () => {
  const line = swfLine({ id: 7, submit: "1e2", run: 12.25 }).trim();
  for (
    const text of [
      `\ufeff; é\r\n\r\n  ${line.replaceAll(" ", " \t")}  \r\n \r\n`,
      `; sacct -o JobID,Submit,Elapsed\r${line}\r; end`,
      `${line} {12,13} q_1d 1:ppn=12`,
    ]
  ) {
    const log = read(text);
    assertEquals([log.ledger.readCount, jobsOf(log)], [1, [[7, 100, 1, 12.25, 60]]]);
  }
});

Deno.test("JSON is left alone, and what is no log is refused", () => {
  assertEquals(read('\ufeff\n {"jobs": []}'), undefined);
  assertEquals(read('{"nb_res": 1, "jobs": [{"job_id": 1}]}'), undefined);
  for (
    const [text, words] of [
      ["", "The log is empty"],
      ["\ufeff \r\n", "The log is empty"],
      ["; MaxProcs: 4\n", "no job to simulate: it has a header and no rows"],
      [swf("", { run: -1 }), "every row is skipped, 1 no run time (line 1, job 1)"],
      ['{"meta": {"plugin": {}}, "jobs": []}', "sacct --json or --yaml: export"],
      ['{\n "jobs": [{"account": "a", "job_id": 11}]}', "sacct --parsable2"],
      ["jobs:\n- account: a\n  job_id: 11\n", "sacct --parsable2"],
      [swf("; UnixStartTime: 1\n", {}) + swf("; UnixStartTime: 9\n", {}), ":3: A second log"],
    ]
  ) assertThrows(() => read(text), InputError, words);
  assertThrows(() => read("hello\n"), InputError, "site.log: This is no Batsim workload");
  assertThrows(() => read("1 2 3 4 5 6\n"), InputError, "site.log:1: Cannot use any row");
});

Deno.test("the shipped log is the generated one", () => {
  const shipped = Deno.readTextFileSync(inProject("fixtures/examples/site.swf"));
  assertEquals(shipped, [...generatedLog(400)].join(""));
});
