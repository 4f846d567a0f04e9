import { int, Ints, newInts, newReals, Reals } from "../memory.ts";
import { ActionKind, CoreAction } from "../mpi/action.ts";
import { Character, Cursor, Letters } from "./cursor.ts";

/** Reads what follows the site in the commonest lines of a recording. The tables are by rank. */
export class RecordedLines {
  /** That of the communicator in use. */
  readonly contexts: Ints;
  readonly flopsPerNanosecond: Reals;

  constructor(rankCount: int, private readonly cursor: Cursor) {
    this.contexts = newInts(rankCount);
    this.flopsPerNanosecond = newReals(rankCount);
  }

  /** Returns whether the line is one that it knows. `end` is that of the lines in memory. */
  read(rank: int, end: int, action: CoreAction): boolean {
    const cursor = this.cursor, isImmediate = cursor.skip(Character.LowerI);
    if (cursor.at + 4 >= end) return false;
    const letters = cursor.bytes.getInt32(cursor.at, true);
    cursor.at += 4;
    action.context = this.contexts[rank]!;
    action.requestId = 0;
    if (letters === Letters.Busy && !isImmediate) {
      action.kind = ActionKind.Compute;
      action.amount = this.readNumber() * this.flopsPerNanosecond[rank]!;
      return action.amount >= 0;
    }
    if (letters === Letters.Wait && !isImmediate) {
      action.kind = ActionKind.Wait;
      return this.readRequest(action);
    }
    if (letters === Letters.Recv) {
      action.kind = isImmediate ? ActionKind.Irecv : ActionKind.Recv;
      if (!this.readReceive(action)) return false;
      action.tag = action.receiveTag;
    } else if (letters !== Letters.Send) return false;
    else if (!isImmediate && cursor.bytes.getUint8(cursor.at) > Character.Space) {
      return cursor.at + 4 < end && this.readExchange(action);
    } else {
      action.kind = isImmediate ? ActionKind.Isend : ActionKind.Send;
      if (!this.readSend(action)) return false;
    }
    return !isImmediate || this.readRequest(action);
  }

  private readExchange(action: CoreAction): boolean {
    const cursor = this.cursor;
    if (cursor.bytes.getInt32(cursor.at, true) !== Letters.Recv) return false;
    cursor.at += 4;
    action.kind = ActionKind.SendRecv;
    return this.readSend(action) && this.readReceive(action);
  }

  private readSend(action: CoreAction): boolean {
    action.destination = this.readRank();
    action.tag = this.readNumber();
    action.sendCount = this.readNumber();
    action.sendElementBytes = 1;
    return (action.destination | action.tag) >= 0 && action.sendCount >= 0;
  }

  private readReceive(action: CoreAction): boolean {
    action.source = this.readRank();
    action.receiveTag = this.readNumber();
    action.receiveCount = this.readNumber();
    action.receiveElementBytes = 1;
    return (action.source | action.receiveTag) >= 0 && action.receiveCount >= 0;
  }

  private readRequest(action: CoreAction): boolean {
    action.requestId = this.readNumber();
    return action.requestId > 0;
  }

  /** Reads spaces and a whole number, or gives -1. A wildcard's line has room to spare. */
  private readNumber(): int {
    const cursor = this.cursor;
    if (!cursor.skip(Character.Space)) return -1;
    while (cursor.skip(Character.Space));
    return cursor.whole();
  }

  private readRank(): int {
    const rank = this.readNumber();
    return rank < this.contexts.length ? rank : -1;
  }
}
