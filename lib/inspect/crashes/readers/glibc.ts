/** Reads what the C and C++ libraries say as they abort. Before 2.26, glibc added a stack. */

import { diedOf, type Emit, type Report, SIGABRT } from "../crash.ts";
import { parseBareFrame } from "../frame.ts";
import { AnnouncedStacks } from "../mixed/announced_stacks.ts";
import { StackReader } from "./stack_reader.ts";

/** The first group that matches is the complaint. */
const COMPLAINT = new RegExp(
  [
    /\*\*\* Error in `.*?': (.*?)(?:: 0x[\da-f]+)? \*\*\*$/,
    /\*\*\* glibc detected \*\*\* \S+ (.*?)(?:: 0x[\da-f]+)? \*\*\*$/,
    /\*\*\* ((?:stack smashing|buffer overflow) detected|longjmp causes [\w ]+) \*\*\*/,
    /((?:free|[mr]e?alloc|malloc_consolidate|m(?:un|re)map_chunk|tcache_thread_shutdown)\(\): (?:invalid|double|corrupted|unaligned|too many|memory corr|mismatching|\w+ double linked).*)/,
    /(double free or corruption \(.*|corrupted (?:size vs\. prev_size|double-linked list).*)/,
    /(invalid fastbin entry \(free\)|Fatal glibc error: .*)/,
    /(terminate called (?:after throwing an instance of .*|without an active exception))/,
  ].map(({ source }) => source).join("|"),
);
const ASSERTION = /^(?:\S+: )?(\S+:\d+): (.*?): (Assertion [`'].*' failed)\.$/;

export class GlibcReader extends StackReader {
  static readonly CLUE =
    /\(\): |\*\*\* |corrupt|fastbin|glibc|terminate called|' failed\.$|=== Backtrace:/;

  readonly #stacks: AnnouncedStacks;

  constructor(readonly emit: Emit) {
    super();
    this.#stacks = new AnnouncedStacks(emit);
  }

  protected take(line: string): boolean {
    if (GlibcReader.CLUE.test(line) && this.#takeComplaint(line)) return true;
    if (line.startsWith("======= Backtrace:")) {
      if (!this.#stacks.isWaiting) this.#stacks.announce(aborted());
      this.#stacks.openAnnounced();
      return true;
    }
    if (!this.isReading) return false;
    if (line.startsWith("======= Memory map:") && this.#stacks.openCount === 1) this.#stacks.end();
    const frame = parseBareFrame(line);
    if (frame) this.#stacks.add(frame);
    return frame !== undefined;
  }

  end(): void {
    this.#stacks.endAll();
  }

  #takeComplaint(line: string): boolean {
    const [, place, name, assertion] = ASSERTION.exec(line) ?? [];
    if (assertion) this.emit({ ...aborted(assertion), frames: [{ name, place }] });
    const message = assertion ? undefined : COMPLAINT.exec(line)?.slice(1).find(Boolean);
    if (message === undefined) return false;
    if (line.includes("*** ")) this.#stacks.announce(aborted(message));
    else this.emit(aborted(message));
    return true;
  }
}

function aborted(message?: string): Report {
  return { ...diedOf("glibc", SIGABRT), message };
}
