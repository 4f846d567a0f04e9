/** Reads the reports of Open MPI's signal handler. Each line names its process. */

import { diedOf, type Emit, MOST_FRAMES, type Report, type ReportReader } from "../crash.ts";
import { fileName, parseGlibcFrame } from "../frame.ts";
import { belowHandler } from "../top_frames.ts";

const PROCESS = /\[([\w.-]+):(\d+)\] (?=\*\*\* [PE]|Signal|Failing at|\[ ?\d+\])/;
const SIGNAL = /^Signal: .*\((\d+)\)/;
const FRAME = /^\[ ?(\d+)\] ?(.*)$/;

export class OpenMpiReader implements ReportReader {
  readonly #reports = new Map<string, Report>();
  /** A frame's number and its text are written apart. These processes have written only the first. */
  readonly #owing = new Set<Report>();

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    if (this.#owing.size === 0 && !line.includes("] ")) return;
    const [before = "", ...parts] = line.split(PROCESS);
    if (this.#owing.size > 0 && parts.length === 0) this.#addFrame(before);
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
    const [, number, frame] = FRAME.exec(text) ?? [];
    if (frame === undefined) return;
    if (Number(number) !== report.frames.length && report.frames.length < MOST_FRAMES) {
      report.isMixed = true;
    }
    this.#owing.add(report);
    this.#addFrame(frame);
  }

  #addFrame(text: string): void {
    const frame = parseGlibcFrame(text);
    if (!frame) return;
    for (const report of this.#owing) {
      if (this.#owing.size > 1 || /\[0x/.test(frame.module ?? "")) report.isMixed = true;
      if (!report.isMixed && report.frames.length < MOST_FRAMES) report.frames.push(frame);
    }
    // Of several who owe a frame, it is unknown who paid. Each is in doubt up to its last line.
    if (this.#owing.size === 1) this.#owing.clear();
  }

  #finish(key: string): void {
    const report = this.#reports.get(key);
    if (!report) return;
    this.#reports.delete(key);
    this.#owing.delete(report);
    const frames = belowHandler(
      report.frames,
      ({ module = "" }) => fileName(module).startsWith("libopen-pal."),
    );
    this.emit({ ...report, ...report.signal && diedOf("open-mpi", report.signal), frames });
  }
}
