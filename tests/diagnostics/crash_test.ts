import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { run as runProgram } from "../support/process.ts";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import {
  askAndLetResume,
  askForStack,
  cacheOf,
  count,
  HOST,
  Scene,
  type Start,
  TYPESCRIPT_FRAME,
} from "./scene.ts";

const FATAL_SIGNALS = { SIGILL: 4, SIGTRAP: 5, SIGABRT: 6, SIGBUS: 7, SIGFPE: 8, SIGSEGV: 11 };

function heading(pid: number, signal: number): RegExp {
  const address = "0x[0-9a-f]+";
  return new RegExp(
    `^prony:${pid} terminated with signal ${signal} at PC=${address} SP=${address}\\. Backtrace:\n`,
  );
}

async function crashAtBrake(scene: Scene, start?: Start) {
  await using run = await scene.braked(start);
  run.kill("SIGSEGV");
  const outcome = await run.finished;
  assertEquals(outcome.signal, "SIGSEGV");
  return { ...outcome, name: `prony-${run.pid},${HOST}.btr` };
}

testWithBinary("each fatal signal is reported in a private file and on stderr", async () => {
  using scene = new Scene();
  for (const [signal, number] of Object.entries(FATAL_SIGNALS)) {
    await using run = await scene.busy({
      env: { SECRET: "hunter2", SLURM_PROCID: "4", SLURM_JOB_ID: "9" },
    });
    await askAndLetResume(run);
    run.kill(signal as Deno.Signal);
    const outcome = await run.finished;
    assertEquals(outcome.signal, signal);
    const name = `prony-${run.pid},${HOST}.btr`;
    const report = scene.read(name);
    assertMatch(report, heading(run.pid, number));
    assertMatch(report, TYPESCRIPT_FRAME);
    assertStringIncludes(report, `\ncause: ${signal} (`);
    assertStringIncludes(report, "\nformat: 1\n");
    assertStringIncludes(report, `\nlabel: ${HOST}.4\nhost: ${HOST}\nrank: 4\njob: 9\n`);
    assert(!report.includes("hunter2"));
    assertStringIncludes(outcome.stderr, report);
    assertEquals(Deno.statSync(scene.file(name)).mode! & 0o777, 0o600);
  }
});

testWithBinary("a crash in the solver names its functions, files and lines", async () => {
  using scene = new Scene();
  // A signal lands where it may, so this takes a few tries.
  for (let attempt = 0; attempt < 100; attempt++) {
    await using victim = await scene.busy();
    await askForStack(victim);
    await askForStack(victim);
    victim.kill("SIGSEGV");
    await victim.finished;
    const report = scene.read(`prony-${victim.pid},${HOST}.btr`);
    const frame = report.match(/#\d+ (?:[gs]et )?(#?\w+) at (lib\/core\/solver\/\S+\.ts):(\d+)$/m);
    if (!frame) continue;
    const [, name = "", file = "", line = ""] = frame;
    assertStringIncludes(Deno.readTextFileSync(inProject(file)).split("\n")[+line - 1]!, name);
    return;
  }
  throw new Error("No crash was inside the solver");
});

testWithBinary("a real fault in native code is traced to the TypeScript above it", async (test) => {
  using scene = new Scene();
  const library = scene.file("faults.so");
  const source = inProject("tests/diagnostics/faults.c");
  const flags = ["-shared", "-fPIC", "-g", "-O1", "-fno-inline", "-Wall", "-Wextra", "-Werror"];
  assertEquals((await runProgram(["cc", ...flags, source, "-o", library])).stderr, "");
  for (
    const [fault, signal, innermost] of [
      ["write", "SIGSEGV", "write_nowhere"],
      ["overflow", "SIGSEGV", "recurse"],
      ["wild", "SIGSEGV", "fault_with_a_wild_frame_pointer"],
      ["descriptors", "SIGSEGV", "write_nowhere"],
      ["thread", "SIGSEGV", "write_nowhere"],
      ["truncated", "SIGBUS", "read_past_the_end_of_a_file"],
      ["division", "SIGFPE", "flock"],
      ["instruction", "SIGILL", "flock"],
      ["abort", "SIGABRT", undefined],
    ] as const
  ) {
    await test.step(fault, async () => {
      await using run = scene.start("short.trace", {
        before: "ulimit -n 200",
        flags: ["--paje", "t.paje"],
        env: { LD_PRELOAD: library, FAULT: fault },
      });
      assertEquals((await run.finished).signal, signal, run.stderr);
      const report = scene.read(`prony-${run.pid},${HOST}.btr`);
      assertMatch(report, heading(run.pid, FATAL_SIGNALS[signal]));
      if (fault === "write") assertStringIncludes(report, "at address 0x8\n");
      if (fault !== "thread" && fault !== "overflow") {
        assertMatch(report, / claimOutput at lib\/diagnostics\/start\.ts:\d+/);
      }
      if (!innermost) return;
      const offset = report.match(/#0 .*faults\.so\(\+(0x\w+)\)/)?.[1] ?? report;
      const named = await runProgram(["addr2line", "-f", "-e", library, offset]);
      assertEquals(named.stdout.split("\n")[0], innermost);
    });
  }
}, ["addr2line"]);

testWithBinary("functions that V8 still interprets are named, each once and in order", async () => {
  using folder = new TemporaryFolder();
  const program = folder.write(
    "cold.ts",
    `const libc = Deno.dlopen("libc.so.6", { abort: { parameters: [], result: "void" } });
    function inner() { libc.symbols.abort(); }
    function middle() { [1].forEach(function each() { inner(); }); }
    export default function outer() { middle(); }`,
  );
  const platform = inProject("fixtures/examples/fat-tree.xml");
  const { stderr } = await runProny(["run", "-p", platform, program], { cwd: folder.path });
  const names = [...stderr.matchAll(/#\d+ (\w+) at \S*cold\.ts/g)].map(([, name]) => name);
  assertEquals(names, ["inner", "each", "middle", "outer"]);
});

testWithBinary("the crash folder is a pattern, and is made only by a crash", async () => {
  using scene = new Scene();
  const env = { PRONY_BACKTRACE_DIR: "by variable/%j" };
  const before = scene.list();
  await scene.runShort({ env });
  assertEquals(scene.list(), before);
  const byVariable = await crashAtBrake(scene, { env });
  const byFlag = await crashAtBrake(scene, { env, flags: ["--crash-dir", scene.file("é/%h/")] });
  assertEquals(scene.crashFiles("by variable", "local"), [byVariable.name]);
  assertEquals(scene.crashFiles("é", HOST), [byFlag.name]);
  assertEquals(scene.crashFiles(), []);
});

testWithBinary("without backtraces a fatal signal just ends the run", async () => {
  using scene = new Scene();
  for (const start of [{ flags: ["--no-backtrace"] }, { env: { PRONY_BACKTRACE: "0" } }]) {
    await using run = await scene.braked(start);
    assertStringIncludes(await askForStack(run), "stack on SIGUSR1");
    run.kill("SIGABRT");
    const { signal, stderr } = await run.finished;
    assertEquals(signal, "SIGABRT");
    assert(!stderr.includes("Backtrace"));
    assertEquals(scene.crashFiles(), []);
  }
});

testWithBinary("a crash file that cannot be written gives one warning and stderr", async () => {
  using scene = new Scene();
  for (
    const [start, reason] of [
      [{ flags: ["--crash-dir", "hold/below"] }, "Not a directory"],
      [{ before: "ulimit -f 0" }, "File too large"],
    ] as const
  ) {
    const { stderr } = await crashAtBrake(scene, start);
    assertStringIncludes(stderr, "terminated with signal 11");
    assertEquals(count(stderr, "warning:"), 1, stderr);
    assertStringIncludes(stderr, reason);
    assertEquals(scene.crashFiles(), []);
  }
});

testWithBinary("a crash file is never written through a link", async () => {
  using scene = new Scene();
  scene.write("precious", "mine");
  for (const link of ["ln -s precious", "ln precious", "ln -s new"]) {
    const { name } = await crashAtBrake(scene, { before: `${link} prony-$$,${HOST}.btr` });
    assertStringIncludes(scene.read(name.replace(/btr$/, "2.btr")), "terminated with signal 11");
  }
  assertEquals(scene.read("precious"), "mine");
  assert(!scene.list().includes("new"));
});

testWithBinary("a full stderr keeps neither the file nor the end from a crash", async () => {
  using scene = new Scene();
  await using run = await scene.busyAndClogged();
  run.kill("SIGSEGV");
  assertEquals((await run.finished).signal, "SIGSEGV");
  assertStringIncludes(scene.read(`prony-${run.pid},${HOST}.btr`), "\nformat: 1\n");
});

testWithBinary("an internal error gives a report and status 70", async () => {
  using scene = new Scene();
  // The bug is put into this run's own unpacked copy: one of its invariants is reversed.
  const env = { TMPDIR: scene.path };
  await scene.runShort({ env });
  const cache = cacheOf(scene);
  for (const { name } of Deno.readDirSync(cache)) {
    if (!name.endsWith(".js")) continue;
    const path = `${cache}/${name}`;
    const { mtime } = Deno.statSync(path);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace("t(fits && ", "t(!fits &&"));
    Deno.utimeSync(path, mtime!, mtime!);
  }
  scene.write("precious", "mine");
  await using run = scene.start("short.trace", {
    env,
    before: `ln -s precious prony-$$,${HOST}.btr`,
  });
  const { status, stderr } = await run.finished;
  assertEquals(status, 70, stderr);
  const name = `prony-${run.pid},${HOST}.2.btr`;
  const report = scene.read(name);
  assert(report.startsWith(`prony:${run.pid} terminated with an internal error. Backtrace:\n`));
  assertMatch(report, /#0 invariant at lib\/base\/errors\.ts:\d+\n/);
  assertMatch(report, /\ncause: Error: Broken invariant: .*\ntime: [\d.]+\nformat: 1\n/);
  assertStringIncludes(stderr, report);
  assertEquals(Deno.statSync(scene.file(name)).mode! & 0o777, 0o600);
  assertEquals(scene.read("precious"), "mine");

  const unwritable = await scene.runShort({ env, flags: ["--crash-dir", "hold/below"] });
  assertEquals(unwritable.status, 70);
  assertMatch(unwritable.stderr, /Broken invariant.*warning: Cannot write a crash file/s);
});
