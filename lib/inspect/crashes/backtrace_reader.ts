/** Reads the reports of prony, of PSM2 and of glibc, which share their way of writing frames. */

import { FORMAT_VERSION } from "../../diagnostics/mod.ts";
import {
  bareDigits,
  describeSignal,
  type Emit,
  MOST_FRAMES,
  registersKey,
  type Report,
  type ReportReader,
  signalNumber,
} from "./crash.ts";
import { type BacktraceFrame, parseGlibcFrame, parsePronyFrame } from "./frame.ts";

const HEADING =
  /:(\d+) terminated with (?:signal (\d+)(?: at PC=(\w+) SP=(\w+))?|(.+?))\. +Backtrace:$/;
const GLIBC_HEADING =
  /\*\*\* (?:Error in `.*?': (.*?)(?:: 0x[\da-f]+)? \*\*\*$|(.* detected) \*\*\*)/;

/** A log may have other lines in the midst of a report, but not this many in a row. */
const MOST_STRAY_LINES = 100;

export class BacktraceReader implements ReportReader {
  #report: Report | undefined;
  #strayLines = 0;
  /** PSM2's file has its frames before its heading. */
  #looseFrames: BacktraceFrame[] = [];
  #framesBefore: BacktraceFrame[] = [];
  #glibcMessage: string | undefined;
  /** The last key of a report of prony's. Its frames are over by then. */
  #key: string | undefined;

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    const heading = line.endsWith("Backtrace:") ? HEADING.exec(line) : null;
    if (heading) return this.#start(heading);
    if (line.includes("*** ")) {
      const [, error, detected] = GLIBC_HEADING.exec(line) ?? [];
      this.#glibcMessage = error ?? detected ?? this.#glibcMessage;
    }
    if (line.startsWith("======= Backtrace:")) return this.#startGlibc();
    if (line.startsWith("======= Memory map:")) return this.end();
    if (!this.#report) return this.#keepLoose(line);
    if (this.#take(this.#report, line)) this.#strayLines = 0;
    else if (++this.#strayLines > MOST_STRAY_LINES) this.end();
  }

  end(): void {
    const report = this.#report;
    if (!report) return;
    this.#report = this.#key = undefined;
    if (report.frames.length === 0) report.frames = this.#framesBefore;
    if (report.writer === "psm2") report.frames = belowHandler(report);
    const isWhole = report.writer === "prony" ? report.host : report.frames.length > 0;
    this.emit({ ...report, isCutOff: !isWhole });
  }

  #open(report: Report): void {
    this.end();
    this.#report = report;
    this.#strayLines = 0;
    this.#framesBefore = this.#looseFrames;
    this.#looseFrames = [];
  }

  #start([, pid, signal, programCounter, stackPointer, fate]: RegExpExecArray): void {
    this.#open({
      writer: "psm2",
      cause: fate ?? describeSignal(Number(signal)),
      signal: signal === undefined ? undefined : Number(signal),
      frames: [],
      pid: Number(pid),
      registers: programCounter && registersKey(programCounter, stackPointer!),
    });
  }

  #startGlibc(): void {
    const signal = signalNumber("ABRT")!;
    const message = this.#glibcMessage;
    this.#glibcMessage = undefined;
    this.#open({ writer: "glibc", cause: describeSignal(signal), signal, frames: [], message });
  }

  #keepLoose(line: string): void {
    const frame = parseBareFrame(line);
    if (frame) addFrame(this.#looseFrames, frame);
    else if (line !== "") this.#looseFrames.length = 0;
  }

  /** Says whether the line belongs to the report. */
  #take(report: Report, line: string): boolean {
    if (this.#key !== undefined) return this.#takeFact(report, line);
    const numbered = /^ {2}#\d+ (.*)$/s.exec(line);
    const isOurs = numbered !== null || line.startsWith("cause: ");
    if (isOurs && report.writer === "psm2" && report.frames.length === 0) {
      report = this.#report = { ...report, writer: "prony" };
    }
    if (report.writer === "prony" && !numbered) return this.#takeFact(report, line);
    const frame = report.writer === "prony" ? parsePronyFrame(numbered![1]!) : parseBareFrame(line);
    if (frame) addFrame(report.frames, frame);
    return frame !== undefined;
  }

  /** Keys that are not known here are passed over, so that a format can grow. */
  #takeFact(report: Report, line: string): boolean {
    if (line.startsWith("  ")) {
      if (this.#key === "last events") (report.lastEvents ??= []).push(line.trim());
      if (this.#key === "rerun") report.rerun ??= line.trim();
      return this.#key !== undefined;
    }
    if (/^\S+ (this report is in|warning: Cannot write a crash file)/.test(line)) this.end();
    const [, key, value = ""] = /^([a-z][a-z ]*):(?: (.*))?$/s.exec(line) ?? [];
    if (key === undefined || !this.#report) return false;
    this.#key = key;
    if (key === "cause" && report.signal === undefined) report.message ??= value;
    if (key === "format") report.isTooNew ??= Number(value) > FORMAT_VERSION;
    if (key === "host") report.host ??= value;
    if (key === "rank" && /^\d+$/.test(value)) report.rank ??= Number(value);
    if (key === "time" && /^\d{1,11}(\.\d+)?$/.test(value)) report.timeSeconds ??= Number(value);
    return true;
  }
}

function addFrame(frames: BacktraceFrame[], frame: BacktraceFrame): void {
  if (frames.length < MOST_FRAMES) frames.push(frame);
}

/** Open MPI's frames start with a bracket too, but are those of another handler. */
function parseBareFrame(line: string): BacktraceFrame | undefined {
  return /^\[(?!0x)/.test(line) ? undefined : parseGlibcFrame(line.trimStart());
}

/** PSM2's handler may list itself above the instruction that faulted. */
function belowHandler({ frames, registers }: Report): BacktraceFrame[] {
  const faulted = frames.findIndex(({ address = "" }) =>
    registers?.startsWith(`${bareDigits(address)} `)
  );
  return frames.slice(Math.max(faulted, 0));
}
