/** Where a simulation notes what happens. It does nothing until it is given memory to write in. */

import { invariant } from "../../base/mod.ts";
import { RecordRing } from "../../core/mod.ts";
import { NAME_BYTES, NAME_LENGTH_OFFSET, NAME_OFFSET, TEMPLATES, writeArea } from "./format.ts";

const MOST_KINDS = 256;

/** The memory of a flight recording. */
export interface RecordingMemory {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /**
   * Makes some of `room` the very same memory, and returns where that starts. `room` must be
   * `MIRROR_SLACK_BYTES` longer than the recording. It gives nothing if the system refuses.
   */
  mirrorIn(room: DataView): number | undefined;
  /** Gives the memory back, after which nothing may touch `bytes`. */
  close?(): void;
}

/** A mapping starts and ends on a page, and the largest pages are half of this. */
export const MIRROR_SLACK_BYTES = 2 ** 17;

export class FlightRecorder extends RecordRing {
  private readonly templates: string[] = [];
  private readonly firstKinds = new Map<readonly string[], number>();
  private recording: Uint8Array | undefined;

  /** @param onStart Told of the memory, for a ring that writes in it too. */
  constructor(private readonly onStart?: (memory: RecordingMemory) => void) {
    super();
  }

  /**
   * Gives the kind of the first template; the others follow it. In a template, `{0}` to `{3}` stand
   * for a record's numbers and `{n}` for its name. The same array always gives the same kinds.
   */
  define(templates: readonly string[]): number {
    const known = this.firstKinds.get(templates);
    if (known !== undefined) return known;
    const first = this.templates.length;
    this.firstKinds.set(templates, first);
    this.templates.push(...templates);
    this.writeTemplates();
    return first;
  }

  start(memory: RecordingMemory): void {
    const { buffer, byteOffset } = this.recording = memory.bytes;
    this.writeInto(new DataView(buffer), byteOffset);
    this.writeTemplates();
    this.onStart?.(memory);
  }

  /** Sets the name of the record that `add` makes next. A long one is cut. */
  name(name: string): this {
    const bytes = this.recording;
    if (bytes === undefined) return this;
    const record = this.nextRecord - bytes.byteOffset;
    const start = record + NAME_OFFSET;
    let length = Math.min(name.length, NAME_BYTES), read = length, allCodes = 0;
    for (let index = 0; index < length; index++) {
      allCodes |= bytes[start + index] = name.charCodeAt(index);
    }
    if (allCodes > 0x7f) {
      const room = bytes.subarray(start, start + NAME_BYTES).fill(0);
      ({ read, written: length } = new TextEncoder().encodeInto(name, room));
    }
    bytes[record + NAME_LENGTH_OFFSET] = read < name.length ? NAME_BYTES + 1 : length;
    return this;
  }

  private writeTemplates(): void {
    if (!this.recording) return;
    const fits = writeArea(this.recording, TEMPLATES, `${this.templates.join("\n")}\n`);
    invariant(fits && this.templates.length <= MOST_KINDS, "a recording holds all its templates");
  }
}
