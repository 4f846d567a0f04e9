import { assertEquals, assertMatch } from "@std/assert";
import { replay } from "../../lib/mod.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { replayRanks, writeInputs } from "./slow_cluster.ts";

function assertWarnsOnce(ranks: string[], expected: RegExp): void {
  const { warnings } = replayRanks(ranks);
  assertEquals(warnings.length, 1, warnings.join("\n"));
  assertMatch(warnings[0]!, expected);
}

Deno.test("a message to a rank that has finished is a warning at the send", () => {
  assertWarnsOnce(
    ["sleep 5; send 1 7 100", "init"],
    /^trace.txt:2: The message of 100 bytes from rank 0 to rank 1 with tag 7 is never received \[unreceived-message\]$/,
  );
});

Deno.test("many unreceived messages are counted rather than listed", () => {
  const { warnings } = replayRanks([Array(100).fill("send 1 7 100").join(";"), "init"]);
  assertEquals(warnings.slice(5), ["In all, 100 messages are never received [unreceived-message]"]);
});

Deno.test("elements of different sizes are a warning, unless one side has bytes", () => {
  assertWarnsOnce(["send 1 0 10 1", "recv 0 0 10 0"], /8-byte elements gets 4-byte ones/);
  assertEquals(replayRanks(["send 1 0 10 0", "recv 0 0 80 6"]).warnings, []);
});

Deno.test("ranks that are many collectives apart raise no warning", () => {
  const actions = "bcast 8 0; scatter 8 8 0; bcast 8 0; gather 8 8 1; barrier";
  assertEquals(replayRanks([actions, `sleep 100; ${actions}`]).warnings, []);
});

Deno.test("a request that is never waited for is a warning at its line", () => {
  assertWarnsOnce(
    ["isend 1 7 8; isend 1 8 8; wait 0 1 7", "recv 0 7 8; recv 0 8 8"],
    /^trace.txt:2: The request of rank 0 to send to rank 1 with tag 8 is never waited for/,
  );
});

Deno.test("a request that the program's test or waitAny may have completed is no leak", () => {
  assertEquals(replayRanks(["irecv 1 7 8; test 1 0 7", "sleep 5; send 0 7 8"]).warnings, []);
  const takesTheOther = "irecv 1 7 8; irecv 1 8 8; waitAny 2; wait 1 0 7";
  assertEquals(replayRanks([takesTheOther, "send 0 7 8; sleep 5; send 0 8 8"]).warnings, []);
});

Deno.test("a test excuses its own request, not a later one of the same line number", () => {
  using folder = new TemporaryFolder();
  folder.write("r0.txt", "0 init\n0 irecv 1 7 8\n0 test 1 0 7\n0 wait 1 0 7\n0 finalize\n");
  folder.write("r1.txt", "1 send 0 7 8\n1 sleep 20\n1 recv 2 8 8\n1 recv 3 8 8\n");
  folder.write("r2.txt", "2 sleep 10\n2 isend 1 8 8\n");
  folder.write("r3.txt", "3 sleep 10\n3 isend 1 8 8\n");
  const trace = folder.write("ranks.list", "r0.txt\nr1.txt\nr2.txt\nr3.txt\n");
  const warnings: string[] = [];
  replay({ ...writeInputs(folder, []), trace, onWarning: (message) => warnings.push(message) });
  assertEquals(warnings.map((warning) => /r\d.txt:2/.exec(warning)?.[0]), ["r2.txt:2", "r3.txt:2"]);
});

Deno.test("warnings stay warnings under --sanitize, and can be suppressed", () => {
  const ranks = ["isend 1 7 8", "init"], suppress = ["request-leak", "unreceived-message"];
  assertEquals(replayRanks(ranks, [], { sanitize: true }).warnings.length, 2);
  assertEquals(replayRanks(ranks, [], { suppress }).warnings, []);
});
