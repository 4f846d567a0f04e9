import { assertEquals, assertStringIncludes } from "@std/assert";
import { deadlockFinding } from "../../lib/sanitizer/deadlock.ts";
import { formatFinding } from "../../lib/sanitizer/report.ts";
import { userFrames } from "../../lib/sanitizer/stack.ts";

Deno.test("frames keep paths with spaces, accents and brackets, and lose the runtime's", () => {
  const stack = [
    "Error",
    "    at Domain.register (file:///a%20b/d%C3%A9mo%20(1)/p.ts:7:3)",
    "    at Array.map (<anonymous>)",
    "    at eventLoopTick (ext:core/01_core.js:179:7)",
    "    at async file:///100%/q.ts:12:1",
  ].join("\n");
  assertEquals(userFrames({ stack }), [
    { name: "Domain.register", file: "/a b/démo (1)/p.ts", line: 7 },
    { name: undefined, file: "/100%/q.ts", line: 12 },
  ]);
});

Deno.test("a name with a line break stays on its line", () => {
  const operation = { who: "job a\nSUMMARY: b", what: "ends" };
  const report = formatFinding({ name: "double-release", detail: "d", operation });
  assertEquals(report.match(/^SUMMARY/gm).length, 1);
});

function detailOf(waitsFor: number[][]): string {
  const waiters = waitsFor.map((ids, id) => ({
    id,
    name: `${id}`,
    doing: "in recv",
    waitsFor: ids,
    sites: () => [{ who: `rank ${id}`, what: "waits" }],
  }));
  return deadlockFinding({ date: 0, noun: "rank", totalCount: waiters.length, waiters }).detail;
}

Deno.test("a cycle is found behind a dead end, and two ways to one waiter are none", () => {
  assertStringIncludes(detailOf([[1, 2], [], [3], [1, 2]]), "cycle of ranks: 2 -> 3 -> 2");
  assertEquals(detailOf([[1, 2], [3], [3], [99]]).includes("cycle"), false);
});

Deno.test("a ring of 100,000 takes one line", () => {
  const ring = Array.from({ length: 1e5 }, (_, id) => [(id + 1) % 1e5]);
  assertStringIncludes(detailOf(ring), "cycle of ranks: 0 -> 1 -> 2 -> 3 -> ... -> 99999 -> 0\n");
});
