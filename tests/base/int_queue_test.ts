import { assertEquals } from "@std/assert";
import { IntQueue } from "../../lib/base/collections/int_queue.ts";
import { Random } from "../support/random.ts";

Deno.test("a queue keeps its order while its ring wraps and grows", () => {
  const random = new Random(1), queue = new IntQueue(), plain: number[] = [];
  for (let value = 0; value < 3000; value++) {
    queue.push(value);
    plain.push(value);
    if (random.chance(0.7)) assertEquals(queue.shift(), plain.shift());
    assertEquals(queue.length, plain.length);
  }
});
