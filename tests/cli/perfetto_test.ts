import { assert, assertEquals } from "@std/assert";
import { spawnProny, testWithBinary } from "../support/prony.ts";
import { AnswersFolder, PLAIN } from "./answers_support.ts";

const REPLAY = ["replay", "-p", "p.xml", "--hostfile", "h", "t", ...PLAIN];
const PAIR = "0 compute 1000\n0 send 1 0 984 2\n1 recv 0 0 984 2\n";

/** By rank, its events as `PHASE NAME SECONDS`. */
function timelineOf(folder: AnswersFolder) {
  const { traceEvents, otherData } = JSON.parse(folder.read("out.json"));
  const ranks = [1, 2].map((thread) =>
    traceEvents.filter(({ ph, tid }) => ph !== "M" && tid === thread)
      .map(({ ph, name = "", ts }) => `${ph} ${name} ${ts / 1e6}`).join(", ")
  );
  return { traceEvents, ranks, isPartial: otherData.partial };
}

testWithBinary("actions are slices and messages are arrows, with or without --paje", async () => {
  using folder = new AnswersFolder({ t: PAIR, h: "a\nc" });
  await folder.succeed(...REPLAY, "--paje", "alone.paje");
  for (const more of [[], ["--paje", "out.paje"]]) {
    await folder.succeed(...REPLAY, "--perfetto", "out.json", ...more);
    const { traceEvents, ranks, isPartial } = timelineOf(folder);
    // The message leaves at 1 s, and takes 0.5 s + 1000 B / 1000 B/s.
    assertEquals(ranks, [
      "B compute 0, E  1, B send 1, s message 1, E  1",
      "B recv 0, f message 2.5, E  2.5",
    ]);
    const [start, end] = traceEvents.filter(({ cat }) => cat === "message");
    assertEquals([start.id, isPartial], [end.id, false]);
    assert(traceEvents.some(({ args }) => args?.name === "rank 1 on c"));
  }
  assertEquals(folder.read("out.paje"), folder.read("alone.paje"));
  for (const flags of [["--perfetto=t"], ["--perfetto=x", "--paje=./x"]]) {
    assertEquals((await folder.run(...REPLAY, ...flags)).status, 2);
  }
  assertEquals(folder.read("t"), PAIR);
});

testWithBinary("after a deadlock every slice is closed, and no arrow dangles", async () => {
  using folder = new AnswersFolder({ t: PAIR.replace("recv 0 0", "recv 0 7"), h: "a\nc" });
  assertEquals((await folder.run(...REPLAY, "--perfetto", "out.json")).status, 3);
  const { ranks, isPartial } = timelineOf(folder);
  assertEquals(ranks, ["B compute 0, E  1, B send 1, i message 1, E  1", "B recv 0, E  1"]);
  assert(isPartial);
});

testWithBinary("after INT the file is valid", async () => {
  using folder = new AnswersFolder({ t: PAIR, h: "a\nc" });
  const flags = ["--perfetto", "out.json", "--brake-at", "2", "--no-debugger"];
  await using running = spawnProny([...REPLAY, ...flags], { cwd: folder.path });
  await running.waitFor("remove the file");
  running.kill("SIGINT");
  assertEquals((await running.finished).status, 130);
  const { ranks, isPartial } = timelineOf(folder);
  assertEquals([ranks[0], isPartial], ["B compute 0, E  1, B send 1, i message 1, E  1", true]);
});

testWithBinary("prony run draws its ranks too", async () => {
  const program = `export default (sim) => void sim.mpi(2, async (world, actor) => {
    await actor.compute(1000 * (world.rank + 1));
  });`;
  using folder = new AnswersFolder({ "m.ts": program });
  await folder.succeed("run", "-p", "p.xml", "m.ts", "--perfetto=out.json", "--paje=out.paje");
  const { ranks, isPartial } = timelineOf(folder);
  assert(ranks[1].includes("B compute 0, E  2"), ranks[1]);
  assertEquals(isPartial, false);
});
