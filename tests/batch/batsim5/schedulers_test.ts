/** Schedulers of Batsim 5 in other processes, and their recordings. */

import { assertEquals, assertStringIncludes } from "@std/assert";
import { PYTHON } from "../../support/peers.ts";
import { run } from "../../support/process.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { assertEnds, spawnBatch, testWithZmq } from "../protocol/support.ts";

const FCFS = inProject("fixtures/examples/edc-fcfs.c");
const RECORDING = inProject("fixtures/recordings/three-jobs-batsim5-v1.jsonl");

/** Job 2 waits for job 1, and job 3 is wider than the machine. */
function assertFirstComeFirstServed(jobs: string): void {
  const rows = jobs.trim().split("\n").slice(1).map((row) => row.split(","));
  const byId = Object.fromEntries(rows.map((row) => [row[0], row]));
  assertEquals([byId[1]![8], byId[2]![8], byId[3]![7]], ["0.000000", byId[1]![10], "REJECTED"]);
}

async function build(folder: TemporaryFolder, compiler: string, source: string): Promise<string> {
  const library = folder.file("my {endpoint}'s.so");
  const { stderr } = await run([compiler, "-g", "-shared", "-fPIC", source, "-o", library]);
  assertEquals(stderr, "");
  return library;
}

testWithZmq(
  "a scheduler on a socket is recorded as version 1 was, which plays back",
  async (folder) => {
    const command = `${PYTHON} "${inProject("fixtures/examples/edc-fcfs.py")}" {endpoint}`;
    const flags = [
      "-s",
      "{endpoint}",
      "",
      "--scheduler-cmd",
      command,
      "--record-decisions",
      "saved",
    ];
    await assertEnds(spawnBatch(folder, flags), 0);
    assertFirstComeFirstServed(folder.read("out/jobs.csv"));
    assertEquals(folder.read("saved"), Deno.readTextFileSync(RECORDING));
    await assertEnds(spawnBatch(folder, ["--scheduler", RECORDING, "-e", "again-"]), 0);
    assertEquals(folder.read("again-jobs.csv"), folder.read("out/jobs.csv"));
    const other = spawnBatch(folder, ["--scheduler", RECORDING, "--mmax", "3"]);
    await assertEnds(other, 3, "differs from the recording", "host_number");
    assertEquals(folder.list("out"), ["jobs.csv", "partial"]);
  },
);

testWithBinary("Ctrl-C before the scheduler's hello stops the run and leaves no file", async () => {
  using folder = new TemporaryFolder();
  const flags = ["-s", "{endpoint}", "", "--scheduler-cmd", "echo begun {endpoint}; sleep 100"];
  await using batch = spawnBatch(folder, flags);
  await batch.waitFor("begun");
  batch.kill("SIGINT");
  await assertEnds(batch, 130, "(interrupted): the scheduler's hello is awaited");
  assertEquals(folder.list("out"), []);
});

testWithBinary("what a library prints stays out of the result of --json", async () => {
  using folder = new TemporaryFolder();
  const source = folder.write(
    "chatty.c",
    `#include "${FCFS}"
    __attribute__((constructor)) static void greet(void) { puts("chatter"); }`,
  );
  const flags = ["-l", await build(folder, "cc", source), "", "--json"];
  const { stdout } = await assertEnds(spawnBatch(folder, flags), 0, "chatter");
  assertEquals(JSON.parse(stdout).jobs.total, 3);
}, ["cc"]);

testWithBinary("a message names the flag as Batsim 5 has it", async () => {
  using folder = new TemporaryFolder();
  const flags = ["-r", "absent", "storage", "--scheduler", "fcfs"];
  await assertEnds(spawnBatch(folder, flags), 2, '--add-role: No host "absent"');
});

testWithBinary("a sweep runs a library, and again once it has changed", async () => {
  using folder = new TemporaryFolder();
  const library = await build(folder, "cc", FCFS);
  const args = ["-w", inProject("fixtures/recordings/three-jobs.json"), "-l", library, "{text}"];
  const matrix = { "--hosts": [4], text: ["", "-x"] };
  folder.write("c.json", JSON.stringify({ command: "batch", args, matrix }));
  const sweep = async (...flags: string[]) => {
    const outcome = await runProny(["sweep", "c.json", "-o", "o", ...flags], { cwd: folder.path });
    return outcome.stdout + outcome.stderr;
  };
  assertStringIncludes(await sweep(), "2 runs: 2 ok");
  assertFirstComeFirstServed(folder.read(`o/runs/${folder.list("o/runs")[0]}/out/jobs.csv`));
  Deno.writeTextFileSync(library, "\n", { append: true });
  assertStringIncludes(await sweep("--dry-run"), "2 of 2 to do");
}, ["cc"]);

testWithBinary("a library that goes wrong shows its own frames, and the run ends", async (test) => {
  using folder = new TemporaryFolder();
  const library = await build(folder, "c++", inProject("tests/batch/batsim5/faulty.cpp"));
  for (
    const [fault, status, ...texts] of [
      ["segfault", 1, "#0 plan(char const*) at", "faulty.cpp:12", "killed by SIGSEGV at date 0"],
      ["throw", 1, "what():  no plan", "faulty.cpp:11", "killed by SIGABRT"],
      ["deinit", 1, "batsim_edc_deinit at", "killed by SIGSEGV after the end"],
      ["return", 1, "batsim_edc_take_decisions returned 7"],
      ["binary", 2, "binary form", '{"format_json": true}'],
    ] as const
  ) {
    await test.step(fault, async () => {
      const flags = ["-l", library, fault, "--crash-dir", "crashes"];
      await assertEnds(spawnBatch(folder, flags), status, ...texts);
    });
  }
  assertEquals(folder.list("crashes").filter((name) => name.endsWith(".btr")).length, 3);
}, ["c++", "addr2line"]);

testWithBinary("gdb attaches at the brake, where the library's functions are known", async () => {
  using folder = new TemporaryFolder();
  const library = await build(folder, "cc", FCFS);
  const hold = folder.write("hold", "");
  const batch = spawnBatch(folder, ["-l", library, "", "--brake", "hold"]);
  await batch.waitFor(/gdb -p \d+\n/);
  const [, pid] = /gdb -p (\d+)/.exec(batch.stderr)!;
  const commands = ["break submit", `shell rm '${hold}'`, "continue", "backtrace 2", "detach"];
  const { stdout } = await run([
    "gdb",
    "-batch",
    "-p",
    pid!,
    ...commands.flatMap((it) => ["-ex", it]),
  ]);
  assertStringIncludes(stdout, "in batsim_edc_take_decisions");
  await assertEnds(batch, 0);
  assertFirstComeFirstServed(folder.read("out/jobs.csv"));
}, ["cc", "gdb"]);
