import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import cases from "../diagnostics/identity_cases.json" with { type: "json" };
import { count, HOST } from "../diagnostics/scene.ts";
import { buildFaulty, WILD_FRAME, withoutCore } from "../support/faulty.ts";
import { run, Running } from "../support/process.ts";
import { BINARY, fromSource, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { inNamespaces, inShell, testInNamespaces } from "./support.ts";

function start(folder: TemporaryFolder, words: string[], env?: Record<string, string>): Running {
  return new Running(withoutCore(BINARY, "exec", ...words), { cwd: folder.path, env });
}

function crashFiles(folder: TemporaryFolder): string[] {
  return folder.list().filter((name) => name.endsWith(".btr"));
}

async function crash(folder: TemporaryFolder, command: string[], env?: Record<string, string>) {
  const running = start(folder, ["--", ...command], env);
  return { ...await running.finished, report: folder.read(`prony-${running.pid},${HOST}.btr`) };
}

testWithBinary("a C program is braked, attached with gdb, and crashes by name", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder);
  folder.write("hold", "");
  const flags = ["--brake", "hold", "--debug-file=logs/%h.%r", "--crash-dir", "crashes/%j"];
  await using held = start(folder, [...flags, "--", program, "segv"], { PMI_RANK: "3" });
  await held.waitFor(`${HOST}:${held.pid} remove the file: "hold" to continue\n`);
  await held.waitFor(`attach with: gdb -p ${held.pid}\n`);
  const gdb = await run(["gdb", "-nx", "-batch", "-p", `${held.pid}`, "-ex", "print has_started"], {
    env: { DEBUGINFOD_URLS: "" },
  });
  assertStringIncludes(gdb.stdout, "$1 = 0\n", gdb.stderr);
  Deno.removeSync(folder.file("hold"));
  const { signal, stderr } = await held.finished;
  assertEquals(signal, "SIGSEGV");
  assert(stderr.endsWith(`${HOST}:${held.pid} continuing.\n`), stderr);

  const name = `crashes/local/prony-${held.pid},${HOST}.btr`, report = folder.read(name);
  assertMatch(report, new RegExp(`^prony:${held.pid} terminated with signal 11 at PC=0x`));
  assertStringIncludes(report, `\n  #0 ${WILD_FRAME} in ${program}(+0x`);
  assertStringIncludes(report, "\n  #1 main at ");
  assertStringIncludes(report, `\nlabel: ${HOST}.3\nhost: ${HOST}\nrank: 3\nprogram: ${program}\n`);
  assertEquals(Deno.statSync(folder.file(name)).mode! & 0o777, 0o600);
  const log = folder.read(`logs/${HOST}.3`);
  assert(log.startsWith(`${HOST}.3 run: start at `), log);
  assertStringIncludes(log, `segv\nstarted\n${report}`);
}, ["gcc", "gdb", "addr2line"]);

testWithBinary("the launcher's labels and patterns are those of the shared table", async () => {
  using folder = new TemporaryFolder();
  const here = (text: string, pid: number) =>
    text.replace(
      new RegExp(`${cases.host}|${cases.pid}`, "g"),
      (found) => found === cases.host ? HOST : `${pid}`,
    );
  for (const { variables, label } of cases.labels) {
    const running = start(folder, ["printenv", "PRONY_LABEL"], variables as Record<string, string>);
    assertEquals((await running.finished).stdout, `${here(label, running.pid)}\n`);
  }
  for (const { variables, pattern, path } of cases.patterns) {
    const running = start(
      folder,
      ["--brake", pattern, "true"],
      variables as Record<string, string>,
    );
    assertStringIncludes((await running.finished).stderr, `"${here(path, running.pid)}" is absent`);
  }
});

testWithBinary(
  "the pid, the status, the words and the signal settings are the program's",
  async () => {
    const script = `ulimit -v 500000; trap '' HUP; echo $$; signals='^Sig[BI]'
    env --block-signal=USR2 grep "$signals" /proc/self/status
    env --block-signal=USR2 "$0" exec -- grep "$signals" /proc/self/status
    exec "$0" exec -- sh -c 'echo $$; echo "$1|$2|$HFI_DEBUG_FILENAME"; exit 9' sh --help ''`;
    const env = { HFI_BRAKE_FILE_NAME: BINARY, HFI_DEBUG_FILENAME: "/nowhere/%h" };
    const { status, stdout, stderr } = await inShell(script, { env });
    // Signal 33 is the C library's, which handles it in any process that has had a thread.
    const [pid, blocked, ignored, ...rest] = stdout.replaceAll(/(?<=SigIgn:\t0{7})1/g, "0")
      .split("\n");
    assertEquals(rest, [blocked, ignored, pid, "--help||/nowhere/%h", ""]);
    assertEquals([status, stderr], [9, ""]);
  },
);

testWithBinary(
  "a program's own handlers are kept, and the default behind them reports",
  async () => {
    using folder = new TemporaryFolder();
    const program = await buildFaulty(folder);
    assertEquals((await start(folder, [program, "handled"]).finished).status, 42);
    assertEquals((await start(folder, ["--no-backtrace", program, "segv"]).finished).status, 139);
    assertEquals(
      (await start(folder, [program, "segv"], { PRONY_BACKTRACE: "0" }).finished).status,
      139,
    );
    assertEquals(crashFiles(folder), []);
    const { signal, report } = await crash(folder, [program, "raised-again"]);
    assertEquals(signal, "SIGSEGV");
    assertStringIncludes(report, WILD_FRAME);
  },
  ["gcc", "addr2line"],
);

testWithBinary("the faulty function is named however the stack is broken", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder, ["-no-pie"]);
  const culprits = {
    "abort": "give_up",
    "recurse": "#0 recurse",
    "wild-call": "#1 call_through",
    "smash": "#1 smash_stack",
    "elsewhere": "#0 write_through",
    "no-stdout": "#0 write_through",
    "thread": "#0 recurse",
    "c11-thread": "#0 recurse",
    "one-shot": "#0 recurse",
  };
  for (const [way, culprit] of Object.entries(culprits)) {
    const { signal, report } = await crash(folder, [program, way]);
    assertEquals(signal, way === "abort" ? "SIGABRT" : "SIGSEGV");
    assertStringIncludes(report, ` ${culprit} at `);
    assertEquals(report.includes("probably a stack overflow"), culprit === "#0 recurse", way);
  }
}, ["gcc", "addr2line"]);

testWithBinary("a forked child reports under its own pid", async () => {
  using folder = new TemporaryFolder();
  const parent = start(folder, [await buildFaulty(folder), "fork"]);
  const { status, stderr } = await parent.finished;
  const pid = /^prony:(\d+) /m.exec(stderr)![1];
  assertEquals([status, crashFiles(folder)], [7, [`prony-${pid},${HOST}.btr`]]);
  assert(pid !== `${parent.pid}`);
  assertStringIncludes(stderr, `\nlabel: ${HOST}.${pid}\n`);
}, ["gcc"]);

testWithBinary("a parent still reports after the child of its vfork has crashed", async () => {
  using folder = new TemporaryFolder();
  const { signal, report } = await crash(folder, [await buildFaulty(folder), "vfork"]);
  assertEquals([signal, crashFiles(folder).length], ["SIGSEGV", 2]);
  assertStringIncludes(report, `#0 ${WILD_FRAME}`);
  assertEquals(count(report, " _start in "), 1, "none of the child's frames is left over");
}, ["gcc", "addr2line"]);

testWithBinary("a thread's signal stack goes with the thread", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder);
  const { status, stdout } = await start(folder, [program, "many-threads"]).finished;
  assertEquals(status, 7);
  assertMatch(stdout, /^(\d+)\n\1\n$/, "as many mappings after 200 threads as after 100");
}, ["gcc"]);

testWithBinary("a stripped function does not get the name of the export before it", async () => {
  using folder = new TemporaryFolder();
  folder.write(
    "stripped.c",
    `void bystander(void) {}
    static void culprit(void) { *(volatile int *)0 = 1; }
    int main(void) { culprit(); }`,
  );
  await run(["gcc", "-s", "-rdynamic", "stripped.c", "-o", "stripped"], { cwd: folder.path });
  const program = folder.file("stripped"), { report } = await crash(folder, [program]);
  assertStringIncludes(report, `\n  #0 ${program}(+0x`);
  assertStringIncludes(report, `\n  #1 main in ${program}(+0x`);

  await crash(folder, [program], { PATH: await onlyShell(folder) });
  for (const file of crashFiles(folder)) {
    const { groups } = JSON.parse(
      (await runProny(["crashes", "--json", folder.file(file)])).stdout,
    );
    assertStringIncludes(groups[0].frames[0], `${program}(+0x`);
    assertEquals(groups[0].frames[1], `main in ${program}`);
  }
}, ["gcc", "addr2line", "readelf"]);

testWithBinary("frames left bare for want of addr2line are named by prony crashes", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder);
  const { report } = await crash(folder, [program, "segv"], { PATH: await onlyShell(folder) });
  assertStringIncludes(report, `\n  #0 ${program}(+0x`);
  const topFrame = async () =>
    JSON.parse((await runProny(["crashes", "--json", folder.path])).stdout).groups[0].frames[0];
  assertEquals(await topFrame(), WILD_FRAME);
  const later = new Date(Date.now() + 60_000);
  Deno.utimeSync(program, later, later);
  assertStringIncludes(await topFrame(), `${program}(+0x`, "a later build is not asked");
}, ["gcc", "addr2line"]);

async function onlyShell(folder: TemporaryFolder): Promise<string> {
  await Deno.mkdir(folder.file("bin"));
  await Deno.symlink("/bin/sh", folder.file("bin", "sh"));
  return folder.file("bin");
}

testWithBinary("a wrapper script brakes once, and its program leaves the crash file", async () => {
  using folder = new TemporaryFolder();
  await buildFaulty(folder);
  folder.write("hold", "");
  folder.write("wrap", '#!/bin/bash\n: > began\nexec "$(dirname "$0")/faulty" "$@"\n', 0o755);
  const env = { PRONY_BRAKE_FILE_NAME: "hold", PRONY_BRAKE_TIMEOUT: "0.05" };
  const { stderr, report } = await crash(folder, ["./wrap", "segv"], env);
  assertEquals(count(stderr, "remove the file"), 1);
  assertEquals(count(stderr, " the brake timed out after 0.05 s.\n"), 1);
  assertStringIncludes(report, WILD_FRAME);
}, ["gcc", "addr2line", "bash"]);

for (const flags of ["-fsanitize=address", "-fsanitize=thread"]) {
  testWithBinary(`a build with ${flags} keeps its report and its status`, async () => {
    using folder = new TemporaryFolder();
    const program = await buildFaulty(folder, [flags]);
    const env = { ASAN_OPTIONS: "exitcode=33", TSAN_OPTIONS: "exitcode=33" };
    assertEquals((await start(folder, [program], env).finished).status, 7);
    const { status, stderr, report } = await crash(folder, [program, "segv"], env);
    assertEquals(status, 33);
    assertStringIncludes(stderr, "Sanitizer: SEGV on unknown address");
    assertStringIncludes(report, WILD_FRAME);
    folder.write("job.log", stderr);
    const { groups } = JSON.parse((await runProny(["crashes", "--json", folder.path])).stdout);
    assertEquals([groups.length, groups[0].count], [1, 1]);
  }, [`gcc ${flags}`, "addr2line"]);
}

testWithBinary("a sanitizer's threads run, and it may end in abort", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder, ["-fsanitize=address"]);
  assertEquals((await start(folder, [program, "many-threads"]).finished).status, 7);
  const { signal, report } = await crash(folder, [program, "thread"], {
    ASAN_OPTIONS: "abort_on_error=1",
  });
  assertEquals([signal, crashFiles(folder).length], ["SIGABRT", 1]);
  assertStringIncludes(report, " recurse at ");
}, ["gcc -fsanitize=address", "addr2line"]);

testWithBinary("a sanitizer that is linked statically keeps its handler", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder, ["-fsanitize=address", "-static-libasan"]);
  const { status, stderr } = await start(folder, [program, "segv"]).finished;
  assertEquals(status, 1);
  assertStringIncludes(stderr, "AddressSanitizer: SEGV on unknown address");
}, ["gcc -fsanitize=address -static-libasan"]);

testWithBinary("a static program is told what it lacks, and gets the rest", async () => {
  using folder = new TemporaryFolder();
  const program = await buildFaulty(folder, ["-static"]);
  folder.write("hold", "");
  await using held = start(folder, ["--brake", "hold", "--debug-file", "log", "--", program]);
  await held.waitFor("remove the file");
  Deno.removeSync(folder.file("hold"));
  const { status, stderr } = await held.finished;
  assertEquals(status, 7);
  assertMatch(stderr, /warning: ".*faulty" is statically linked, .* no crash file/);
  assert(folder.read("log").endsWith("\nstarted\n"));
}, ["gcc -static"]);

testWithBinary(
  "round mpirun or srun it says where it belongs, and exports no library",
  async () => {
    using folder = new TemporaryFolder();
    for (const name of ["mpirun", "srun", "mpiexec.hydra"]) {
      const starter = folder.write(name, '#!/bin/sh\necho "[$LD_PRELOAD]"\n', 0o755);
      const { stdout, stderr } = await start(folder, [starter], { LD_PRELOAD: "" }).finished;
      assertStringIncludes(stderr, `write "${name} prony exec -- PROGRAM"`);
      assertEquals(stdout, "[]\n");
    }
    const inScript = ["bash", "-c", "exec -a srun printenv LD_PRELOAD"];
    const { stdout, stderr } = await start(folder, inScript, { LD_PRELOAD: "libm.so.6" }).finished;
    assertStringIncludes(stderr, 'write "srun prony exec -- PROGRAM"');
    assertEquals(stdout, "libm.so.6\n");
  },
);

testWithBinary("misuse is a message, and an unwritable debug file only a warning", async () => {
  using folder = new TemporaryFolder();
  const outcomes: [string[], number, string][] = [
    [[], 2, "Missing COMMAND"],
    [["--brak", "x", "--", "true"], 2, 'did you mean "--brake"'],
    [["--brake", "--", "true"], 2, "--brake needs a value"],
    [["--brake-timeout", "soon", "true"], 2, 'Cannot read "soon" as a time'],
    [["--debug", "mpi", "true"], 2, "choose run"],
    [["--debug-file", "log", "--", "./absent"], 127, 'Cannot run "./absent"'],
    [["--", folder.write("plain", "")], 126, "Permission denied"],
    [["--debug-file", "plain/log", "true"], 0, 'Cannot write the debug file "plain/log"'],
  ];
  for (const [words, expected, message] of outcomes) {
    const { status, stderr } = await start(folder, words).finished;
    assertStringIncludes(stderr, message);
    assertEquals(status, expected);
  }
  assertStringIncludes((await runProny(["exec", "--help"])).stdout, "Usage: prony exec");
});

/** Runs `prepare` in a wrapper script, whose child must then leave a crash file. */
async function assertChildReports(setUp: string, prepare: string): Promise<void> {
  const wrapper = `${prepare}; sh -c "kill -ABRT \\$\\$"; ls`;
  const script = `${setUp}; ulimit -c 0; $PRONY exec -- bash -c '${wrapper}'`;
  const { stdout, stderr } = await inNamespaces("noexec", script);
  assertMatch(stdout, /^prony-\d+,.*\.btr\n$/, stderr);
}

testInNamespaces(
  "where every cache folder is noexec, a child that inherits no descriptor gets the library",
  () => assertChildReports("true", 'for n in {3..254}; do eval "exec $n>&-"; done'),
);

testInNamespaces(
  "where the binary's folder is no use either, the library comes from memory",
  () => assertChildReports("chmod 777 /mnt", 'for n in {3..9}; do eval "exec $n>&2"; done'),
);

Deno.test("from source, exec says that it needs the binary", async () => {
  const { status, stderr } = await fromSource.run(["exec", "--", "true"]);
  assertEquals(status, 1);
  assertStringIncludes(stderr, "needs the binary");
});
