import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { FlightRecorder } from "../../lib/diagnostics/recorder/recorder.ts";
import { NOTES_OFFSET } from "../../lib/diagnostics/recorder/format.ts";
import { formatNumber, lastEvents } from "../../lib/diagnostics/recorder/words.ts";
import { readRecording } from "../../lib/inspect/recording.ts";
import { testWithBinary } from "../support/prony.ts";
import { EVENTS_BEFORE_MISHAP, jobEvents, RecorderScene, SPIN } from "./recorder_scene.ts";
import { HOST, Scene } from "./scene.ts";

async function killed(scene: RecorderScene, start?: Parameters<RecorderScene["stuck"]>[0]) {
  await using run = await scene.stuck(start);
  run.kill("SIGKILL");
  await run.finished;
  return run.pid;
}

Deno.test("the ring keeps the newest records, in order", () => {
  const recorder = new FlightRecorder(), bytes = new Uint8Array(NOTES_OFFSET);
  recorder.define(["unused"]);
  recorder.add(0, 0, 0, 0, 0);
  recorder.start({ bytes });
  assertEquals(lastEvents(bytes, 10), []);
  const templates = ["{n}: {3} {2} {1} {0} {4}"], kind = recorder.define(templates);
  assertEquals([kind, recorder.define(templates)], [1, 1]);
  for (let event = 1; event <= 10_000; event++) {
    recorder.beginEvent(event, event / 4);
    recorder.name(`a\n${event}`).add(kind, 1, -2, 0.5, 3e20);
  }
  const events = lastEvents(bytes, Infinity);
  assertEquals(events.length, 4095);
  assertEquals(events[0], "event 5906 at 1476.5 s: a?5906: 3e20 0.5 -2 1 {4}");
  assertEquals(events.at(-1), "event 10000 at 2500 s: a?10000: 3e20 0.5 -2 1 {4}");
});

Deno.test("a long name is cut between two characters", () => {
  const recorder = new FlightRecorder(), bytes = new Uint8Array(NOTES_OFFSET);
  recorder.start({ bytes });
  const kind = recorder.define(["{n}"]);
  for (const name of ["x".repeat(30), "x".repeat(31), `x${"é".repeat(20)}`]) {
    recorder.name(name).add(kind, 0, 0, 0, 0);
  }
  assertEquals(
    lastEvents(bytes, 3).map((line) => line.split(": ")[1]),
    ["x".repeat(30), `${"x".repeat(30)}...`, `x${"é".repeat(14)}...`],
  );
});

Deno.test("numbers have nine decimals at most", () => {
  assertEquals(
    [0, 100, 1e-9, 4e-10, 0.9999999999, 2 ** 53, NaN].map(formatNumber),
    ["0", "100", "0.000000001", "0", "1", "9007199254740992", "?"],
  );
});

testWithBinary("SIGKILL leaves the last events in a private file", async () => {
  using scene = new RecorderScene(SPIN);
  const pid = await killed(scene, { env: { SECRET: "hunter2" } });
  const [name = "", ...others] = scene.list(scene.runFolder),
    path = scene.file(scene.runFolder, name);
  assertEquals(others, []);
  const recording = readRecording(path);
  assertEquals(jobEvents(recording.lastEvents().join("\n")), EVENTS_BEFORE_MISHAP);
  const { host, isLive, simulatedSeconds } = recording;
  assertEquals([recording.pid, host, isLive, simulatedSeconds], [pid, HOST, false, 25]);
  assert(!Deno.readTextFileSync(path).includes("hunter2"));
  assertEquals(Deno.statSync(path).mode! & 0o777, 0o600);
  assertEquals(Deno.statSync(scene.file(scene.runFolder)).mode! & 0o777, 0o700);
  assertStringIncludes((await scene.prony("ps")).stderr, "killed runs: 1.");
});

testWithBinary(
  "with a crash folder the recording lies there, and spares what is there",
  async () => {
    using scene = new RecorderScene(SPIN);
    scene.write("d/precious", "mine");
    const before = `ln -s precious d/prony-$$,${HOST}.rec`;
    const pid = await killed(scene, { flags: ["--crash-dir", "d"], before });
    const recording = readRecording(scene.file("d", `prony-${pid},${HOST}.2.rec`));
    assertEquals(jobEvents(recording.lastEvents().join("\n")), EVENTS_BEFORE_MISHAP);
    assertEquals(scene.read("d/precious"), "mine");
    assertStringIncludes((await scene.prony("ps")).stderr, `prony crashes ${scene.file("d")}\n`);
  },
);

testWithBinary("a replay records actions and messages", async () => {
  using scene = new Scene();
  scene.write("t", "0 compute 1e9\n1 recv 0 0 125\n0 send 1 0 125\n1 sleep 0.5\n1 compute 1\n");
  const flags = ["--brake-at", "1.25", "--no-debugger", "--crash-dir", "d"];
  await using run = scene.start("t", { flags });
  await run.waitFor("remove the file");
  const events = readRecording(scene.file("d", `prony-${run.pid},${HOST}.rec`)).lastEvents();
  assertEquals(events.slice(0, 3).map((line) => line.replace(/^event \d+ /, "")), [
    "at 0 s: rank 0 enters compute of 1000000000 flops (line 1)",
    "at 0 s: rank 1 enters recv from rank 0 (line 2)",
    "at 1 s: rank 0 enters send of 125 bytes to rank 1 (line 3)",
  ]);
  assertMatch(events.join("\n"), /1\.0\d+ s: a message of 125 bytes from rank 0 reaches rank 1/);
  assertMatch(events.at(-1)!, /rank 1 enters sleep of 0\.5 s \(line 4\)$/);
  // The handler has its own code to put them in words.
  run.kill("SIGSEGV");
  assertStringIncludes((await run.finished).stderr, events.map((line) => `  ${line}\n`).join(""));
});

testWithBinary("a run that ends of its own accord leaves nothing", async (test) => {
  for (
    const [mishap, status] of [
      ["", 0],
      ["throw new Error();", 1],
      ["Deno.exit(9);", 9],
      ["Deno.kill(Deno.pid, 'SIGTERM');", 143],
    ] as const
  ) {
    await test.step(`status ${status}`, async () => {
      using scene = new RecorderScene(mishap);
      for (const flags of [[], ["--crash-dir", "a/%p"]]) {
        assertEquals((await scene.start({ flags }).finished).status, status);
        assertEquals(scene.list(scene.runFolder), []);
        assertEquals(scene.list().filter((name) => /^a$|\.btr$/.test(name)), []);
      }
    });
  }
});

testWithBinary("with no room for the file, the recording stays in memory", async () => {
  using scene = new RecorderScene("Deno.kill(Deno.pid, 'SIGSEGV'); for (;;);");
  // Enough for the outputs and the report.
  await using run = scene.start({ before: "ulimit -f 100", flags: ["--crash-dir", "."] });
  assertEquals((await run.finished).signal, "SIGSEGV");
  assertEquals(jobEvents(scene.report(run.pid)), EVENTS_BEFORE_MISHAP);
  assertEquals(scene.list(scene.runFolder), []);
  assertEquals(scene.list().filter((name) => name.endsWith(".rec")), []);
});

testWithBinary("a run folder that is a link, or open to others, is not used", async () => {
  using scene = new RecorderScene(SPIN);
  const folder = scene.runFolder;
  await killed(scene, { before: `mkdir -m 700 node other; ln -s ../other ${folder}` });
  assertEquals(scene.list("other"), []);
  await killed(scene, { before: `rm ${folder}; mkdir -m 755 ${folder}` });
  assertEquals(scene.list(folder), []);
});

testWithBinary("only the oldest recordings go, and only once there are too many", async () => {
  using scene = new RecorderScene(SPIN);
  await using live = await scene.stuck({ flags: ["-e", "live"] });
  const [liveName = ""] = scene.list(scene.runFolder);
  Deno.utimeSync(scene.file(scene.runFolder, liveName), 0, 0);
  const nameOf = (age: number) => `prony-${live.pid}-${age}.rec`;
  const leave = (age: number) => {
    const date = 1_000_000 - age;
    Deno.utimeSync(scene.write(`${scene.runFolder}/${nameOf(age)}`, ""), date, date);
  };
  for (let age = 0; age < 511; age++) leave(age);
  await killed(scene);
  assertEquals(scene.list(scene.runFolder).length, 513);
  await killed(scene);
  // The live run, the one just killed, and the 480 newest before it.
  const names = scene.list(scene.runFolder);
  assertEquals(names.length, 482);
  assertEquals([liveName, nameOf(478), nameOf(479)].map((name) => names.includes(name)), [
    true,
    true,
    false,
  ]);
});
