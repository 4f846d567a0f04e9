import { assertEquals } from "@std/assert";
import {
  formatDate,
  formatDuration,
  formatEnergy,
  roundTimeStep,
  secondsIn,
} from "../../lib/report/page/format.ts";
import { CalendarDates } from "../../lib/report/page/dates.ts";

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
  assertEquals([0.4, 40, 4000, 50000, 3e5].map(roundTimeStep), [0.5, 60, 7200, 86400, 432000]);
});

Deno.test("a typed time is read as it is shown, and an ambiguous one is refused", () => {
  const texts = ["2 d 1 h 0.25 s", "1h30min", "1.5e3", "250 ms", "4 us", "-2 min"];
  assertEquals(texts.map(secondsIn), [176400.25, 5400, 1500, 0.25, 4e-6, -120]);
  assertEquals(
    ["", "1,5", "1 000", "3 weeks", "2026-01-01", "d"].map(secondsIn),
    Array(6).fill(NaN),
  );
});

Deno.test("calendar dates and their ticks follow a clock that is set back", () => {
  // Two hours after 01:00, the clock goes from 03:00 to 02:00.
  const clockSeconds = ["01", "02"].map((hour) => Date.parse(`2026-10-25T${hour}:00Z`) / 1000);
  const dates = new CalendarDates({ dates: [0, 7200], clockSeconds });
  assertEquals([7199.5, 7200].map((date) => dates.format(date, 0.1)), [
    "2026-10-25 02:59:59.5",
    "2026-10-25 02:00:00",
  ]);
  assertEquals(["2026-10-25 1:30", "2026-10-25T04:00:01"].map((it) => dates.parse(it)), [
    1800,
    14401,
  ]);
  assertEquals(
    dates.ticks(0, 14000, 4).map(({ value, label }) => `${value} ${label.slice(0, 5)}`),
    ["0 01:00", "3600 02:00", "7200 02:00", "10800 03:00"],
  );
});
