import { Heap } from "../collections/heap.ts";
import { FlowGroup, Variable } from "./records.ts";

/** A clock is set back once it would cost dates this factor of their precision. */
const OLDEST_CLOCK: number = 16;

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

  /** Dates the ends of the variables and groups whose level has changed. */
  retime(): void {
    for (let variable = this.firstChanged; variable !== null; variable = variable!.nextChanged) {
      variable.isChanged = false;
      if (!variable.isStarted || variable.isGrouped) continue;
      const group = variable.standsFor;
      if (group !== null) this.reschedule(group);
      else if (this.setPace(variable)) this.schedule(variable, 0);
    }
    this.firstChanged = null;
  }

  /** Counts the work done so far, and goes on at its level. Returns whether that is a change. */
  private setPace(variable: Variable): boolean {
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

  /** A clock stands for variables that share a level. Its work left is minus its reading. */
  startClock(clock: Variable, level: number): void {
    clock.level = level;
    this.assign(clock, 0);
    this.setPace(clock);
  }

  stopClock(clock: Variable): void {
    clock.level = 0;
    this.dates.delete(clock);
  }

  /** Lets a clock go on at its level. Returns what to add to its members' keys, which is mostly 0. */
  adjustClock(clock: Variable): number {
    this.setPace(clock);
    const reading = -this.workLeft(clock);
    if (reading <= OLDEST_CLOCK * clock.level * this.now) return 0;
    clock.workLeft += reading;
    return -reading;
  }

  /** Times a variable by a group's clock from now on. */
  enterGroup(group: FlowGroup, member: Variable): void {
    this.dates.delete(member);
    group.members.set(member, this.workLeft(member) - this.workLeft(group.variable));
    this.noteChange(group.variable);
  }

  /** Undoes `enterGroup`. The member stands still until it is timed. */
  leaveGroup(group: FlowGroup, member: Variable): void {
    const members = group.members, wasFirst = members.first === member;
    this.assign(member, this.workLeftIn(group, member));
    members.delete(member);
    if (members.size === 0) this.stopClock(group.variable);
    else if (wasFirst) this.schedule(group.variable, members.firstKey);
  }

  workLeftIn(group: FlowGroup, member: Variable): number {
    return group.members.keyOf(member) + this.workLeft(group.variable);
  }

  /** Dates the end of a group's first member, after a change of level or of members. */
  private reschedule(group: FlowGroup): void {
    const shift = this.adjustClock(group.variable);
    if (shift !== 0) group.members.addToEveryKey(shift);
    this.schedule(group.variable, group.members.firstKey);
  }
}
