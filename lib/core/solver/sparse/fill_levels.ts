import { int } from "../../memory.ts";
import { Cells } from "./cells.ts";
import { Constraints, NEAR_TIE } from "./constraints.ts";
import { Constraint, STALE } from "../records.ts";
import { areTied } from "../ties.ts";

/** A running load is set right after it has served this many times. */
const MOST_SHORTCUTS: int = 32;
/** A running load is too coarse for members that take less than this share of the capacity. */
const LEAST_MEMBER_SHARE: number = 1e-3;
/** Or for what is left of a load of more than this many times the capacity. */
const MOST_SHORTCUT_LOAD: number = 4;
/** A load that is this many margins from the capacity has jumped there, and not drifted. */
const MOST_DRIFT: number = 3;

/**
 * Finds the level at which a constraint fills if its members rise to their bounds and the other
 * variables stop where they are.
 */
export class FillLevels {
  /** How many elements have been read. */
  touchCount: number = 0;

  constructor(private readonly constraints: Constraints, private readonly cells: Cells) {}

  /** Sets the `fillLevel` of a dirty constraint. */
  find(constraint: Constraint, tie: number): void {
    const aim = this.aimOf(constraint);
    const mayCutShort = constraint.memberCount !== 0 && constraint.fillLevel === STALE &&
      constraint.shortcutCount++ < MOST_SHORTCUTS;
    if (!mayCutShort || !this.findFromMembers(constraint, aim)) {
      this.findFromAll(constraint, aim, tie);
    }
    constraint.alarm = -Infinity;
  }

  /**
   * The load to fill a constraint to. One that has drifted out of its margin will likely go on, so
   * it starts on the other side of its capacity: it lasts longer, and is right on average.
   */
  private aimOf(constraint: Constraint): number {
    const capacity = constraint.capacity, margin = this.constraints.marginWidth * capacity;
    const drift = Math.abs(constraint.load - capacity);
    if (drift < margin || drift >= MOST_DRIFT * margin || !constraint.hasOwnLevel) return capacity;
    // It drifts by a member at a time, and the step that leaves the margin takes no time.
    const lead = Math.max(0, margin - capacity / constraint.memberCount) / 2;
    return constraint.load < capacity ? capacity + lead : capacity - lead;
  }

  /**
   * Most changes leave the members as they are, and these share what the others leave.
   * Returns false if that may not be so.
   */
  private findFromMembers(constraint: Constraint, aim: number): boolean {
    const members = constraint.looseMembers, group = constraint.group;
    let sum: number = group === null ? 0 : this.cells.find(group, constraint)!.element.coefficient;
    let load: number = group === null ? 0 : sum * group.variable.level;
    let lowestBound: number = Infinity;
    for (let index = 0; index < members.length; index++) {
      const element = members.at(index), member = element.variable;
      sum += element.coefficient;
      load += element.coefficient * member.level;
      if (member.boundLevel < lowestBound) lowestBound = member.boundLevel;
    }
    this.touchCount += members.length;
    const room = aim - constraint.load + load, level = room / sum;
    const isSure = level < lowestBound && room > LEAST_MEMBER_SHARE * constraint.capacity &&
      this.constraints.isAboveOthers(constraint, level) &&
      !areTied(level, constraint.level, NEAR_TIE);
    if (isSure) constraint.fillLevel = level;
    return isSure;
  }

  /**
   * The load is concave in the level, so Newton's method reaches it from below after the first
   * step, and that one is usually enough.
   */
  private findFromAll(constraint: Constraint, aim: number, tie: number): void {
    const elements = constraint.elements;
    // What is left of the error is then small beside the margin, and shows in the running load.
    const leeway: number = constraint.hasOwnLevel ? 1 + this.constraints.marginWidth : 1;
    let isBelow = constraint.memberCount === 0;
    let guess: number = isBelow ? 0 : constraint.level;
    for (;; isBelow = true) {
      let load: number = 0,
        stoppedLoad: number = 0,
        risingSum: number = 0,
        highestOther: number = 0;
      let highestStopped: number = 0, lowestRising: number = Infinity;
      for (let index = 0; index < elements.length; index++) {
        const element = elements.at(index), variable = element.variable, cell = element.cell;
        const coefficient = element.coefficient;
        let limit = variable.level;
        if (cell !== null) this.cells.watch(variable.standsFor!, cell);
        if (
          cell === null
            ? variable.bottleneck === constraint
            : variable.standsFor === constraint.group
        ) {
          limit = variable.boundLevel;
        } else if (limit > highestOther) highestOther = limit;
        load += coefficient * variable.level;
        if (limit > guess) {
          risingSum += coefficient;
          if (limit < lowestRising) lowestRising = limit;
        } else {
          stoppedLoad += coefficient * limit;
          if (limit > highestStopped) highestStopped = limit;
        }
      }
      this.touchCount += elements.length;
      const level: number = risingSum === 0 ? Infinity : (aim - stoppedLoad) / risingSum;
      if (level <= lowestRising * leeway && (isBelow || level * (leeway + tie) >= highestStopped)) {
        constraint.load = load;
        constraint.shortcutCount = load > MOST_SHORTCUT_LOAD * constraint.capacity
          ? MOST_SHORTCUTS
          : 0;
        constraint.highestOther = highestOther;
        constraint.fillLevel = isBelow && guess > level ? guess : level;
        return;
      }
      guess = level > 0 ? level : 0;
    }
  }
}
