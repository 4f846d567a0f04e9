/**
 * Sorts out numbered frames that several processes print at once.
 *
 * Frame N goes on a stack that has N frames. If all such stacks are equal so far, the choice changes
 * no stack. If they differ, the frame's address may decide. Failing that, they all end there.
 */

import { type Emit, MOST_FRAMES, type Report } from "../crash.ts";
import type { BacktraceFrame } from "../frame.ts";
import { instructionKey, Neighbours } from "./addresses.ts";

interface Stack {
  readonly report: Report;
  /** Equal for stacks with the same cause and frames. */
  path: number;
  /** It may have taken the frames of an equal stack, and so be another process's. */
  isSwapped?: boolean;
  lastAddress?: string;
}

/** Stacks that have the same path. */
interface Equals {
  readonly stacks: Set<Stack>;
  isSwapped?: boolean;
}

/** The stacks that wait for the frame of one number. */
interface Level {
  readonly paths: Map<number, Equals>;
  readonly neighbours: Neighbours<Stack>;
}

/** The path of every stack whose further frames are in doubt. */
const LOST = -1;
/** Among more processes, an address would too often lie next to another's by chance. */
const MOST_NEIGHBOURS = 32;

export class NumberedStacks {
  #stacks: Stack[] = [];
  readonly #levels = new Map<number, Level>();
  readonly #paths = new Map<string, number>();
  #openCount = 0;
  /** The addresses of the first frames. One that comes twice shows that none is random. */
  readonly #firstAddresses = new Set<string | undefined>();
  #areAddressesRandom = true;

  constructor(readonly emit: Emit) {}

  /** Of those that overlap, whether over or not. */
  get stackCount(): number {
    return this.#stacks.length;
  }

  open(report: Report): void {
    const stack = { report, path: this.#pathOf(report.cause) };
    this.#stacks.push(stack);
    this.#openCount++;
    this.#wait(stack, 0);
  }

  /** `isLast` says that no frame follows this one on its stack. */
  add(number: number, frame: BacktraceFrame, isLast = false): void {
    const level = this.#levels.get(number);
    if (!level?.paths.size) return;
    if (number === 0) {
      if (this.#firstAddresses.has(frame.address)) this.#areAddressesRandom = false;
      this.#firstAddresses.add(frame.address);
    }
    const stack = this.#choose(level, frame);
    if (stack.path !== LOST) {
      if (number < MOST_FRAMES) stack.report.frames.push(frame);
      stack.path = this.#pathOf(`${stack.path} ${instructionKey(frame)}`);
    }
    stack.lastAddress = frame.address;
    if (!isLast) this.#wait(stack, number + 1);
  }

  /** One stack, whichever it is, is over. */
  close(): void {
    if (--this.#openCount <= 0) this.end();
  }

  end(): void {
    for (const { paths } of this.#levels.values()) {
      for (const equals of paths.values()) markSwapped(equals);
    }
    const swapped = this.#stacks.filter(({ isSwapped }) => isSwapped);
    const reports = swapped.map(({ report }) => report);
    if (new Set(reports.map(({ frames }) => frames.map(instructionKey).join())).size > 1) {
      const isOneHost = new Set(reports.map(({ host }) => host)).size === 1;
      for (const report of reports) {
        report.pid = undefined;
        if (!isOneHost) report.host = undefined;
      }
    }
    for (const { report } of this.#stacks) this.emit(report);
    this.#stacks = [];
    this.#openCount = 0;
    this.#levels.clear();
    this.#paths.clear();
    this.#firstAddresses.clear();
  }

  /** Takes the stack that the frame goes on out of its level. */
  #choose({ paths, neighbours }: Level, { address }: BacktraceFrame): Stack {
    const canTell = this.#areAddressesRandom && this.#openCount <= MOST_NEIGHBOURS;
    const near = canTell ? neighbours.only(address) : undefined;
    if (!near && paths.size > 1) loseAll(paths);
    const equals = near ? paths.get(near.path)! : paths.values().next().value!;
    const stack = near ?? equals.stacks.values().next().value!;
    equals.isSwapped ||= !near && equals.stacks.size > 1 && stack.path !== LOST;
    stack.isSwapped ||= equals.isSwapped;
    equals.stacks.delete(stack);
    if (equals.stacks.size === 0) paths.delete(stack.path);
    neighbours.delete(stack.lastAddress, stack);
    return stack;
  }

  #wait(stack: Stack, number: number): void {
    const level: Level = this.#levels.get(number) ??
      { paths: new Map(), neighbours: new Neighbours() };
    this.#levels.set(number, level);
    const equals = level.paths.get(stack.path) ?? { stacks: new Set() };
    level.paths.set(stack.path, equals);
    equals.stacks.add(stack);
    level.neighbours.add(stack.lastAddress, stack);
  }

  #pathOf(key: string): number {
    if (!this.#paths.has(key)) this.#paths.set(key, this.#paths.size);
    return this.#paths.get(key)!;
  }
}

/** A stack that stays behind in a swap is as doubtful as the one that goes on. */
function markSwapped({ stacks, isSwapped }: Equals): void {
  for (const stack of stacks) stack.isSwapped ||= isSwapped;
}

function loseAll(paths: Map<number, Equals>): void {
  const lost = paths.get(LOST) ?? { stacks: new Set() };
  paths.delete(LOST);
  for (const equals of paths.values()) {
    markSwapped(equals);
    for (const stack of equals.stacks) {
      stack.path = LOST;
      stack.report.isMixed = true;
      lost.stacks.add(stack);
    }
  }
  paths.clear();
  paths.set(LOST, lost);
}
