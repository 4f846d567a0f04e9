/** Reads the reports of PSM2's signal handler. */

import { diedOf, type Emit, MOST_FRAMES, registersKey } from "../crash.ts";
import { type BacktraceFrame, parseBareFrame } from "../frame.ts";
import { PlainStacks, programCounterOf } from "../mixed/plain_stacks.ts";
import { StackReader } from "./stack_reader.ts";

const HEADING =
  /(?<!prony):(\d+) terminated with signal (\d+)(?: at PC=(\w+) SP=(\w+))?\. +Backtrace:$/;

export class Psm2Reader extends StackReader {
  static readonly CLUE = /Backtrace:|\[0x/;

  readonly #stacks: PlainStacks;
  /** PSM2's file has its frames before its heading. */
  #looseFrames: BacktraceFrame[] = [];
  #framesBefore: BacktraceFrame[] = [];

  constructor(emit: Emit) {
    super();
    this.#stacks = new PlainStacks((report) => {
      const frames = report.frames.length > 0 || report.isMixed
        ? report.frames
        : this.#framesBefore;
      // The handler may list itself above the instruction that faulted. After a mix, the addresses
      // are those of any process, and only their ends are sure.
      const end = programCounterOf(report)?.slice(-3);
      const faulted = frames.findIndex(({ address }) => address?.slice(-3) === end);
      emit({ ...report, frames: frames.slice(Math.max(faulted, 0)) });
    });
  }

  protected take(line: string): boolean {
    const [, pid, signal, programCounter, stackPointer] =
      line.endsWith("Backtrace:") && HEADING.exec(line) || [];
    if (pid !== undefined) {
      const registers = programCounter && registersKey(programCounter, stackPointer!);
      this.#stacks.open({ ...diedOf("psm2", Number(signal)), pid: Number(pid), registers });
      this.#framesBefore = this.#looseFrames.splice(0);
      return true;
    }
    if (this.isReading && line.startsWith("======= Backtrace:")) this.end();
    const frame = parseBareFrame(line);
    if (frame && this.#stacks.openCount > 0) {
      this.#stacks.add(frame);
      return true;
    }
    if (frame && this.#looseFrames.length < MOST_FRAMES) this.#looseFrames.push(frame);
    else if (!frame && line !== "" && this.#looseFrames.length > 0) this.#looseFrames = [];
    return false;
  }

  end(): void {
    this.#stacks.end();
  }
}
