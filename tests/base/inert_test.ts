import { assertEquals } from "@std/assert";
import { inertCell, unguarded } from "../../lib/base/text/inert.ts";

Deno.test("a cell that a spreadsheet would run gets an apostrophe, which a reader takes off", () => {
  for (const text of ["=1+1", "+A1", "@x", "--hosts", "-1+1", "-1.2.3", " =1", "\t=1", "'=1"]) {
    assertEquals(inertCell(text), `'${text}`);
    assertEquals(unguarded(inertCell(text)), text);
  }
});

Deno.test("negative numbers and plain text stay as they are", () => {
  for (const text of ["-1", "-0.5", "-1e-7", "", "a=1", "'tis", "0-3"]) {
    assertEquals([inertCell(text), unguarded(text)], [text, text]);
  }
});

Deno.test("a cell spells out what a terminal would obey", () => {
  assertEquals(inertCell("a\x1b[2J\r\x9b\u202e"), "a\\u001b[2J\\u000d\\u009b\\u202e");
});
