import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { processKey } from "../../lib/diagnostics/run_folder.ts";
import {
  EVENTS_BEFORE_MISHAP,
  jobEvents,
  RecorderScene,
  SPIN,
} from "../diagnostics/recorder_scene.ts";
import { count } from "../diagnostics/scene.ts";
import { waitUntil } from "../support/process.ts";
import { testWithBinary } from "../support/prony.ts";

const USERS_FRAME = /#\d+ dreadful at \S+\/mine\.ts/;

testWithBinary("ps lists the live runs, and the file that holds a braked one", async () => {
  using scene = new RecorderScene(SPIN);
  const headings = /^PID +COMMAND +STATE +SIMULATED +EVENT +PROGRESS +BRAKE FILE\n/;
  assertEquals((await scene.prony("ps")).stdout.replace(headings, ""), "");
  scene.write("hold", "");
  await using braked = scene.start({ flags: ["--brake", "hold", "--crash-dir", "d", "-e", "b"] });
  await braked.waitFor("remove the file");
  await using busy = await scene.stuck();
  const { stdout } = await scene.prony("ps");
  assertMatch(stdout, headings);
  const [first, second, ...others] = stdout.trimEnd().split("\n").slice(1);
  assertMatch(first!, new RegExp(`^${braked.pid} +batch +braked +0 s +0 +0% +${scene.path}/hold$`));
  assertMatch(second!, new RegExp(`^${busy.pid} +batch +running +25 s +\\d+ +\\d+% +-$`));
  assertEquals(others, []);

  Deno.removeSync(scene.file("hold"));
  await braked.waitFor("now dreadful");
  busy.kill("SIGKILL");
  await busy.finished;
  const [only, ...more] = JSON.parse((await scene.prony("ps", "--json")).stdout).runs;
  assertEquals([only.pid, only.state, only.brakeFile, more], [braked.pid, "running", null, []]);
});

testWithBinary("stack names the user's function in an endless loop, to each asker", async () => {
  using scene = new RecorderScene(SPIN);
  await using run = await scene.stuck({ flags: ["--no-backtrace"] });
  const ask = () => scene.prony("stack", "--events", "99", `${run.pid}`);
  for (const { status, stdout, stderr } of await Promise.all([ask(), ask(), ask()])) {
    assertEquals([status, stderr], [0, ""]);
    assertMatch(stdout, USERS_FRAME);
    assertStringIncludes(stdout, "\nstate: running, at 25 s of simulated time, event ");
    assertEquals(jobEvents(stdout), EVENTS_BEFORE_MISHAP);
  }
  assertEquals(run.stderr, "now dreadful\n");
});

testWithBinary("stack never signals a process that has the pid of a former run", async () => {
  using scene = new RecorderScene(SPIN);
  await using run = await scene.stuck();
  run.kill("SIGKILL");
  await run.finished;
  const ended = await scene.prony("stack", `${run.pid}`);
  assertEquals(ended.status, 2);
  assertStringIncludes(ended.stderr, `Run ${run.pid} has ended: "prony crashes `);

  await using other = scene.shell(
    'trap "echo signalled" URG USR1 QUIT; echo ready; until [ -e done ]; do sleep 0.02; done',
  );
  await other.waitFor("ready");
  const folder = scene.file(scene.runFolder), [left] = scene.list(scene.runFolder);
  const { startTicks } = processKey(other.pid)!;
  for (const ticks of [undefined, startTicks - 1, startTicks]) {
    if (ticks) Deno.copyFileSync(`${folder}/${left}`, `${folder}/prony-${other.pid}-${ticks}.rec`);
    assertEquals((await scene.prony("stack", `${other.pid}`)).status, 2);
  }
  scene.write("done", "");
  assertEquals((await other.finished).stdout, "ready\n");
});

testWithBinary("stack refuses what is not a pid", async () => {
  using scene = new RecorderScene();
  for (const word of ["0", "12x", "99999999999"]) {
    const { status, stderr } = await scene.prony("stack", word);
    assertEquals(status, 2);
    assertStringIncludes(stderr, "as a process id");
  }
});

testWithBinary("the watchdog reports a stall once, and the run goes on", async () => {
  using scene = new RecorderScene(
    "for (;;) try { return Deno.statSync('go'); } catch { for (let i = 0; i < 1e6; i++); }",
  );
  await using run = await scene.stuck({ env: { PRONY_WATCHDOG: "0.2" } });
  const stall = () => run.stderr.slice(run.stderr.indexOf("now dreadful"));
  await waitUntil(() => stall().includes("last events:"));
  // An answer comes after any tick that was due.
  await scene.prony("stack", `${run.pid}`);
  assertEquals(count(stall(), "watchdog: no event has fired for 0.2 s"), 1);
  assertMatch(stall(), USERS_FRAME);
  assertStringIncludes(stall(), " simulated time: 25 s\n");
  scene.write("go", "");
  assertEquals((await run.finished).status, 0);
});

testWithBinary("a brake is no stall", async () => {
  using scene = new RecorderScene();
  scene.write("hold", "");
  const flags = ["--brake", "hold", "--brake-timeout", "1", "--watchdog", "0.3"];
  const { status, stderr } = await scene.start({ flags }).finished;
  assertEquals(status, 0);
  assert(!/remove the file.*watchdog.*timed out/s.test(stderr), stderr);
});
