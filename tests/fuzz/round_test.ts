import { assert, assertEquals } from "@std/assert";
import { fuzz } from "./fuzz.ts";

const SEEDS = 1000, HANG_SECONDS = 120;

Deno.test("damaged files of every reader give a result or a message", async () => {
  const trials = await Array.fromAsync(fuzz(0, SEEDS, HANG_SECONDS));
  assertEquals(trials.filter(({ flaw }) => flaw), [], "deno task fuzz 5 SEED keeps the input");
  for (const [reader, own] of Map.groupBy(trials, ({ reader }) => reader)) {
    assert(own.some(({ outcome }) => outcome === "result"), `no ${reader} got past its reader`);
  }
});
