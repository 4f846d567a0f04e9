import { assertEquals } from "@std/assert";
import { HeapIndex } from "../../lib/base/collections/min_heap.ts";
import { MostlySorted } from "../../lib/base/collections/mostly_sorted.ts";
import { Random } from "../support/random.ts";

Deno.test("ids come out as from a list that is sorted by key and then by age", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), queue = new MostlySorted(new HeapIndex(new Int32Array(3000)));
    const free = Array.from({ length: 3000 }, (_, id) => id), list: [number, number][] = [];
    const disorder = random.pick([0, 0.1, 1]), growth = random.pick([0.5, 0.7]);
    for (let step = 0; step < 3000; step++) {
      if (random.chance(growth) || list.length === 0) {
        const key = (step >> 2) - (random.chance(disorder) ? random.integer(0, 20) : 0);
        list.splice(list.findLastIndex(([, other]) => other <= key) + 1, 0, [free.at(-1)!, key]);
        queue.add(free.pop()!, key);
      } else if (random.chance(0.2)) {
        const [[id]] = list.splice(random.integer(0, list.length - 1), 1);
        queue.delete(id);
        queue.delete(id);
        free.push(id);
      } else {
        free.push(queue.pop());
        assertEquals(free.at(-1), list.shift()![0], `seed ${seed}`);
      }
      assertEquals(queue.firstKey, list[0]?.[1] ?? Infinity, `seed ${seed}`);
    }
  }
});
