/** Finds the files of a recording, and refuses one that is not whole or not of one run. */

import { dirname } from "@std/path";
import { IdSet, InputError, isRecord, plural } from "../../base/mod.ts";
import { InputFile, statusOf, unlessItFails } from "../../base/io/mod.ts";
import { MAX_RANKS } from "../trace/text.ts";
import {
  type End,
  FORMAT_NAME,
  FORMAT_VERSION,
  type Head,
  type Manifest,
  MANIFEST_NAME,
  rankFileName,
  type Tally,
} from "./format.ts";

const KIND = "recording";
const FILE_NAME = /(^|\/)(trace|rank-\d+)\.txt$/;
/** A first line fits, and so does a last one unless many calls are not modelled. */
const SHORT_LINE_BYTES = 1024, LONGEST_END_BYTES = 65536;
/** How far apart the clocks of two hosts may be. */
const SKEW_MILLISECONDS = 10_000;
const LONGEST_RANK_LIST = 80;

export interface RankFile {
  readonly file: InputFile;
  readonly head: Head;
  readonly end: End;
}

/** The manifest's path, if `path` is a folder or a manifest, and so stands for a recording. */
export function manifestOf(path: string): string | undefined {
  const status = statusOf(path);
  if (status?.isDirectory) return `${path.replace(/\/+$/, "")}/${MANIFEST_NAME}`;
  if (!status?.isFile || !FILE_NAME.test(path)) return undefined;
  const first = firstObject(InputFile.find(path, KIND));
  if (first?.format !== FORMAT_NAME) return undefined;
  if (first.rank === undefined) return path;
  throw new InputError("This is one rank of a recording: name its folder", { file: path });
}

export function readFolder(manifestPath: string): RankFile[] {
  const folder = dirname(manifestPath), { ranks: rankCount } = readManifest(manifestPath);
  const whole: RankFile[] = [], absent: number[] = [], cutShort: number[] = [];
  for (let rank = 0; rank < rankCount; rank++) {
    const file = InputFile.find(`${folder}/${rankFileName(rank)}`, KIND);
    const head = firstObject(file), end = file && head && readEnd(file);
    if (!file?.sizeBytes) absent.push(rank);
    else if (!head || !end) cutShort.push(rank);
    else if (head.rank === rank && head.ranks === rankCount) {
      whole.push({ file, head: head as unknown as Head, end });
    } else throw ofAnotherRun(file, `is not that of rank ${rank} of ${rankCount}`);
  }
  if (whole.length === rankCount) return whole;
  throw incomplete(folder, absent, cutShort);
}

/** A rank that wrote nothing may have left its file of an earlier run in place. */
export function checkOneRun(files: readonly RankFile[]): void {
  const last = files.reduce((one, other) => other.head.began! > one.head.began! ? other : one);
  for (const { file, head, end } of files) {
    const skew = head.host === last.head.host ? 0 : SKEW_MILLISECONDS;
    if (head.job === last.head.job && !(end.ended! + skew < last.head.began!)) continue;
    throw ofAnotherRun(
      file,
      `is not of the same run as that of rank ${last.head.rank}`,
      head.job === last.head.job ? ", or give --assume trace:complete if clocks were wrong" : "",
    );
  }
}

function readManifest(path: string): Manifest {
  const folder = dirname(path), manifest = firstObject(InputFile.find(path, KIND));
  if (manifest?.format !== FORMAT_NAME) {
    if (statusOf(`${path}.gz`)) {
      throw new InputError("Unpack the recording first", { file: folder });
    }
    const hasRanks = [0, 1].some((rank) => statusOf(`${folder}/${rankFileName(rank)}`));
    if (hasRanks && !statusOf(path)?.size) throw incomplete(folder, [0], []);
    throw new InputError(
      `This folder is no recording, or an incomplete one: it has no ${MANIFEST_NAME} that ` +
        '"prony record" wrote. Record a program that calls MPI_Init, or name a trace file',
      { file: folder },
    );
  }
  const { version, ranks } = manifest;
  if (typeof version !== "number") {
    throw new InputError(`"version" must be a number, such as ${FORMAT_VERSION}`, { file: path });
  }
  if (version !== FORMAT_VERSION) {
    throw new InputError(
      `Cannot read version ${version} of the recording's format: this prony reads ` +
        `version ${FORMAT_VERSION}, use a newer one`,
      { file: path },
    );
  }
  if (Number.isInteger(ranks) && Number(ranks) >= 1 && Number(ranks) <= MAX_RANKS) {
    return manifest as unknown as Manifest;
  }
  throw new InputError(`"ranks" must be a whole number from 1 to ${MAX_RANKS}`, { file: path });
}

function readEnd(file: InputFile): End | undefined {
  const lastObject = (bytes: number) => {
    const text = textAt(file, Math.max(0, file.sizeBytes - bytes), bytes).trimEnd();
    return objectIn(text.slice(text.lastIndexOf("\n") + 1));
  };
  const end = lastObject(SHORT_LINE_BYTES) ?? lastObject(LONGEST_END_BYTES);
  const isEnd = Array.isArray(end?.unmodelled) && end.unmodelled.every(isTally) &&
    typeof (end.nanoseconds ?? 0) === "number";
  return isEnd ? end as unknown as End : undefined;
}

function isTally(it: unknown): it is Tally {
  return isRecord(it) && typeof it.name === "string" && typeof it.count === "number" &&
    typeof it.nanoseconds === "number";
}

function firstObject(file: InputFile | undefined): Record<string, unknown> | undefined {
  if (!file?.isSeekable) return undefined;
  return objectIn(textAt(file, 0, SHORT_LINE_BYTES).split("\n", 1)[0]!);
}

function textAt(file: InputFile, offset: number, mostBytes: number): string {
  const bytes = new Uint8Array(mostBytes);
  return new TextDecoder().decode(bytes.subarray(0, file.readAt(offset, bytes)));
}

function objectIn(line: string): Record<string, unknown> | undefined {
  return line.startsWith("{") ? unlessItFails(() => JSON.parse(line)) : undefined;
}

function incomplete(folder: string, absent: number[], cutShort: number[]): InputError {
  const causes = [
    absent.length > 0 && `${listRanks(absent)} wrote nothing (every rank must reach MPI_Init ` +
      'under "prony record", with a shared folder that has room)',
    cutShort.length > 0 && `${listRanks(cutShort)} stopped short of MPI_Finalize (a rank died, ` +
      "the disk was full, or the program is still running)",
  ].filter(Boolean);
  return new InputError(`The recording is incomplete: ${causes.join(", and ")}. Record again`, {
    file: folder,
  });
}

function listRanks(ranks: number[]): string {
  const list = `${IdSet.from(ranks)}`;
  if (list.length > LONGEST_RANK_LIST) {
    return `${plural(ranks.length, "rank")}, from ${ranks[0]} on,`;
  }
  return `${ranks.length === 1 ? "rank" : "ranks"} ${list}`;
}

function ofAnotherRun({ path }: InputFile, finding: string, otherFix = ""): InputError {
  return new InputError(
    `The recording is incomplete: this file ${finding}. Record again, into an empty folder${otherFix}`,
    { file: path },
  );
}
