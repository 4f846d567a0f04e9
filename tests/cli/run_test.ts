import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { PLATFORM } from "../programs/actors_support.ts";
import { runProny, spawnProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

const RUN = ["run", "-p", PLATFORM];

/** Line 2 sets the scene, line 3 spawns "a", and the body starts on line 4. */
function programOf(body: string, scene = ""): string {
  return `export default function (sim: any) {\n${scene}\n` +
    `sim.spawn("a", "n0", async (actor: any) => {\n${body}\n});\n}\n`;
}

async function outcomeOf(source: string, ...flags: string[]) {
  using folder = new TemporaryFolder();
  folder.write("my program.ts", source);
  const outcome = await runProny([...RUN, "my program.ts", ...flags], { cwd: folder.path });
  assertEquals(folder.list(), ["my program.ts"], outcome.stderr);
  return outcome;
}

/** More calls than those whose stacks are kept without --sanitize. */
const LONG = "for (let i = 0; i < 2000; i++) await actor.acquire(sim.semaphore('s', 1));\n";
const MUTEX = "const m = sim.mutex('m');";
const OTHER = "const b = sim.spawn('b', 'n1', (b: any) => b.sleep(9));";

const FAULTS: [name: string, source: string, status: number, message: RegExp][] = [
  [
    "throws",
    programOf("await actor.sleep(2);\nthrow new Error('oops');"),
    1,
    /^The actor "a" on n0, at 2\.0+ s, threw:\nError: oops\n +at .*program\.ts:5:\d+\)?\n$/,
  ],
  [
    "lets a time-out through",
    programOf("await actor.receive('m', { timeout: 1 });"),
    1,
    /TimeoutError: receive\("m"\) timed out\n.*program\.ts:4:/,
  ],
  [
    "throws in a helper that it does not await",
    programOf("(async () => { throw new Error('lost'); })();"),
    1,
    /nothing awaits[^]*lost\n.*program\.ts:4:/,
  ],
  [
    "awaits a timer",
    programOf("await new Promise((wake) => setTimeout(wake, 1e6));"),
    1,
    /program\.ts:3: The actor "a" .* outside the simulation/,
  ],
  [
    "awaits for ever as it sets up",
    "export default () => new Promise(() => {});",
    1,
    /can never come/,
  ],
  [
    "forgets an await",
    programOf("actor.compute(1);\nawait actor.sleep(1);"),
    1,
    /program\.ts:4: .* compute\(1\) and never awaited/,
  ],
  [
    "forgets an await in a loop",
    programOf("while (sim.now < 1) actor.sleep(1);"),
    1,
    /program\.ts:4: .* never awaited/,
  ],
  [
    "returns before its helper",
    programOf("(async () => await actor.sleep(1))();"),
    1,
    /program\.ts:4: .* returned before its end/,
  ],
  [
    "drops a send",
    programOf("actor.startSend('m', 1, 1);"),
    1,
    /program\.ts:4: .* before its startSend\("m", 1 bytes\) is done/,
  ],
  [
    "uses another's handle and hides it",
    programOf("for (;;) try { await b.sleep(1); } catch {}", OTHER),
    1,
    /program\.ts:4: The actor "a" .* handle of actor "b"/,
  ],
  ["has no default export", "export const x = 1;", 1, /no function as its default export/],
  ["has a syntax error", "export default (", 1, /failed to load/],
  [
    "passes a string as flops",
    programOf("await actor.compute('1');"),
    2,
    /program\.ts:4: compute takes flops .* not "1"/,
  ],
  [
    "mistypes an option",
    programOf("await actor.receive('m', { timeOut: 1 });"),
    2,
    /program\.ts:4: .* did you mean "timeout"/,
  ],
  [
    "names an unknown host",
    programOf("", "sim.spawn('b', 'n77', () => {});"),
    2,
    /program\.ts:2: No host is named "n77"/,
  ],
  [
    "is stuck late in its run",
    programOf(`${LONG}await actor.receive('m');`),
    3,
    /SUMMARY: PronySanitizer: deadlock .*program\.ts:5\b/,
  ],
  [
    "unlocks wrongly late in its run and hides it",
    programOf(`${LONG}try { actor.unlock(m); } catch {}`, MUTEX),
    3,
    /SUMMARY: PronySanitizer: unlock-unlocked .*program\.ts:5\b/,
  ],
];

for (const [name, source, status, message] of FAULTS) {
  testWithBinary(`a program that ${name} gets a message and no crash file`, async () => {
    const outcome = await outcomeOf(source);
    assertMatch(outcome.stderr, message);
    assertEquals([outcome.status, outcome.stdout], [status, ""]);
  });
}

testWithBinary("under --json the program's own lines go to stderr", async () => {
  const source = programOf("await actor.compute(2e9);\nconsole.log(sim.args.join());");
  const { stdout, stderr } = await outcomeOf(source, "--json", "--", "-x", "007");
  assertEquals(stderr, "-x,007\n");
  assertEquals(JSON.parse(stdout), {
    makespan: 2,
    actors: [{ name: "a", host: "n0", start: 0, finish: 2, killed: false }],
  });
});

testWithBinary("--explore starts each seed afresh, and prints one that fails again", async () => {
  using folder = new TemporaryFolder();
  const options = { cwd: folder.path };
  folder.write("state.ts", "export const order: string[] = [];");
  folder.write(
    "race.ts",
    `import { TimeoutError } from "prony";
    import { order } from "./state.ts";
    export default function (sim: any) {
      if (order.length > 0) throw new Error("stale");
      for (const name of "abc") sim.spawn(name, "n0", async (actor: any) => {
        const error = await actor.receive("m", { timeout: 1 }).catch((error: Error) => error);
        if (!(error instanceof TimeoutError)) throw new Error("another copy of prony");
        order.push(name);
        if (order.join("") === sim.args[0]) throw new Error("race");
      });
    }`,
  );
  const clean = await runProny([...RUN, "--explore", "5", "race.ts"], options);
  assertStringIncludes(clean.stdout, "No failure in 5 seeds", clean.stderr);
  assertEquals((await runProny([...RUN, "race.ts", "--", "cba"], options)).status, 0);
  const found = await runProny([...RUN, "--explore=99", "race.ts", "--", "cba"], options);
  const [, seed] = /^prony run .* --shuffle (\d+) race\.ts -- cba$/m.exec(found.stdout) ?? [];
  assert(seed !== undefined && found.status === 1, found.stdout + found.stderr);
  const again = await runProny([...RUN, "--shuffle", seed, "race.ts", "--", "cba"], options);
  assertEquals([again.status, again.stderr], [1, found.stderr]);
});

testWithBinary("a program is braked before the same event whatever the flags", async () => {
  using folder = new TemporaryFolder();
  folder.write("p.ts", programOf("for (let i = 0; i < 5; i++) await actor.sleep(1);"));
  for (const flags of [[], ["--sanitize", "--debug", "all"]]) {
    const brake = ["--brake-at-event", "6", "--brake", "hold", "--no-debugger"];
    await using running = spawnProny([...RUN, "p.ts", ...brake, ...flags], { cwd: folder.path });
    await running.waitFor("remove the file");
    Deno.removeSync(folder.file("hold"));
    const { stdout, stderr } = await running.finished;
    // The start is one event, and each sleep two: its end, and the actor's turn.
    assertStringIncludes(stderr, "before event 6, at 3 s");
    assertStringIncludes(stdout, "makespan   5.000000000 s");
  }
});

testWithBinary("a program that never ends stops in good order on a signal", async () => {
  using folder = new TemporaryFolder();
  folder.write("p.ts", programOf("console.log('begun');\nfor (;;) await actor.sleep(1);"));
  await using running = spawnProny([...RUN, "p.ts"], { cwd: folder.path });
  await running.waitFor("begun");
  running.kill("SIGTERM");
  const { signal, stderr } = await running.finished;
  assertEquals(signal, "SIGTERM");
  assertStringIncludes(stderr, "0 of 1 actors have finished");
});

testWithBinary("a crash file names the program's file and the actor's last calls", async () => {
  using folder = new TemporaryFolder();
  folder.write("p.ts", programOf("await actor.compute(1);\nconsole.log('begun');\nfor (;;);"));
  await using running = spawnProny([...RUN, "p.ts"], { cwd: folder.path });
  await running.waitFor("begun");
  running.kill("SIGSEGV");
  await running.finished;
  const report = folder.read(folder.list().find((name) => name.endsWith(".btr"))!);
  assertStringIncludes(report, `actor 0 "a" calls compute`);
  assertStringIncludes(report, `${folder.file("p.ts")}`);
});
