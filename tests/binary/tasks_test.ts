import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { findProgram, testWithPeer } from "../support/peers.ts";
import { run, Running } from "../support/process.ts";
import { TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { namesAnInterpreter, task, taskInClone, tour, withoutCompiler } from "./installing.ts";
import { DEMO } from "./support.ts";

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

testWithBinary("install works from a git URL, even with no static libc", async () => {
  using folder = new TemporaryFolder();
  const CC = folder.write(
    "cc",
    `#!/bin/sh
    case " $* " in *" -static "*) echo "cannot find -lc" >&2; exit 1;; esac
    exec ${findProgram(Deno.env.get("CC") || "cc")} "$@"`,
    0o755,
  );
  const { stderr } = await taskInClone(folder, ["install"], { CC });
  assertStringIncludes(stderr, "is not on your PATH");
  assertStringIncludes(stderr, "linked dynamically");
  assertEquals(folder.list(".local/bin"), ["prony"]);
  const path = folder.file(".local/bin/prony");
  assert(namesAnInterpreter(path));
  assert(!(await tour(folder, path, folder.path)).includes("C Library"));
}, ["git"]);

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

testWithPeer("git", "without a compiler, install writes a script that runs a bundle", async () => {
  using folder = new TemporaryFolder();
  const home = folder.file("zoë's home");
  await taskInClone(folder, ["install"], { ...withoutCompiler(folder), HOME: home });
  const script = `${home}/.local/bin/prony`;
  assertMatch(Deno.readTextFileSync(script), /^#!\/bin\/sh\n.*'--inspect-publish-uid='/s);

  const options = { cwd: folder.path, clearEnv: true };
  folder.write("deno.json", "{ broken");
  assertMatch((await run([script, "--version"], options)).stdout, /signal library is missing/);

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
  assert(!(await tour(folder, script, home)).includes("C Library"));
});
