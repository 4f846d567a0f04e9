import { assertFinishes, LARGE, SMALL } from "./slow_cluster.ts";

const ONE_SECOND_TESTS = ["smpi/test:1"];
const ONE_SECOND_PROBES = ["smpi/iprobe:1"];

Deno.test("smpi/os is paid before a blocking send is posted, unless it is a plain rendezvous", () => {
  const cfg = ["smpi/os:0:3:0.001"];
  assertFinishes([`send 1 0 ${SMALL}`, `recv 0 0 ${SMALL}`], [3.984, 3.984 + 2], cfg);
  assertFinishes([`Ssend 1 0 ${SMALL}`, `recv 0 0 ${SMALL}`], [3.984 + 2, 3.984 + 2], cfg);
  assertFinishes([`send 1 0 ${LARGE}`, `recv 0 0 ${LARGE}`], [4, 4], cfg);
  assertFinishes([`isend 1 0 ${SMALL}`, `recv 0 0 ${SMALL}`], [0, 2], cfg);
});

Deno.test("an overhead comes from the largest boundary strictly below, or else the first row", () => {
  const cfg = ["smpi/os:100:1:0;984:5:0"];
  assertFinishes(["send 1 0 84", "recv 0 0 84"], [1, 1 + 1.1], cfg);
  assertFinishes(["send 1 0 984", "recv 0 0 984"], [1, 1 + 2], cfg);
  assertFinishes(["send 1 0 985", "recv 0 0 985"], [5, 5 + 2.001], cfg);
});

Deno.test("smpi/ois is paid by every isend, also inside sendRecv and collectives", () => {
  const cfg = ["smpi/ois:0:3:0"];
  assertFinishes([`isend 1 0 ${LARGE}`, `recv 0 0 ${LARGE}`], [3 + 4, 3 + 4], cfg);
  const swap = (peer: number) => `sendRecv ${SMALL} ${peer} ${SMALL} ${peer} 6 6`;
  assertFinishes([swap(1), swap(0)], [3 + 2, 3 + 2], cfg);
  assertFinishes([`reduce ${SMALL} 0`, `reduce ${SMALL} 0`], [3 + 2, 3], cfg);
});

Deno.test("smpi/or is paid for a detached message, in the call that completes it", () => {
  const cfg = ["smpi/or:0:3:0", ...ONE_SECOND_TESTS];
  const posted = `irecv 0 0 ${SMALL}; sleep 10`;
  assertFinishes([`send 1 0 ${SMALL}`, `recv 0 0 ${SMALL}`], [0, 2 + 3], cfg);
  assertFinishes([`send 1 0 ${LARGE}`, `recv 0 0 ${LARGE}`], [4, 4], cfg);
  assertFinishes([`send 1 0 ${SMALL}`, `${posted}; wait 0 1 0`], [0, 10 + 3], cfg);
  assertFinishes([`send 1 0 ${SMALL}`, `${posted}; waitAny 1`], [0, 10 + 3], cfg);
  assertFinishes([`send 1 0 ${SMALL}`, `${posted}; test 0 1 0; wait 0 1 0`], [0, 10 + 1 + 3], cfg);
  assertFinishes([`send 1 0 ${SMALL}`, `${posted}; test 0 1 0; waitall`], [0, 10 + 1 + 3], cfg);
});

Deno.test("waitall pays for its receives in turn, as they finish", () => {
  // They arrive at 22, 4 and 2. Paying takes from 2 to 5, from 5 to 8, and from 22 to 25.
  const receives = [1, 2, 3].map((peer) => `irecv ${peer} 0 ${SMALL}`).join(";");
  const senders = (lastDate: number) =>
    [lastDate, 2, 0].map((date) => `sleep ${date}; send 0 0 ${SMALL}`);
  assertFinishes([`${receives}; waitall`, ...senders(20)], [25, 20, 2, 0], ["smpi/or:0:3:0"]);
  // The last arrives at 6, while the second is being paid for.
  assertFinishes([`${receives}; waitall`, ...senders(4)], [11, 4, 2, 0], ["smpi/or:0:3:0"]);
});

Deno.test("wait takes the oldest request of its name, in whatever order they are named", () => {
  // Tag 1 arrives at 2 and 22, and tag 2 at 12. The waits return at 12, 112 and 112.
  assertFinishes([
    `send 1 1 ${SMALL}; sleep 10; send 1 2 ${SMALL}; sleep 10; send 1 1 ${SMALL}`,
    `irecv 0 1 ${SMALL}; irecv 0 1 ${SMALL}; irecv 0 2 ${SMALL};` +
    "wait 0 1 2; wait 0 1 1; sleep 100; wait 0 1 1",
  ], [20, 112]);
});

Deno.test("a bare wait of 2018 takes the newest request", () => {
  assertFinishes([
    `Irecv 1 ${SMALL}; Irecv 2 ${SMALL}; wait; sleep 100; wait`,
    `sleep 10; send 0 ${SMALL}`,
    `send 0 ${SMALL}`,
  ], [2 + 100, 10, 0]);
});

Deno.test("a wait, test or waitAny with nothing to take costs nothing", () => {
  assertFinishes(["wait 1 0 0; test 1 0 0; waitall; waitAny 2", "init"], [0, 0], ONE_SECOND_TESTS);
});

Deno.test("waitAny takes the request that finishes first, and only that one", () => {
  // The messages arrive at 12 and 2.
  assertFinishes([
    `irecv 1 0 ${SMALL}; irecv 2 0 ${SMALL}; waitAny 2; sleep 5; waitAny 2; sleep 1`,
    `sleep 10; send 0 0 ${SMALL}`,
    `send 0 0 ${SMALL}`,
  ], [12 + 1, 10, 0]);
});

Deno.test("a rank ends by waiting for all its requests, even those of one name", () => {
  assertFinishes([
    `irecv 1 0 ${SMALL}; irecv 1 0 ${LARGE}; irecv 1 0 ${SMALL}`,
    `send 0 0 ${SMALL}; sleep 10; isend 0 0 ${LARGE}; sleep 20; send 0 0 ${SMALL}`,
  ], [32, 30]);
});

Deno.test("sendRecv and collectives wait for their own requests only", () => {
  // The barrier's two empty messages take 1.016 s each.
  const late = `sleep 50; send 0 9 ${SMALL}`;
  assertFinishes(
    [
      `irecv 2 9 ${SMALL}; sendRecv ${SMALL} 1 ${SMALL} 1 6 6; sleep 100`,
      "sendRecv 984 0 984 0 6 6",
      late,
    ],
    [2 + 100, 2, 50],
  );
  assertFinishes(
    [`irecv 1 9 ${SMALL}; barrier; sleep 100`, `barrier; ${late}`],
    [1.016 + 100, 2.032 + 50],
  );
});

Deno.test("a sendRecv with oneself on both sides is free", () => {
  assertFinishes([`sendRecv ${LARGE} 0 ${LARGE} 0 6 6`], [0], ["smpi/ois:0:3:0"]);
});

Deno.test("each failed test makes the next longer, for all ranks, until one succeeds", () => {
  // Rank 1 fails at 1 and at 1 + 2. From 5, rank 2 fails after 3 s and succeeds after 4 s more,
  // its message having come at 11. Its last test is back to 1 s.
  const ranks = [
    `sleep 9; send 2 0 ${SMALL}; sleep 20; send 1 0 ${SMALL}`,
    `irecv 0 0 ${SMALL}; test 0 1 0; test 0 1 0`,
    `irecv 0 0 ${SMALL}; sleep 5; test 0 2 0; test 0 2 0; isend -333 0 1; test 2 -333 0`,
  ];
  assertFinishes(ranks, [29, 31, 5 + 3 + 4 + 1], ONE_SECOND_TESTS);
  // Without growth, rank 2 tests at 6, 7 and 8, and its final wait ends with the message.
  assertFinishes(ranks, [29, 31, 11], [...ONE_SECOND_TESTS, "smpi/grow-injected-times:no"]);
});

Deno.test("a test sees a message that arrives at the very instant it looks", () => {
  // Had the first test failed, the second would cost 4 s.
  const receiver = `irecv 0 0 ${SMALL}; test 0 1 0; test 0 1 0`;
  assertFinishes([`send 1 0 ${SMALL}`, receiver], [0, 2], ["smpi/test:2"]);
});

Deno.test("the wait after a successful test does not take the next request of that name", () => {
  assertFinishes(
    [
      `send 1 0 ${SMALL}; sleep 50; send 1 0 ${SMALL}`,
      `irecv 0 0 ${SMALL}; sleep 5; test 0 1 0; irecv 0 0 ${SMALL}; wait 0 1 0; sleep 100`,
    ],
    [50, 5 + 1 + 100],
    ONE_SECOND_TESTS,
  );
});

Deno.test("a receive of unknown size polls, ever less often", () => {
  // It looks at 1, 3 and 6, and finds the message that was posted at 4.
  const ranks = [`sleep 4; send 1 0 ${SMALL}`, "recv 0 0 -1"];
  assertFinishes(ranks, [4, 6 + 2], ONE_SECOND_PROBES);
  assertFinishes(ranks, [4, 4 + 2], ["smpi/iprobe:0"]);
});

Deno.test("a poll goes on while only another poller can unblock it", () => {
  // Rank 0 looks at 1, 2, 3 and so on. Rank 1 looks at 1.5, receives until 3.5, and sends.
  assertFinishes(
    ["recv 1 0 -1", `sleep 0.5; recv 2 0 -1; send 0 0 ${SMALL}`, `send 1 0 ${SMALL}`],
    [4 + 2, 3.5, 0],
    [...ONE_SECOND_PROBES, "smpi/grow-injected-times:no"],
  );
});
