import { assert, assertEquals } from "@std/assert";
import { Heap, HeapNode } from "../../lib/core/collections/heap.ts";
import { Activity } from "../../lib/core/events/activity.ts";
import { DateQueue } from "../../lib/core/events/date_queue.ts";
import { Random } from "../support/random.ts";

/** Plays random changes on a queue and on a list that is sorted again, which keeps ties in order. */
function assertSameOrder(newQueue, newItem, keyAt: (random: Random, step: number) => number) {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), queue = newQueue(), sorted = [];
    for (let step = 0; step < 400; step++) {
      if (sorted.length > 0 && random.chance(0.2)) {
        queue.delete(sorted.splice(random.integer(0, sorted.length - 1), 1)[0].item);
      } else if (sorted.length > 0 && random.chance(0.25)) {
        assert(queue.pop() === sorted.shift().item, `seed ${seed}`);
      } else {
        const entry = { item: newItem(), key: keyAt(random, step) };
        queue.add(entry.item, entry.key);
        sorted.push(entry);
        sorted.sort((one, other) => one.key - other.key);
      }
      assertEquals(queue.firstDate ?? queue.firstKey, sorted[0]?.key ?? Infinity, `seed ${seed}`);
    }
  }
}

Deno.test("a heap gives the least key first, and the oldest of equals", () => {
  const newHeap = () => Object.assign(new Heap(), { add: Heap.prototype.set });
  assertSameOrder(newHeap, () => new HeapNode(), (random) => random.integer(0, 30));
});

Deno.test("a queue of dates does the same for dates that mostly rise", () => {
  const dateAt = (random: Random, step: number) => (step >> 2) + random.pick([0, 0, 0, 1, 5]);
  assertSameOrder(() => new DateQueue(), () => new Activity(0), dateAt);
});
