import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { testInNamespaces } from "../binary/support.ts";
import { askForStack, HOST, Scene } from "../diagnostics/scene.ts";
import { buildFaulty, WILD_FRAME, withoutCore } from "../support/faulty.ts";
import { Running } from "../support/process.ts";
import { BINARY, runProny, testWithBinary } from "../support/prony.ts";

const HOSTS = Array.from({ length: 8 }, (_, index) => `n0${index + 1}`);
const SHARED = ["--brake", "hold", "--debug-file", "job/%h.log", "--crash-dir", "job"];

const FAULTY_SCHEDULER = `
  const { symbols } = Deno.dlopen("libc.so.6", {
    strlen: { parameters: ["pointer"], result: "usize" },
    abort: { parameters: [], result: "void" },
  });
  function readWild() { symbols.strlen(null); }
  function giveUp() { symbols.abort(); }
  export default () => ({ onSubmitted: Deno.hostname() <= "n06" ? readWild : giveUp });`;

/** Starts prony on each host, and waits until all stand at the one brake. */
async function brakeJob(
  scene: Scene,
  stack: AsyncDisposableStack,
  words: (index: number) => string[],
) {
  const job = HOSTS.map((host, index) => {
    const namespace = ["unshare", "--map-root-user", "--uts"];
    const rename = ["sh", "-c", 'hostname "$0" && exec "$@"', host];
    const command = withoutCore(...namespace, ...rename, BINARY, ...words(index));
    return stack.use(
      new Running(command, {
        cwd: scene.path,
        env: { TMPDIR: scene.path, PRONY_RUN_DIR: scene.path },
      }),
    );
  });
  for (const run of job) await run.waitFor("remove the file");
  return job;
}

async function crashesOfJob(scene: Scene, job: Running[]) {
  const outcomes = await Promise.all(job.map((run) => run.finished));
  assertEquals(scene.list("job"), [
    ...HOSTS.map((host) => `${host}.log`),
    ...job.map(({ pid }, index) => `prony-${pid},${HOSTS[index]}.btr`).sort(),
  ]);
  for (const host of HOSTS) assert(scene.read(`job/${host}.log`).startsWith(`${host}.`));
  scene.write("slurm.out", outcomes.map(({ stderr }) => stderr).join(""));
  const { stdout } = await runProny(["crashes", "--json", "job", "slurm.out"], { cwd: scene.path });
  const groups: { count: number; hosts: string[]; signal: number; frames: string[] }[] =
    JSON.parse(stdout).groups;
  assertEquals(groups.map(({ count, hosts, signal }) => ({ count, hosts, signal })), [
    { count: 6, hosts: HOSTS.slice(0, 6), signal: 11 },
    { count: 2, hosts: HOSTS.slice(6), signal: 6 },
  ], stdout);
  return groups;
}

testInNamespaces(
  "eight programs on eight hosts are released together and crash in two ways",
  async () => {
    using scene = new Scene();
    await using stack = new AsyncDisposableStack();
    const program = await buildFaulty(scene);
    const job = await brakeJob(
      scene,
      stack,
      (index) => ["exec", ...SHARED, "--", program, index < 6 ? "segv" : "abort"],
    );
    for (const host of HOSTS) assert(!scene.read(`job/${host}.log`).includes("started"));
    scene.release();
    const [wild, aborted] = await crashesOfJob(scene, job);
    assertEquals(wild!.frames[0], WILD_FRAME);
    assertMatch(aborted!.frames[0]!, /^give_up at /);
    const { stdout } = await runProny(["crashes", scene.file("job")]);
    assertStringIncludes(stdout, "6 processes on n[01-06] died here: signal 11");
  },
);

testInNamespaces("eight simulations on eight hosts do the same in their scheduler", async () => {
  using scene = new Scene();
  await using stack = new AsyncDisposableStack();
  scene.write(
    "jobs.json",
    JSON.stringify({
      nb_res: 1,
      jobs: [{ id: 1, subtime: 0, res: 1, profile: "nap" }],
      profiles: { nap: { type: "delay", delay: 1 } },
    }),
  );
  scene.write("faulty.ts", FAULTY_SCHEDULER);
  const job = await brakeJob(
    scene,
    stack,
    () => [
      "batch",
      "--hosts",
      "1",
      "-w",
      "jobs.json",
      "-e",
      "out/%h",
      "--scheduler",
      "./faulty.ts",
      ...SHARED,
    ],
  );
  scene.release();
  const [wild, aborted] = await crashesOfJob(scene, job);
  assertMatch(wild!.frames[0]!, /^readWild at .*faulty\.ts/);
  assertMatch(aborted!.frames[0]!, /^giveUp at .*faulty\.ts/);
});

testWithBinary("a killed run's last events are shown, with or without a path", async () => {
  using scene = new Scene();
  const options = { cwd: scene.path, env: { PRONY_RUN_DIR: scene.file("runs") } };
  await using run = await scene.busy(options);
  await askForStack(run);
  assertMatch((await runProny(["crashes"], options)).stdout, /^No crash report in \d+ files\.\n$/);
  run.kill("SIGKILL");
  await run.finished;
  for (const paths of [[], ["runs"]]) {
    const { status, stdout } = await runProny(["crashes", ...paths], options);
    assertEquals(status, 0);
    assertStringIncludes(stdout, `1 process on ${HOST} died: killed without a report`);
    assertMatch(stdout, /\n {4}event \d+ at .* s: .+\n {4}rerun: .*--brake-at-event/);
  }
});
