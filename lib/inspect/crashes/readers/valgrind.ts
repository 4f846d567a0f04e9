/** Reads Valgrind's errors. Each of its lines names its process, so they may be mixed at will. */

import {
  describeSignal,
  type Emit,
  MOST_FRAMES,
  type Report,
  type ReportReader,
} from "../crash.ts";
import { parseValgrindFrame } from "../frame.ts";

const LINE = /^==(?:[\d:.]+ )?(\d+)==(?: (.*))?$/s;
const FRAME = /^ +(?:at|by) (0x[\dA-F]+): (.*)$/s;
/** Stacks that explain an error or another one's loss, and are none themselves. */
const NO_ERROR =
  /^(Thread #\d+ (was created|is the)|This conflicts)|(still reachable|(possibly|indirectly) lost) in loss/;

interface Process {
  /** The last line that was not indented, until a stack follows it. */
  heading?: string;
  /** The error whose stack is being read. */
  open?: Report;
  /** The error before it, held back in case it proves to be the fatal one. */
  last?: Report;
}

export class ValgrindReader implements ReportReader {
  static readonly CLUE = /^==/;

  readonly #processes = new Map<number, Process>();

  constructor(readonly emit: Emit) {}

  read(line: string): void {
    const [, pid, text = ""] = line.startsWith("==") && LINE.exec(line) || [];
    if (pid === undefined) return;
    const process = this.#processes.get(Number(pid)) ?? {};
    this.#processes.set(Number(pid), process);
    const [, address, rest] = FRAME.exec(text) ?? [];
    if (address === undefined) {
      this.#close(process);
      if (!text.startsWith(" ")) process.heading = text;
      return;
    }
    if (process.heading && !NO_ERROR.test(process.heading)) {
      process.open = reportFor(process.heading, Number(pid));
    }
    process.heading = undefined;
    const frames = process.open?.frames;
    if (frames && frames.length < MOST_FRAMES) frames.push(parseValgrindFrame(address, rest!));
  }

  end(): void {
    for (const { last, open } of this.#processes.values()) {
      if (last) this.emit(last);
      if (open) this.emit({ ...open, isCutOff: true });
    }
  }

  #close(process: Process): void {
    const { open, last } = process;
    if (!open) return;
    // A wild access is reported as an error, and again as the signal that it raises.
    const isSameFault = !open.isSurvived && last?.frames[0]?.address === open.frames[0]?.address;
    if (isSameFault) open.message = last?.cause;
    else if (last) this.emit(last);
    process.last = open;
    process.open = undefined;
  }
}

function reportFor(heading: string, pid: number): Report {
  const report = { writer: "valgrind", pid, frames: [] } satisfies Partial<Report>;
  const signal = Number(
    /^Process terminating with default action of signal (\d+)/.exec(heading)?.[1],
  );
  if (signal) return { ...report, signal, cause: describeSignal(signal) };
  const fault = heading.includes("definitely lost")
    ? "memory definitely lost"
    : heading.replace(/ of size \d.*|\(0x.*| at (address )?0x.*|: -?\d+$/, "").replace(
      /#\d+/g,
      "#N",
    );
  return { ...report, cause: `Valgrind: ${fault}`, isSurvived: true };
}
