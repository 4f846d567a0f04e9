import { assert, assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { InputError, replay, simulate } from "../../../lib/mod.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { randomProgram } from "./random_program.ts";
import { PLATFORM, runRanks } from "./support.ts";

const OVERHEADS = ["smpi/os:0:2e-6:1e-10", "smpi/ois:0:3e-6:0", "smpi/or:0:5e-6:2e-10"];
const SETTINGS = [
  [],
  OVERHEADS,
  [...OVERHEADS, "smpi/async-small-thresh:2000", "smpi/coll-selector:mpich"],
  ["smpi/coll-selector:ompi", "smpi/finalization-barrier:yes"],
  ["smpi/barrier-collectives:yes", "smpi/simulate-computation:no"],
];

function assertSameTimes(actual, expected, tolerance, context) {
  assertEquals(actual.length, expected.length);
  actual.forEach(({ finish }, rank) =>
    assertAlmostEquals(finish, expected[rank], tolerance, `${context}, rank ${rank}`)
  );
}

function replayIn(folder, cfg = []) {
  const warnings = [];
  const { ranks } = replay({
    platform: PLATFORM,
    trace: folder.file("trace.txt"),
    hostfile: folder.file("hostfile"),
    cfg,
    sanitize: true,
    onWarning: (text) => warnings.push(text),
  });
  assertEquals(warnings.filter((text) => /\[[a-z-]+\]$/.test(text)), []);
  return ranks;
}

Deno.test("a random program and the replay of its recording end at the same times", async () => {
  using folder = new TemporaryFolder();
  for (let seed = 1; seed <= 60; seed++) {
    const random = new Random(seed), cfg = random.pick(SETTINGS);
    const { finishes } = await runRanks(random.integer(1, 9), randomProgram(seed), {
      cfg,
      record: folder.path,
      sanitize: seed % 10 === 0,
      shuffle: random.chance(0.5) ? seed : undefined,
      placement: random.chance(0.3) ? { hosts: ["node-3"] } : undefined,
    });
    assertSameTimes(replayIn(folder, cfg), finishes, 1e-12, `seed ${seed}`);
  }
});

Deno.test("a recording says what happened, with waits on other actors as sleeps", async () => {
  using folder = new TemporaryFolder();
  await simulate({ platform: PLATFORM, record: folder.path, sanitize: true }, (sim) => {
    const signal = sim.semaphore("go", 0);
    sim.mpi(2, async (world, actor) => {
      if (world.rank === 0) await actor.acquire(signal);
      const copy = await world.dup();
      if (world.rank === 0) await copy.recv("any", { tag: "any" });
      else await copy.ssend(0, "abc", { tag: 7 });
      await actor.compute(1e6);
      await world.allreduce(new Float32Array(5), "sum");
    }, { hosts: ["node-5", "node-2"] });
    sim.spawn("timer", "node-0", (actor) => actor.sleep(0.5).then(() => actor.release(signal)));
  });
  assertEquals(folder.read("hostfile"), "node-5\nnode-2\n");
  const lines = folder.read("rank-0.txt").trim().split("\n").slice(1, -1)
    .map((line) => line.replace(/^\d+ /, ""));
  const [sites, calls] = [true, false].map((isSite) =>
    lines.filter((line) => line.startsWith("source") === isSite)
  );
  assertEquals(calls, [
    ...["sleep 0.5", "dup", "comm 1 0 0 2 1", "use 1", "recv 1 7 3", "compute 1000000"],
    ...["use 0", "allreduce 0 5 4"],
  ]);
  assertEquals(sites.map((line) => line.endsWith("/recording_test.ts")), Array(4).fill(true));
});

Deno.test("the timeline has each rank's calls and messages", async () => {
  using folder = new TemporaryFolder();
  await runRanks(2, async (world, actor) => {
    await actor.compute(1e9 * (1 + world.rank));
    if (world.rank === 0) await world.send(1, 0, { bytes: 1e6 });
    else await world.recv(0);
  }, { paje: folder.file("run.paje") });
  const events = folder.read("run.paje").split("\n");
  const statesOf = (container) =>
    events.map((line) => line.split(" ")).filter((it) => it[0] === "12" && it[3] === container)
      .map((it) => `${it[4]} ${Number(it[1]).toFixed(1)}`);
  // At 10 Gflop/s, the computations take 0.1 s and 0.2 s.
  assertEquals(statesOf("1"), ["init 0.0", "compute 0.0", "send 0.1", "finalize 0.2"]);
  assertEquals(statesOf("2"), ["init 0.0", "compute 0.0", "recv 0.2", "finalize 0.2"]);
  assertEquals(events.filter((line) => /^1[56] /.test(line)).length, 2);
  assert(!events.some((line) => line.includes("Partial")));
});

Deno.test("a recording refuses a second set of ranks", async () => {
  using folder = new TemporaryFolder();
  const twice = (sim) => void [1, 2].map((count) => sim.mpi(count, () => {}));
  await assertRejects(
    () => simulate({ platform: PLATFORM, record: folder.path }, twice),
    InputError,
    "call sim.mpi only once",
  );
});
