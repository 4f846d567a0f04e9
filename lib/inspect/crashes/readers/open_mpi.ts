/** Reads the reports of Open MPI's signal handler. Each line names its process. */

import { diedOf, type Emit, MOST_FRAMES, type Report, type ReportReader } from "../crash.ts";
import { type BacktraceFrame, fileName, parseGlibcFrame } from "../frame.ts";
import { areOfTwoProcesses, instructionKey } from "../mixed/addresses.ts";
import { belowHandler } from "../top_frames.ts";

const PROCESS = /\[([\w.-]+):(\d+)\] (?=\*\*\* [PE]|Signal|Failing at|\[ ?\d+\])/;
const SIGNAL = /^Signal: .*\((\d+)\)/;
const FRAME = /^\[ ?\d+\] ?(.*)$/;

/** Among more frames than this, a process's own is not sought. */
const MOST_CANDIDATES = 256;

/**
 * A frame's number and its text are written apart, so another process's text may follow a number.
 * Its own is among those that come before the process's next line.
 */
export class OpenMpiReader implements ReportReader {
  static readonly CLUE = /Process received /;

  readonly #reports = new Map<string, Report>();
  /** The texts since every number last had one, and how many are still to come. */
  #texts: BacktraceFrame[] = [];
  #textsDue = 0;
  /** For each process whose last number has no sure text, how many texts came before it. */
  readonly #unsettled = new Map<Report, number>();

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    if (this.#textsDue === 0 && !line.includes("] ")) return;
    const [before = "", ...parts] = line.split(PROCESS);
    if (this.#textsDue > 0) this.#addText(before);
    for (let index = 0; index < parts.length; index += 3) {
      this.#take(parts[index]!, Number(parts[index + 1]), parts[index + 2]!);
    }
  }

  end(): void {
    for (const key of this.#reports.keys()) this.#finish(key);
  }

  #take(host: string, pid: number, text: string): void {
    const key = `${host} ${pid}`;
    if (text.startsWith("*** End of error message")) return this.#finish(key);
    if (text.startsWith("*** Process received signal") && !this.#reports.has(key)) {
      this.#reports.set(key, { writer: "open-mpi", cause: "a signal", frames: [], host, pid });
    }
    const report = this.#reports.get(key), signal = SIGNAL.exec(text)?.[1];
    if (!report) return;
    if (signal) report.signal ??= Number(signal);
    const frame = FRAME.exec(text)?.[1];
    if (frame === undefined) return;
    this.#settle(report);
    this.#unsettled.set(report, this.#texts.length);
    this.#textsDue++;
    this.#addText(frame);
  }

  #addText(text: string): void {
    const frame = parseGlibcFrame(text);
    if (!frame) return;
    this.#texts.push(frame);
    if (--this.#textsDue > 0) return;
    for (const report of this.#unsettled.keys()) this.#settle(report);
    this.#texts = [];
  }

  #settle(report: Report): void {
    const start = this.#unsettled.get(report), { frames } = report;
    this.#unsettled.delete(report);
    if (start === undefined || report.isMixed || frames.length === MOST_FRAMES) return;
    const candidates = this.#texts.length - start > MOST_CANDIDATES ? [] : this.#texts.slice(start);
    const own = candidates.length === 1
      ? candidates
      : candidates.filter((frame) => !frames.some((known) => areOfTwoProcesses(known, frame)));
    if (new Set(own.map(instructionKey)).size === 1) {
      // Of several equal frames, the address may be another process's.
      frames.push(own.length === 1 ? own[0]! : { ...own[0]!, address: undefined });
    } else report.isMixed = start < this.#texts.length;
  }

  #finish(key: string): void {
    const report = this.#reports.get(key);
    if (!report) return;
    this.#reports.delete(key);
    this.#settle(report);
    const frames = belowHandler(
      report.frames,
      ({ module = "" }) => fileName(module).startsWith("libopen-pal."),
    );
    this.emit({ ...report, ...report.signal && diedOf("open-mpi", report.signal), frames });
  }
}
