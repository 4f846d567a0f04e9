import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { Replay } from "../../lib/mpi/replay.ts";
import { testWithPeer } from "../support/peers.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { dumpTimeline } from "./paje_dump.ts";
import { LARGE, SMALL, writeInputs } from "./slow_cluster.ts";

async function timelineOf(ranks: string[], cfg: string[] = [], lastEvent = Infinity) {
  using folder = new TemporaryFolder();
  const replay = new Replay({ ...writeInputs(folder, ranks), cfg, paje: folder.file("out.paje") }, {
    warn: () => {},
    debugLog: NO_DEBUG_LOG,
  });
  const isCutShort = replay.kernel.run(lastEvent);
  replay.close();
  const text = folder.read("out.paje");
  const dates = [...text.matchAll(/^(?:6|7|1\d) (\S+)/gm)].map((match) => Number(match[1]));
  assertEquals(dates, dates.toSorted((one, other) => one - other));
  return { ...await dumpTimeline(folder.file("out.paje")), text, isCutShort };
}

const POSTED = `irecv 0 7 ${SMALL}; sleep 10`;
const COMPLETIONS = {
  "recv": [`sleep 8; recv 0 7 ${SMALL}`, 10],
  "wait": [`${POSTED}; wait 0 1 7; sleep 1`, 10],
  "waitall": [`${POSTED}; waitall; sleep 1`, 10],
  "waitAny": [`${POSTED}; waitAny 1; sleep 1`, 10],
  "test": [`${POSTED}; test 0 1 7; sleep 1; wait 0 1 7`, 10 + 1],
  "the final wait": [POSTED, 10],
  "a receive that polls": [`sleep 7; recv 0 7 -1`, 7 + 1 + 2],
} as const;

for (const [call, [receiver, end]] of Object.entries(COMPLETIONS)) {
  testWithPeer("pj_dump", `a link runs from the send to the return of ${call}`, async () => {
    const cfg = ["smpi/test:1", "smpi/iprobe:1"];
    const { links } = await timelineOf([`sleep 1; send 1 7 ${SMALL}`, receiver], cfg);
    assertEquals(links, [[0, 1, 1, end]]);
  });
}

testWithPeer("pj_dump", "a link spans the overheads at both ends", async () => {
  const cfg = ["smpi/ois:0:3:0", "smpi/or:0:5:0"];
  const { links } = await timelineOf([`isend 1 0 ${SMALL}`, `recv 0 0 ${SMALL}`], cfg);
  assertEquals(links, [[0, 1, 0, 3 + 2 + 5]]);
});

testWithPeer("pj_dump", "waitall ends its links together, and waitAny one by one", async () => {
  const senders = [`sleep 5; send 0 1 ${SMALL}`, `send 0 2 ${SMALL}`];
  const posted = `irecv -333 -444 ${SMALL}; irecv -333 -444 ${SMALL}`;
  const all = await timelineOf([`${posted}; waitall`, ...senders]);
  assertEquals(all.links, [[1, 0, 5, 7], [2, 0, 0, 7]]);
  const any = await timelineOf([`${posted}; sleep 10; waitAny 2; sleep 1; waitAny 2`, ...senders]);
  assertEquals(any.links, [[1, 0, 5, 11], [2, 0, 0, 10]]);
});

testWithPeer("pj_dump", "sendRecv draws links, and collectives and null sends none", async () => {
  const { links, text } = await timelineOf([
    `sendRecv ${LARGE} 1 ${SMALL} 1 6 6; send -333 0 8; sendRecv 8 0 8 0 6 6; allreduce 8 0`,
    `sendRecv ${SMALL} 0 ${LARGE} 0 6 6; allreduce 8 0`,
  ]);
  assertEquals(links, [[0, 0, 4, 4], [0, 1, 0, 4], [1, 0, 0, 4]]);
  const sizes = Array.from(text.matchAll(/^15 .* (\d+)$/gm), ([, size]) => Number(size));
  assertEquals(sizes, [LARGE, SMALL, 8]);
});

testWithPeer("pj_dump", "states are named after their actions", async () => {
  const { statesOf } = await timelineOf([
    `compute 3; bcast ${LARGE}; irecv 1 0 ${SMALL}`,
    `bcast ${LARGE}; send 0 0 ${SMALL}`,
  ]);
  assertEquals(statesOf(0), [["compute", 0, 3], ["bcast", 3, 7], ["irecv", 7, 7], [
    "waitall",
    7,
    9,
  ]]);
});

testWithPeer("pj_dump", "a message never received draws no link, however long ago", async () => {
  // The filler pushes the first start out of the write buffer.
  const filler = Array(3000).fill("sleep 1").join(";");
  const { links, text } = await timelineOf([
    `send 1 1 8; ${filler}; send 1 2 ${SMALL}; send 1 3 ${LARGE}`,
    `recv 0 2 ${SMALL}; recv 0 4 8`,
  ]);
  assertEquals(links, [[0, 1, 3000, 3002]]);
  assertStringIncludes(text, "# Partial");
});

testWithPeer("pj_dump", "a timeline cut short after any event still reads", async () => {
  const ranks = [1, 0].map((peer) =>
    `irecv ${peer} 0 ${LARGE}; compute ${peer}; send ${peer} 0 ${LARGE}; sleep 1; waitall; barrier`
  );
  for (let events = 0;; events++) {
    const { links, text, isCutShort } = await timelineOf(ranks, [], events);
    if (isCutShort) {
      assert(links.every(([, , , end]) => end === 5 || end === 6));
      continue;
    }
    assertEquals(links, [[0, 1, 1, 5], [1, 0, 0, 6]]);
    return assert(!text.includes("# Partial"));
  }
});
