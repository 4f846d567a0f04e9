/** Reads the reports of ThreadSanitizer, AddressSanitizer and others that write like them. */

import {
  type Emit,
  MOST_FRAMES,
  registersKey,
  type Report,
  type ReportReader,
  signalNumber,
} from "../crash.ts";
import { type BacktraceFrame, parseSanitizerFrame } from "../frame.ts";

const HEADING = /(?:==(\d+)== ?)?(WARNING|ERROR): (\w+Sanitizer): (.*)$/;
/** Where the name of a fault ends and its particulars begin. */
const PARTICULARS = / (on|at) (unknown |address|0x|pc ).*| \(pid=.*|:? ?[([]?0x.*|: .*| \(.*=.*/;

export class SanitizerReader implements ReportReader {
  static readonly CLUE = /Sanitizer: /;

  #report: Report | undefined;
  #stacks: BacktraceFrame[][] = [];
  #isInStack = false;
  /** Reports that have begun, and whose summary has yet to come. */
  #unfinished = 0;

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    const heading = line.includes("Sanitizer: ") ? HEADING.exec(line) : null;
    if (heading) return this.#start(heading);
    if (this.#unfinished > 0 && line.startsWith("SUMMARY: ")) this.#unfinished--;
    if (!this.#report) return;
    const [, number, text] = /^ {3,}#(\d+) +(.*)$/s.exec(line) ?? [];
    if (text !== undefined) {
      if (this.#report.isMixed) return;
      if (number === "0" || this.#stacks.length === 0) this.#stacks.push([]);
      const stack = this.#stacks.at(-1)!;
      if (stack.length < MOST_FRAMES) stack.push(parseSanitizerFrame(text));
      this.#isInStack = true;
    } else if (line.startsWith("SUMMARY: ") || line === "") {
      this.#isInStack = false;
      if (line !== "" || this.#stacks.length >= 2) this.#finish(true);
    }
  }

  end(): void {
    this.#finish(!this.#isInStack && this.#stacks.length > 0);
  }

  #start([, pid, level, tool, text = ""]: RegExpExecArray): void {
    const isMixed = this.#unfinished++ > 0;
    if (isMixed && this.#report) this.#report.isMixed = true;
    this.end();
    const fault = text.replace(PARTICULARS, "");
    const [, programCounter, stackPointer] = /\(pc (\w+) bp \w+ sp (\w+)/.exec(text) ?? [];
    const anyPid = pid ?? /\(pid=(\d+)\)/.exec(text)?.[1];
    this.#report = {
      writer: "sanitizer",
      cause: `${tool}: ${fault}`,
      signal: signalNumber(fault === "stack-overflow" ? "SEGV" : fault),
      frames: [],
      isMixed,
      isSurvived: level === "WARNING",
      pid: anyPid === undefined ? undefined : Number(anyPid),
      registers: programCounter && registersKey(programCounter, stackPointer!),
    };
  }

  #finish(isWhole: boolean): void {
    if (!this.#report) return;
    const [frames = [], second] = this.#stacks;
    const otherFrames = /\brace\b/.test(this.#report.cause) ? second : undefined;
    this.emit({
      ...this.#report,
      frames,
      otherFrames,
      isCutOff: !isWhole && !this.#report.isMixed,
    });
    this.#report = undefined;
    this.#stacks = [];
    this.#isInStack = false;
  }
}
