/** The calls by which a reader of traces shares its tables with a reader of plain lines. */

import { Bytes, grownBytes, int, Ints, Reals } from "../memory.ts";
import { PlainLines } from "../trace/plain_lines.ts";
import { RecordedLines } from "../trace/recorded_lines.ts";

export function createPlainLines(
  rankCount: int,
  datatypeCount: int,
  isNumbered: boolean,
): PlainLines {
  return new PlainLines(rankCount, datatypeCount, isNumbered);
}

/** Makes room for more bytes of text, and keeps those that there are. */
export function growText(plainLines: PlainLines, length: int): Bytes {
  const cursor = plainLines.cursor;
  cursor.bytes = grownBytes(cursor.bytes, length);
  return cursor.bytes;
}

export function setReadsMessages(plainLines: PlainLines, readsMessages: boolean): void {
  plainLines.readsMessages = readsMessages;
}

export function positionsOf(plainLines: PlainLines): Ints {
  return plainLines.positions;
}

export function endsOf(plainLines: PlainLines): Ints {
  return plainLines.ends;
}

export function linesOf(plainLines: PlainLines): Reals {
  return plainLines.lines;
}

export function postCountsOf(plainLines: PlainLines): Ints {
  return plainLines.postCounts;
}

export function datatypeBytesOf(plainLines: PlainLines): Ints {
  return plainLines.datatypeBytes;
}

/** From now on the lines are taken for those of a recording. */
export function readRecordedLines(plainLines: PlainLines): RecordedLines {
  const recorded = new RecordedLines(plainLines.positions.length, plainLines.cursor);
  plainLines.recorded = recorded;
  return recorded;
}

export function contextsOf(recordedLines: RecordedLines): Ints {
  return recordedLines.contexts;
}

export function flopsPerNanosecondOf(recordedLines: RecordedLines): Reals {
  return recordedLines.flopsPerNanosecond;
}
