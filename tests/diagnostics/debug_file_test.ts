import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { testUnless } from "../support/peers.ts";
import { MISSING_FOR_BINARY, testWithBinary } from "../support/prony.ts";
import { assertCompleted, count, HOST, Scene } from "./scene.ts";

const MISSING_FOR_ROOT = MISSING_FOR_BINARY ?? (Deno.uid() === 0 ? undefined : "needs root");
const STRANGER = 12345;

function categoriesIn(text: string, label: string): string[] {
  const lines = text.trimEnd().split("\n");
  for (const line of lines) assert(line.startsWith(`${label} `), line);
  return [...new Set(lines.map((line) => line.slice(label.length + 1).split(":")[0]!))].sort();
}

testWithBinary("debug lines carry the label, and only the chosen categories appear", async () => {
  using scene = new Scene();
  const plain = await scene.runShort();
  const chosen = await scene.runShort({ env: { PRONY_DEBUG: "run, network", PMI_RANK: "5" } });
  assertEquals(categoriesIn(chosen.stderr, `${HOST}.5`), ["network", "run"]);
  await using all = scene.start("short.trace", { flags: ["--debug", "all"] });
  const { stdout, stderr } = await all.finished;
  assertEquals(categoriesIn(stderr, `${HOST}.${all.pid}`), ["mpi", "network", "run", "solver"]);
  assertEquals(stdout, plain.stdout);
});

testWithBinary("a debug file alone gets the start and the end of each run, appended", async () => {
  using scene = new Scene();
  const start = {
    flags: ["--debug-file", "logs/%j/é %h-%r%%.log"],
    env: { SLURM_JOB_ID: "77", SLURM_PROCID: "3" },
  };
  assertEquals((await scene.runShort(start)).stderr, "");
  assertEquals((await scene.start("no.trace", start).finished).status, 2);
  const log = scene.read(`logs/77/é ${HOST}-3%.log`);
  assertEquals(categoriesIn(log, `${HOST}.3`), ["run"]);
  assertMatch(log, /run: start .*run: end .*status 0\n.*run: start .*run: end .*status 2\n$/s);
});

testWithBinary("a debug file that cannot be written gives one warning and stderr", async () => {
  using scene = new Scene();
  for (const path of ["hold/below-a-file", ".", "/dev/full"]) {
    const outcome = await scene.runShort({ flags: ["--debug", "all", "--debug-file", path] });
    assertCompleted(outcome);
    assertEquals(count(outcome.stderr, "warning: Cannot write the debug file"), 1, outcome.stderr);
    assertMatch(outcome.stderr, /run: start .*run: end /s);
  }
});

testWithBinary("a debug file that reaches ulimit -f goes on in stderr", async () => {
  using scene = new Scene();
  scene.write("chatty.trace", "0 send 1 0 1\n1 recv 0 0 1\n".repeat(20));
  const flags = ["--debug", "all", "--debug-file", "log"];
  assertCompleted(await scene.runShort());
  const outcome = await scene.start("chatty.trace", { before: "ulimit -f 1", flags }).finished;
  assertCompleted(outcome);
  assertStringIncludes(scene.read("log"), "run: start");
  assertEquals(count(outcome.stderr, "warning:"), 1);
  assertMatch(outcome.stderr, /File too large.*run: end /s);
});

testWithBinary("a closed stderr does not end a run", async () => {
  using scene = new Scene();
  const before = "mkfifo gone; exec 3<>gone 2>gone 3<&-";
  assertCompleted(await scene.runShort({ before, flags: ["--debug", "all", "--brake", "absent"] }));
});

testUnless(MISSING_FOR_ROOT, "the user's own link is followed, a stranger's is not", async () => {
  using scene = new Scene();
  scene.write("precious", "mine\n");
  const plant = (target: string) => `ln -sf ${target} log; chown -h ${STRANGER} log`;
  for (
    const before of [plant("precious"), plant("new"), `rm log; mkfifo log; chown ${STRANGER} log`]
  ) {
    const outcome = await scene.runShort({ before, flags: ["--debug-file", "log"] });
    assertCompleted(outcome);
    assertMatch(outcome.stderr, /warning: .*another user's.*run: start/s);
  }
  assertEquals(scene.read("precious"), "mine\n");
  assert(!scene.list().includes("new"));
  await scene.runShort({ before: "ln -s precious own", flags: ["--debug-file", "own"] });
  assertStringIncludes(scene.read("precious"), "run: start");
});
