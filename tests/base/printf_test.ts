import { assertEquals } from "@std/assert";
import { formatFixed, roundFixed } from "../../lib/base/text/printf.ts";

Deno.test("decimals are those of C's printf", () => {
  const cases = [
    [0.0078125, 6, "0.007812"], // An exact tie goes to the even digit: down,
    [0.0234375, 6, "0.023438"], // or up.
    [-1000.0078125, 6, "-1000.007812"],
    [1 / 1024, 9, "0.000976562"],
    [0.5, 0, "0"],
    [1.5, 0, "2"],
    [10.5, 0, "10"],
    [0.15, 1, "0.1"], // No tie: the nearest double lies below,
    [0.45, 1, "0.5"], // or above.
    [1e21, 2, "1000000000000000000000.00"],
    [1e21, 0, "1000000000000000000000"],
  ];
  for (const [value, decimals, text] of cases) {
    assertEquals(formatFixed(value, decimals), text);
    assertEquals(roundFixed(value, decimals), Number(text));
  }
});
