import { assertEquals } from "@std/assert";
import { MinHeap } from "../../lib/base/collections/min_heap.ts";
import { Random } from "../support/random.ts";

Deno.test("a heap gives ids in the order of a stable sort, through moves and removals", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), heap = new MinHeap();
    let sorted: { id: number; key: number }[] = [];
    for (let step = 0; step < 1500; step++) {
      const id = random.integer(0, 300), key = random.integer(0, 20);
      if (random.chance(0.15) && sorted.length > 0) assertEquals(heap.pop(), sorted.shift()!.id);
      else {
        sorted = sorted.filter((entry) => entry.id !== id);
        if (random.chance(0.2)) heap.delete(id);
        else {
          heap.set(id, key);
          sorted.push({ id, key });
          sorted.sort((a, b) => a.key - b.key);
        }
      }
      assertEquals([heap.size, heap.firstKey], [sorted.length, sorted[0]?.key ?? Infinity]);
    }
  }
});

Deno.test("new keys for every id give the order of a stable sort", () => {
  for (let seed = 0; seed < 50; seed++) {
    const random = new Random(seed), heap = new MinHeap();
    const keys = Array.from({ length: 40 }, () => random.integer(0, 20));
    keys.forEach((key, id) => heap.set(id, key));
    for (let position = 0; position < heap.size; position++) {
      heap.rekeyAt(position, keys[heap.idAt(position)] += random.integer(-seed, 0));
    }
    const sorted = [...keys.keys()].sort((one, other) => keys[one] - keys[other]);
    assertEquals(keys.map(() => heap.pop()), sorted);
  }
});
