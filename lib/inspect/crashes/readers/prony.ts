/** Reads prony's own reports. */

import { FORMAT_VERSION } from "../../../diagnostics/mod.ts";
import {
  describeSignal,
  type Emit,
  MOST_FRAMES,
  MOST_STRAY_LINES,
  numberIn,
  registersKey,
  type Report,
  type ReportReader,
} from "../crash.ts";
import { parsePronyFrame } from "../frame.ts";

const HEADING =
  /prony:(\d+) terminated with (?:signal (\d+)(?: at PC=(\w+) SP=(\w+))?|(.+?))\. +Backtrace:$/;

export class PronyReader implements ReportReader {
  static readonly CLUE = /prony:\d/;

  #report: Report | undefined;
  #strayLines = 0;
  /** The report's last key. Its frames are over by then. */
  #key: string | undefined;
  /** Reports that another one interrupted, and whose remaining lines may still come. */
  #interrupted = 0;
  /** A report was interrupted before its rank, which may then stand in any later one. */
  #areRanksMixed = false;

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    const heading = line.endsWith("Backtrace:") ? HEADING.exec(line) : null;
    if (heading) return this.#start(heading);
    if (this.#interrupted > 0 && line.startsWith("host: ")) this.#interrupted--;
    if (!this.#report) return;
    if (this.#take(this.#report, line)) this.#strayLines = 0;
    else if (++this.#strayLines > MOST_STRAY_LINES) this.end();
  }

  end(): void {
    const report = this.#report;
    if (!report) return;
    this.#report = this.#key = undefined;
    report.isCutOff = !report.host && !report.isMixed;
    this.emit(report);
  }

  #start([, pid, signal, programCounter, stackPointer, fate]: RegExpExecArray): void {
    if (this.#report) this.#areRanksMixed ||= this.#report.rank === undefined;
    if (this.#report && !this.#report.host) {
      this.#interrupted += this.#report.isMixed ? 1 : 2;
      this.#report.isMixed = true;
    } else if (this.#interrupted > 0) this.#interrupted++;
    this.end();
    this.#strayLines = 0;
    this.#report = {
      writer: "prony",
      cause: fate ?? describeSignal(Number(signal)),
      signal: numberIn(signal),
      frames: [],
      isMixed: this.#interrupted > 0,
      pid: Number(pid),
      registers: programCounter && registersKey(programCounter, stackPointer!),
    };
  }

  /** Says whether the line belongs to the report. */
  #take(report: Report, line: string): boolean {
    if (report.isMixed) {
      if (this.#interrupted === 0) this.end();
      return false;
    }
    const numbered = this.#key === undefined ? /^ {2}#\d+ (.*)$/s.exec(line) : null;
    if (!numbered) return this.#takeFact(report, line);
    if (report.frames.length < MOST_FRAMES) report.frames.push(parsePronyFrame(numbered[1]!));
    return true;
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
    // Before its cause, a key is one of the last of another process.
    if (this.#key === undefined && key !== "cause") return false;
    this.#key = key;
    if (key === "cause" && report.signal === undefined) report.message ??= value;
    if (key === "format") report.isTooNew ??= Number(value) > FORMAT_VERSION;
    if (key === "host") report.host ??= value;
    if (key === "job") report.job ??= value;
    if (key === "rank" && /^\d+$/.test(value) && !this.#areRanksMixed) {
      report.rank ??= Number(value);
    }
    if (key === "time" && /^\d{1,11}(\.\d+)?$/.test(value)) report.timeSeconds ??= Number(value);
    return true;
  }
}
