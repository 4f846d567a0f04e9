/** Hands out zeroed memory. Blocks have no header, so a record takes no more than its fields. */

/** Throws in the host. */
export declare function runOutOfMemory(): void;

const PAGE_BITS = 16;
/** Blocks up to this size are rounded up to 8 bytes, and larger ones to a power of two. */
const LARGEST_RECORD_BYTES: u64 = 256;
const RECORD_CLASSES = <usize> (LARGEST_RECORD_BYTES / 8);

/** By class of size, the first free block. Each free block starts with the address of the next. */
const FREE_BLOCKS = memory.data(4 * (<i32> RECORD_CLASSES + 64), 4);
let end: u64 = (<u64> __heap_base + 63) & ~63;

export function allocate(sizeBytes: u64): usize {
  const list = freeListOf(sizeBytes), reused = load<usize>(list);
  if (reused == 0) return extend(sizeBytes);
  store<usize>(list, load<usize>(reused));
  memory.fill(reused, 0, <usize> sizeBytes);
  return reused;
}

export function release(address: usize, sizeBytes: u64): void {
  const list = freeListOf(sizeBytes);
  store<usize>(address, load<usize>(list));
  store<usize>(list, address);
}

/** What `new` calls. */
@global
function __alloc(sizeBytes: usize): usize {
  return allocate(sizeBytes);
}

function freeListOf(sizeBytes: u64): usize {
  const sizeClass = sizeBytes <= LARGEST_RECORD_BYTES
    ? <usize> (sizeBytes + 7 >> 3)
    : RECORD_CLASSES + <usize> (64 - clz(sizeBytes - 1));
  return FREE_BLOCKS + 4 * sizeClass;
}

/** Pages that are never touched cost nothing, so the rounding only uses up addresses. */
function extend(sizeBytes: u64): usize {
  const address = end;
  end += sizeBytes <= LARGEST_RECORD_BYTES ? sizeBytes + 7 & ~7 : 1 << 64 - clz(sizeBytes - 1);
  const missing = <i32> (end >> PAGE_BITS) + 1 - memory.size();
  if (missing > 0 && memory.grow(missing + (memory.size() >> 3)) < 0 && memory.grow(missing) < 0) {
    runOutOfMemory();
  }
  return <usize> address;
}
