/** Appends files to the launcher, in the layout that launcher/payload.c reads. */

import { invariant } from "../../base/mod.ts";
import { contentId } from "./content_id.ts";

/** In the order of `enum file_kind`. */
const KINDS = ["data", "native", "last resort"] as const;

export interface PackedFile {
  readonly name: string;
  readonly kind: typeof KINDS[number];
  readonly bytes: Uint8Array;
}

const NAME_BYTES = 104;
const ID_BYTES = 24;
const MAGIC = "PRONYPK1";

/** The parts of the binary, in order. */
export function pack(launcher: Uint8Array, files: readonly PackedFile[]): Uint8Array[] {
  const index: Uint8Array[] = [];
  let offset = launcher.length;
  for (const { name, kind, bytes } of files) {
    invariant(!name.includes("/"), `the launcher makes no folder for ${name}`);
    index.push(record(name, NAME_BYTES, [KINDS.indexOf(kind), offset, bytes.length]));
    offset += bytes.length;
  }
  const id = contentId(files.flatMap(({ name, bytes }) => [name, bytes]));
  return [
    launcher,
    ...files.map(({ bytes }) => bytes),
    ...index,
    record(id, ID_BYTES, [files.length, offset]),
    new TextEncoder().encode(MAGIC),
  ];
}

/** A C string in a field of fixed size, followed by 64-bit integers. */
function record(text: string, textBytes: number, integers: readonly number[]): Uint8Array {
  const bytes = new Uint8Array(textBytes + 8 * integers.length);
  const { read } = new TextEncoder().encodeInto(text, bytes.subarray(0, textBytes - 1));
  invariant(read === text.length, `"${text}" fits in ${textBytes} bytes`);
  new BigUint64Array(bytes.buffer, textBytes).set(integers.map(BigInt));
  return bytes;
}
