/** Writes the ring of a flight recording, whose layout `diagnostics` describes. */

import { Bytes, int, newBytes } from "./memory.ts";

/** Offsets in a recording of format 1. */
export const enum RingLayout {
  DateGauge = 64,
  EventGauge = 72,
  CountGauge = 80,
  Start = 57344,
  RecordBytes = 80,
  RecordCount = 4096,
  /** In a record, behind its date, its event and its four numbers. */
  Kind = 48,
}

export class RecordRing {
  isOn: boolean = false;
  private bytes: Bytes = newBytes(0);
  private offset: int = 0;

  /** The recording lies in `bytes` from `start` on. Other rings may write there too. */
  writeInto(bytes: Bytes, start: int): void {
    this.bytes = bytes;
    this.offset = start;
    this.isOn = true;
  }

  /** Where the record that `add` makes next starts. */
  get nextRecord(): int {
    const count = this.bytes.getFloat64(this.offset + RingLayout.CountGauge, true);
    const laps = Math.floor(count / RingLayout.RecordCount);
    const slot = (count - laps * RingLayout.RecordCount) as int;
    return this.offset + RingLayout.Start + slot * RingLayout.RecordBytes;
  }

  /** The records that follow belong to this event. */
  beginEvent(eventNumber: number, date: number): void {
    if (!this.isOn) return;
    this.bytes.setFloat64(this.offset + RingLayout.EventGauge, eventNumber, true);
    this.bytes.setFloat64(this.offset + RingLayout.DateGauge, date, true);
  }

  add(kind: int, first: number, second: number, third: number, fourth: number): void {
    if (!this.isOn) return;
    const bytes = this.bytes, start = this.offset, record = this.nextRecord;
    bytes.setFloat64(record, bytes.getFloat64(start + RingLayout.DateGauge, true), true);
    bytes.setFloat64(record + 8, bytes.getFloat64(start + RingLayout.EventGauge, true), true);
    bytes.setFloat64(record + 16, first, true);
    bytes.setFloat64(record + 24, second, true);
    bytes.setFloat64(record + 32, third, true);
    bytes.setFloat64(record + 40, fourth, true);
    bytes.setUint8(record + RingLayout.Kind, kind);
    // Last, so that a reader never counts half a record.
    const count = bytes.getFloat64(start + RingLayout.CountGauge, true);
    bytes.setFloat64(start + RingLayout.CountGauge, count + 1, true);
  }
}
