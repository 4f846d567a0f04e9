/**
 * Sorts out frames without numbers that several processes print at once.
 *
 * Stacks are kept if the lines are exactly so many copies of one stack, if each stack reached its
 * outermost function before the next began, or if each frame lies next to the instruction at which
 * one process died. Otherwise they are left out.
 */

import { type Emit, MOST_FRAMES, type Report } from "../crash.ts";
import type { BacktraceFrame } from "../frame.ts";
import { isSystem } from "../top_frames.ts";
import { instructionKey, Neighbours } from "./addresses.ts";

/** Only the code that starts a process or a thread lies outside these, or a Python import. */
const OUTERMOST =
  /^(main|MAIN__|_start|__libc_start_\w+|_*clone3?|<module>|_bootstrap|_run_module_as_main)$/;
/** Beyond this, overlapping stacks are not sorted out. */
const MOST_LINES = 2 ** 20;
const DEEPEST_COPY = 1024;

export class PlainStacks {
  /** Those whose stacks overlap. A stack that nobody asks for has none. */
  #reports: (Report | undefined)[] = [];
  #frames: BacktraceFrame[] = [];
  /** How many of those frames had come as each stack began. */
  #starts: number[] = [];
  /** The one stack that all would be copies of, and how many copies have reached each depth. */
  #model: { frame: BacktraceFrame; key: string }[] = [];
  #copiesAt: number[] = [0];
  #isTorn = false;

  constructor(readonly emit: Emit) {}

  get openCount(): number {
    return this.#reports.length;
  }

  open(report: Report | undefined): void {
    // libc's first function is called by the program's entry point, which nothing calls.
    const isOver = this.#model.at(-2)?.frame.name === "__libc_start_main";
    if (isOver && this.#areCopies()) this.end();
    this.#starts.push(this.#frames.length);
    this.#reports.push(report);
    this.#copiesAt[0]!++;
  }

  add(frame: BacktraceFrame): void {
    if (this.openCount === 0 || this.#isTorn) return;
    if (this.#frames.length === MOST_LINES) return this.tear();
    this.#frames.push(frame);
    const key = instructionKey(frame), copiesAt = this.#copiesAt;
    let depth = this.#model.findIndex((step, depth) => copiesAt[depth]! > 0 && step.key === key);
    if (depth < 0) {
      if (this.#model.length === DEEPEST_COPY) return;
      depth = this.#model.push({ frame, key }) - 1;
      copiesAt.push(0);
    }
    copiesAt[depth]!--;
    copiesAt[depth + 1]!++;
  }

  /** A frame is lost, as when two processes wrote into one line. */
  tear(): void {
    this.#isTorn = this.openCount > 0;
  }

  end(): void {
    const reports = this.#reports.filter((report) => report !== undefined);
    if (this.#areCopies()) {
      const frames = this.#model.slice(0, MOST_FRAMES).map(({ frame }) => frame);
      for (const report of reports) report.frames = frames;
    } else {
      const runs = this.#starts.map((start, at) => this.#frames.slice(start, this.#starts[at + 1]));
      const areApart = !this.#isTorn && endAlike(runs);
      for (const [index, report] of this.#reports.entries()) {
        if (!report) continue;
        report.isMixed = !areApart;
        // The first stack was alone until the second began.
        if (areApart || index === 0) report.frames = runs[index]!.slice(0, MOST_FRAMES);
      }
      if (!areApart && !this.#isTorn) sortByAddress(reports, this.#frames);
    }
    this.#reports = [];
    this.#frames = [];
    this.#model = [];
    this.#copiesAt = [0];
    this.#starts = [];
    this.#isTorn = false;
    for (const report of reports) this.emit(report);
  }

  #areCopies(): boolean {
    return !this.#isTorn && this.#copiesAt.at(-1) === this.openCount;
  }
}

/** Whether each run of frames is a whole stack. That of the last process may be cut short. */
function endAlike(runs: readonly BacktraceFrame[][]): boolean {
  const ends = runs.map((run) => {
    const last = run.findLastIndex(isOutermost);
    const isWhole = last >= 0 && last >= run.length - 2 &&
      run.filter(({ name }) => name === "__libc_start_main").length <= 1;
    // Each stack of a program has the same number of frames outside libc's first function.
    return isWhole ? `${run[last]!.name === "__libc_start_main"} ${run.length - last}` : undefined;
  });
  if (!runs.at(-1)!.some(isOutermost)) ends.pop();
  return ends.every((end) => end !== undefined && end === ends[0]);
}

function isOutermost({ name = "" }: BacktraceFrame): boolean {
  return OUTERMOST.test(name);
}

export function programCounterOf({ registers }: Report): string | undefined {
  return registers && `0x${registers.split(" ")[0]}`;
}

/** Gives each report the frames from its program counter on, up to one that may be anyone's. */
function sortByAddress(reports: readonly Report[], frames: readonly BacktraceFrame[]): void {
  const starts = frames.filter(isOutermost).map(({ address }) => address);
  // An address that comes twice shows that none is random.
  if (new Set(starts).size < starts.length) return;
  const neighbours = new Neighbours<Report>(), growing = new Set<Report>();
  for (const report of reports) neighbours.add(programCounterOf(report), report);
  for (const frame of frames) {
    const owner = neighbours.only(frame.address);
    const isStart = owner && frame.address === programCounterOf(owner) && !growing.has(owner);
    if (isStart) {
      growing.add(owner);
      owner.frames = [frame];
      owner.isMixed = false;
    } else if (owner && owner.frames[0]?.module === frame.module) {
      if (growing.has(owner) && owner.frames.length < MOST_FRAMES) owner.frames.push(frame);
    } else if (!isSystem(frame)) {
      for (const report of growing) report.isMixed = true;
      growing.clear();
    }
  }
}
