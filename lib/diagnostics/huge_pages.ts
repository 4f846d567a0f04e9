/** Huge pages for the core's memory. With small ones, a large run waits on the page tables. */

import { unlessItFails } from "../base/io/mod.ts";

const LIBC_SYMBOLS = {
  madvise: { parameters: ["pointer", "usize", "i32"], result: "i32" },
} as const;

const MADV_HUGEPAGE = 14;
/** A run that stays under this keeps its small pages, and so its size. */
const SMALL_BYTES = 32 << 20;
const RESERVED_BYTES = 2 ** 32 - 2 ** 16;

/** Asks Linux for them, for all that a WebAssembly memory may grow to. A refusal only costs time. */
export function adviseHugePages(memory: ArrayBuffer): void {
  const libc = unlessItFails(() => Deno.dlopen("libc.so.6", LIBC_SYMBOLS));
  const start = Deno.UnsafePointer.of(new Uint8Array(memory))!;
  const large = Deno.UnsafePointer.offset(start, SMALL_BYTES);
  libc?.symbols.madvise(large, BigInt(RESERVED_BYTES - SMALL_BYTES), MADV_HUGEPAGE);
  libc?.close();
}
