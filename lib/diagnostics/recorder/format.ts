/**
 * The bytes of a flight recording, format 1. `../native/recording.h` has the same layout.
 *
 * In order: a signature line, the gauges, the brake file's path, the templates, the listed inputs,
 * the answer to `prony stack`, the ring of records, and the notes. Texts are UTF-8, and end in zero.
 */

import { RingLayout } from "../../core/mod.ts";

export const SIGNATURE_START = "prony flight recording, format ";
export const SIGNATURE = `${SIGNATURE_START}1\n`;

/** Doubles that are overwritten as the run goes. */
export const enum Gauge {
  SimulatedSeconds,
  /** The event that is firing, or else the last that fired. */
  EventNumber,
  /** Of all records ever made. */
  RecordCount,
  /** A position in `RUN_STATES`. */
  State,
  /** From 0 to 1, or NaN. */
  Progress,
  /** When the run last came up for air, since 1970. */
  WallSeconds,
  ResidentBytes,
  /** Odd while the answer is being written. */
  AnswerCount,
  Pid,
  StartTicks,
  Count = 24,
}

export const RUN_STATES = ["starting", "running", "braked", "finishing"] as const;
export type RunState = typeof RUN_STATES[number];

interface Area {
  readonly start: number;
  readonly end: number;
}

const GAUGES_OFFSET = RingLayout.DateGauge;
export const BRAKE_FILE: Area = { start: 256, end: 4608 };
/** One line for each kind of record. */
export const TEMPLATES: Area = { start: BRAKE_FILE.end, end: 16384 };
/** The `input: …` lines of files that other inputs name. */
export const LISTED_INPUTS: Area = { start: TEMPLATES.end, end: 24576 };
export const ANSWER: Area = { start: LISTED_INPUTS.end, end: RingLayout.Start };

/** A record is doubles (date, event, four numbers), then bytes (kind, name's length, name). */
export const RECORD_BYTES: number = RingLayout.RecordBytes;
export const KIND_OFFSET: number = RingLayout.Kind;
export const NAME_LENGTH_OFFSET = 49;
export const NAME_OFFSET = 50;
export const NAME_BYTES = 30;
export const RING_RECORDS: number = RingLayout.RecordCount;
export const RING_OFFSET = ANSWER.end;
export const NOTES_OFFSET = RING_OFFSET + RING_RECORDS * RECORD_BYTES;

/** What is known of a run at its start, in the order in which it is stored. */
export interface Notes {
  /** The `key: value` lines that say which process this is. */
  readonly facts: string;
  /** An `input: …` line for each input on the command line. */
  readonly inputs: string;
  /** A shell command that runs it again, in two halves that go round an event's number. */
  readonly rerunHead: string;
  readonly rerunTail: string;
  readonly bootId: string;
}

export function encodeNotes({ facts, inputs, rerunHead, rerunTail, bootId }: Notes): Uint8Array {
  return new TextEncoder().encode(`${[facts, inputs, rerunHead, rerunTail, bootId].join("\0")}\0`);
}

export function decodeNotes(recording: Uint8Array): Notes | undefined {
  const texts = new TextDecoder().decode(recording.subarray(NOTES_OFFSET)).split("\0");
  const [facts = "", inputs = "", rerunHead = "", rerunTail = "", bootId = "", end] = texts;
  return end === undefined ? undefined : { facts, inputs, rerunHead, rerunTail, bootId };
}

export function gaugesOf(recording: Uint8Array): Float64Array {
  return new Float64Array(recording.buffer, recording.byteOffset + GAUGES_OFFSET, Gauge.Count);
}

/** Gives false if the text had to be cut. */
export function writeArea(recording: Uint8Array, { start, end }: Area, text: string): boolean {
  const { read, written } = new TextEncoder().encodeInto(text, recording.subarray(start, end - 1));
  recording[start + written] = 0;
  return read === text.length;
}

export function readArea(recording: Uint8Array, { start, end }: Area): string {
  return new TextDecoder().decode(recording.subarray(start, end)).split("\0", 1)[0]!;
}
