import { assertEquals, assertThrows } from "@std/assert";
import { IdSet } from "../../lib/base/collections/id_set.ts";
import { Random } from "../support/random.ts";

Deno.test("loose notation is read, and written back as ascending maximal ranges", () => {
  assertEquals(String(IdSet.parse(" 7-8 0-0 1 2 5\t8 ")), "0-2 5 7-8");
  assertEquals(IdSet.parse("")?.size, 0);
  for (const text of ["3-1", "a", "1,2", "-1", "1.5", "1-2-3", "0-1000000000000"]) {
    assertEquals(IdSet.parse(text), undefined, text);
  }
});

Deno.test("what is not a whole number is no id", () => {
  for (const id of [-1, 0.5, NaN]) assertThrows(() => IdSet.from([id]), RangeError, `${id}`);
});

Deno.test("every operation agrees with the language's own sets", () => {
  const random = new Random(1), sorted = (ids: Iterable<number>) => [...ids].sort((a, b) => a - b);
  const randomIds = () =>
    new Set(Array.from({ length: random.pick([0, 3, 30]) }, () => random.integer(0, 24)));
  for (let round = 0; round < 500; round++) {
    const one = randomIds(), other = randomIds(), left = IdSet.from(one), right = IdSet.from(other);
    for (const operation of ["union", "intersection", "difference"] as const) {
      const result = left[operation](right), expected = one[operation](other);
      assertEquals([[...result], result.size], [sorted(expected), expected.size]);
      assertEquals(String(result), String(IdSet.from(expected)));
    }
    assertEquals(left.isSubsetOf(right), one.isSubsetOf(other));
    assertEquals(left.isDisjointFrom(right), one.isDisjointFrom(other));
    const number = random.integer(0, 25);
    assertEquals(left.has(number), one.has(number));
    assertEquals([...left.lowest(number)], sorted(one).slice(0, number));
  }
});
