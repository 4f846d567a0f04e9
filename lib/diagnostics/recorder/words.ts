/** A recording in words. `../native/recording.c` writes the same ones when a signal strikes. */

import {
  Gauge,
  gaugesOf,
  KIND_OFFSET,
  LISTED_INPUTS,
  NAME_BYTES,
  NAME_LENGTH_OFFSET,
  NAME_OFFSET,
  type Notes,
  readArea,
  RECORD_BYTES,
  RING_OFFSET,
  RING_RECORDS,
  TEMPLATES,
} from "./format.ts";

/** The oldest record is left out, since it may be half overwritten. */
export const MOST_EVENTS = RING_RECORDS - 1;
const EVENTS_IN_A_REPORT = 40;
const LARGEST_PLAIN_NUMBER = 1e18;

/** Lines such as `event 7 at 10.5 s: job w0!1 starts on 0-2`, the oldest first. */
export function lastEvents(recording: Uint8Array, most: number): string[] {
  const templates = readArea(recording, TEMPLATES).split("\n");
  const count = gaugesOf(recording)[Gauge.RecordCount]!;
  const length = Number.isSafeInteger(count) ? Math.min(count, most, MOST_EVENTS) : 0;
  return Array.from({ length }, (_, index) => {
    const start = RING_OFFSET + (count - length + index) % RING_RECORDS * RECORD_BYTES;
    return describeRecord(recording.subarray(start, start + RECORD_BYTES), templates);
  });
}

function describeRecord(record: Uint8Array, templates: readonly string[]): string {
  const doubles = new Float64Array(record.buffer, record.byteOffset, 6);
  const [date, event, ...numbers] = Array.from(doubles, formatNumber);
  const nameLength = record[NAME_LENGTH_OFFSET]!;
  const nameBytes = record.subarray(NAME_OFFSET, NAME_OFFSET + nameLength);
  const words = (templates[record[KIND_OFFSET]!] ?? "").replace(
    /\{([0-3n])\}/g,
    (_, field) =>
      numbers[Number(field)] ??
        new TextDecoder().decode(nameBytes).replaceAll("\0", "") +
          (nameLength > NAME_BYTES ? "..." : ""),
  );
  return `event ${event} at ${date} s: ${words.replace(/\p{Cc}/gu, "?")}`;
}

/** To nine decimals, without trailing zeros. */
export function formatNumber(number: number): string {
  if (!Number.isFinite(number)) return "?";
  if (number < 0) return `-${formatNumber(-number)}`;
  let exponent = 0;
  if (number >= LARGEST_PLAIN_NUMBER) { for (; number >= 10; number /= 10) exponent++; }
  return number.toFixed(9).replace(/\.?0+$/, "") + (exponent > 0 ? `e${exponent}` : "");
}

export function rerunCommand(recording: Uint8Array, { rerunHead, rerunTail }: Notes): string {
  return rerunHead + formatNumber(Math.max(1, gaugesOf(recording)[Gauge.EventNumber]!)) + rerunTail;
}

/** The lines of a crash report that tell of the simulation. */
export function simulationLines(recording: Uint8Array, notes: Notes): string {
  const gauges = gaugesOf(recording);
  const events = lastEvents(recording, EVENTS_IN_A_REPORT).map((line) => `  ${line}\n`).join("");
  return notes.inputs + readArea(recording, LISTED_INPUTS) +
    `simulated time: ${formatNumber(gauges[Gauge.SimulatedSeconds]!)} s\n` +
    `event: ${formatNumber(gauges[Gauge.EventNumber]!)}\n` +
    (events && `last events:\n${events}`) +
    `rerun: this command brakes just before that event\n  ${rerunCommand(recording, notes)}\n`;
}
