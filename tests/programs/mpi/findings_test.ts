import { assert, assertEquals, assertRejects, assertStringIncludes } from "@std/assert";
import { VerdictError } from "../../../lib/mod.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { PLATFORM, runRanks } from "./support.ts";

const SOURCE = Deno.readTextFileSync(new URL(import.meta.url)).split("\n");

/** The marks, at the ends of this file's lines, of the innermost frame of each part of a report. */
function marksIn(report) {
  return [...report.matchAll(/#0 .*findings_test\.ts:(\d+)/g)]
    .map(([, line]) => /\/\/ (\w+)$/.exec(SOURCE[line - 1])?.[1]);
}

/** Each body is faulty if its second argument says so, and else the correct twin. */
const CASES = [
  ["double-wait", "a second wait", ["again", "first", "made"], async (world, isFaulty) => {
    if (world.rank > 0) return;
    const request = await world.isend(null, 1); // made
    await world.wait(request); // first
    if (isFaulty) await world.waitAny([request]); // again
  }],
  ["double-wait", "a request listed twice", ["again", "made"], async (world, isFaulty) => {
    const request = await world.irecv(null); // made
    await world.waitAll(isFaulty ? [request, request] : [request]); // again
  }],
  ["use-after-completion", "a wait after a test", ["use", "done", "made"], async (c, isFaulty) => {
    const request = await c.isend(null, 1); // made
    const isDone = await c.test(request); // done
    if (isFaulty || !isDone) await c.wait(request); // use
  }],
  ["request-leak", "a receive left behind", ["made"], async (world, isFaulty) => {
    if (world.rank === 1) await world.send(0, 1);
    if (world.rank > 0) return;
    const request = await world.irecv(1); // made
    if (!isFaulty) await world.wait(request);
  }],
  ["unreceived-message", "a send too many", ["sent"], async (world, isFaulty) => {
    if (world.rank === 1) await world.send(0, 1); // sent
    if (world.rank === 0 && !isFaulty) await world.recv(1);
  }],
  ["truncation", "a small receive", ["room", "sent"], async (world, isFaulty) => {
    if (world.rank === 1) await world.send(0, [1, 2]); // sent
    await world.barrier();
    if (world.rank === 0) await world.recv(1, { maxBytes: isFaulty ? 15 : 16 }); // room
  }],
  ["collective-mismatch", "another kind", ["odd", "usual"], async (world, isFaulty) => {
    if (world.rank === 3 && isFaulty) await world.barrier(); // odd
    else await world.allreduce(1, "sum"); // usual
  }],
  ["collective-mismatch", "another root in a split", ["call", "call"], async (world, isFaulty) => {
    const half = await world.split(world.rank % 2);
    await half.bcast(1, { root: isFaulty ? half.rank : world.rank % 2 }); // call
  }],
  ["collective-mismatch", "another size", ["call", "call"], async (world, isFaulty) => {
    await world.allgather("x".repeat(1 + world.rank), isFaulty ? {} : { bytes: 4 }); // call
  }],
  ["collective-mismatch", "another reduction", ["call", "call"], async (world, isFaulty) => {
    await world.allreduce(1, world.rank === 2 && isFaulty ? "max" : "sum"); // call
  }],
  ["collective-mismatch", "a call left out", ["call"], async (world, isFaulty) => {
    if (world.rank === 0 || !isFaulty) await world.scatter([1, 2, 3, 4]); // call
  }],
  ["deadlock", "a ring of large sends", ["send", "send", "send", "send"], async (c, isFaulty) => {
    const next = (c.rank + 1) % 4, last = (c.rank + 3) % 4;
    if (!isFaulty) return await c.sendRecv(next, 0, last, { bytes: 1e6 });
    await c.send(next, 0, { bytes: 1e6 }); // send
    await c.recv(last);
  }],
];
const LEFTOVERS = ["request-leak", "unreceived-message"];

for (const [name, fault, marks, body] of CASES) {
  const run = (isFaulty, options) => runRanks(4, (world) => body(world, isFaulty), options);

  Deno.test(`${fault} is a ${name}, with its lines, and its twin is clean`, async () => {
    const { message } = await assertRejects(() => run(true, { sanitize: true }), VerdictError);
    assertStringIncludes(message, `WARNING: PronySanitizer: ${name}:`);
    assertEquals(marksIn(message), marks, message);
    assertEquals((await run(false, { sanitize: true })).warnings, []);
    if (!LEFTOVERS.includes(name)) await assertRejects(() => run(true), VerdictError, name);
    else assert((await run(true)).warnings[0].endsWith(`[${name}]`));
  });

  if (name === "deadlock" || name === "collective-mismatch") continue;
  Deno.test(`${fault} passes once ${name} is suppressed`, async () => {
    assertEquals((await run(true, { sanitize: true, suppress: [name] })).warnings, []);
  });
}

Deno.test("a deadlock shows the cycle, and groups the ranks that wait behind it", async () => {
  const { message } = await assertRejects(() =>
    runRanks(200, async (world) => {
      if (world.rank < 2) await world.recv(1 - world.rank);
      await world.barrier();
    }), VerdictError);
  assertStringIncludes(message, "cycle of ranks: 0 -> 1 -> 0");
  assertStringIncludes(message, "ranks 2-199 in barrier");
});

/** The first to answer is taken for rank 1, which by default it is. */
const RACY = `export default (sim) => void sim.mpi(3, async (world, actor) => {
  await actor.sleep([3, 1, 2][world.rank]);
  if (world.rank > 0) return await world.send(0, "ready");
  await world.recv(sim.args[0] === "mended" ? 1 : "any");
  await world.recv(2);
});
`;

testWithBinary("a race between senders shows only under --explore", async () => {
  using folder = new TemporaryFolder();
  const run = (...words) => runProny(["run", "-p", PLATFORM, folder.write("r.ts", RACY), ...words]);
  assertEquals((await run("--sanitize")).status, 0);
  assertEquals((await run("--explore", "20", "--", "mended")).status, 0);
  const { status, stdout, stderr } = await run("--explore", "20");
  assertEquals(status, 3);
  assert(/SUMMARY: PronySanitizer: deadlock .*r\.ts:5/.test(stderr), stderr);
  assertEquals((await run("--shuffle", /--shuffle (\d+)/.exec(stdout)[1])).status, 3);
});
