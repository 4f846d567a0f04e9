import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { VerdictError } from "../../lib/mod.ts";
import { LARGE, replayRanks } from "./slow_cluster.ts";

function reportOf(ranks: string[], cfg: string[] = []): string {
  return assertThrows(() => replayRanks(ranks, cfg), VerdictError, "Deadlock").message;
}

Deno.test("a ring of blocking sends is one group and one cycle", () => {
  const ranks = [1, 2, 3, 4, 0].map((next) => `sleep 1; send ${next} 7 ${LARGE}`);
  assertEquals(reportOf(ranks).split("\n"), [
    "Deadlock at 1.000000000 s: 5 of 5 ranks can never finish",
    "  ranks 0-4 in send:",
    "    trace.txt:2: rank 0 waits to send to rank 1 with tag 7",
    "    trace.txt:4: rank 1 waits to send to rank 2 with tag 7",
    "    trace.txt:6: rank 2 waits to send to rank 3 with tag 7",
    "    and 2 more alike",
    "  cycle of ranks: 0 -> 1 -> 2 -> 3 -> 4 -> 0",
  ]);
});

Deno.test("the odd rank out comes first, with the finished rank that it waits for", () => {
  const lines = reportOf(["barrier", "barrier", "recv 3 -444 8; barrier", "init"]).split("\n");
  assertEquals(lines[0], "Deadlock at 1.016000000 s: 3 of 4 ranks can never finish");
  assert(lines.includes("  rank 2 in recv:"));
  assert(lines.includes(
    "    trace.txt:3: rank 2 waits to receive from rank 3 with any tag, but rank 3 has finished",
  ));
});

Deno.test("a leaked request is shown where it was posted", () => {
  assertStringIncludes(
    reportOf(["irecv -555 4 8; finalize"]),
    "rank 0 in the final waitall:\n" +
      "    trace.txt:2: rank 0 waits to receive from any rank with tag 4 (posted at trace.txt:1)",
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
  assert(report.length < 1000, report);
  assertStringIncludes(report, "1500 ranks (1, 3, 5, 7, 9, 11, 13, 15, ...) in recv");
});

Deno.test("an action that would end at infinity is reported, and gives no result", () => {
  const report = reportOf(["sleep 1e308; sleep 1e308"]);
  assertStringIncludes(report, "trace.txt:2: rank 0 would take infinite time");
});
