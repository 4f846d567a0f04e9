/** Memory that is also a file, so that what is written there outlasts SIGKILL. */

import { dirname, resolve } from "@std/path";
import { unlessItFails } from "../../base/io/mod.ts";
import { openCalls } from "../c_calls.ts";
import type { Identity } from "../identity.ts";
import { MIRROR_SLACK_BYTES, type RecordingMemory } from "./recorder.ts";
import {
  isAlive,
  type ProcessKey,
  RECORDING_SUFFIX,
  runFile,
  runFilesIn,
  runFolders,
} from "../run_folder.ts";

const LIBC_SYMBOLS = {
  open: { parameters: ["buffer", "i32", "u32"], result: "i32" },
  posix_fallocate: { parameters: ["i32", "i64", "i64"], result: "i32" },
  mmap: { parameters: ["pointer", "usize", "i32", "i32", "i32", "i64"], result: "pointer" },
  munmap: { parameters: ["pointer", "usize"], result: "i32" },
  memfd_create: { parameters: ["buffer", "u32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
} as const;

// O_RDWR, O_CREAT, O_EXCL and O_CLOEXEC: no link is followed, and no older recording is lost.
const NEW_FILE = 0o2 | 0o100 | 0o200 | 0o2000000;
const READ_AND_WRITE = 3;
const MAP_SHARED = 1;
const MAP_FIXED = 0x10;
const MFD_CLOEXEC = 1;
const MAP_FAILED = 2n ** 64n - 1n;

const MOST_NAMES = 100;
/** Enough for every process of a large node, killed twice over. */
const MOST_FILES_OF_KILLED_RUNS = 512;
/** So that few runs have to look at every file. */
const FILES_PRUNED_AT_ONCE = 32;

type Libc = Deno.DynamicLibrary<typeof LIBC_SYMBOLS>["symbols"];

interface RecordingFile {
  readonly memory: RecordingMemory;
  /** What a clean exit removes, in order: files, then the folders that were made for them. */
  readonly leftovers: readonly string[];
}

/** In the crash folder if one is given, else in the run folder, else in plain memory. */
export function createRecordingFile(
  sizeBytes: number,
  crashFolder: string | undefined,
  identity: Identity,
  key: ProcessKey | undefined,
): RecordingFile {
  const plainMemory = () => ({ bytes: new Uint8Array(sizeBytes), mirrorIn: () => undefined });
  // It stays open: closing it would gain nothing, as the runtime itself needs it.
  const libc = key && unlessItFails(() => openCalls("libc.so.6", LIBC_SYMBOLS));
  if (!libc) return { memory: plainMemory(), leftovers: [] };
  const map = (path: string) => mapNewFile(libc, path, sizeBytes);
  const shared = crashFolder === undefined ? undefined : inCrashFolder(crashFolder, identity, map);
  for (const folder of runFolders(true)) {
    unlessItFails(() => prune(folder));
    const path = runFile(folder, key, RECORDING_SUFFIX);
    if (shared) {
      const isLinked = unlessItFails(() => (Deno.symlinkSync(shared.leftovers[0]!, path), true));
      if (isLinked) return { memory: shared.memory, leftovers: [path, ...shared.leftovers] };
    } else {
      const memory = map(path);
      if (memory) return { memory, leftovers: [path] };
    }
  }
  if (shared) return shared;
  const nameless = libc.memfd_create(new TextEncoder().encode("prony\0"), MFD_CLOEXEC);
  return { memory: mapFile(libc, nameless, sizeBytes) ?? plainMemory(), leftovers: [] };
}

export function removeLeftovers(leftovers: readonly string[]): void {
  // A folder that holds anything else stays.
  for (const path of leftovers) unlessItFails(() => Deno.removeSync(path));
}

function inCrashFolder(
  crashFolder: string,
  { pid, host }: Identity,
  map: (path: string) => RecordingMemory | undefined,
): RecordingFile | undefined {
  const folder = unlessItFails(() => resolve(crashFolder));
  if (folder === undefined) return undefined;
  const newFolders: string[] = [];
  for (let path = folder; path !== "/" && !isTaken(path); path = dirname(path)) {
    newFolders.push(path);
  }
  for (let number = 1; number <= MOST_NAMES; number++) {
    const path = `${folder}/prony-${pid},${host}${
      number > 1 ? `.${number}` : ""
    }${RECORDING_SUFFIX}`;
    if (isTaken(path)) continue;
    // Twice, since a run that ends at this moment may remove the empty folder that it made.
    for (let tries = 0; tries < 2; tries++) {
      unlessItFails(() => Deno.mkdirSync(folder, { recursive: true }));
      const memory = map(path);
      if (memory) return { memory, leftovers: [path, ...newFolders] };
    }
    break;
  }
  removeLeftovers(newFolders);
  return undefined;
}

function mapNewFile(libc: Libc, path: string, sizeBytes: number): RecordingMemory | undefined {
  const descriptor = libc.open(new TextEncoder().encode(`${path}\0`), NEW_FILE, 0o600);
  const memory = mapFile(libc, descriptor, sizeBytes);
  if (descriptor >= 0 && !memory) removeLeftovers([path]);
  return memory;
}

/** The space is reserved first, because a write to a hole in a full disk is a SIGBUS. */
function mapFile(libc: Libc, descriptor: number, sizeBytes: number): RecordingMemory | undefined {
  const { UnsafePointer, UnsafePointerView } = Deno, size = BigInt(sizeBytes);
  const map = (at: Deno.PointerValue, flags: number) => {
    const address = libc.mmap(at, size, READ_AND_WRITE, flags, descriptor, 0n);
    return UnsafePointer.value(address) === MAP_FAILED ? null : address;
  };
  const address = libc.posix_fallocate(descriptor, 0n, size) === 0 ? map(null, MAP_SHARED) : null;
  if (address === null) return void libc.close(descriptor);
  return {
    bytes: new Uint8Array(UnsafePointerView.getArrayBuffer(address, sizeBytes)),
    mirrorIn(room) {
      const start = UnsafePointer.of(room)!, pageBytes = BigInt(MIRROR_SLACK_BYTES / 2);
      const offset = Number(pageBytes - UnsafePointer.value(start) % pageBytes);
      return map(UnsafePointer.offset(start, offset), MAP_SHARED | MAP_FIXED) ? offset : undefined;
    },
    close() {
      libc.munmap(address, size);
      libc.close(descriptor);
    },
  };
}

/** Removes the oldest files of killed runs, once there are too many. Links' targets stay. */
function prune(folder: string): void {
  const files = runFilesIn(folder);
  if (files.length <= MOST_FILES_OF_KILLED_RUNS) return;
  const newestFirst = files.filter((file) => !isAlive(file))
    .map(({ path }) => ({
      path,
      date: unlessItFails(() => Deno.lstatSync(path).mtime!.getTime()) ?? 0,
    }))
    .sort((a, b) => b.date - a.date).map(({ path }) => path);
  removeLeftovers(newestFirst.slice(MOST_FILES_OF_KILLED_RUNS - FILES_PRUNED_AT_ONCE));
}

function isTaken(path: string): boolean {
  return unlessItFails(() => Deno.lstatSync(path)) !== undefined;
}
