import { Heap } from "../collections/heap.ts";
import { Variable } from "./records.ts";

/** When each variable will be done. */
export class Deadlines {
  now: number = 0;
  /** A started variable is here or in its group's heap. */
  readonly dates: Heap<Variable> = new Heap<Variable>();
  /** The queue of the variables whose level has changed since they were last timed. */
  firstChanged: Variable | null = null;
  private lastChanged!: Variable;

  /** Gives a variable its work. It stands still until it is timed. */
  assign(variable: Variable, work: number): void {
    variable.workLeft = work;
    variable.timedLevel = 0;
  }

  workLeft(variable: Variable): number {
    return variable.workLeft - variable.timedLevel * (this.now - variable.countedAt);
  }

  noteChange(variable: Variable): void {
    if (variable.isChanged) return;
    variable.isChanged = true;
    variable.nextChanged = null;
    if (this.firstChanged === null) this.firstChanged = variable;
    else this.lastChanged.nextChanged = variable;
    this.lastChanged = variable;
  }

  /** Counts the work done so far, and goes on at its level. Returns whether that is a change. */
  setPace(variable: Variable): boolean {
    if (variable.level === variable.timedLevel) return false;
    variable.workLeft = this.workLeft(variable);
    variable.countedAt = this.now;
    variable.timedLevel = variable.level;
    return true;
  }

  /** Dates the moment when the variable will have done `extraWork` more than its own. */
  schedule(variable: Variable, extraWork: number): void {
    const seconds = (variable.workLeft + extraWork) / variable.timedLevel;
    this.dates.set(variable, variable.countedAt + seconds);
  }
}
