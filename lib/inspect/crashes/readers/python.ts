/** Reads what Python's faulthandler and `Py_FatalError` print. */

import { diedOf, type Emit, type Report, SIGABRT, signalInWords } from "../crash.ts";
import { AnnouncedStacks } from "../mixed/announced_stacks.ts";
import { StackReader } from "./stack_reader.ts";

const HEADING = "Fatal Python error:";
const SIGNAL = /Segmentation fault|Aborted|Bus error|Illegal instruction|Floating.point exception/g;
const THREAD =
  /^(Current thread|Thread|Stack) (?:0x[\da-f]+ (?:\[.*\] )?)?\(most recent call first\):$/;
const FRAME = /^ {2}File "([^"]*)", line (\d+|\?\?\?) in (\S+)$/;
/** Python writes a line in many pieces, and those of another process may come between them. */
const TORN_LINE =
  / {2}File (?!"[^"]*", line \d+(, in \S+)?$)|^"?, line |(?<!C stack trace \()most recent call first/;

export class PythonReader extends StackReader {
  static readonly CLUE = /Fatal Python/;

  readonly #stacks: AnnouncedStacks;
  /** Each heading is followed by an empty line, which thus ends no stack. */
  #emptyLinesDue = 0;
  #hasTornLines = false;

  constructor(emit: Emit) {
    super();
    this.#stacks = new AnnouncedStacks((report) =>
      emit(this.#hasTornLines && report.frames.length === 0 ? { ...report, isMixed: true } : report)
    );
  }

  protected take(line: string): boolean {
    if (line.includes(HEADING)) return this.#announce(line);
    if (!this.isReading) return false;
    const thread = THREAD.exec(line)?.[1];
    const [, file, lineNumber, name] = FRAME.exec(line) ?? [];
    if (thread === "Thread") this.#stacks.open(undefined);
    else if (thread) this.#stacks.openAnnounced();
    else if (name) this.#stacks.add({ name, place: `${file}:${lineNumber}`, kind: "script" });
    else if (TORN_LINE.test(line)) {
      this.#hasTornLines = true;
      this.#stacks.tear();
    } else {
      if (line === "" && this.#emptyLinesDue > 0) this.#emptyLinesDue--;
      else if (line === "" && this.#stacks.openCount === 1) this.#stacks.end();
      return false;
    }
    return true;
  }

  end(): void {
    this.#stacks.endAll();
    this.#emptyLinesDue = 0;
    this.#hasTornLines = false;
  }

  #announce(line: string): boolean {
    const [, ...texts] = line.split(HEADING), signals = line.match(SIGNAL) ?? [];
    for (const [index, text] of texts.entries()) {
      const signal = signalInWords(signals[index] ?? signals[0] ?? "");
      // Any other fatal error ends in `abort`.
      const report: Report = signal || text.trim()
        ? diedOf("language", signal ?? SIGABRT)
        : { writer: "language", cause: "a fatal Python error, cut off", frames: [] };
      this.#stacks.announce(signal ? report : { ...report, message: text.trim() });
      this.#emptyLinesDue++;
    }
    return true;
  }
}
