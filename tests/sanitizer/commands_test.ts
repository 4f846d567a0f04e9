import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BatchFolder, INPUTS } from "../cli/batch_support.ts";
import { LARGE, writeInputs } from "../mpi/slow_cluster.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

function replayIn(folder, ranks, flags = [], env = {}) {
  const { platform, trace } = writeInputs(folder, ranks);
  return runProny(["replay", "-p", platform, ...flags, trace], { env });
}

const WAITS_TWICE = ["send 1 7 8", "irecv 0 7 8; wait 0 1 7; wait 0 1 7"];

testWithBinary("flags and variables turn checks on and suppress findings", async () => {
  using folder = new TemporaryFolder();
  const ON = { PRONY_SANITIZE: "1" };
  for (
    const [flags, env, expected, words] of [
      [[], { PRONY_SANITIZE: "0" }, 0, ""],
      [["--sanitize"], { PRONY_SANITIZE: "0" }, 3, "double-wait"],
      [[], ON, 3, "double-wait"],
      [["--suppress", "truncation,double-wait"], ON, 0, ""],
      [[], { ...ON, PRONY_SUPPRESS: "double-wait" }, 0, ""],
      [["--suppress", "truncation"], { ...ON, PRONY_SUPPRESS: "double-wait" }, 3, "double-wait"],
      [["--suppress", "double_wait"], {}, 2, 'did you mean "double-wait"?'],
      [[], { PRONY_SANITIZE: "yes" }, 2, "PRONY_SANITIZE: Cannot read"],
    ]
  ) {
    const { status, stderr } = await replayIn(folder, WAITS_TWICE, flags, env);
    assertEquals(status, expected, stderr);
    assertStringIncludes(stderr, words);
  }
});

testWithBinary("prony crashes groups reports by finding and line", async () => {
  using folder = new TemporaryFolder();
  const twice = await replayIn(folder, WAITS_TWICE, ["--sanitize"]);
  const stuck = await replayIn(folder, [`send 1 0 ${LARGE}`, `send 0 0 ${LARGE}`]);
  folder.write("logs/a.log", twice.stderr);
  folder.write("logs/b.log", twice.stderr.replaceAll("n1", "n7"));
  folder.write("logs/c.log", stuck.stderr);
  const { stdout } = await runProny(["crashes", folder.file("logs")]);
  assertMatch(stdout, /\b2 .*PronySanitizer: double-wait[^]*wait at \S*trace.txt:4/);
  assertMatch(stdout, /\b1 .*PronySanitizer: deadlock[^]*send at \S*trace.txt:1/);
});

/** Line 3 starts a job, and line 4 is what the scheduler does once it has ended. */
function runPlugIn(folder, afterwards, ...flags) {
  const source = `export default function (cluster) {
    return {
      onSubmitted(job) { cluster.start(job, [0]); },
      onCompleted(job) { ${afterwards}; },
    };
  }`;
  return folder.run(...INPUTS, "--scheduler", folder.write("mine.ts", source), ...flags);
}

for (
  const [name, wrong] of [
    ["use-after-release", "cluster.start(job, [1])"],
    ["double-release", "cluster.reject(job)"],
    ["double-release", 'cluster.setJobState(job, "COMPLETED_FAILED")'],
  ]
) {
  testWithBinary(`${wrong} for a job that has ended is a ${name}`, async () => {
    using folder = new BatchFolder();
    const { status, stderr } = await runPlugIn(folder, wrong, "--sanitize");
    assertEquals(status, 3);
    assertMatch(stderr, new RegExp(`^SUMMARY: PronySanitizer: ${name} \\S*mine.ts:4 `, "m"));
    assertMatch(stderr, /job w0!1 previously ended and released host 0 \(on a at 20\.000000/);
    assertMatch(stderr, /job w0!1 started on host 0 \(on a .*\n +#0 \S+ \S*mine.ts:3\n\n/);
    assertMatch(stderr, /created by its submission .*\n +#0 workload w.json:1/);
  });
}

testWithBinary("a late kill is legal, and a suppressed second release is ignored", async () => {
  using folder = new BatchFolder();
  for (
    const [afterwards, ...flags] of [
      ["cluster.kill(job)", "--sanitize"],
      ["cluster.reject(job)", "--suppress", "double-release"],
    ]
  ) {
    const { status, stderr } = await runPlugIn(folder, afterwards, ...flags);
    assertEquals([status, stderr], [0, ""]);
    assertStringIncludes(folder.rows("out_jobs.csv").join(), "COMPLETED_SUCCESSFULLY");
    assertEquals(folder.totals().nb_jobs_finished, 1);
  }
});

testWithBinary("an illegal decision is always found, and --sanitize adds its line", async () => {
  using folder = new BatchFolder([{}, {}]);
  const plain = await runPlugIn(folder, "", "--suppress", "double-release");
  assertEquals(plain.status, 3);
  assertStringIncludes(plain.stderr, "host 0 is busy with w0!1");
  assert(!plain.stderr.includes("mine.ts"));
  const { stderr } = await runPlugIn(folder, "", "--sanitize");
  assertMatch(stderr, /^SUMMARY: PronySanitizer: illegal-decision \S*mine.ts:3 /m);
});

testWithBinary("the ranks of an MPI job are checked as in a replay", async () => {
  using folder = new BatchFolder();
  folder.write("list", "r0\nr1\n");
  folder.write("r0", "0 send 1 0 100\n");
  const jobs = [{ id: 1, subtime: 0, res: 2, profile: "mpi" }];
  const profiles = { mpi: { type: "smpi", trace: "list" } };
  folder.write("w.json", JSON.stringify({ nb_res: 2, jobs, profiles }));
  for (
    const [actions, expected, words] of [
      ["1 recv 0 0 100", 0, /^$/],
      ["1 recv 0 0 99", 3, /: truncation[^]*rank 1 of job w0!1 .*on b .*\n +#0 recv \S*r1:1/],
      ["1 recv 0 5 100", 3, /: deadlock[^]*rank 1 of job w0!1 waits .*\n +#0 recv \S*r1:1/],
      ["1 recv 0 0 100\n1 bcast 8 1", 3, /: collective-mismatch[^]*rank 0 of job w0!1 finishes/],
    ]
  ) {
    folder.write("r1", `${actions}\n`);
    const { status, stderr } = await folder.run(...INPUTS, "--scheduler", "fcfs");
    assertEquals(status, expected, stderr);
    assertMatch(stderr, words);
  }
});
