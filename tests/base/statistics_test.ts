import { assertEquals } from "@std/assert";
import { statisticsOf } from "../../lib/base/statistics.ts";
import { Random } from "../support/random.ts";

Deno.test("the statistics of 1 to 20, and of nothing", () => {
  const values = Float64Array.from({ length: 20 }, (_, at) => 20 - at);
  assertEquals(statisticsOf(values), { mean: 10.5, median: 10, p95: 19, max: 20 });
  assertEquals(statisticsOf(new Float64Array()), null);
});

Deno.test("a percentile is the first sorted value that covers its share, also among ties", () => {
  const random = new Random(1);
  for (let round = 0; round < 500; round++) {
    const length = random.integer(1, 200), most = random.pick([1, 5, 1000]);
    const values = Float64Array.from({ length }, () => random.integer(0, most));
    const sorted = values.toSorted(), { median, p95 } = statisticsOf(values);
    const covering = (percent) => sorted.find((_, at) => 100 * (at + 1) >= percent * length);
    assertEquals([median, p95], [covering(50), covering(95)], `round ${round}`);
  }
});
