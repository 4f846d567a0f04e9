import type { CoreInstance, PlainLines } from "../../core/mod.ts";
import { DATATYPE_BYTES } from "./datatypes.ts";

/** The tables of a core's reader of plain lines, which the windows on a trace are kept in. */
export class WindowMemory {
  readonly plainLines: PlainLines;
  /** These are by rank. `PlainLines` says what each holds. */
  readonly position: Int32Array;
  readonly line: Float64Array;
  readonly linesEnd: Int32Array;
  readonly postCounts: Int32Array;

  constructor(readonly instance: CoreInstance, rankCount: number, isNumbered: boolean) {
    const { calls } = instance;
    const reader = this.plainLines = calls.createPlainLines(
      rankCount,
      DATATYPE_BYTES.length,
      isNumbered,
    );
    instance.ints(calls.datatypeBytesOf(reader)).set(DATATYPE_BYTES);
    this.position = instance.ints(calls.positionsOf(reader));
    this.line = instance.reals(calls.linesOf(reader));
    this.linesEnd = instance.ints(calls.endsOf(reader));
    this.postCounts = instance.ints(calls.postCountsOf(reader));
  }

  /** Makes room for more bytes of text, and keeps those that there are. */
  resize(length: number): DataView {
    return this.instance.bytes(this.instance.calls.growText(this.plainLines, length));
  }

  /** Whether messages and waits are known to mean what they say, on all ranks. */
  set readsMessages(readsMessages: boolean) {
    this.instance.calls.setReadsMessages(this.plainLines, readsMessages);
  }
}
