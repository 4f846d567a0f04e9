/** One report, whoever wrote it. */

import type { BacktraceFrame } from "./frame.ts";

/** Deeper frames are dropped as they are read. */
export const MOST_FRAMES = 64;

/** A log may have other lines in the midst of a report, but not this many in a row. */
export const MOST_STRAY_LINES = 1000;

/** Those that report from inside the process, the most telling first. */
const INSIDERS = [
  "prony",
  "recorder",
  "sanitizer",
  "valgrind",
  "language",
  "ucx",
  "open-mpi",
  "psm2",
  "glibc",
  "mpi-abort",
] as const;
/** Those that started the process, and see only how it ended. */
export const PARENTS = ["shell", "mpirun", "srun"] as const;
/** Each may tell of the same death. `language` is the runtime of Fortran or Python. */
export const WITNESSES = [...INSIDERS, ...PARENTS];

export interface Report {
  /** `slurmstepd` speaks of a job, and names no process. */
  readonly writer: typeof WITNESSES[number] | "slurmstepd";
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
  /** Frames are left out, since they could not be told from those of other processes. */
  isMixed?: boolean;
  /** A parent saw an exit with `status`, which is no crash unless another report says so. */
  isPlainExit?: boolean;
  status?: number;
  /** Slurm ended the job, with however many processes it had. */
  isWholeJob?: boolean;
  /** The file is this process's own, so its job's log is another. */
  isInOwnFile?: boolean;
  /** The rank is that of some process with the same fate, and may not go with this pid. */
  isRankLoose?: boolean;
  job?: string;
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

/** Whether two reports do not contradict each other in a fact that either may lack. */
export function agree<T>(a: T | undefined, b: T | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

export function registersKey(programCounter: string, stackPointer: string): string {
  return `${bareDigits(programCounter)} ${bareDigits(stackPointer)}`;
}

function bareDigits(hexadecimal: string): string {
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

export const SIGABRT = 6, SIGKILL = 9, SIGTERM = 15;

/** The words of `strsignal`, for the signals that end a job's processes. */
const SIGNAL_WORDS = new Map([
  ["Hangup", 1],
  ["Interrupt", 2],
  ["Quit", 3],
  ["Illegal instruction", 4],
  ["Trace/breakpoint trap", 5],
  ["Aborted", 6],
  ["Bus error", 7],
  ["Floating point exception", 8],
  ["Killed", 9],
  ["User defined signal 1", 10],
  ["Segmentation fault", 11],
  ["User defined signal 2", 12],
  ["Broken pipe", 13],
  ["Alarm clock", 14],
  ["Terminated", 15],
  ["CPU time limit exceeded", 24],
  ["File size limit exceeded", 25],
  ["Bad system call", 31],
]);

/** The signal whose description, such as `Bus error`, starts the text. */
export function signalInWords(text: string): number | undefined {
  const plain = text.replace("Floating-point", "Floating point");
  for (const [words, signal] of SIGNAL_WORDS) if (plain.startsWith(words)) return signal;
}

/** The start of a report of a fatal signal. */
export function diedOf(writer: Report["writer"], signal: number): Report {
  return { writer, signal, cause: describeSignal(signal), frames: [] };
}

/** Of a number that a pattern may not have matched. */
export function numberIn(digits: string | undefined): number | undefined {
  return digits === undefined ? undefined : Number(digits);
}

export function describeSignal(number: number): string {
  const name = SIGNAL_NAMES[number - 1];
  return name ? `signal ${number} (SIG${name})` : `signal ${number}`;
}
