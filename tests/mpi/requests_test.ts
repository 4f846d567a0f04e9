import { assertEquals, assertThrows } from "@std/assert";
import { ActionKind } from "../../lib/mpi/action.ts";
import { Group } from "../../lib/mpi/group.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { finishesOf, type Step } from "./scripted.ts";
import { LARGE, SMALL, writeInputs } from "./slow_cluster.ts";

/** An empty message takes this long. */
const EMPTY = 1.016;

function run(ranks: Step[][], cfg?: string[]): number[] {
  using folder = new TemporaryFolder();
  return finishesOf(writeInputs(folder, []).platform, ranks, cfg);
}

function assertFinishes(ranks: Step[][], expected: number[], cfg?: string[]): void {
  const rounded = (dates: number[]) => dates.map((date) => date.toFixed(9));
  assertEquals(rounded(run(ranks, cfg)), rounded(expected));
}

const sleep = (amount: number): Step => ({ kind: ActionKind.Sleep, amount });
const wait = (requestId: number): Step => ({ kind: ActionKind.Wait, requestId });
const send = (kind: ActionKind, destination: number, sendCount: number, requestId = 0): Step => (
  { kind, destination, sendCount, requestId }
);
const recv = (source: number): Step => ({ kind: ActionKind.Recv, source, receiveCount: 1e6 });
const irecv = (source: number, requestId: number): Step => (
  { ...recv(source), kind: ActionKind.Irecv, requestId }
);
const ibarrier = (requestId: number): Step => ({ kind: ActionKind.Ibarrier, requestId });
const ibcast = (sendCount: number, requestId: number, root = 0): Step => (
  { kind: ActionKind.Ibcast, sendCount, requestId, root }
);

Deno.test("a wait takes the request of its id, among others that look alike", () => {
  const sender = [send(ActionKind.Send, 1, SMALL), sleep(10), send(ActionKind.Send, 1, SMALL)];
  const receiver = (first: number, second: number) => [
    ...[irecv(0, 7), irecv(0, 3), wait(first), sleep(5), wait(second)],
  ];
  assertFinishes([sender, receiver(7, 3)], [10, 12]);
  assertFinishes([sender, receiver(3, 7)], [10, 12 + 5]);
});

Deno.test("an id may be used again once it is waited for, and not before", () => {
  const sender = [send(ActionKind.Send, 1, LARGE), send(ActionKind.Send, 1, LARGE)];
  assertFinishes([sender, [irecv(0, 1), wait(1), irecv(0, 1), wait(1)]], [8, 8]);
  assertThrows(() => run([sender, [irecv(0, 1), irecv(0, 1)]]), Error, "rank-1:2: Request 1");
  assertThrows(() => run([sender, [irecv(0, 1), wait(1), wait(1)]]), Error, "is not pending");
});

Deno.test("a buffered send never waits for its receive, and a synchronous one always does", () => {
  const late = [sleep(10), recv(0)];
  assertFinishes([[send(ActionKind.BufferedSend, 1, LARGE)], late], [0, 14]);
  assertFinishes([[send(ActionKind.BufferedIsend, 1, LARGE, 1), wait(1)], late], [0, 14]);
  assertFinishes([[send(ActionKind.SynchronousIsend, 1, SMALL, 1), wait(1)], late], [12, 12]);
});

Deno.test("a freed request completes with no wait, and is no leak", () => {
  const free = { kind: ActionKind.FreeRequest, requestId: 1 };
  const sender = [LARGE, SMALL].flatMap((size) => [send(ActionKind.Isend, 1, size, 1), free]);
  assertFinishes([sender, [recv(0), recv(0)]], [0, 4 + 2]);
});

Deno.test("a probe blocks until the message is sent, and leaves it", () => {
  const sender = [sleep(10), send(ActionKind.Send, 1, LARGE)];
  const prober = [{ ...recv(0), kind: ActionKind.Probe }, sleep(3), recv(0)];
  assertFinishes([sender, prober], [17, 17]);
  assertFinishes([sender, [sleep(20), ...prober]], [27, 27]);
});

Deno.test("a non-blocking collective overlaps what the rank does until its wait", () => {
  const rank = (seconds: number) => [ibcast(LARGE, 1), sleep(seconds), wait(1)];
  assertFinishes([rank(3), rank(5)], [4, 5]);
});

Deno.test("no rank leaves a non-blocking barrier before the last has entered", () => {
  // Rank 0 is asleep when it hears from the last, and answers all the same. Its two answers share.
  const left = 10 + EMPTY + 1.032;
  assertFinishes(
    [[ibarrier(1), sleep(50), wait(1)], [ibarrier(1), wait(1)], [sleep(10), ibarrier(1), wait(1)]],
    [50, left, left],
  );
});

Deno.test("collectives in flight together never take each other's messages", () => {
  // Rank 0 sends the broadcast before the barrier's answer, which rank 1 asked for first.
  const first = [ibarrier(1), ibcast(LARGE, 2), wait(2), wait(1)];
  const second = [ibarrier(1), sleep(20), ibcast(LARGE, 2), wait(1), sleep(1), wait(2)];
  assertFinishes([first, second], [24, 24]);
  const blocking = { kind: ActionKind.Bcast, sendCount: LARGE };
  const overtaken = [ibarrier(1), sleep(20), blocking, wait(1)];
  assertFinishes([[ibarrier(1), blocking, wait(1)], overtaken], [24, 24]);
});

Deno.test("a non-blocking collective pays to send at its call, and to receive at its wait", () => {
  const rank = [ibcast(SMALL, 1), sleep(20), wait(1)];
  assertFinishes([rank, rank, rank], [6 + 20, 20 + 7, 20 + 7], ["smpi/ois:0:3:0", "smpi/or:0:7:0"]);
});

Deno.test("a neighborhood collective exchanges with its neighbors alone", () => {
  const exchange = (sources: number[], destinations: number[]): Step => ({
    kind: ActionKind.NeighborExchange,
    neighbors: { sources, destinations, sizesBytes: destinations.map(() => LARGE) },
  });
  const last = [sleep(50), exchange([], [])];
  assertFinishes([[exchange([], [1])], [exchange([0], [])], last], [4, 4, 50]);
});

Deno.test("a split holds its members until the last rank of the parent has called it", () => {
  const split = (color: number): Step => ({ kind: ActionKind.CommSplit, color, key: 0 });
  // The last wish of 8 bytes, two answers of 8 that share a link, and then the 4 bytes of rank 1.
  const gathered = 10 + 1.024, answered = gathered + 1.048;
  assertFinishes(
    [[split(0)], [split(1)], [split(1)], [sleep(10), split(-1)]],
    [gathered, answered, answered + 1.02, 10],
  );
});

Deno.test("a deadlock in a non-blocking collective names the rank that is missing", () => {
  const group = new Group(1, Int32Array.of(2, 0));
  assertThrows(
    () => run([[{ ...ibcast(8, 1), group }, wait(1)], [], [recv(1)]]),
    Error,
    "waits to receive from rank 2 (posted at rank-0:1)",
  );
});

Deno.test("a non-blocking collective does not match its blocking twin", () => {
  const ranks = [[ibarrier(1), wait(1)], [{ kind: ActionKind.Barrier }]];
  assertThrows(() => run(ranks), Error, "rank 1 calls barrier, but rank 0 calls ibarrier");
});
