/** A list of trace files: that of rank 0, of rank 1 and so on, or one merged trace. */

import { dirname, isAbsolute } from "@std/path";
import { InputFile, pathFrom, statusOf, streamInput } from "../../base/io/mod.ts";
import { InputError, type OnFault } from "../../base/mod.ts";
import { Spool } from "./spool.ts";
import { Character, LONE_RETURN_MESSAGE, MAX_RANKS, quote, type TraceText } from "./text.ts";
import type { Windows } from "./windows.ts";

/** Where the paths of a list start. */
export interface ListOptions {
  /** Whether they start from the list's folder only, and not first from the working folder. */
  readonly listRelative?: boolean;
  /** By default, the current folder. */
  readonly workingFolder?: string;
}

/** The files named by the lines of `window`, or none if the first line belongs to a trace. */
export function readList(
  path: string,
  window: Windows,
  firstLine: number,
  { listRelative = false, workingFolder = "." }: ListOptions,
  onFault: OnFault,
): InputFile[] {
  const decoder = new TextDecoder();
  const find = listedFileFinder(path, listRelative, workingFolder);
  const files: InputFile[] = [];
  let fault: InputError | undefined;
  for (let start = firstLine; start >= 0; start = window.findLine(0)) {
    const end = window.bytes.indexOf(Character.Newline, start);
    const name = decoder.decode(window.bytes.subarray(start, end)).trimEnd();
    const file = find(name);
    const place = { file: path, line: window.line[0]! };
    if (!file) {
      if (name.includes("\r")) throw new InputError(LONE_RETURN_MESSAGE, place);
      // A path may well start with a number and a blank, so the file system is asked first.
      const isFirst = files.length === 0 && fault === undefined;
      if (isFirst && /^-?\d+\s+\w+(\s|$)/.test(name)) break;
      const where = listRelative ? "beside the list" : "from the current folder or beside the list";
      const forms = !isFirst ? "mend the path" : "a list has a path on each line, and a " +
        'trace has lines such as "0 compute 1e6", in UTF-8 and named .gz if gzipped';
      fault = new InputError(`Cannot find the trace file ${quote(name)} ${where}: ${forms}`, place);
      onFault(fault);
    } else if (files.push(file) > MAX_RANKS) {
      throw new InputError(`The list is past the limit of ${MAX_RANKS} ranks`, place);
    }
    window.position[0] = end + 1;
  }
  // With a file missing, the others would go to the wrong ranks, so reading cannot go on.
  if (fault) throw fault;
  return files;
}

function listedFileFinder(
  list: string,
  listRelative: boolean,
  workingFolder: string,
): (name: string) => InputFile | undefined {
  const listFolder = dirname(list);
  let mayClash = true;
  // A failed look-up throws, which is slow: one for a folder spares one for each of its files.
  const foldersHere = new Map<string, boolean>();
  return (name) => {
    const path = pathFrom(workingFolder, name);
    if (listFolder === workingFolder || isAbsolute(name)) return InputFile.find(path, "trace");
    const folder = path.slice(0, path.lastIndexOf("/") + 1) || ".";
    if (!foldersHere.has(folder)) {
      foldersHere.set(folder, !listRelative && statusOf(folder) !== undefined);
    }
    const here = foldersHere.get(folder) ? InputFile.find(path, "trace") : undefined;
    if (here && !mayClash) return here;
    const beside = InputFile.find(`${listFolder}/${name}`, "trace");
    if (here && beside && here.identity !== beside.identity) {
      throw new InputError(
        `${quote(name)} is one file in the current folder and another beside the list: ` +
          "run from the list's folder, or list absolute paths",
        { file: list },
      );
    }
    mayClash &&= here === undefined;
    return here ?? beside;
  };
}

/** Plain files are read where they are. Pipes and gzipped files can be read only once, so now. */
export function textOfRankFiles(files: readonly InputFile[]): TraceText {
  const spool = new Spool(files.length);
  const piece = new Uint8Array(65536);
  try {
    files.forEach((file, rank) => {
      if (file.isSeekable) return;
      streamInput(file.path, "trace", (read) => {
        for (let count = read(piece); count > 0; count = read(piece)) {
          spool.append(rank, piece, 0, count);
        }
      });
    });
  } catch (error) {
    spool.close();
    throw error;
  }
  return {
    rankCount: files.length,
    isNumbered: false,
    pathOf: (rank) => files[rank]!.path,
    sizeBytesOf: (rank) =>
      files[rank]!.isSeekable ? files[rank]!.sizeBytes : spool.sizeBytesOf(rank),
    startReading() {
      const readSpool = spool.startReading(files.length);
      const offsets = new Float64Array(files.length);
      return (rank, into) => {
        const file = files[rank]!;
        const count = file.isSeekable ? file.readAt(offsets[rank]!, into) : readSpool(rank, into);
        offsets[rank]! += count;
        return count;
      };
    },
    close: () => spool.close(),
  };
}
