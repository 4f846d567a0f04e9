import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { run } from "../support/process.ts";
import { BINARY, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import {
  assertStarted,
  CACHE_NAME,
  DEMO,
  heldDemo,
  inNamespaces,
  inShell,
  testAsRoot,
  testInNamespaces,
} from "./support.ts";

const LONE_DEMO = `$PRONY --version; $PRONY examples . > /dev/null
  $PRONY replay --json -p fat-tree.xml halo.trace`;

async function usualOutput() {
  const version = await runProny(["--version"]);
  assertStarted(version);
  const { status, stdout } = await runProny([...DEMO, "--json"]);
  assertEquals(status, 0);
  assert(JSON.parse(stdout).makespan > 0);
  return { status: 0, signal: null, stdout: version.stdout + stdout, stderr: "" };
}

testWithBinary("the binary is one ELF file", () => {
  using file = Deno.openSync(BINARY);
  const start = new Uint8Array(4);
  file.readSync(start);
  assertEquals(new TextDecoder().decode(start), "\x7fELF");
});

testWithBinary("a lone copy runs with an empty environment, under any name", async () => {
  using folder = new TemporaryFolder();
  Deno.copyFileSync(BINARY, folder.file("prøny 2"));
  assertStarted(await run([folder.file("prøny 2"), "--version"], { clearEnv: true, cwd: "/" }));
});

testWithBinary("someone else's Deno project and settings change nothing", async () => {
  using folder = new TemporaryFolder();
  const names = [".env", ".npmrc", "deno.json", "deno.lock", "package.json", "tsconfig.json"];
  for (const name of names) folder.write(name, "{ broken");
  const env = {
    DENO_DIR: folder.file("deno"),
    DENO_V8_FLAGS: "--no-such-flag",
    DENO_COVERAGE_DIR: folder.file("coverage"),
    NODE_OPTIONS: "--require=./absent.js",
    PRONY_INTERNAL_LIBRARY: "absent.so",
  };
  assertStarted(await runProny(["--version"], { cwd: folder.path, env }));
  assertEquals(folder.list(), names);
});

testAsRoot("a user whose home cannot be written replays an example", async () => {
  using folder = new TemporaryFolder();
  Deno.chmodSync(folder.path, 0o1777);
  Deno.copyFileSync(BINARY, folder.file("prony"));
  Deno.chmodSync(folder.file("prony"), 0o755);
  Deno.mkdirSync(folder.file("home"), { mode: 0o555 });
  const asNobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
  const outcome = await run([...asNobody, "/bin/sh", "-ec", LONE_DEMO], {
    cwd: folder.path,
    env: { PRONY: "./prony", HOME: folder.file("home"), TMPDIR: folder.path },
  });
  assertEquals(outcome, await usualOutput());
  assertEquals(Deno.statSync(folder.file("prony-65534")).uid, 65534);
});

for (
  const [state, mountOptions] of [
    ["fresh", "rw"],
    ["noexec", "noexec"],
    ["too small for the runtime", "size=20m"],
    ["too small for the runtime's own caches", "size=2m"],
    ["full", "size=4k"],
    ["out of inodes", "nr_inodes=4"],
    ["read-only", "ro"],
  ]
) {
  testInNamespaces(
    `it replays with no network when every temporary folder is ${state}`,
    async () => {
      assertEquals(await inNamespaces(mountOptions, LONE_DEMO), await usualOutput());
    },
  );
}

testInNamespaces("it starts when the folder has filled up since it was unpacked", async () => {
  const script = `$PRONY --version > /dev/null; rm -r /tmp/prony-0/*/deno
    cat /dev/zero > /tmp/filler 2> /dev/null || $PRONY --version`;
  assertStarted(await inNamespaces("size=110m", script));
});

testWithBinary("32 first starts at once all work, and leave one clean folder", async () => {
  using folder = new TemporaryFolder();
  const start = () => runProny(["--version"], { env: { TMPDIR: folder.path } });
  (await Promise.all(Array.from({ length: 32 }, start))).forEach(assertStarted);
  const versions = folder.list(CACHE_NAME);
  assertEquals(versions.length, 1);
  assertEquals(folder.list(CACHE_NAME, versions[0]).filter((name) => /unfinished/.test(name)), []);
  assertEquals(folder.list(CACHE_NAME, versions[0], "perf"), []);
});

testWithBinary("the process keeps its pid and its name", async () => {
  using folder = new TemporaryFolder();
  await using running = await heldDemo(folder, { env: { TMPDIR: folder.path } });
  const { pid } = running;
  assertMatch(running.stderr, new RegExp(`:${pid} remove the file`));
  assertEquals(Deno.readTextFileSync(`/proc/${pid}/comm`), "prony\n");
  assert(Deno.readLinkSync(`/proc/${pid}/exe`).startsWith(folder.file(CACHE_NAME)));
  const variables = Deno.readTextFileSync(`/proc/${pid}/environ`).split("\0");
  assert(variables.includes(`PRONY_INTERNAL_EXECUTABLE=${Deno.realPathSync(BINARY)}`));
});

testWithBinary("closed standard streams do no harm", async () => {
  assertStarted(await inShell(`"$0" --version <&- >&- 2>&-; "$0" --version <&-`));
});

testWithBinary("a copy that was cut short says so", async () => {
  using folder = new TemporaryFolder();
  Deno.copyFileSync(BINARY, folder.file("prony"));
  Deno.truncateSync(folder.file("prony"), 5_000_000);
  const { status, stderr } = await run([folder.file("prony"), "--version"]);
  assertEquals(status, 1);
  assertStringIncludes(stderr, "incomplete: copy it again");
});
