import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { replay, VerdictError } from "../../lib/mod.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { LARGE, replayRanks, writeInputs } from "./slow_cluster.ts";

function reportOf(ranks: string[], cfg: string[] = []): string {
  return assertThrows(() => replayRanks(ranks, cfg), VerdictError, "Deadlock").message;
}

Deno.test("a ring of blocking sends is one group and one cycle", () => {
  const ranks = [1, 2, 3, 4, 0].map((next) => `sleep 1; send ${next} 7 ${LARGE}`);
  const waits = [0, 1, 2, 3].flatMap((rank) => [
    "",
    `  rank ${rank} waits to send to rank ${rank + 1} with tag 7 (on n${rank} at 1.000000000 s):`,
    `    #0 send trace.txt:${2 * rank + 2}`,
  ]);
  assertEquals(reportOf(ranks).split("\n").slice(1, -1), [
    "WARNING: PronySanitizer: deadlock: a wait that nothing can end",
    "  Deadlock at 1.000000000 s: 5 of 5 ranks can never finish",
    "  cycle of ranks: 0 -> 1 -> 2 -> 3 -> 4 -> 0",
    "  ranks 0-4 in send (those below, and 1 more alike)",
    ...waits,
    "",
    "SUMMARY: PronySanitizer: deadlock trace.txt:2 in send (a wait that nothing can end)",
  ]);
});

Deno.test("the odd rank out comes first, with the finished rank that it waits for", () => {
  const report = reportOf(["barrier", "barrier", "recv 3 -444 8; barrier", "init"]);
  assertStringIncludes(
    report,
    "Deadlock at 1.016000000 s: 3 of 4 ranks can never finish\n  rank 2 in recv",
  );
  assertStringIncludes(
    report,
    "rank 2 waits to receive from rank 3 with any tag, but rank 3 has finished " +
      "(on n2 at 1.016000000 s):\n    #0 recv trace.txt:3",
  );
  assertStringIncludes(report, "calls barrier, but rank 3 finishes without calling it");
});

Deno.test("a leaked request is shown where it was posted", () => {
  assertStringIncludes(
    reportOf(["irecv -555 4 8; finalize"]),
    "rank 0 waits to receive from any rank with tag 4 (posted at trace.txt:1) " +
      "(on n0 at 0.000000000 s):\n    #0 the final waitall trace.txt:2",
  );
});

Deno.test("ranks that poll for each other are a deadlock and not a hang", () => {
  for (const cfg of [[], ["smpi/grow-injected-times:no"], ["smpi/iprobe:0"]]) {
    const report = reportOf(["recv 1 0 -1", "sleep 0.01; recv 0 0 -1"], cfg);
    assertStringIncludes(report, "cycle of ranks: 0 -> 1 -> 0");
  }
});

Deno.test("the report on thousands of ranks fits a screen", () => {
  const ranks = Array.from(
    { length: 3000 },
    (_, rank) => `${rank % 2 ? "recv" : "Ssend"} ${(rank + 2) % 3000} 0 8`,
  );
  const report = reportOf(ranks);
  assert(report.length < 1500, report);
  assertStringIncludes(report, "1500 ranks (1, 3, 5, 7, 9, 11, 13, 15, ...) in recv");
});

Deno.test("an action that would end at infinity is reported, and gives no result", () => {
  using folder = new TemporaryFolder();
  const inputs = writeInputs(folder, ["sleep 1; compute 1e308"]);
  folder.write("platform.xml", folder.read("platform.xml").replace('"1f"', '"0.1f"'));
  const report = assertThrows(() => replay(inputs), VerdictError, "Deadlock").message;
  assertStringIncludes(report, "rank 0 would take infinite time");
  assertStringIncludes(report, `#0 compute ${inputs.trace}:2`);
});
