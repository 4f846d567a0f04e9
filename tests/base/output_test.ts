import { assertEquals, assertThrows } from "@std/assert";
import { SurroundingsError } from "../../lib/base/errors.ts";
import { createOutput, OutputFile } from "../../lib/base/io/output.ts";
import { Phrase } from "../../lib/base/io/phrase.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";

function written(write: (output: OutputFile) => void): string {
  using folder = new TemporaryFolder();
  const output = createOutput(folder.file("out"), "result");
  write(output);
  output.close();
  return folder.read("out");
}

Deno.test("integers are written in full", () => {
  const values = [0, 9, 10, -7, 999999999, 1e9, 2 ** 31, 9e15 - 1, 2 ** 53 - 1, 2 ** 70];
  const text = written((output) =>
    values.forEach((value) => (output.integer(value), output.byte(32)))
  );
  assertEquals(text, values.map((value) => `${BigInt(value)} `).join(""));
});

Deno.test("every group of four digits is written right, first in a number or later", () => {
  const values = Array.from({ length: 10_000 }, (_, group) => [group, 7e8 + 10_001 * group]).flat();
  const text = written((output) =>
    values.forEach((value) => (output.integer(value), output.byte(32)))
  );
  assertEquals(text, `${values.join(" ")} `);
});

Deno.test("a phrase of any length is written whole, also across the end of the buffer", () => {
  const texts = Array.from({ length: 30_000 }, (_, at) => "abcdefghi".slice(0, at % 10));
  const text = written((output) => texts.forEach((each) => output.phrase(new Phrase(each))));
  assertEquals(text, texts.join(""));
});

Deno.test("fixed decimals agree with toFixed, also next to a tie", () => {
  const random = new Random(1), expected: string[] = [];
  const text = written((output) => {
    for (let count = 0; count < 20000; count++) {
      const decimals = random.integer(1, 15);
      const value = random.chance(0.5)
        ? random.magnitude(1e-16, 1e18) * random.pick([1, -1])
        : (random.integer(0, 999) + 0.5) / 10 ** decimals;
      const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
      if (isTie) continue;
      output.fixed(value, decimals);
      output.byte(10);
      expected.push(value.toFixed(decimals));
    }
  });
  assertEquals(text.trimEnd().split("\n"), expected);
});

Deno.test("an exact tie goes to the even digit, and a carry reaches the whole part", () => {
  assertEquals(written((output) => output.fixed(1 / 128, 6)), "0.007812"); // 0.0078125
  assertEquals(written((output) => output.fixed(3 / 128, 6)), "0.023438"); // 0.0234375
  assertEquals(written((output) => output.fixed(99.9999999, 6)), "100.000000");
});

Deno.test("text is written as UTF-8, whatever its length", () => {
  const parts = ["plain ", "é", "Ā 計算 ", "x".repeat(200000), "ü".repeat(70000)];
  assertEquals(written((output) => parts.forEach((part) => output.text(part))), parts.join(""));
});

Deno.test("a byte can be replaced before and after it has left the buffer", () => {
  const text = written((output) => {
    output.text("abc");
    output.flush();
    output.text("def");
    output.overwrite(1, 35);
    output.overwrite(output.position - 1, 35);
    output.text("g");
  });
  assertEquals(text, "a#cde#g");
});

Deno.test("short writes lose nothing, and a full disk is reported once", () => {
  const received: number[] = [];
  const writeSync = (bytes: Uint8Array) => {
    if (received.length >= 8) throw new Error("No space left on device (os error 28)");
    received.push(...bytes.subarray(0, 3));
    return Math.min(3, bytes.length);
  };
  const output = new OutputFile({ writeSync, seekSync: () => 0, close() {} }, "out.csv", "result");
  output.text("abcdefgh");
  output.flush();
  assertEquals(String.fromCharCode(...received), "abcdefgh");
  output.text("i");
  assertThrows(
    () => output.flush(),
    SurroundingsError,
    "out.csv: Cannot write the result: No space",
  );
  output.text("j");
  output.close();
});
