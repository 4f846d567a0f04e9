import { assert, assertEquals, assertMatch, assertRejects } from "@std/assert";
import { runRanks } from "./support.ts";

Deno.test("each non-blocking collective gives what its twin does, in any order of waits", async () => {
  const { results } = await runRanks(3, async (world) => {
    const { rank } = world, blocks = [0, 1, 2].map((peer) => 10 * rank + peer), root = { root: 1 };
    const requests = [
      await world.ibarrier(),
      await world.ibcast(rank, root),
      await world.ireduce(rank + 1, "product", root),
      await world.iallreduce(rank, "sum"),
      await world.iscan(rank + 1, "sum"),
      await world.iexscan(rank + 1, "sum"),
      await world.ireduceScatter(blocks, "max"),
      await world.igather(rank, root),
      await world.igatherv("x".repeat(rank), root),
      await world.iscatter(blocks, root),
      await world.iscatterv(blocks, root),
      await world.iallgather(rank),
      await world.iallgatherv(rank, { bytes: [1, 2, 3] }),
      await world.ialltoall(blocks),
      await world.ialltoallv(blocks),
    ];
    assertEquals(requests[0].kind, "collective");
    const values = [];
    for (const request of requests.reverse()) values.unshift((await world.wait(request)).value);
    return values;
  });
  const none = undefined, all = [0, 1, 2], column = [1, 11, 21];
  assertEquals(
    results[1],
    [none, 1, 6, 3, 3, 1, 21, all, ["", "x", "xx"], 11, 11, all, all, column, column],
  );
  assertEquals(results[0].slice(0, 11), [none, 1, none, 3, 1, none, 20, none, none, 10, 10]);
});

Deno.test("a test of an ibarrier fails until the last rank has started it", async () => {
  const { results } = await runRanks(3, async (world, actor, sim) => {
    if (world.rank === 2) await actor.sleep(0.01);
    const request = await world.ibarrier();
    while (!await world.test(request));
    return sim.now;
  });
  assert(results.every((date) => date > 0.01), `${results}`);
});

Deno.test("waitAny takes a collective that ends before a message", async () => {
  const { results } = await runRanks(2, async (world, actor) => {
    const other = 1 - world.rank;
    const requests = [await world.irecv(other), await world.iallreduce(1, "sum")];
    const { index, value } = await world.waitAny(requests);
    await actor.sleep(1);
    await world.send(other, 0);
    await world.wait(requests[0]);
    return [index, value];
  });
  assertEquals(results, [[1, 2], [1, 2]]);
});

Deno.test("a non-blocking collective that is missed, leaked or mismatched is named", async () => {
  const missed = async (world) =>
    world.rank === 1 ? world.recv(0) : world.wait(await world.ibarrier());
  await assertRejects(() => runRanks(2, missed), Error, "wait, to take part in ibarrier");
  const { warnings } = await runRanks(2, (world) => world.iallreduce(1, "sum"));
  assertMatch(warnings.join(), /to take part in iallreduce is never waited for/);
  const mixed = (world) => world.rank === 0 ? world.ibarrier() : world.barrier();
  await assertRejects(() => runRanks(2, mixed), Error, "calls barrier, but rank 0 calls ibarrier");
  await assertRejects(() => runRanks(2, (world) => world.ibcast(1, { root: 2 })), Error, "ibcast");
});
