/** One report, whoever wrote it. */

import type { BacktraceFrame } from "./frame.ts";

/** Deeper frames are dropped as they are read. */
export const MOST_FRAMES = 64;

export interface Report {
  readonly writer: "prony" | "psm2" | "glibc" | "sanitizer" | "valgrind" | "recorder";
  /** The kind of fault, in words that are the same for every process that has it. */
  cause: string;
  signal?: number;
  /** Innermost first. */
  frames: BacktraceFrame[];
  /** The other access of a race. */
  otherFrames?: BacktraceFrame[];
  /** The process went on, and may have reported the same again. */
  isSurvived?: boolean;
  isCutOff?: boolean;
  /** Of a layout of prony's that is later than this program. */
  isTooNew?: boolean;
  /** The program counter and the stack pointer, which every copy of the report repeats. */
  registers?: string;
  host?: string;
  pid?: number;
  rank?: number;
  /** Since 1970. */
  timeSeconds?: number;
  /** What only this process says, such as the text of an error. */
  message?: string;
  lastEvents?: string[];
  rerun?: string;
}

export interface Crash extends Report {
  readonly file: string;
  /** Stands in for the time of a report that gives none. */
  readonly fileSeconds: number;
}

/** Picks the reports of one form out of the lines of one process, or of an unlabelled log. */
export interface ReportReader {
  read(line: string): void;
  end(): void;
}

export type Emit = (report: Report) => void;

export function registersKey(programCounter: string, stackPointer: string): string {
  return `${bareDigits(programCounter)} ${bareDigits(stackPointer)}`;
}

export function bareDigits(hexadecimal: string): string {
  return hexadecimal.toLowerCase().replace(/^(0x)?0*/, "");
}

const SIGNAL_NAMES = (
  "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP " +
  "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
).split(" ");

/** Linux's number for a name such as `SEGV`. */
export function signalNumber(name: string): number | undefined {
  return SIGNAL_NAMES.indexOf(name) + 1 || undefined;
}

export function describeSignal(number: number): string {
  const name = SIGNAL_NAMES[number - 1];
  return name ? `signal ${number} (SIG${name})` : `signal ${number}`;
}
