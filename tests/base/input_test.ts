import { gzipSync } from "node:zlib";
import { assertEquals, assertThrows } from "@std/assert";
import { InputError, SurroundingsError } from "../../lib/base/errors.ts";
import { InputFile, readInputText, streamInput } from "../../lib/base/io/input.ts";
import { Random } from "../support/random.ts";

function withFile(name: string, content: Uint8Array, use: (path: string) => void): void {
  const folder = Deno.makeTempDirSync();
  try {
    Deno.writeFileSync(`${folder}/${name}`, content);
    use(`${folder}/${name}`);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

function streamAll(path: string, pieceBytes: number): string {
  return streamInput(path, "log", (read) => {
    const piece = new Uint8Array(pieceBytes + 3).subarray(3);
    let text = "";
    for (let count = read(piece); count > 0; count = read(piece)) {
      text += new TextDecoder().decode(piece.subarray(0, count));
    }
    return text;
  });
}

const encode = (text: string) => new TextEncoder().encode(text);
const random = new Random(1);
const LONG_TEXT = Array.from({ length: 9000 }, () => random.integer(0, 1e9)).join("\n");

Deno.test("text loses its byte order mark, gzipped or not", () => {
  const content = encode("\ufeffdéjà");
  withFile("a b", content, (path) => assertEquals(readInputText(path, "log"), "déjà"));
  withFile("a.gz", gzipSync(content), (path) => assertEquals(readInputText(path, "log"), "déjà"));
});

Deno.test("a stream gives the same bytes in pieces of any size, gzipped or not", () => {
  for (const size of [7, 4096, 1 << 20]) {
    const check = (path: string) => assertEquals(streamAll(path, size), LONG_TEXT);
    withFile("plain", encode(LONG_TEXT), check);
    withFile("packed.gz", gzipSync(LONG_TEXT), check);
  }
});

Deno.test("gzipped files joined by cat are read to the last, wherever they meet", () => {
  // Stored blocks add 23 bytes, so the first member ends around the end of a 16 KiB read.
  for (let length = 16358; length <= 16364; length++) {
    const head = LONG_TEXT.slice(0, length);
    const members = [gzipSync(head, { level: 0 }), gzipSync(""), gzipSync("tail")];
    const joined = Uint8Array.from(members.flatMap((member) => [...member]));
    for (const size of [length, 1000]) {
      withFile("a.gz", joined, (path) => assertEquals(streamAll(path, size), `${head}tail`));
    }
  }
});

Deno.test("zeros after the last gzip member are padding", () => {
  const padded = Uint8Array.from([...gzipSync("text"), ...new Uint8Array(20000)]);
  withFile("a.gz", padded, (path) => assertEquals(streamAll(path, 3), "text"));
});

Deno.test("a gzipped file that is cut short, damaged or not gzipped is refused", () => {
  const packed = new Uint8Array(gzipSync(LONG_TEXT));
  const badChecksum = packed.with(-6, packed.at(-6)! ^ 1);
  for (const content of [packed.slice(0, -1), packed.slice(0, 999), badChecksum, encode("plain")]) {
    withFile("a.gz", content, (path) => {
      assertThrows(() => streamAll(path, 4096), InputError, "a.gz: Cannot read the log: ");
    });
  }
});

Deno.test("a missing file or a folder is refused by name", () => {
  withFile("a", encode(""), (path) => {
    assertThrows(() => streamAll(`${path}b`, 1), InputError, "ab: Cannot read the log: No such");
    assertThrows(() => streamAll(path.slice(0, -2), 1), InputError, "Is a directory");
    assertEquals(InputFile.find(`${path}b`, "log"), undefined);
    assertEquals(InputFile.find(path.slice(0, -2), "log"), undefined);
  });
});

Deno.test("a file is read at any offset until it changes or vanishes", () => {
  withFile("a", encode("0123456789"), (path) => {
    const file = InputFile.find(path, "log")!;
    const piece = new Uint8Array(4);
    assertEquals([file.readAt(3, piece), piece], [4, encode("3456")]);
    assertEquals([file.readAt(8, piece), file.readAt(10, piece)], [2, 0]);
    Deno.utimeSync(path, 1, 1);
    assertThrows(() => file.readAt(4, piece), SurroundingsError, "has changed since");
    Deno.removeSync(path);
    assertThrows(() => file.readAt(4, piece), SurroundingsError, "No such file");
  });
});
