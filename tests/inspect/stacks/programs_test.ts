import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { HOST } from "../../diagnostics/scene.ts";
import { run, Running, waitUntil } from "../../support/process.ts";
import { BINARY, runProny, testWithBinary } from "../../support/prony.ts";
import { testInNamespaces } from "../../binary/support.ts";
import { frameAt, StackScene } from "./scene.ts";

const PEERS = ["gcc", "addr2line"];
const WAYS = (
  "sleep pause poll select epoll write semaphore sigwait naps spin polling signalled read vla"
).split(" ");

/** The functions of waiters.c in each thread, innermost first, by the thread's name. */
function ownFrames(report: string): Record<string, string> {
  return Object.fromEntries(
    report.split(/^thread \d+ /m).slice(1).map((thread) => [
      /^\((\w+)\)/.exec(thread)![1],
      Array.from(thread.matchAll(/#\d+ (\w+) at \S+waiters\.c:\d+ /g), ([, name]) => name).join(
        " ",
      ),
    ]),
  );
}

const EXPECTED_FRAMES = {
  ...Object.fromEntries(WAYS.map((way) => [way, `in_${way} enter_${way}`])),
  signalled: "in_handler in_signalled enter_signalled",
  waiters: "wait_for_file main",
};

async function untilWaiting(scene: StackScene, running: Running): Promise<void> {
  await running.waitFor("ready");
  await waitUntil(async () => {
    const { stdout } = await scene.prony("stack", `${running.pid}`);
    return ["handler", ...WAYS].every((way) => stdout.includes(` in_${way} `));
  });
}

for (const flags of ["-O0", "-O2", "-O2 -fno-omit-frame-pointer -fno-plt -no-pie"]) {
  testWithBinary(`stack shows every thread, and cuts no wait short (${flags})`, async () => {
    using scene = new StackScene();
    await using running = scene.exec([await scene.buildWaiters(...flags.split(" "))]);
    await untilWaiting(scene, running);
    const answers = await Promise.all([1, 2, 3].map(() => scene.prony("stack", `${running.pid}`)));
    for (const { status, stdout } of answers) {
      assertEquals([status, ownFrames(stdout)], [0, EXPECTED_FRAMES], stdout);
      assertStringIncludes(
        stdout.replaceAll(/ at \S*\//g, " at "),
        frameAt("in_pause", "waiters.c", "in_pause"),
      );
      assert(!stdout.includes("unknown"), stdout);
    }
    assertEquals(running.stdout, "first descriptor 3\nready\n");
    // The program's own handler still gets its signals.
    running.kill("SIGUSR1");
    await running.waitFor("signal 10\n");
    scene.write("done", "");
    const { status, stderr } = await running.finished;
    assertEquals([status, stderr], [0, ""]);
  }, PEERS);
}

testWithBinary(
  "a program that was built again keeps its names, and a stripped one gets none",
  async () => {
    using scene = new StackScene();
    {
      await using running = scene.exec([await scene.buildWaiters()]);
      await untilWaiting(scene, running);
      await scene.buildWaiters("-O2", "-s", "-rdynamic");
      assertEquals(
        ownFrames((await scene.prony("stack", `${running.pid}`)).stdout),
        EXPECTED_FRAMES,
      );
    }
    await scene.buildWaiters("-s", "-rdynamic");
    await using stripped = scene.exec(["./waiters"]);
    await stripped.waitFor("ready");
    // `wait_for_file` is static, and follows functions that are exported.
    const main = (await scene.paths()).find((path) => path.includes("main"));
    assertMatch(main!, /^: waiters > main > waiters\(\+0x[\da-f]+\)/);
  },
  PEERS,
);

testWithBinary("a program whose main thread has left answers, and ends with its last", async () => {
  using scene = new StackScene();
  await using running = scene.exec([await scene.buildWaiters(), "leave"]);
  await running.waitFor("ready");
  await waitUntil(async () => (await scene.paths()).length === 1);
  assertMatch((await scene.paths())[0]!, /^: waiters > wait_for_file at waiters\.c/);
  scene.write("done", "");
  assertEquals((await running.finished).status, 0);
}, PEERS);

testInNamespaces("a program may still enter a user namespace", async () => {
  const { status, stderr } = await runProny(["exec", "unshare", "--user", "true"]);
  assertEquals([status, stderr], [0, ""]);
});

testWithBinary("ps and the brake's lines name the rank, and ps tells what holds it", async () => {
  using scene = new StackScene();
  scene.write("hold", "");
  await using running = scene.exec(["--brake", "hold", "sleep", "300"], {
    PMI_RANK: "3",
    SLURM_JOB_ID: "88",
  });
  const { pid } = running, state = async () => (await scene.json("ps")).runs[0].state;
  await running.waitFor(`rank 3 on ${HOST}:${pid} remove the file: "hold" to continue\n`);
  assertMatch(
    (await scene.prony("ps")).stdout,
    new RegExp(
      `^PID +JOB +RANK +COMMAND .*\n${pid} +88 +3 +exec sleep +braked +- +- +- +${scene.path}/hold\n$`,
    ),
  );
  Deno.removeSync(scene.file("hold"));
  await waitUntil(async () => await state() === "running");

  running.kill("SIGSTOP");
  await waitUntil(async () => await state() === "suspended");
  const refused = await scene.prony("stack", `${pid}`);
  assertEquals(refused.status, 1);
  assertStringIncludes(refused.stderr, "gave no stack: it is suspended");
  assertEquals(await scene.paths(), ["3: sleep > (no stack: it is suspended)"]);
  running.kill("SIGCONT");

  const stdin = `info proc\nshell '${BINARY}' ps\nquit\n`;
  const gdb = await runProny(["attach", `${pid}`], { ...scene.options, stdin });
  assertEquals(gdb.status, 0, gdb.stderr);
  assertMatch(gdb.stdout, new RegExp(`process ${pid}\n.*exec sleep +debugged `, "s"));
  assertEquals(await state(), "running");
}, ["gdb"]);

testWithBinary("a user without privileges needs no ptrace", async () => {
  using scene = new StackScene();
  Deno.chmodSync(scene.path, 0o1777);
  Deno.copyFileSync(BINARY, scene.file("prony"));
  const user = Deno.uid() === 0
    ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    : [];
  const options = {
    cwd: scene.path,
    env: { ...scene.options.env, HOME: scene.path, TMPDIR: scene.path },
  };
  await using running = new Running(
    [...user, "./prony", "exec", await scene.buildWaiters()],
    options,
  );
  await running.waitFor("ready");
  // A process has one tracer at most, so nobody could use ptrace on one that gdb runs.
  await using gdb = new Running([
    ...user,
    "gdb",
    "-nx",
    "-batch",
    "-ex",
    "run",
    "--args",
    "./prony",
    "exec",
    "sh",
    "-c",
    "echo ready; until [ -e done ]; do sleep 1; done",
  ], options);
  await gdb.waitFor("ready");
  const { stdout, stderr } = await run([...user, "./prony", "stack", "--all"], options);
  assertMatch(stdout, /wait_for_file at \S+waiters\.c/, stderr);
  assertMatch(stdout, /^(da|ba)?sh .*\n(.*\n)*?.*wait/m);
  // One of the shell's `sleep`s may end as it is asked.
  assert(!/no stack: (?!it has ended)/.test(stdout), stdout);
  scene.write("done", "");
  await Promise.all([running.finished, gdb.finished]);
}, [...PEERS, "gdb", "setpriv"]);

testWithBinary("stack says what to give it, and when there is nothing to show", async () => {
  using scene = new StackScene();
  const refusals = {
    "": "Missing PID, --all or --job ID",
    "--all 12": "Give only one of PID, --all or --job ID",
    "--all": 'must be started by "prony exec -- PROGRAM"',
    "--job 1,2": 'Cannot read "1,2" as a job id',
  };
  for (const [words, message] of Object.entries(refusals)) {
    const { status, stderr } = await scene.prony("stack", ...words.split(" ").filter(Boolean));
    assertEquals(status, 2);
    assertStringIncludes(stderr, message);
  }
});
