import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { Running, sleep, waitUntil } from "../support/process.ts";
import { BINARY, testWithBinary } from "../support/prony.ts";
import {
  askAndLetResume,
  askForStack,
  assertCompleted,
  count,
  HOST,
  portsOf,
  Scene,
  TYPESCRIPT_FRAME,
  UNEVEN_SIZES,
} from "./scene.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU"] as const;
const SIGUSR1_BIT = 1n << 9n;

/** From the launcher's first step on, USR1 is blocked or caught. */
function isLaunched(pid: number): boolean {
  if (Deno.readLinkSync(`/proc/${pid}/exe`) === Deno.execPath()) return false;
  const masks = Deno.readTextFileSync(`/proc/${pid}/status`).matchAll(/^Sig(?:Blk|Cgt):\s(\w+)/gm);
  return [...masks].some(([, mask]) => (BigInt(`0x${mask}`) & SIGUSR1_BIT) !== 0n);
}

/** Asleep, and using no CPU time. */
async function isBlocked(pid: number): Promise<boolean> {
  const read = () => Deno.readTextFileSync(`/proc/${pid}/task/${pid}/stat`);
  const before = read();
  await sleep(0.3);
  return before.includes(") S ") && before === read();
}

function startBare(scene: Scene): Running {
  const words = [
    "replay",
    "-p",
    "platform.xml",
    "--json",
    "--brake",
    "hold",
    "--no-debugger",
    "short.trace",
  ];
  const run = new Running([BINARY, ...words], { cwd: scene.path, env: UNEVEN_SIZES });
  while (!isLaunched(run.pid)) continue;
  return run;
}

/** Signals without a pause, for as long as the process is there. */
function storm(run: Running, ...signals: string[]): Running {
  const volley = signals.map((signal) => `kill -${signal} ${run.pid}`).join(" && ");
  return new Running(["sh", "-c", `while ${volley}; do :; done`]);
}

testWithBinary("a stop signal closes the outputs, names the cause and is raised", async () => {
  using scene = new Scene();
  for (const signal of STOP_SIGNALS) {
    for (const state of ["busy", "braked"] as const) {
      await using run = await scene[state]({ flags: ["--paje", "t.paje", "--debug-file", "log"] });
      run.kill(signal);
      const outcome = await run.finished;
      assertEquals(outcome.signal, signal);
      assertEquals(count(outcome.stderr, `${HOST}.${run.pid} stopped by ${signal} (`), 1);
      assert(!/at once|Backtrace|#0/.test(outcome.stderr), outcome.stderr);
      assertMatch(scene.read("log"), new RegExp(`run: end .*${signal}.*\n$`));
      assertMatch(scene.read("t.paje"), /^%EventDef.*\n$/ms);
    }
  }
  assertEquals(scene.crashFiles(), []);
});

testWithBinary("a real CPU limit stops a run in good order", async () => {
  using scene = new Scene();
  await using run = await scene.busy({ before: "ulimit -S -t 2" });
  assertEquals((await run.finished).signal, "SIGXCPU");
  assertStringIncludes(run.stderr, "stopped by SIGXCPU (CPU time limit reached): ");
});

testWithBinary("a run that waits for its input gives its stack, and stops", async () => {
  using scene = new Scene();
  for (const signal of STOP_SIGNALS) {
    const before = `mkfifo ${signal}.trace`;
    await using run = scene.start(`${signal}.trace`, { before, flags: ["--debug", "run"] });
    await run.waitFor("run: start");
    run.kill("SIGQUIT");
    await run.waitFor("stack on SIGQUIT");
    run.kill(signal);
    assertEquals((await run.finished).signal, signal);
    assertStringIncludes(run.stderr, `stopped by ${signal} (`);
  }
});

testWithBinary("a run that is blocked on its output stops, at once if asked twice", async () => {
  using scene = new Scene();
  for (const [signalCount, remark] of [[1, "did not answer"], [2, "on a second signal"]] as const) {
    const before = `mkfifo out${signalCount}; exec 3<>out${signalCount}`;
    const flags = ["--debug", "network", "--debug-file", `out${signalCount}`];
    await using run = await scene.busy({ before, flags });
    await waitUntil(() => isBlocked(run.pid));
    for (let sent = 0; sent < signalCount; sent++) {
      run.kill("SIGINT");
      await sleep(0.5);
    }
    assertEquals((await run.finished).signal, "SIGINT");
    assertStringIncludes(run.stderr, remark);
  }
});

testWithBinary("USR1 and QUIT print the stack and the state, and open no port", async () => {
  using scene = new Scene();
  await using busy = await scene.busy({ env: { PMIX_RANK: "2", PRONY_DEBUGGER: "0" } });
  await using braked = await scene.braked({ flags: ["--no-debugger"] });
  const states = new Set<string>();
  // Deno sets up its own USR1 within a second, if it is given the chance.
  for (const signal of ["SIGUSR1", "SIGQUIT", "SIGUSR1", "SIGUSR1"] as const) {
    const lines = (await askAndLetResume(busy, signal)).trimEnd().split("\n");
    assertEquals(lines[0], `${HOST}.2 stack on ${signal}:`);
    assert(lines.every((line) => line.startsWith(`${HOST}.2 `)));
    assertMatch(lines.join("\n"), TYPESCRIPT_FRAME);
    states.add(lines.at(-1)!);
    await askForStack(braked, signal);
    await sleep(0.5);
  }
  assertEquals(states.size, 4, "the run goes on");
  assertEquals([...portsOf(busy.pid), ...portsOf(braked.pid)], []);
  scene.release();
  assertCompleted(await braked.finished);
});

testWithBinary("signals in the first milliseconds are handled like any others", async () => {
  using scene = new Scene();
  for (const delayMilliseconds of [0, 5, 15, 30, 50]) {
    await using run = startBare(scene);
    await sleep(delayMilliseconds / 1000);
    run.kill("SIGUSR1");
    run.kill("SIGQUIT");
    await run.waitFor("remove the file");
    await run.waitFor("stack on SIGUSR1");
    assertEquals(portsOf(run.pid), []);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      await using stopped = startBare(scene);
      await sleep(delayMilliseconds / 1000);
      stopped.kill(signal);
      assertEquals((await stopped.finished).signal, signal);
      assertStringIncludes(stopped.stderr, `stopped by ${signal}`);
    }
  }
});

testWithBinary("a storm of USR1 and QUIT changes no byte of the result", async () => {
  using scene = new Scene();
  scene.writeExchanges("medium.trace", 64, 3);
  const calm = await scene.start("medium.trace", { flags: ["--paje", "calm"] }).finished;
  await using run = scene.start("medium.trace", { flags: ["--paje", "stormy", "--brake", "hold"] });
  await run.waitFor("remove the file");
  await using _storm = storm(run, "USR1", "QUIT");
  await run.waitFor("stack on SIGQUIT");
  scene.release();
  assertCompleted(await run.finished);
  assertEquals(run.stdout, calm.stdout);
  assert(scene.read("stormy") === scene.read("calm"));
});

testWithBinary("a storm of every signal ends the run by one that stops", async () => {
  using scene = new Scene();
  await using run = await scene.busy();
  await using _storm = storm(run, "USR1", "TERM", "QUIT", "INT", "HUP");
  assertMatch(`${(await run.finished).signal}`, /^SIG(TERM|INT|HUP)$/);
  assertEquals(scene.crashFiles(), []);
});

testWithBinary("with stderr a full pipe, a run outlives USR1 and stops on TERM", async () => {
  using scene = new Scene();
  await using run = await scene.busyAndClogged();
  const logBytes = () => Deno.statSync(scene.file("log")).size;
  {
    await using _storm = storm(run, "USR1", "QUIT");
    await sleep(1);
    const sizeBytes = logBytes();
    await waitUntil(() => logBytes() > sizeBytes);
  }
  run.kill("SIGTERM");
  assertEquals((await run.finished).signal, "SIGTERM");
  assert(scene.read("t.paje").endsWith("\n"));
});

testWithBinary("under nohup a hang-up is ignored, early and late", async () => {
  using scene = new Scene();
  const before = 'echo ready >&2; exec nohup "$0" "$@"';
  await using run = scene.start("short.trace", { before, flags: ["--brake", "hold"] });
  await run.waitFor("ready");
  await waitUntil(() => !/sh$|nohup$/.test(Deno.readLinkSync(`/proc/${run.pid}/exe`)));
  await using _storm = storm(run, "HUP");
  await run.waitFor("remove the file");
  await sleep(1.2);
  scene.release();
  assertCompleted(await run.finished);
});
