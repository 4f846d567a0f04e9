import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { BANDWIDTH, parseQuantity, SPEED, TIME } from "../../lib/base/text/units.ts";

const PLACE = { file: "p.xml", line: 3 };

Deno.test("a quantity is read in its base unit", () => {
  const cases = [
    ["2", TIME, 2],
    ["2m", TIME, 120],
    ["1w", TIME, 7 * 24 * 3600],
    ["500ms", TIME, 0.5],
    ["-0s", TIME, 0],
    ["1.25E8Bps", BANDWIDTH, 125e6],
    ["10Gbps", BANDWIDTH, 1.25e9],
    ["2KiBps", BANDWIDTH, 2048],
    ["8Mibps", BANDWIDTH, 1024 * 1024],
    [" .5 kf ", SPEED, 500],
    ["2Ef", SPEED, 2e18],
    ["3gigaflops", SPEED, 3e9],
  ] as const;
  for (const [text, dimension, expected] of cases) {
    assertEquals(parseQuantity(text, dimension, "a value", PLACE), expected, text);
  }
});

Deno.test("what is not a finite, unsigned quantity of the right kind is refused", () => {
  for (const text of ["", "fast", "inf", "NaN", "1e999", "-1Bps", "1KBps", "1,5MBps", "1Gf"]) {
    assertThrows(
      () => parseQuantity(text, BANDWIDTH, "a value", PLACE),
      InputError,
      `p.xml:3: Cannot use "${text}"`,
    );
  }
});
