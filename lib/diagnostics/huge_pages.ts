/** Huge pages for the core's memory. With small ones, a large run waits on the page tables. */

import { unlessItFails } from "../base/io/mod.ts";
import { openCalls } from "./c_calls.ts";

const LIBC_SYMBOLS = {
  madvise: { parameters: ["pointer", "usize", "i32"], result: "i32" },
} as const;

const MADV_HUGEPAGE = 14;
/** Under this, zeroing huge pages costs more than they save. */
const SMALL_BYTES = 32 << 20;

/** Asks Linux for them, for all that a WebAssembly memory may grow to. A refusal only costs time. */
export function adviseHugePages(memory: ArrayBuffer): void {
  const libc = unlessItFails(() => openCalls("libc.so.6", LIBC_SYMBOLS));
  const start = Deno.UnsafePointer.offset(Deno.UnsafePointer.of(memory)!, SMALL_BYTES);
  libc?.madvise(start, BigInt(memory.maxByteLength - SMALL_BYTES), MADV_HUGEPAGE);
}
