/** Whether two names are one file. Nothing else compares inode numbers. */

import { statusOf, unlessItFails } from "./best_effort.ts";

const STATX_NUMBERS = { x86_64: 332n, aarch64: 291n };
const AT_FDCWD = -100n;
const STATX_INO = 0x100n;
/** `struct statx` in words of 64 bits, and the place of `stx_ino` in it. */
const STATX_WORDS = 32;
const INODE_WORD = 4;

/** A key that all names and links of one file share, or undefined if there is no such file. */
export function fileIdentity(path: string, status = statusOf(path)): string | undefined {
  if (status === undefined) return undefined;
  // Deno rounds numbers past 2^53, so on Lustre some 32 neighbouring files would share one.
  const inode = Number.isSafeInteger(status.ino) ? status.ino : exactInode(path);
  return `${status.dev}:${inode ?? unlessItFails(() => Deno.realPathSync(path)) ?? path}`;
}

/**
 * Whether an open file is what `lstat` found at its path, and not the target of a link. Their owners
 * or types tell that even where inode numbers are rounded.
 */
export function isEntry(file: Deno.FsFile, entry: Deno.FileInfo): boolean {
  const opened = file.statSync();
  return (["dev", "ino", "uid", "mode"] as const).every((key) => opened[key] === entry[key]);
}

/** Through `syscall`, since glibc 2.27 has no `statx`. Nothing where the kernel lacks it. */
function exactInode(path: string): bigint | undefined {
  const libc = unlessItFails(() =>
    Deno.dlopen("libc.so.6", {
      syscall: { parameters: ["i64", "i64", "buffer", "i64", "u64", "buffer"], result: "i64" },
    })
  );
  if (libc === undefined) return undefined;
  const name = new TextEncoder().encode(`${path}\0`), status = new BigUint64Array(STATX_WORDS);
  const number = STATX_NUMBERS[Deno.build.arch];
  const result = libc.symbols.syscall(number, AT_FDCWD, name, 0n, STATX_INO, status);
  libc.close();
  return result === 0n ? status[INODE_WORD] : undefined;
}
