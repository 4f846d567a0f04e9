import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { findProgram } from "../support/peers.ts";
import { run, Running } from "../support/process.ts";
import { inProject, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { assertStarted, DEMO } from "./support.ts";

const { denoDir } = JSON.parse((await run([Deno.execPath(), "info", "--json"])).stdout);

function taskCommand(words) {
  return [Deno.execPath(), "task", "--quiet", `--config=${inProject("deno.json")}`, ...words];
}

/** Runs a task with the folder as its home. */
function task(folder, words, env = {}) {
  return run(taskCommand(words), {
    cwd: folder.path,
    env: { HOME: folder.path, DENO_DIR: denoDir, ...env },
    timeoutSeconds: 300,
  });
}

/** The variables of a laptop with a shell and no compiler. */
function withoutCompiler(folder) {
  Deno.mkdirSync(folder.file("programs"));
  Deno.symlinkSync("/bin/sh", folder.file("programs/sh"));
  return { PATH: folder.file("programs"), CC: "", CI: "" };
}

function namesAnInterpreter(path) {
  using file = Deno.openSync(path);
  const headers = new Uint8Array(4096);
  file.readSync(headers);
  return new TextDecoder().decode(headers).includes("/ld-linux");
}

Deno.test("demo replays an example, and says which @std it uses", async () => {
  using folder = new TemporaryFolder();
  const { status, stdout, stderr } = await task(folder, ["demo"]);
  assertEquals(status, 0, stderr);
  assertMatch(stdout, /makespan/i);
  assertMatch(stderr, /^Using .*@std/);
  assertEquals(folder.list(), []);
});

Deno.test("the prony task works in the caller's folder and passes the status on", async () => {
  using folder = new TemporaryFolder();
  assertEquals((await task(folder, ["prony", "examples", "it's here"])).status, 0);
  assert(folder.list("it's here").includes("flat.xml"));
  assertEquals((await task(folder, ["prony", "examples"])).status, 2);
});

testWithBinary("install writes the binary to ~/.local/bin", async () => {
  using folder = new TemporaryFolder();
  const { status, stderr } = await task(folder, ["install"]);
  assertEquals(status, 0, stderr);
  assertStringIncludes(stderr, "is not on your PATH");
  assertEquals(folder.list(".local/bin"), ["prony"]);
  const path = folder.file(".local/bin/prony");
  assertEquals(namesAnInterpreter(path), stderr.includes("linked dynamically"));
  assertStarted(await run([path, "--version"], { env: { TMPDIR: folder.path } }));
});

testWithBinary("without a static libc, the launcher is linked dynamically", async () => {
  using folder = new TemporaryFolder();
  const CC = folder.write(
    "cc",
    `#!/bin/sh
    case " $* " in *" -static "*) echo "cannot find -lc" >&2; exit 1;; esac
    exec ${findProgram(Deno.env.get("CC") || "cc")} "$@"`,
    0o755,
  );
  const { status, stderr } = await task(folder, ["compile", "out/prony"], { CC });
  assertEquals(status, 0, stderr);
  assertStringIncludes(stderr, "linked dynamically");
  assert(namesAnInterpreter(folder.file("out/prony")));
  assertStarted(await run([folder.file("out/prony"), "-V"], { env: { TMPDIR: folder.path } }));
});

Deno.test("without a compiler, compile says what it needs and writes nothing", async () => {
  using folder = new TemporaryFolder();
  const { status, stderr } = await task(folder, ["compile", "prony"], withoutCompiler(folder));
  assertEquals(status, 1);
  assertMatch(stderr, /Cannot compile: the binary needs (a C compiler|Linux)/);
  assertEquals(folder.list(), ["programs"]);
});

Deno.test("without a compiler, the tests of the binary skip with that reason", async () => {
  using folder = new TemporaryFolder();
  const env = withoutCompiler(folder);
  const words = ["test", "tests/binary/limits_test.ts"];
  const { status, stdout } = await task(folder, words, env);
  assertEquals(status, 0, stdout);
  assertMatch(stdout, /skipped: the binary needs (a C compiler|Linux).* ignored/);
  assertEquals((await task(folder, words, { ...env, CI: "true" })).status, 1);
});

Deno.test("without a compiler, prony runs from source and says what is missing", async () => {
  using folder = new TemporaryFolder();
  const { status, stdout } = await task(folder, ["prony", "--version"], withoutCompiler(folder));
  assertEquals(status, 0);
  assertMatch(stdout, /^prony .*\n.*signal library is missing/);
});

Deno.test("without a compiler, install writes a script that runs the bundle", async () => {
  using folder = new TemporaryFolder();
  const home = folder.file("zoë's home");
  const installed = await task(folder, ["install"], { ...withoutCompiler(folder), HOME: home });
  assertEquals(installed.status, 0, installed.stderr);
  const script = `${home}/.local/bin/prony`;
  assertMatch(Deno.readTextFileSync(script), /^#!\/bin\/sh\n.*'--inspect-publish-uid='/s);

  const options = { cwd: folder.path, clearEnv: true };
  folder.write("deno.json", "{ broken");
  assertMatch((await run([script, "--version"], options)).stdout, /signal library is missing/);
  assertEquals((await run([script, "examples", "demo"], options)).status, 0);
  assert(folder.list("demo").includes("halo.trace"));

  await using running = new Running(
    [script, ...DEMO, "--brake", folder.write("hold", "")],
    options,
  );
  await running.waitFor(`:${running.pid} remove the file`);
  running.kill("SIGUSR1");
  running.kill("SIGQUIT");
  await running.waitFor("state: ");
  Deno.removeSync(folder.file("hold"));
  const { status, stdout, stderr } = await running.finished;
  assertEquals(status, 0, stderr);
  assertMatch(stdout, /makespan/i);
  assert(!stderr.includes("ws://"), stderr);
});
