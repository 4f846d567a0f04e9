import { int, Ints, newBytes, newInts, newReals, Reals } from "../memory.ts";
import { ActionKind, CoreAction, Naming } from "../mpi/action.ts";
import { Character, Cursor, Letters } from "./cursor.ts";
import { RecordedLines } from "./recorded_lines.ts";

/** Of `waitall` and its newline, the shortest that can follow a rank and a space. */
const SHORTEST_REST_BYTES: int = 8;

/** The line of a recorded action has its site in the fraction, as so many parts of this. */
export const SITE_LIMIT: number = 65536;

/**
 * Reads the lines that make up nearly all of a long trace in one pass, straight into an action:
 * computations, typed messages and their waits, with one space between words. It leaves any other
 * line untouched, for the general reader, which would read these just the same and alone reports
 * faults. The tables are by rank, and that reader shares them.
 */
export class PlainLines {
  /** Whether messages and waits are known to mean what they say, on all ranks. */
  readsMessages: boolean = false;
  /** Where the next line starts, and where the last whole line that is in memory ends. */
  readonly positions: Ints;
  readonly ends: Ints;
  /** The number of the line last read. */
  readonly lines: Reals;
  /** The requests since the last `waitall`, less the other waits. */
  readonly postCounts: Ints;
  /** The size of an element, by the code of its datatype. */
  readonly datatypeBytes: Ints;
  readonly cursor: Cursor;
  /** Set if the lines are those of a recording, which start with a site. */
  recorded: RecordedLines | null = null;

  /** @param isNumbered Whether a line starts with its number in a merged file, and not its rank. */
  constructor(rankCount: int, datatypeCount: int, private readonly isNumbered: boolean) {
    this.positions = newInts(rankCount);
    this.ends = newInts(rankCount);
    this.lines = newReals(rankCount);
    this.postCounts = newInts(rankCount);
    this.datatypeBytes = newInts(datatypeCount);
    this.cursor = new Cursor(newBytes(0));
  }

  /** Returns whether it has read the rank's next line. If not, `action` may still be overwritten. */
  read(rank: int, action: CoreAction): boolean {
    const cursor = this.cursor, end = this.ends[rank]!;
    cursor.at = this.positions[rank]!;
    if (cursor.at >= end) return false;
    const first = cursor.whole();
    if (this.recorded !== null) return this.readRecorded(rank, first, action);
    if (this.isNumbered ? first < 0 : first !== rank) return false;
    if (!cursor.skip(Character.Space) || end - cursor.at < SHORTEST_REST_BYTES) return false;
    if (!this.readAction(action) || !this.endLine(rank)) return false;
    action.line = this.isNumbered ? first : this.lines[rank]!;
    countPosts(this.postCounts, rank, action.kind);
    return true;
  }

  private readRecorded(rank: int, site: number, action: CoreAction): boolean {
    if (site < 0 || site >= SITE_LIMIT || !this.cursor.skip(Character.Space)) return false;
    if (!this.recorded!.read(rank, this.ends[rank]!, action) || !this.endLine(rank)) return false;
    action.line = this.lines[rank]! + site / SITE_LIMIT;
    return true;
  }

  private endLine(rank: int): boolean {
    const cursor = this.cursor;
    cursor.skip(Character.Space);
    cursor.skip(Character.Return);
    if (!cursor.skip(Character.Newline)) return false;
    this.lines[rank] = this.lines[rank]! + 1;
    this.positions[rank] = cursor.at;
    return true;
  }

  private readAction(action: CoreAction): boolean {
    const cursor = this.cursor, isImmediate = cursor.skip(Character.LowerI);
    const letters = cursor.bytes.getInt32(cursor.at, true);
    cursor.at += 4;
    if (letters === Letters.Comp) return !isImmediate && this.readComputation(action);
    if (!this.readsMessages) return false;
    if (letters === Letters.Send) action.kind = isImmediate ? ActionKind.Isend : ActionKind.Send;
    else if (letters === Letters.Recv) {
      action.kind = isImmediate ? ActionKind.Irecv : ActionKind.Recv;
    } else return letters === Letters.Wait && !isImmediate && this.readWait(action);
    return this.readMessage(action);
  }

  private readComputation(action: CoreAction): boolean {
    const cursor = this.cursor;
    if (cursor.bytes.getInt32(cursor.at, true) !== Letters.Ute) return false;
    cursor.at += 4;
    action.kind = ActionKind.Compute;
    action.amount = cursor.decimal();
    return action.amount >= 0;
  }

  private readMessage(action: CoreAction): boolean {
    const peer = this.readRank(), tag = this.readArgument();
    const count = this.readArgument(), datatype = this.readArgument();
    if ((peer | tag | count | datatype) < 0 || datatype >= this.datatypeBytes.length) return false;
    const elementBytes = this.datatypeBytes[datatype]!;
    action.source = peer;
    action.destination = peer;
    action.tag = tag;
    action.sendCount = count;
    action.receiveCount = count;
    action.sendElementBytes = elementBytes;
    action.receiveElementBytes = elementBytes;
    return true;
  }

  private readWait(action: CoreAction): boolean {
    const cursor = this.cursor;
    action.naming = Naming.ByEnvelope;
    if (cursor.bytes.getInt32(cursor.at - 1, true) === Letters.Tall) {
      cursor.at += 3;
      action.kind = ActionKind.WaitAll;
      return true;
    }
    action.kind = ActionKind.Wait;
    action.source = this.readRank();
    action.destination = this.readRank();
    action.tag = this.readArgument();
    return (action.source | action.destination | action.tag) >= 0;
  }

  /** Reads a space and a whole number, or gives -1. */
  private readArgument(): int {
    return this.cursor.skip(Character.Space) ? this.cursor.whole() : -1;
  }

  private readRank(): int {
    const rank = this.readArgument();
    return rank < this.positions.length ? rank : -1;
  }
}

/** Keeps `PlainLines.postCounts` up to date with one action. */
export function countPosts(postCounts: Ints, rank: int, kind: ActionKind): void {
  if (kind === ActionKind.Isend || kind === ActionKind.Irecv) {
    postCounts[rank] = postCounts[rank]! + 1;
  } else if (kind === ActionKind.WaitAll) postCounts[rank] = 0;
  else if ((kind === ActionKind.Wait || kind === ActionKind.WaitAny) && postCounts[rank]! > 0) {
    postCounts[rank] = postCounts[rank]! - 1;
  }
}
