import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { cpSync, globSync } from "node:fs";
import { findProgram } from "../support/peers.ts";
import { run, Running } from "../support/process.ts";
import { inProject, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { assertStarted, DEMO } from "./support.ts";

const { denoDir } = JSON.parse((await run([Deno.execPath(), "info", "--json"])).stdout);

/** Runs a task with the folder as its home. */
function task(folder, words, env = {}, checkout = inProject()) {
  return run([Deno.execPath(), "task", "--quiet", `--config=${checkout}/deno.json`, ...words], {
    cwd: folder.path,
    env: { HOME: folder.path, DENO_DIR: denoDir, NO_COLOR: "1", ...env },
    timeoutSeconds: 300,
  });
}

/** Installs from a copy of the checkout, which is gone afterwards. */
async function installFromCopy(folder, env = {}) {
  using copy = new TemporaryFolder();
  const sources = ["LICENSE", "deno.{json,lock}", "main.ts", "lib", "fixtures/examples"];
  // These only save time.
  const memos = [".cache/{std-source,declarations-*.txt}"];
  for (const name of globSync([...sources, ...memos], { cwd: inProject() })) {
    cpSync(inProject(name), copy.file(name), { recursive: true });
  }
  return await task(folder, ["install"], env, copy.path);
}

/** Runs each main command in the folder, with no variable but the home, and never as root. */
async function tour(folder, program, home) {
  const script = folder.write("tour.sh", Deno.readTextFileSync(inProject("tests/binary/tour.sh")));
  const setpriv = Deno.uid() === 0 && findProgram("setpriv");
  if (setpriv) await run(["chown", "-hR", "65534:65534", folder.path]);
  const asUser = setpriv ? [setpriv, "--reuid=65534", "--regid=65534", "--clear-groups"] : [];
  const { status, stdout, stderr } = await run([...asUser, "/bin/sh", script, program], {
    cwd: folder.path,
    clearEnv: true,
    env: { HOME: home, TMPDIR: folder.path, PRONY_RUN_DIR: folder.path },
    timeoutSeconds: 300,
  });
  assertEquals(status, 0, stdout + stderr);
  for (const text of ["59 succeeded", "heat in all", "1 run: 1 ok", "Wrote all.html", "== uplot"]) {
    assertStringIncludes(stdout, text);
  }
  return stdout;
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

testWithBinary("install writes a binary to ~/.local/bin that outlives the checkout", async () => {
  using folder = new TemporaryFolder();
  const { status, stderr } = await installFromCopy(folder);
  assertEquals(status, 0, stderr);
  assertStringIncludes(stderr, "is not on your PATH");
  assertEquals(folder.list(".local/bin"), ["prony"]);
  const path = folder.file(".local/bin/prony");
  assertEquals(namesAnInterpreter(path), stderr.includes("linked dynamically"));
  const output = await tour(folder, path, folder.path);
  assertEquals(output.includes("C Library"), !namesAnInterpreter(path));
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
  const installed = await installFromCopy(folder, { ...withoutCompiler(folder), HOME: home });
  assertEquals(installed.status, 0, installed.stderr);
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
