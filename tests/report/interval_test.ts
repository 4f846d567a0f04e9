import { assertAlmostEquals, assertEquals } from "@std/assert";
import { intervalOf } from "../../lib/report/interval.ts";

Deno.test("an interval is the mean, give or take Student's t times the standard error", () => {
  // With 1 degree of freedom t is tan(0.475 pi), and with 2 it is 0.95 sqrt(2 / (1 - 0.95²)).
  // 10 and 14 have the deviation sqrt(8), so the error 2. 1, 2 and 6 have sqrt(7), so sqrt(7 / 3).
  // Fifty times 0 and fifty-one times 101 have the variance 2575.5; tables give t = 1.983972.
  const cases = [
    [[10, 14], 12, Math.tan(0.475 * Math.PI) * 2],
    [[1, 2, 6], 3, 0.95 * Math.sqrt(2 / (1 - 0.95 ** 2)) * Math.sqrt(7 / 3)],
    [[...Array(50).fill(0), ...Array(51).fill(101)], 51, 1.983972 * Math.sqrt(2575.5 / 101)],
  ];
  for (const [values, mean, margin] of cases) {
    const interval = intervalOf(values);
    assertEquals([interval.count, interval.mean], [values.length, mean]);
    assertAlmostEquals(interval.low, mean - margin, 1e-6 * margin);
    assertAlmostEquals(interval.high, mean + margin, 1e-6 * margin);
  }
});

Deno.test("values that are alike have no interval, and none has no mean", () => {
  assertEquals(intervalOf([4]), { count: 1, mean: 4, low: NaN, high: NaN });
  assertEquals(intervalOf([5, 5, 5]), { count: 3, mean: 5, low: NaN, high: NaN });
  assertEquals(intervalOf([]), { count: 0, mean: NaN, low: NaN, high: NaN });
});
