import { assertEquals } from "@std/assert";
import { Tally } from "../../lib/sweep/tally.ts";

Deno.test("the estimate is the mean time of the runs that are left, shared among the jobs", () => {
  let now = 0;
  const tally = new Tally(10, 2, () => now);
  for (const id of ["a", "b"]) tally.noteStart(id);
  assertEquals(tally.describe(), "0 of 10 runs have ended, 2 running");
  now = 10;
  tally.noteEnd("a", { status: "timeout" });
  tally.noteStart("c");
  now = 14;
  // Nine runs of 10 s, less all 10 of b and 4 of c, on two cores: 76 / 2.
  assertEquals(tally.describe(), "1 of 10 runs have ended, 1 not ok, 2 running, about 38 s left");
  assertEquals(tally.progress(), 0.1);
});
