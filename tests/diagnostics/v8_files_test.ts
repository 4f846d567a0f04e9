import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { testUnless } from "../support/peers.ts";
import { inProject, MISSING_FOR_BINARY, runProny, testWithBinary } from "../support/prony.ts";
import {
  askAndLetResume,
  assertCompleted,
  cacheOf,
  count,
  HOST,
  Scene,
  TYPESCRIPT_FRAME,
} from "./scene.ts";

function missingForMounts(): string | undefined {
  if (MISSING_FOR_BINARY) return MISSING_FOR_BINARY;
  const args = ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"];
  const { success } = new Deno.Command("env", { args: ["unshare", ...args] }).outputSync();
  return success ? undefined : "needs mount namespaces";
}

/** Shell code that gives the run a private disk `small`, and then runs `more`. */
function onSmallDisk(size: string, more = ":"): string {
  return `mkdir -p small; exec unshare -rm sh -c '
    mount -t tmpfs -o size=${size} none small; ${more}; exec "$0" "$@"' "$0" "$@"`;
}

testWithBinary("a run keeps no file of V8's, and outlives its cache with its names", async () => {
  using scene = new Scene();
  await using run = await scene.busy({ env: { TMPDIR: scene.path } });
  const cache = cacheOf(scene);
  assertEquals([...Deno.readDirSync(`${cache}/perf`)], []);
  for (const { name } of Deno.readDirSync(`/proc/${run.pid}/fd`)) {
    assert(!Deno.readLinkSync(`/proc/${run.pid}/fd/${name}`).includes(".log"));
  }
  Deno.removeSync(cache, { recursive: true });
  assertMatch(await askAndLetResume(run), TYPESCRIPT_FRAME);
  run.kill("SIGBUS");
  await run.finished;
  assertMatch(scene.read(`prony-${run.pid},${HOST}.btr`), TYPESCRIPT_FRAME);
});

testWithBinary("the perf map has each function as soon as it is compiled", async () => {
  using scene = new Scene();
  const program = `export default function () {
    const maps = [...Deno.readDirSync("/proc/self/fd")].map(({ name }) => "/proc/self/fd/" + name);
    const isMap = (path) => Deno.readLinkSync(path).includes("/perf-");
    eval("(function justCompiled() {})")();
    console.log(Deno.readTextFileSync(maps.find(isMap)).includes("justCompiled"));
    console.log(Deno.env.get("LD_PRELOAD"));
  }`;
  Deno.writeTextFileSync(scene.file("p.js"), program);
  const words = ["run", "-p", inProject("fixtures/examples/flat.xml"), scene.file("p.js")];
  const { stdout, stderr } = await runProny(words);
  assertMatch(stdout, /^true\nundefined\n/, stderr);
});

testWithBinary("a run whose cache is deleted at the brake ends well", async () => {
  using scene = new Scene();
  await using run = await scene.braked({ env: { TMPDIR: scene.path }, flags: ["--paje", "t"] });
  Deno.removeSync(cacheOf(scene), { recursive: true });
  scene.release();
  assertCompleted(await run.finished);
});

testWithBinary("under ulimit -f 0 a run answers signals and ends well", async () => {
  using scene = new Scene();
  assertCompleted(await scene.runShort());
  await using run = await scene.braked({ before: "ulimit -f 0" });
  assertStringIncludes(await askAndLetResume(run), "#0 ");
  scene.release();
  assertCompleted(await run.finished);
});

testUnless(missingForMounts(), "a temporary folder that fills up ends no run", async () => {
  using scene = new Scene();
  const env = { TMPDIR: scene.file("small") };
  const fill = (path: string) => `cat /dev/zero > ${path} 2> /dev/null`;
  assertCompleted(await scene.runShort({ env, before: onSmallDisk("1m", fill("small/all")) }));

  await using run = await scene.braked({
    env,
    before: onSmallDisk("200m"),
    flags: ["--debug", "all", "--debug-file", "small/log"],
  });
  const script = fill(`/proc/${run.pid}/cwd/small/all`);
  await new Deno.Command("sh", { args: ["-c", script] }).output();
  assertStringIncludes(await askAndLetResume(run), "#0 ");
  scene.release();
  assertCompleted(await run.finished);
});

testUnless(missingForMounts(), "debug lines end before their disk is full", async () => {
  using scene = new Scene();
  await using run = await scene.busy({
    before: onSmallDisk("36m"),
    flags: ["--debug", "all", "--debug-file", "small/log"],
  });
  await run.waitFor("nearly full");
  await askAndLetResume(run);
  assertEquals(count(run.stderr, "warning:"), 1, run.stderr);
  // The lines end within 1 MiB of the point where 32 of the 36 are left.
  assert(Deno.statSync(`/proc/${run.pid}/cwd/small/log`).size < 5.1 * 2 ** 20);
});
