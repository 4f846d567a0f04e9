import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { sleep, waitUntil } from "../support/process.ts";
import { runProny, testWithBinary } from "../support/prony.ts";
import { askForStack, assertCompleted, count, HOST, Scene } from "./scene.ts";

testWithBinary("one brake file holds several runs until it is removed", async () => {
  using scene = new Scene();
  const unbraked = await scene.runShort();
  assertEquals(unbraked.stderr, "");
  await using first = await scene.braked();
  await using second = await scene.braked();
  await sleep(0.6);
  assertEquals(first.stdout + second.stdout, "");
  scene.release();
  for (const run of [first, second]) {
    const name = `${HOST}:${run.pid}`;
    assertEquals(await run.finished, {
      ...unbraked,
      stderr: `${name} remove the file: "hold" to continue\n` +
        `${name} to debug it, run on ${HOST}: prony attach ${run.pid}\n${name} continuing.\n`,
    });
  }
});

testWithBinary("a braked run has fired no event, and repeats its reminder", async () => {
  using scene = new Scene();
  await using run = await scene.braked({ flags: ["--debug", "mpi,network"] });
  await askForStack(run);
  await waitUntil(() => count(run.stderr, "remove the file") === 2);
  assert(!/ (mpi|network): /.test(run.stderr), run.stderr);
  scene.release();
  assertStringIncludes((await run.finished).stderr, " network: ");
});

testWithBinary("an absent brake file is named, and not created", async () => {
  using scene = new Scene();
  const outcome = await scene.runShort({ flags: ["--brake", "no/%j"] });
  assertCompleted(outcome);
  assertStringIncludes(outcome.stderr, 'the brake file "no/local" is absent');
  assert(!scene.list().includes("no"));
});

testWithBinary("the brake times out, whatever kind of file holds it", async () => {
  using scene = new Scene();
  const outcomes = await Promise.all(["touch", "mkfifo", "mkdir"].map((maker) =>
    scene.runShort({
      before: `${maker} by-${maker}`,
      env: { PRONY_BRAKE_FILE_NAME: `by-${maker}`, PRONY_BRAKE_TIMEOUT: "0.2" },
    })
  ));
  for (const outcome of outcomes) {
    assertCompleted(outcome);
    assert(/attach \d+\n.* timed out after 0.2 s.\n.* continuing.\n$/.test(outcome.stderr));
  }
});

testWithBinary("a flag wins over its variable, and that over PSM2's", async () => {
  using scene = new Scene();
  const psm2 = { HFI_BRAKE_FILE_NAME: "psm2", HFI_DEBUG_FILENAME: "psm2.log" };
  const both = { ...psm2, PRONY_BRAKE_FILE_NAME: "own", PRONY_DEBUG_FILENAME: "own.log" };
  for (
    const [winner, start] of Object.entries({
      flag: { env: both, flags: ["--brake", "flag", "--debug-file", "flag.log"] },
      own: { env: both },
      psm2: { env: psm2 },
    })
  ) {
    assertStringIncludes((await scene.runShort(start)).stderr, `"${winner}" is absent`);
    assertEquals(scene.list().filter((name) => name.endsWith(".log")), [`${winner}.log`]);
    Deno.removeSync(scene.file(`${winner}.log`));
  }
});

testWithBinary("exec and a simulation accept the same spellings of a time", async () => {
  using scene = new Scene();
  const statuses = [
    [0, ["0", "1.5", ".5", "1e3", "5 ", "inf", "+INF", "Infinity", "1e999"]],
    [2, ["-1", "-inf", "nan", "0x10", "0b1", "5s", " ", "infinit"]],
  ] as const;
  for (const [expected, texts] of statuses) {
    for (const text of texts) {
      const flag = `--brake-timeout=${text}`;
      const exec = await runProny(["exec", flag, "true"]);
      const replay = await scene.runShort({ flags: [flag] });
      assertEquals([text, exec.status, replay.status], [text, expected, expected]);
    }
  }
});

testWithBinary("a bad setting is refused under the name that gave it", async () => {
  using scene = new Scene();
  for (
    const [start, message] of [
      [{ flags: ["--brake-timeout", "soon"] }, '--brake-timeout: Cannot read "soon"'],
      [{ env: { PRONY_BRAKE_TIMEOUT: "-1" } }, 'PRONY_BRAKE_TIMEOUT: Cannot read "-1"'],
      [{ flags: ["--debug", "run,solvr"] }, 'did you mean "solver"?'],
      [{ env: { PRONY_DEBUG: "1" } }, 'PRONY_DEBUG: Unknown debug category "1"'],
    ] as const
  ) {
    const { status, stderr } = await scene.runShort(start);
    assertEquals(status, 2);
    assertStringIncludes(stderr, message);
  }
});
