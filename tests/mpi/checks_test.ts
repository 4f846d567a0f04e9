import { assertEquals, assertMatch } from "@std/assert";
import { replayRanks } from "./slow_cluster.ts";

function assertWarnsOnce(ranks: string[], expected: RegExp): void {
  const { warnings } = replayRanks(ranks);
  assertEquals(warnings.length, 1, warnings.join("\n"));
  assertMatch(warnings[0]!, expected);
}

Deno.test("a message to a rank that has finished is a warning at the send", () => {
  assertWarnsOnce(
    ["sleep 5; send 1 7 100", "init"],
    /^trace.txt:2: The message of 100 bytes from rank 0 to rank 1 with tag 7 is never received$/,
  );
});

Deno.test("many unreceived messages are counted rather than listed", () => {
  const { warnings } = replayRanks([Array(100).fill("send 1 7 100").join(";"), "init"]);
  assertEquals(warnings.slice(5), ["In all, 100 messages are never received"]);
});

Deno.test("a receive that is too small is a warning with both places", () => {
  assertWarnsOnce(
    ["send 1 0 100; send 1 0 100", "recv 0 0 99; recv 0 0 9"],
    /^trace.txt:3: This receive of 99 bytes truncates the message of 100 bytes .* trace.txt:1\./,
  );
});

Deno.test("elements of different sizes are a warning, unless one side has bytes", () => {
  assertWarnsOnce(["send 1 0 10 1", "recv 0 0 10 0"], /8-byte elements gets 4-byte ones/);
  assertEquals(replayRanks(["send 1 0 10 0", "recv 0 0 80 6"]).warnings, []);
});

Deno.test("collectives that differ in kind or root are a warning with both places", () => {
  assertWarnsOnce(
    ["bcast 8 0; bcast 8 0", "scatter 8 8 0; scatter 8 8 0"],
    /^trace.txt:1: .*bcast with root 0 here, but rank 1 calls scatter with root 0 at trace.txt:3/,
  );
  assertWarnsOnce(["bcast 8 0", "bcast 8 1"], /root 0 here, but rank 1 calls bcast with root 1/);
});

Deno.test("a collective that a rank never calls is a warning, whichever comes first", () => {
  assertWarnsOnce(["bcast 8 0", "sleep 1"], /but rank 1 finishes without calling it/);
  assertWarnsOnce(["sleep 1; bcast 8 0", "init"], /but rank 1 finishes without calling it/);
});

Deno.test("ranks that are many collectives apart raise no warning", () => {
  const actions = "bcast 8 0; scatter 8 8 0; bcast 8 0; gather 8 8 1; barrier";
  assertEquals(replayRanks([actions, `sleep 100; ${actions}`]).warnings, []);
});
