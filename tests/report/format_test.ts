import { assertEquals } from "@std/assert";
import {
  formatDate,
  formatDuration,
  formatEnergy,
  roundTimeStep,
} from "../../lib/report/page/format.ts";

Deno.test("durations and energies take a readable unit", () => {
  assertEquals(
    [0, 2.5e-6, 0.25, 90, 150, 9000, 259200].map(formatDuration),
    ["0 s", "2.5 µs", "250 ms", "90 s", "2.5 min", "2.5 h", "3 d"],
  );
  assertEquals([900, 7.2e6, 3.6e9].map(formatEnergy), ["900 J", "2 kWh", "1 MWh"]);
});

Deno.test("dates are as fine as the step between them", () => {
  assertEquals(formatDate(200 * 86400 + 3600 + 0.25, 0.05), "200 d 1 h 0.25 s");
  assertEquals(formatDate(119.9999, 1), "2 min");
  assertEquals(formatDate(0.0021234, 1e-6), "2.123 ms");
  assertEquals([0.3, 40, 4000, 50000, 3e5].map(roundTimeStep), [0.5, 60, 7200, 86400, 432000]);
});
