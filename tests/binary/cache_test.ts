import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { waitUntil } from "../support/process.ts";
import { runProny, spawnProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { assertStarted, CACHE_NAME, DEMO, heldDemo, inShell, testAsRoot } from "./support.ts";

async function startIn(folder) {
  assertStarted(await runProny(["--version"], { env: { TMPDIR: folder.path } }));
}

/** Unpacks in the folder, and returns the path from there to the files. */
async function unpackIn(folder) {
  await startIn(folder);
  return `${CACHE_NAME}/${folder.list(CACHE_NAME)[0]}`;
}

testWithBinary("the cache is private, and a warm start rewrites nothing", async () => {
  using folder = new TemporaryFolder();
  const version = await unpackIn(folder);
  const inodes = () =>
    folder.list(version).map((name) => Deno.statSync(folder.file(version, name)).ino);
  const before = inodes();
  await startIn(folder);
  assertEquals(inodes(), before);
  assertEquals(Deno.statSync(folder.file(CACHE_NAME)).mode & 0o777, 0o700);
});

testWithBinary("the user's umask neither breaks the cache nor is changed by it", async () => {
  using folder = new TemporaryFolder();
  const options = { cwd: folder.path, env: { TMPDIR: folder.path } };
  assertEquals((await inShell(`umask 002; "$0" examples .`, options)).status, 0);
  assertEquals(Deno.statSync(folder.file("flat.xml")).mode & 0o777, 0o664);
  assertEquals(folder.list(CACHE_NAME).length, 1);
});

testWithBinary("a link planted in the cache's place is not followed", async () => {
  using folder = new TemporaryFolder();
  Deno.mkdirSync(folder.file("target"), { mode: 0o700 });
  Deno.symlinkSync(folder.file("target"), folder.file(CACHE_NAME));
  await startIn(folder);
  assertEquals(folder.list("target"), []);
});

testWithBinary("a cache that others can write, or could swap, is not used", async () => {
  for (const openName of [CACHE_NAME, "."]) {
    using folder = new TemporaryFolder();
    Deno.mkdirSync(folder.file(CACHE_NAME), { mode: 0o700 });
    Deno.chmodSync(folder.file(openName), 0o777);
    await startIn(folder);
    assertEquals(folder.list(CACHE_NAME), []);
  }
});

testAsRoot("a cache folder that belongs to someone else is not used", async () => {
  using folder = new TemporaryFolder();
  Deno.mkdirSync(folder.file(CACHE_NAME), { mode: 0o700 });
  Deno.chownSync(folder.file(CACHE_NAME), 65534, 65534);
  await startIn(folder);
  assertEquals(folder.list(CACHE_NAME), []);
});

testWithBinary("an odd, relative or absent TMPDIR does no harm", async () => {
  using folder = new TemporaryFolder();
  for (const name of ["a,b é#%p", "relative"]) Deno.mkdirSync(folder.file(name), { mode: 0o700 });
  for (const TMPDIR of ["a,b é#%p", "relative", "absent", ""]) {
    assertStarted(await runProny(["--version"], { cwd: folder.path, env: { TMPDIR } }));
  }
  assertEquals(folder.list("relative"), [CACHE_NAME]);
});

testWithBinary("a damaged cache repairs itself", async () => {
  using folder = new TemporaryFolder();
  const version = await unpackIn(folder);
  const at = (name) => folder.file(version, name);
  const program = folder.read(`${version}/main.js`);
  const damages = [
    () => Deno.removeSync(at("main.js")),
    () => Deno.truncateSync(at("prony"), 1000),
    () => Deno.chmodSync(at("prony"), 0o600),
    () => Deno.writeTextFileSync(at("main.js"), `)${program.slice(1)}`),
    () => Deno.removeSync(at("perf"), { recursive: true }),
    () =>
      folder.list(version, "deno").filter((name) => name.includes("cache"))
        .forEach((name) => Deno.writeTextFileSync(at(`deno/${name}`), "garbage".repeat(1000))),
    () => {
      // What a power cut leaves: the size and the date, but no data.
      const { size, mtime } = Deno.statSync(at("signals.so"));
      Deno.writeFileSync(at("signals.so"), new Uint8Array(size));
      Deno.utimeSync(at("signals.so"), mtime, mtime);
      folder.write(`${version}/unfinished-abcdef`, "");
    },
  ];
  for (const damage of damages) {
    damage();
    await startIn(folder);
  }
  assertEquals(folder.read(`${version}/main.js`), program);
  assert(folder.list(version).includes("perf"));
  assert(!folder.list(version).includes("unfinished-abcdef"));
});

testWithBinary("old versions are removed, but not the latest nor one in use", async () => {
  using folder = new TemporaryFolder();
  Deno.mkdirSync(folder.file(CACHE_NAME), { mode: 0o700 });
  const [inUse, oldest, older, latest] = ["1", "2", "3", "4"].map((digit) => digit.repeat(16));
  for (const [age, name] of [latest, older, oldest, inUse, "notes"].entries()) {
    folder.write(`${CACHE_NAME}/${name}/deno/file`, "");
    Deno.utimeSync(folder.file(CACHE_NAME, name), 1e9 - age, 1e9 - age);
  }
  using claim = Deno.openSync(folder.file(CACHE_NAME, inUse));
  claim.lockSync(false);
  await startIn(folder);
  const left = folder.list(CACHE_NAME);
  assertEquals([inUse, oldest, older, latest, "notes"].filter((name) => left.includes(name)), [
    inUse,
    latest,
    "notes",
  ]);
});

testWithBinary("a live run holds its version, and outlives the deletion of the cache", async () => {
  using folder = new TemporaryFolder();
  await using running = await heldDemo(folder, { env: { TMPDIR: folder.path } });
  using version = Deno.openSync(folder.file(CACHE_NAME, folder.list(CACHE_NAME)[0]));
  assertEquals(version.tryLockSync(true), false);
  Deno.removeSync(folder.file(CACHE_NAME), { recursive: true });
  Deno.removeSync(folder.file("brake"));
  const { status, stdout } = await running.finished;
  assertEquals({ status, stdout }, { status: 0, stdout: (await runProny(DEMO)).stdout });
});

/** Starts the demo while the test holds the cache's lock, and returns once it is waiting. */
async function startBehindLock(folder) {
  Deno.mkdirSync(folder.file(CACHE_NAME), { mode: 0o700 });
  const lock = Deno.openSync(folder.file(CACHE_NAME));
  lock.lockSync(true);
  const running = spawnProny(DEMO, { env: { TMPDIR: folder.path } });
  await waitUntil(() => folder.list(CACHE_NAME).length > 0);
  return { lock, running };
}

testWithBinary("TERM ends a launcher that waits for another to unpack", async () => {
  using folder = new TemporaryFolder();
  const { lock, running } = await startBehindLock(folder);
  running.kill("SIGTERM");
  const { signal, stderr } = await running.finished;
  lock.close();
  assertEquals(signal, "SIGTERM");
  assertStringIncludes(stderr, "Stopped by signal 15 (Terminated) while unpacking");
});

testWithBinary("USR1 and QUIT during the unpacking do not end the run", async () => {
  using folder = new TemporaryFolder();
  const { lock, running } = await startBehindLock(folder);
  running.kill("SIGUSR1");
  running.kill("SIGQUIT");
  lock.close();
  assertEquals((await running.finished).status, 0);
});
