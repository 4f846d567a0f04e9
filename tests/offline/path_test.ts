import { assertEquals } from "@std/assert";
import nodePath from "node:path";
import { join, resolve } from "../../lib/offline/path.ts";

const PIECES = ["", "/", ".", "..", "a", "b/", "/c", "../d", "./e/..", "//f//g"];

Deno.test("the stand-ins join and resolve paths as Node does", () => {
  for (const paths of PIECES.flatMap((a) => PIECES.flatMap((b) => PIECES.map((c) => [a, b, c])))) {
    assertEquals(join(...paths), nodePath.join(...paths), `${paths}`);
    assertEquals(resolve(...paths), nodePath.resolve(...paths), `${paths}`);
  }
});
