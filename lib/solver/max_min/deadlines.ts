import { IntQueue, MinHeap } from "../../base/mod.ts";
import { type Rows, Variable, VariableFlag, VariableReal } from "./rows.ts";

/** When each variable will be done. */
export class Deadlines {
  now = 0;
  /** A started variable is here or in its bundle's heap. */
  readonly dates: MinHeap;
  /** Variables whose level has changed since they were last timed. */
  readonly changed: IntQueue = new IntQueue();
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#rows = rows;
    this.dates = new MinHeap(rows.heapIndex);
  }

  /** Gives a variable its work. It stands still until it is timed. */
  assign(variable: number, work: number): void {
    const { reals } = this.#rows;
    reals[(variable >> 1) + VariableReal.WorkLeft] = work;
    reals[(variable >> 1) + VariableReal.TimedLevel] = 0;
  }

  addWork(variable: number, work: number): void {
    this.#rows.reals[(variable >> 1) + VariableReal.WorkLeft]! += work;
  }

  workLeft(variable: number): number {
    const { reals } = this.#rows, at = variable >> 1;
    const elapsed = this.now - reals[at + VariableReal.CountedAt]!;
    return reals[at + VariableReal.WorkLeft]! - reals[at + VariableReal.TimedLevel]! * elapsed;
  }

  noteChange(variable: number): void {
    const { ints } = this.#rows, flags = ints[variable + Variable.Flags]!;
    if ((flags & VariableFlag.Changed) !== 0) return;
    ints[variable + Variable.Flags] = flags | VariableFlag.Changed;
    this.changed.push(variable);
  }

  /** Counts the work done so far, and goes on at its level. Returns whether that is a change. */
  setPace(variable: number): boolean {
    const { reals } = this.#rows, at = variable >> 1, level = reals[at + VariableReal.Level]!;
    if (level === reals[at + VariableReal.TimedLevel]) return false;
    reals[at + VariableReal.WorkLeft] = this.workLeft(variable);
    reals[at + VariableReal.CountedAt] = this.now;
    reals[at + VariableReal.TimedLevel] = level;
    return true;
  }

  /** Dates the moment when the variable will have done `extraWork` more than its own. */
  schedule(variable: number, extraWork: number): void {
    const { reals } = this.#rows, at = variable >> 1;
    const work = reals[at + VariableReal.WorkLeft]! + extraWork;
    const seconds = work / reals[at + VariableReal.TimedLevel]!;
    this.dates.set(variable, reals[at + VariableReal.CountedAt]! + seconds);
  }
}
