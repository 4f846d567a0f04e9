import { assertEquals } from "@std/assert";
import { briefSeconds, labelledLines, plural, table } from "../../lib/base/text/wording.ts";

Deno.test("only a count of one takes the singular", () => {
  assertEquals([0, 1, 2].map((count) => plural(count, "job")), ["0 jobs", "1 job", "2 jobs"]);
  assertEquals(plural(2, "process", "processes"), "2 processes");
});

Deno.test("a brief time is rounded, and has no trailing zeros", () => {
  assertEquals([2.5, 100, 2 / 3].map((time) => briefSeconds(time, 3)), [
    "2.5 s",
    "100 s",
    "0.667 s",
  ]);
});

Deno.test("columns line up, also around a short row, and no line ends in a blank", () => {
  assertEquals(
    table([["a", "bbb", "c"], ["dd"], ["e", "f", "g"]], ""),
    "a   bbb  c\ndd\ne   f    g\n",
  );
  assertEquals(table([]), "");
  assertEquals(labelledLines([["a", "1"], ["", "2"]], 3), "a  1\n   2\n");
});
