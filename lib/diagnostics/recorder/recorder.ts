/** Where a simulation notes what happens. It does nothing until it is given memory to write in. */

import { invariant } from "../../base/mod.ts";
import {
  Gauge,
  gaugesOf,
  KIND_OFFSET,
  NAME_BYTES,
  NAME_LENGTH_OFFSET,
  NAME_OFFSET,
  NOTES_OFFSET,
  RECORD_BYTES,
  RECORD_DOUBLES,
  RING_OFFSET,
  RING_RECORDS,
  TEMPLATES,
  writeArea,
} from "./format.ts";

const MOST_KINDS = 256;

export class FlightRecorder {
  readonly #templates: string[] = [];
  readonly #firstKinds = new Map<readonly string[], number>();
  #recording: Uint8Array | undefined;
  #isOn = false;
  #gauges: Float64Array = new Float64Array(0);
  #ringDoubles: Float64Array = new Float64Array(0);
  #ringBytes: Uint8Array = new Uint8Array(0);
  #nextSlot = 0;

  /**
   * Gives the kind of the first template; the others follow it. In a template, `{0}` to `{3}` stand
   * for a record's numbers and `{n}` for its name. The same array always gives the same kinds.
   */
  define(templates: readonly string[]): number {
    const known = this.#firstKinds.get(templates);
    if (known !== undefined) return known;
    const first = this.#templates.length;
    this.#firstKinds.set(templates, first);
    this.#templates.push(...templates);
    this.#writeTemplates();
    return first;
  }

  writeInto(recording: Uint8Array): void {
    this.#recording = recording;
    this.#gauges = gaugesOf(recording);
    const ring = this.#ringBytes = recording.subarray(RING_OFFSET, NOTES_OFFSET);
    this.#ringDoubles = new Float64Array(ring.buffer, ring.byteOffset, ring.length / 8);
    this.#nextSlot = this.#gauges[Gauge.RecordCount]! % RING_RECORDS | 0;
    this.#isOn = true;
    this.#writeTemplates();
  }

  /** The records that follow belong to this event. */
  beginEvent(eventNumber: number, date: number): void {
    if (this.#isOn === false) return;
    const gauges = this.#gauges;
    gauges[Gauge.EventNumber] = eventNumber;
    gauges[Gauge.SimulatedSeconds] = date;
  }

  add(kind: number, first: number, second: number, third: number, fourth: number): void {
    if (this.#isOn === false) return;
    const gauges = this.#gauges, doubles = this.#ringDoubles, slot = this.#nextSlot;
    const start = slot * RECORD_DOUBLES;
    doubles[start] = gauges[Gauge.SimulatedSeconds]!;
    doubles[start + 1] = gauges[Gauge.EventNumber]!;
    doubles[start + 2] = first;
    doubles[start + 3] = second;
    doubles[start + 4] = third;
    doubles[start + 5] = fourth;
    this.#ringBytes[slot * RECORD_BYTES + KIND_OFFSET] = kind;
    this.#nextSlot = (slot + 1) & (RING_RECORDS - 1);
    // Last, so that a reader never counts half a record.
    gauges[Gauge.RecordCount]!++;
  }

  /** Sets the name of the record that `add` makes next. A long one is cut. */
  name(name: string): this {
    if (this.#isOn === false) return this;
    const bytes = this.#ringBytes, record = this.#nextSlot * RECORD_BYTES;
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

  #writeTemplates(): void {
    if (!this.#recording) return;
    const fits = writeArea(this.#recording, TEMPLATES, `${this.#templates.join("\n")}\n`);
    invariant(fits && this.#templates.length <= MOST_KINDS, "a recording holds all its templates");
  }
}
