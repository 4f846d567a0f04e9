import { assert, assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { InputError, replay, SurroundingsError } from "../../../lib/mod.ts";
import { sizeBytesOf } from "../../../lib/programs/mpi/values.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { PLATFORM, runRanks } from "./support.ts";

const NONE = undefined;

Deno.test("a value's size is the sum of its leaves", () => {
  const ring = { weight: 1, next: {} };
  ring.next = ring;
  const values = [1, "é", null, [1, true], { a: new Int16Array(3) }, new Map([["k", 1n]]), ring];
  assertEquals(values.map((value) => sizeBytesOf(value)), [8, 2, 0, 9, 6, 9, 8]);
});

Deno.test("a receiver gets the value as it was when sent, with its source and tag", async () => {
  const { results } = await runRanks(3, async (world) => {
    if (world.rank === 0) return [await world.recv("any", { tag: "any" }), await world.recv(null)];
    if (world.rank === 1) return;
    const value = { cells: Int32Array.of(1, 2) };
    const request = await world.isend(0, value, { tag: 5 });
    value.cells[0] = 9;
    await world.wait(request);
  });
  assertEquals(results[0], [
    { value: { cells: Int32Array.of(1, 2) }, source: 2, tag: 5, bytes: 8 },
    { value: NONE, source: -1, tag: 0, bytes: 0 },
  ]);
});

Deno.test("waits and tests complete the requests that they name, and no other", async () => {
  const { results } = await runRanks(4, async (world, actor, sim) => {
    if (world.rank > 0) return actor.sleep(world.rank).then(() => world.send(0, world.rank));
    const [one, two, three] = [await world.irecv(1), await world.irecv(2), await world.irecv(3)];
    const early = await world.test(one), { index, value } = await world.waitAny([three, two]);
    const date = Math.round(sim.now);
    return [early, index, value, date, (await world.test(one)).value, await world.waitAll([three])];
  }, { sanitize: true });
  assertEquals(results[0], [NONE, 1, 2, 2, 1, [{ value: 3, source: 3, tag: 0, bytes: 8 }]]);
});

const pairs = (rank) => [0, 1, 2].map((peer) => 10 * rank + peer);
const join = (left, right) => left + right;
const TRANSPOSED = [[0, 10, 20], [1, 11, 21], [2, 12, 22]];
const COLLECTIVES = {
  bcast: [(c) => c.bcast(c.rank === 1 ? "hi" : NONE, { root: 1, bytes: 2 }), ["hi", "hi", "hi"]],
  reduce: [(c) => c.reduce([c.rank, 1], "sum", { root: 2 }), [NONE, NONE, [3, 3]]],
  allreduce: [(c) => c.allreduce(BigInt(c.rank + 2), "product"), [24n, 24n, 24n]],
  "allreduce of typed arrays": [
    async (c) => [...await c.allreduce(Int8Array.of(c.rank, -c.rank), "min")],
    [[0, -2], [0, -2], [0, -2]],
  ],
  scan: [(c) => c.scan("abc"[c.rank], join), ["a", "ab", "abc"]],
  exscan: [(c) => c.exscan([c.rank + 1], "sum"), [NONE, [1], [3]]],
  reduceScatter: [(c) => c.reduceScatter(pairs(c.rank), "max"), [20, 21, 22]],
  gather: [(c) => c.gather(c.rank, { root: 1 }), [NONE, [0, 1, 2], NONE]],
  gatherv: [(c) => c.gatherv("x".repeat(c.rank)), [["", "x", "xx"], NONE, NONE]],
  scatter: [(c) => c.scatter(pairs(c.rank), { root: 2 }), [20, 21, 22]],
  scatterv: [(c) => c.scatterv(c.rank === 0 ? [[], [1], "ab"] : NONE), [[], [1], "ab"]],
  allgather: [(c) => c.allgather(c.rank), [[0, 1, 2], [0, 1, 2], [0, 1, 2]]],
  allgatherv: [
    async (c) => (await c.allgatherv("x".repeat(c.rank), { bytes: [0, 1, 2] })).join(),
    [",x,xx", ",x,xx", ",x,xx"],
  ],
  alltoall: [(c) => c.alltoall(pairs(c.rank)), TRANSPOSED],
  alltoallv: [(c) => c.alltoallv(pairs(c.rank), { bytes: [0, c.rank, 1e5] }), TRANSPOSED],
};

for (const [name, [call, expected]] of Object.entries(COLLECTIVES)) {
  Deno.test(`${name} moves the values of each half of a split, whoever comes first`, async () => {
    for (const selector of ["default", "mpich", "ompi"]) {
      const { results } = await runRanks(6, async (world, actor) => {
        const half = await world.split(world.rank % 2, -world.rank);
        await actor.sleep(world.rank % 2 === 0 ? half.rank : 2 - half.rank);
        return await call(half);
      }, { sanitize: true, cfg: [`smpi/coll-selector:${selector}`] });
      assertEquals(results, [2, 2, 1, 1, 0, 0].map((position) => expected[position]), selector);
    }
  });
}

Deno.test("ranks do not share the result of a collective", async () => {
  const { results } = await runRanks(2, async (world) => {
    const lists = [await world.bcast([0]), await world.allreduce([0], "sum")];
    for (const list of [...lists, (await world.allgather([0]))[0]]) list[0]++;
    await world.barrier();
    return lists.flat();
  });
  assertEquals(results, [[1, 1], [1, 1]]);
});

Deno.test("messages match only within their communicator, which numbers the source", async () => {
  const { results } = await runRanks(3, async (world) => {
    const pair = await world.split(world.rank === 1 ? null : 0), copy = await pair?.dup();
    if (pair === undefined) return "left out";
    if (world.rank === 0) {
      const messages = [await copy.recv("any"), await pair.recv("any"), await world.recv("any")];
      return messages.map(({ value, source }) => `${value} ${source}`);
    }
    for (const [name, comm] of Object.entries({ world, pair, copy })) await comm.send(0, name);
  });
  assertEquals(results, [["copy 1", "pair 1", "world 2"], "left out", NONE]);
});

Deno.test("a program takes the times of the trace that makes the same calls", async () => {
  using folder = new TemporaryFolder();
  const cfg = ["smpi/os:0:2e-6:0", "smpi/ois:0:3e-6:0", "smpi/or:0:5e-6:0"];
  const lines = [0, 1, 2].flatMap((rank) => {
    const next = (rank + 1) % 3, last = (rank + 2) % 3;
    return [
      `compute ${1e7 * rank}`,
      `sendRecv 100 ${next} 100 ${last} 6 6`,
      `irecv ${last} 1 1e5 6`,
      `isend ${next} 1 1e5 6`,
      "waitall",
      "allreduce 1000 5e5 0",
    ].map((line) => `${rank} ${line}\n`);
  });
  const { ranks } = replay({ platform: PLATFORM, trace: folder.write("t", lines.join("")), cfg });
  const { finishes } = await runRanks(3, async (world, actor) => {
    const next = (world.rank + 1) % 3, last = (world.rank + 2) % 3;
    await actor.compute(1e7 * world.rank);
    await world.sendRecv(next, new Uint8Array(100), last);
    await world.waitAll([await world.irecv(last), await world.isend(next, 0, { bytes: 1e5 })]);
    await world.allreduce(new Float64Array(1000), "sum", { flops: 5e5 });
  }, { cfg });
  ranks.forEach(({ finish }, rank) => assertAlmostEquals(finishes[rank], finish, 1e-15));
});

Deno.test("a shuffle chooses among waiting senders, but keeps each one's order", async () => {
  const orders = new Set();
  for (let shuffle = 1; shuffle <= 40; shuffle++) {
    const { results } = await runRanks(3, async (world, actor) => {
      await actor.sleep([3, 1, 2][world.rank]);
      let order = "";
      for (const word of ["", "ab", "c"][world.rank]) await world.send(0, word);
      while (world.rank === 0 && order.length < 3) order += (await world.recv("any")).value;
      return order;
    }, { shuffle });
    orders.add(results[0]);
  }
  assertEquals([...orders].sort(), ["abc", "acb", "cab"]);
});

Deno.test("killing one rank ends them all at once", async () => {
  const { actors } = await runRanks(3, async (world, actor) => {
    if (world.rank === 1) await actor.compute(1e12);
    if (world.rank > 0) await world.barrier();
    await actor.sleep(1);
    actor.kill(actor);
  });
  assert(actors.every(({ killed, finish }) => killed && finish === 1));
});

Deno.test("a wrong call is refused with its line and what it takes", async () => {
  const refusals = [
    [(c) => c.send(2, 0), "send takes the destination as a whole number from 0 to 1"],
    [(c) => c.send(0, 0, 1e6), "send takes its options as an object"],
    [(c) => c.send(0, 0, { byte: 1 }), 'send has no option "byte"'],
    [(c) => c.bcast(NONE), "bcast takes { bytes } away from the root"],
    [(c) => c.alltoall(["a", "bc"]), "blocks of one size"],
    [(c) => c.allreduce(1, "mean"), '"max" or a function'],
    [(c) => c.wait(c.irecv(0)), 'is an "await" missing?'],
    [(c) => Promise.all([c.recv(0), c.recv(1)]), "while recv is under way"],
  ];
  for (const [call, words] of refusals) {
    const { message } = await assertRejects(() => runRanks(2, call), InputError, words);
    assert(/communicator_test\.ts:\d+: /.test(message), message);
  }
});

Deno.test("a call that is never awaited, or a reduction that fails, ends the run", async () => {
  const forgetful = (world) => void world.send(null, 0);
  await assertRejects(() => runRanks(1, forgetful), SurroundingsError, "never awaited");
  const textual = (world) => world.allreduce("a", "sum");
  await assertRejects(() => runRanks(2, textual), SurroundingsError, 'Cannot take the "sum"');
});
