import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { readWorkload } from "../../../lib/batch/workload/read.ts";
import { TemporaryFolder } from "../../support/prony.ts";

const DELAY = { type: "delay", delay: 1 };
const JOB = { id: 1, subtime: 0, res: 1, profile: "p" };

function read(content, { files = {}, onFault = undefined, warn = () => {} } = {}) {
  using folder = new TemporaryFolder();
  for (const [name, text] of Object.entries(files)) folder.write(name, text);
  const text = typeof content === "string"
    ? content
    : JSON.stringify({ nb_res: 4, jobs: [JOB], profiles: { p: DELAY }, ...content });
  return readWorkload(folder.write("w.json", text), "w0", warn, onFault);
}

function profile(json, options) {
  return read({ jobs: [], profiles: { d: DELAY, p: json } }, options).unusedProfiles.get("p");
}

function faultOf(content, options) {
  return assertThrows(() => read(content, options), InputError).message.replace(
    /^.*?w\.json/,
    "w.json",
  );
}

Deno.test("jobs are submitted by date, then by id as text", () => {
  const jobs = [[2, 5], [10, 5], ["flow0,x", 1], ["w0!7", 9]].map(([id, subtime]) => ({
    ...JOB,
    id,
    subtime,
  }));
  assertEquals(read({ jobs }).jobs.map(({ id }) => id), ["w0!flow0,x", "w0!10", "w0!2", "w0!7"]);
});

Deno.test("a job keeps its unknown fields, and -1 is no walltime", () => {
  const json = { ...JOB, walltime: -1, user: { id: 3 } };
  const [job] = read({ jobs: [json] }).jobs;
  assertEquals([job.json, job.walltimeSeconds], [json, Infinity]);
});

Deno.test("a profile is in use if a job or any sequence names it", () => {
  const workload = read({
    profiles: { a: DELAY, b: DELAY, p: DELAY, s: { type: "composed", seq: ["a"] } },
  });
  assertEquals([...workload.profiles.keys()].sort(), ["a", "p"]);
  assertEquals([...workload.unusedProfiles.keys()], ["b", "s"]);
});

Deno.test("profiles of other versions are forwarded as version 4 spells them", () => {
  const amounts = { cpu: 2, com: 3 },
    spread = { generation_strategy: "DefinedAmountsSpreadUniformly" };
  const pfs = "parallel_homogeneous_pfs";
  const files = { "list": "0.txt\n", "0.txt": "0 m_usage 1 1\n" };
  for (
    const [written, forwarded] of [
      [{ type: "DelayProfile", delay: 2, note: 1 }, { type: "delay", delay: 2, note: 1 }],
      [{ type: "msg_par", cpu: [1], com: [0] }, { type: "parallel", cpu: [1], com: [0] }],
      [{ type: "ParallelTaskProfile", cpu: [1, 2] }, {
        type: "parallel",
        cpu: [1, 2],
        com: [0, 0, 0, 0],
      }],
      [{ type: "ParallelTaskProfile", com: [1, 2, 3, 4] }, {
        type: "parallel",
        cpu: [0, 0],
        com: [1, 2, 3, 4],
      }],
      [{ type: "msg_par_hg", ...amounts }, { type: "parallel_homogeneous", ...amounts }],
      [{ type: "msg_par_hg_tot", ...amounts }, { type: "parallel_homogeneous_total", ...amounts }],
      [{ type: "ParallelTaskHomogeneousProfile", ...amounts, ...spread }, {
        type: "parallel_homogeneous_total",
        ...amounts,
        ...spread,
      }],
      [{ type: "composed", seq: ["d"], nb: 3 }, { type: "composed", seq: ["d"], repeat: 3 }],
      [{ type: "SequentialCompositionProfile", seq: ["d"] }, { type: "composed", seq: ["d"] }],
      [{ type: "msg_par_hg_pfs0", size: 5 }, {
        type: pfs,
        bytes_to_read: 0,
        bytes_to_write: 5,
        storage: "pfs",
      }],
      [{ type: "msg_par_hg_pfs_tiers", size: 5, direction: "from_storage", host: "HPST" }, {
        type: pfs,
        bytes_to_read: 5,
        bytes_to_write: 0,
        storage: "hpst",
      }],
      [{ type: "data_staging", size: 5, direction: "lcst_to_hpst" }, {
        type: "data_staging",
        nb_bytes: 5,
        from: "pfs",
        to: "hpst",
      }],
      [{ type: "TraceReplayProfile", trace_type: "FractionalComputation", filename: "list" }, {
        type: "usage_trace",
        trace: "list",
      }],
    ]
  ) assertEquals(profile(written, { files }).json, forwarded);
});

Deno.test('"nb" repeats a sequence, with a warning since later versions ignore it', () => {
  const warnings = [], warn = (message) => warnings.push(message);
  assertEquals(profile({ type: "composed", seq: ["d"], nb: 3 }, { warn }).repeat, 3);
  assertEquals(warnings.length, 1);
});

Deno.test("every fault is listed with its line when the first does not stop the reading", () => {
  const faults = [];
  read(
    `{"nb_res": 2, "jobs": [
    {"id": 1, "subtime": 0, "res": 1, "profile": "p"},
    {"id": "1", "subtime": -1, "res": 1, "profile": "p"},
    {"id": 3, "subtime": 0, "res": 1.5,
     "walltime": 0, "profile": "q"}],
  "profiles": {
    "p": {"type": "delay", "delay": 1e999},
    "r": {"type": "dealy"},
    "r": {"type": "dealy"}}}`,
    { onFault: (fault) => faults.push(fault.message.replace(/^.*w\.json:/, "")) },
  );
  assertEquals(faults, [
    '7: Profile "p" has Infinity as "delay": give a finite number from 0 up',
    '3: Job "1" has the id of an earlier job: give each job its own',
    '3: Job "1" has -1 as "subtime": give a finite number from 0 up',
    '5: Job 3 names the unknown profile "q", did you mean "p"?',
    '4: Job 3 has 1.5 as "res": give a whole number from 1 to 2147483647',
    '5: Job 3 has 0 as "walltime": give a finite number above 0, or -1 for none',
    '8: Profile "r" has the unknown type "dealy", did you mean "delay"?',
    '9: Profile "r" is defined twice: rename or remove one',
  ]);
});

Deno.test("bad syntax is reported with its line and a fix", () => {
  assertEquals(
    faultOf('{\n"a": 1\n"b": 2}'),
    "w.json:3: Cannot read the JSON: add a comma before this",
  );
  assertEquals(faultOf(""), "w.json:1: Cannot read the JSON: the file is empty");
  assertStringIncludes(faultOf('{\n"a": NaN}'), "w.json:2: Cannot read the JSON: put text");
  assertStringIncludes(faultOf("[".repeat(1e5)), "Cannot read the JSON");
});

Deno.test("what cannot be simulated is refused with its cause", () => {
  const sequence = (seq, repeat = 1) => ({ type: "composed", seq, repeat });
  const chain = Array.from(
    { length: 20000 },
    (_, level) => [`s${level}`, sequence([`s${level + 1}`])],
  );
  const deep = { ...Object.fromEntries(chain), s20000: DELAY };
  for (
    const [content, cause] of [
      ["[]", "The workload is a list of 0"],
      [{ nb_res: undefined }, 'has no "nb_res"'],
      [{ jobs: [null] }, 'Entry 1 of "jobs" is null'],
      [{ jobs: [{ ...JOB, id: "a!b" }] }, 'a text with no "!"'],
      [{ jobs: [JOB, { ...JOB, id: 2 }, JOB] }, "the id of an earlier job"],
      [{ jobs: [{ ...JOB, profile: "constructor" }] }, 'unknown profile "constructor"'],
      [{ jobs: [{ ...JOB, smpi_ranks_to_hosts_mapping: [0, 1] }] }, "maps rank 1 to 1"],
      [{ profiles: { p: sequence(["q"]), q: sequence(["p"]) } }, '"p" -> "q" -> "p"'],
      [{ jobs: [], profiles: deep }, "nest over 200 deep"],
      [
        { jobs: [], profiles: Object.fromEntries(Object.entries(deep).reverse()) },
        "nest over 200 deep",
      ],
      [
        { profiles: { p: sequence(["q"], 1e6), q: sequence(["d"], 1e6), d: DELAY } },
        "1000000000000 steps",
      ],
      [{ profiles: { p: sequence([]) } }, "one profile at least"],
      [
        { profiles: { p: sequence(["q"]), q: { type: "parallel", cpu: [1, 1] } } },
        '"q" has 2 executors',
      ],
      [{ profiles: { p: { type: "parallel", cpu: [1], com: [1, 1] } } }, "give 1 numbers"],
      [{ profiles: { p: { type: "parallel", cpu: [-1], com: [1] } } }, 'has -1 in "cpu"'],
      [{ profiles: { p: { ...DELAY, ret: -1 } } }, 'has -1 as "ret"'],
      [{ profiles: { p: { type: "recv", regex: "a)(b" } } }, "valid regular expression"],
      [{ profiles: { p: { type: "ForkJoinCompositionProfile" } } }, "reserves but does not define"],
      [{ profiles: { p: { type: "smpi", trace: "absent" } } }, "absent: Cannot read the trace"],
    ]
  ) assertStringIncludes(faultOf(content), cause);
});

Deno.test("a faulty usage trace is reported with its own line, before the run", () => {
  const files = { list: "0.txt\r\n", "0.txt": "0 m_usage 1 1\r\n\r\n0 m_usage 50 1" };
  const fault = faultOf({ profiles: { p: { type: "usage_trace", trace: "list" } } }, { files });
  assert(fault.includes('0.txt:3: Cannot read "0 m_usage 50 1"'), fault);
});
