import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { readHostfile } from "../../lib/platform/placement.ts";
import { cluster, hosts, platformOf, zone } from "./support.ts";

function entriesOf(text: string): number[] {
  const platform = platformOf(
    cluster("0-999999", { prefix: "node-" }) + zone("z", "Full", hosts("rack:1")),
  );
  const path = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(path, text);
    return [...readHostfile(path, platform)];
  } finally {
    Deno.removeSync(path);
  }
}

Deno.test("a hostfile may have counts, comments, blank lines, CRLF and a byte order mark", () => {
  assertEquals(entriesOf("\uFEFF# ranks\r\nnode-5:2 # two\r\n\r\n  node-1 \t\r\nnode-5"), [
    5,
    5,
    1,
    5,
  ]);
});

Deno.test("a host's name may hold a colon", () => {
  assertEquals(entriesOf("rack:1\nrack:1:2\n"), [1e6, 1e6, 1e6]);
});

Deno.test("a faulty hostfile is refused with its line and a fix", () => {
  const cases = [
    ["node-0\nnode4711:2\n", ':2: No host is named "node4711" in p.xml, did you mean "node-4711"?'],
    ["localhost\n", 'use names like "node-0"'],
    ["node-0 slots=4\n", 'write "name:k"'],
    ["node-0:0\n", ':1: Cannot use "0" as a number of ranks'],
    ["node-0:two\n", ':1: Cannot use "two"'],
    ["node-0:999999999999\n", "lower the counts"],
    ["# nothing\n", "names no host"],
  ] as const;
  for (const [text, expected] of cases) assertThrows(() => entriesOf(text), InputError, expected);
});
