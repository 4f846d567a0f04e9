import { grown } from "../base/arrays.ts";
import { IntQueue } from "../base/int_queue.ts";
import { HeapIndex, MinHeap } from "../base/min_heap.ts";

/** When each variable will be done. Work is counted so that a variable does `level` a second. */
export class Deadlines {
  now = 0;
  /** Shared with the bundles' heaps: a variable is in one of them or in `dates`. */
  readonly index: HeapIndex = new HeapIndex();
  readonly dates: MinHeap = new MinHeap(this.index);
  /** Variables whose level has changed since they were last timed. */
  readonly changed: IntQueue = new IntQueue();

  #workLeft = new Float64Array(64);
  #countedAt = new Float64Array(64);
  #timedLevels = new Float64Array(64);
  #isChanged = new Uint8Array(64);

  /** Gives a variable its work. It stands still until it is timed. */
  assign(variable: number, work: number): void {
    if (variable >= this.#workLeft.length) this.#grow(2 * variable);
    this.#workLeft[variable] = work;
    this.#timedLevels[variable] = 0;
  }

  addWork(variable: number, work: number): void {
    this.#workLeft[variable]! += work;
  }

  workLeft(variable: number): number {
    const elapsed = this.now - this.#countedAt[variable]!;
    return this.#workLeft[variable]! - this.#timedLevels[variable]! * elapsed;
  }

  noteChange(variable: number): void {
    if (this.#isChanged[variable] === 1) return;
    this.#isChanged[variable] = 1;
    this.changed.push(variable);
  }

  takeChanged(): number {
    const variable = this.changed.shift();
    this.#isChanged[variable] = 0;
    return variable;
  }

  /** Counts the work done so far, and goes on at `level`. Returns whether that is a change. */
  setPace(variable: number, level: number): boolean {
    if (level === this.#timedLevels[variable]) return false;
    this.#workLeft[variable] = this.workLeft(variable);
    this.#countedAt[variable] = this.now;
    this.#timedLevels[variable] = level;
    return true;
  }

  /** Dates the moment when the variable will have done `extraWork` more than its own. */
  schedule(variable: number, extraWork: number): void {
    const seconds = (this.#workLeft[variable]! + extraWork) / this.#timedLevels[variable]!;
    this.dates.set(variable, this.#countedAt[variable]! + seconds);
  }

  #grow(length: number): void {
    this.#workLeft = grown(this.#workLeft, length);
    this.#countedAt = grown(this.#countedAt, length);
    this.#timedLevels = grown(this.#timedLevels, length);
    this.#isChanged = grown(this.#isChanged, length);
  }
}
