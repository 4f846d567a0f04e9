/** Reads the reports of gfortran's runtime: fatal signals, runtime errors and `error stop`. */

import { diedOf, type Emit, MOST_FRAMES, type Report, signalNumber } from "../crash.ts";
import type { BacktraceFrame } from "../frame.ts";
import { instructionKey } from "../mixed/addresses.ts";
import { NumberedStacks } from "../mixed/numbered_stacks.ts";
import { StackReader } from "./stack_reader.ts";

/** gdb has the same words, with a comma after them. */
const SIGNAL = /Program received signal SIG([A-Z]+): /g;
const ERROR =
  /^(?:Fortran runtime error: |Operating system error: |ERROR STOP\b|(?:In file .*: )?Error allocating \d)/;
const WHERE = /^At line (\d+) of file (\S+)/;
const FRAME = /^#(\d+) {2}(0x[\da-f]+) in (\S+)$/i;
const PLACE = /^\s+at (\S.*:\d+)$/;
const RUNTIME_ERROR_STATUS = 2;

export class GfortranReader extends StackReader {
  static readonly CLUE =
    /Program received |^(At line |Fortran |Operating |ERROR STOP|In file |Error alloc)/;

  readonly #stacks: NumberedStacks;
  /** A frame's place follows it on a line of its own. These frames wait for theirs. */
  #unplaced: BacktraceFrame[] = [];
  #placesDue = 0;
  #named: BacktraceFrame[] = [];
  /** Of each instruction whose place came while no other waited for one. */
  readonly #places = new Map<string, string>();
  /** The place that precedes a runtime error. */
  #where: string | undefined;

  constructor(emit: Emit) {
    super();
    this.#stacks = new NumberedStacks(emit);
  }

  protected take(line: string): boolean {
    if (line.startsWith("At line ")) this.#where = WHERE.exec(line)?.slice(1).reverse().join(":");
    const reports = this.#headings(line);
    for (const report of reports) this.#stacks.open(report);
    if (reports.length > 0 || !this.isReading) return reports.length > 0;

    const [, number, address, name] = FRAME.exec(line) ?? [];
    if (address !== undefined) this.#addFrame(Number(number), address, name!);
    const place = PLACE.exec(line)?.[1];
    if (place !== undefined) this.#addPlace(place);
    return address !== undefined || place !== undefined || line.includes("Backtrace");
  }

  end(): void {
    for (const frame of this.#named) frame.place = this.#places.get(instructionKey(frame));
    this.#named = [];
    this.#places.clear();
    this.#stacks.end();
  }

  #headings(line: string): Report[] {
    if (line.includes("Program received signal ")) {
      return Array.from(line.matchAll(SIGNAL), ([, name]) => signalNumber(name!))
        .flatMap((signal) => signal ? diedOf("language", signal) : []);
    }
    if (!ERROR.test(line)) return [];
    const message = this.#where ? `${line}, at ${this.#where}` : line;
    this.#where = undefined;
    const isStop = line.startsWith("ERROR STOP");
    return [{
      writer: "language",
      cause: isStop ? "Fortran error stop" : "Fortran runtime error",
      status: line.startsWith("Fortran")
        ? RUNTIME_ERROR_STATUS
        : Number(/^ERROR STOP (\d+)$/.exec(line)?.[1] ?? 1),
      frames: [],
      message,
    }];
  }

  #addFrame(number: number, address: string, name: string): void {
    // Alone, a process has said all of a frame by its next. The last place of another may be late.
    const isAlone = this.#stacks.stackCount <= 1 && this.#unplaced[0]?.name !== "main";
    if (isAlone) this.#placesDue = 0;
    if (this.#placesDue === 0) this.#unplaced = [];
    const frame = name === "???" ? { address, pageOffset: address.slice(-3) } : { name, address };
    if (name !== "???") {
      const [first] = this.#unplaced;
      if (!first || instructionKey(first) !== instructionKey(frame)) this.#unplaced.push(frame);
      if (number < MOST_FRAMES) this.#named.push(frame);
      this.#placesDue++;
    }
    const isLast = name === "main" || /^0xf{16}$/.test(address);
    this.#stacks.add(number, frame, isLast);
    if (isLast) this.#stacks.close();
  }

  #addPlace(place: string): void {
    // Line 0 is that of a frame without a name.
    if (this.#placesDue === 0 || place.endsWith(":0")) return;
    this.#placesDue--;
    if (this.#unplaced.length === 1) this.#places.set(instructionKey(this.#unplaced[0]!), place);
  }
}
