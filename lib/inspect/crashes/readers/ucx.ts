/** Reads the reports of UCX's signal handler. Only their headings name the process. */

import { diedOf, type Emit, type Report, SIGABRT } from "../crash.ts";
import { type BacktraceFrame, fileName, parseGlibcFrame } from "../frame.ts";
import { NumberedStacks } from "../mixed/numbered_stacks.ts";
import { belowHandler } from "../top_frames.ts";
import { StackReader } from "./stack_reader.ts";

const HEADING =
  /\[([\w.-]+):(\d+) *:\d+(?:: *(\d+))?\] +(?:Caught signal (\d+) |(\S+:\d+ +(?:Assertion|Fatal).*))/;
const START = /^==== backtrace (?:\(tid: *(\d+)\) )?====$/;
const END = /^(={33}|={19})$/;
const FRAME = /^ *(\d+) +(\S.*)$/;
/** The form of a UCX that was built with binutils. */
const NAMED_FRAME = /^(0x[\da-f]{16}) (.*?)\(\) +(.*):(\d+)$/;

export class UcxReader extends StackReader {
  static readonly CLUE = /Caught signal |Assertion|Fatal/;

  readonly #stacks: NumberedStacks;
  /** Headings whose stacks have yet to start, by thread. Two hosts may have the same number. */
  readonly #waiting = new Map<string | undefined, Report[]>();

  constructor(readonly emit: Emit) {
    super();
    this.#stacks = new NumberedStacks((report) =>
      emit({ ...report, frames: belowHandler(report.frames, isHandler) })
    );
  }

  protected take(line: string): boolean {
    const [, host, pid, thread, signal, message] = line.includes("] ") && HEADING.exec(line) || [];
    if (host !== undefined) {
      const report = {
        ...diedOf("ucx", Number(signal ?? SIGABRT)),
        host,
        pid: Number(pid),
        message,
      };
      const waiting = this.#waiting.get(thread) ?? [];
      this.#waiting.set(thread, waiting);
      waiting.push(report);
      return true;
    }
    if (!this.isReading) return false;
    const start = START.exec(line);
    if (start) this.#open(start[1]);
    else if (END.test(line)) this.#stacks.close();
    else {
      const [, number, text] = FRAME.exec(line) ?? [];
      const frame = text === undefined ? undefined : parseFrame(text);
      if (frame) this.#stacks.add(Number(number), frame);
      return frame !== undefined;
    }
    return true;
  }

  end(): void {
    this.#stacks.end();
    for (const report of [...this.#waiting.values()].flat()) this.emit(report);
    this.#waiting.clear();
  }

  /** Older releases do not say whose stack starts, so it may be that of any who waits. */
  #open(thread: string | undefined): void {
    for (const key of thread === undefined ? this.#waiting.keys() : [thread]) {
      for (const report of this.#waiting.get(key) ?? []) this.#stacks.open(report);
      this.#waiting.delete(key);
    }
  }
}

function parseFrame(text: string): BacktraceFrame | undefined {
  const [, address, name, file, line] = NAMED_FRAME.exec(text) ?? [];
  if (address === undefined) return parseGlibcFrame(text);
  const place = line === "0" ? undefined : `${file}:${line}`;
  return name === "???" ? { address, pageOffset: address.slice(-3) } : { name, place, address };
}

function isHandler({ name = "", module = "" }: BacktraceFrame): boolean {
  return fileName(module).startsWith("libucs.") ||
    /^ucs_(handle_error|debug_|error_signal|fatal_error)/.test(name);
}
