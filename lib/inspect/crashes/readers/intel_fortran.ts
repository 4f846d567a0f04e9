/** Reads the tracebacks of Intel Fortran's runtime. */

import { diedOf, type Emit, type Report, signalNumber, SIGTERM } from "../crash.ts";
import type { BacktraceFrame } from "../frame.ts";
import { isRandom } from "../mixed/addresses.ts";
import { AnnouncedStacks } from "../mixed/announced_stacks.ts";
import { belowHandler, isSystem } from "../top_frames.ts";
import { StackReader } from "./stack_reader.ts";

const HEADING = /forrtl: (severe|error|warning|info) \((\d+)\): (.*)$/;
const COLUMNS = /^Image +PC +Routine +Line +Source/;
const FRAME = /^(\S+) +([\dA-F]{8,16}) +(\S+) +(\d+|Unknown) +(\S+)$/;
/** The errors that come from a signal, and do not name it. */
const SIGNALS = new Map([
  ...[65, 71, 72, 73, 74, 75].map((error) => [error, "FPE"] as const),
  [76, "ABRT"],
  [79, "QUIT"],
  [168, "ILL"],
]);

export class IntelFortranReader extends StackReader {
  static readonly CLUE = /forrtl: /;

  readonly #stacks: AnnouncedStacks;

  constructor(emit: Emit) {
    super();
    this.#stacks = new AnnouncedStacks((report) => {
      // A warning has a traceback too, and the program goes on.
      if (!report.isSurvived) emit({ ...report, frames: ownFrames(report) });
    });
  }

  protected take(line: string): boolean {
    const heading = line.includes("forrtl: ") ? HEADING.exec(line) : null;
    if (heading) this.#stacks.announce(reportFor(heading));
    else if (!this.isReading) return false;
    else if (COLUMNS.test(line)) this.#stacks.openAnnounced();
    else {
      const frame = parseFrame(line);
      if (frame) this.#stacks.add(frame);
      return frame !== undefined;
    }
    return true;
  }

  end(): void {
    this.#stacks.endAll();
  }
}

function reportFor([, level, number, message = ""]: RegExpExecArray): Report {
  const error = Number(number);
  const signal = signalNumber(/\bSIG([A-Z]+)/.exec(message)?.[1] ?? SIGNALS.get(error) ?? "");
  const report: Report = signal
    ? diedOf("language", signal)
    : { writer: "language", cause: `Fortran runtime error ${error}`, frames: [] };
  const isSurvived = level === "warning" || level === "info";
  return { ...report, status: signal === SIGTERM ? 1 : error % 256, message, isSurvived };
}

function parseFrame(line: string): BacktraceFrame | undefined {
  const [, module, digits, name, lineNumber, source] = FRAME.exec(line) ?? [];
  if (digits === undefined) return undefined;
  const address = `0x${BigInt(`0x${digits}`).toString(16)}`;
  return {
    name: name === "Unknown" ? undefined : name,
    place: lineNumber === "Unknown" || lineNumber === "0" ? undefined : `${source}:${lineNumber}`,
    module,
    address,
    offset: isRandom(address) ? undefined : address,
    pageOffset: address.slice(-3),
  };
}

/** The runtime is linked into the program, where its handler may have no name. */
function ownFrames({ signal, frames, isMixed }: Report): BacktraceFrame[] {
  if (isMixed && frames.every(({ name }) => name === undefined)) return [];
  const trampoline = frames.findIndex(({ module = "" }) => /^lib(c|pthread)[.-]/.test(module));
  if (!signal || trampoline < 0 || frames[trampoline]!.name !== undefined) return frames;
  return belowHandler(frames, (frame) => frame.name === undefined || isSystem(frame));
}
