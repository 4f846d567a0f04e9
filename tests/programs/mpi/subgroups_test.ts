import { assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { testWithPeer } from "../../support/peers.ts";
import { run } from "../../support/process.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { PLATFORM, runRanks } from "./support.ts";

/** Not `mpich`, whose first call on a communicator sends messages to find which ranks share a host. */
const SETTINGS = [
  [],
  ["smpi/os:0:2e-6:1e-10", "smpi/ois:0:3e-6:0", "smpi/or:0:5e-6:2e-10"],
  ["smpi/coll-selector:ompi"],
  ["smpi/async-small-thresh:2000"],
];

testWithPeer(["smpicc", "smpirun"], "split and dup end when they do in SimGrid", async () => {
  using folder = new TemporaryFolder();
  const program = folder.file("subgroups");
  const built = await run(["smpicc", "-o", program, inProject("tests/programs/mpi/subgroups.c")]);
  assertEquals(built.status, 0, built.stderr);
  for (let seed = 1; seed <= 8; seed++) {
    const random = new Random(seed),
      hosts = Array.from({ length: 2 * seed }, (_, n) => `node-${n}`);
    const wishes = hosts.map(() => [500, 3, 3].map((most) => random.integer(0, most)))
      .map(([microseconds, color, key]) => [1 + microseconds, color - 1, key]);
    const cfg = [...SETTINGS[seed % SETTINGS.length], "surf/precision:1e-12"];
    const peerCfg = ["network/optim:Full", "smpi/simulate-computation:no", "smpi/wtime:0"];
    const peer = await run([
      ...["smpirun", "-quiet", "-no-privatize", "-platform", PLATFORM],
      ...["-hostfile", folder.write("hosts", `${hosts.join("\n")}\n`)],
      ...[...cfg, ...peerCfg].map((setting) => `--cfg=${setting}`),
      program,
      ...wishes.flat().map(String),
    ]);
    assertEquals(peer.status, 0, peer.stderr);
    const lines = peer.stdout.trim().split("\n").map((line) => line.split(" ").map(Number));
    const { results } = await runRanks(hosts.length, async (world, actor, sim) => {
      const [microseconds, color, key] = wishes[world.rank];
      await actor.sleep(microseconds / 1e6);
      const part = await world.split(color < 0 ? null : color, key), dates = [sim.now];
      if (part === undefined) return dates;
      const half = await part.split(part.rank % 2);
      dates.push(sim.now);
      await half.dup();
      return [...dates, sim.now];
    }, { cfg, placement: { hosts } });
    results.forEach((dates, rank) => {
      const theirs = lines.filter(([owner]) => owner === rank).map(([, date]) => date);
      assertEquals(dates.length, theirs.length);
      dates.forEach((date, call) =>
        assertAlmostEquals(date, theirs[call], 1e-10, `seed ${seed}, rank ${rank}, call ${call}`)
      );
    });
  }
});

Deno.test("a receive from any source with any tag gets no message of a split", async () => {
  const { results } = await runRanks(2, async (world) => {
    const request = await world.irecv("any", { tag: "any" });
    await world.split(0);
    await world.send(1 - world.rank, "ours");
    return (await world.wait(request)).value;
  });
  assertEquals(results, ["ours", "ours"]);
});

Deno.test("a split that is not awaited, or that a rank misses, is named", async () => {
  await assertRejects(() => runRanks(2, (world) => void world.split(0)), Error, "split");
  const missed = (world) => world.rank === 1 ? world.recv(2) : world.split(0);
  await assertRejects(() => runRanks(3, missed), Error, "split, for rank 1 to call it");
});
