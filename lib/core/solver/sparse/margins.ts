import { List } from "../../collections/list.ts";
import { Constraints } from "./constraints.ts";
import { Deadlines } from "../deadlines.ts";
import { Constraint, Variable } from "../records.ts";

/** The share of its capacity by which a full constraint's load may drift before it is dirty. */
const WIDTH: number = 0.04;
/** A review lets a load or a level be wrong by this share for as long as it likes. */
const LASTING_ERROR: number = 0.0025;
/** Reviews are apart by this share of the variables' mean age. */
const REVIEW_INTERVAL: number = 0.1;
/** Elements read and levels set: what a start or stop may cost and stay exact, and the most saved up. */
const EXACT_WORK_PER_CHANGE: number = 50;
const MOST_SAVED_WORK: number = 1e5;

/**
 * What makes a run approximate. A full constraint gets a margin round its capacity, and ignores the
 * changes that leave its load within it, so that one solve serves many nearby events.
 *
 * The error stays far below the margin's width. A load that keeps drifting crosses the capacity
 * (see `FillLevels`), and one that stops drifting is set right by the next review but one. Rates
 * stay exact for as long as that is cheap, since even a small error may reorder later events.
 */
export class Margins {
  isOn: boolean = false;
  /** When to look for errors that last, or infinity. */
  reviewDate: number = Infinity;
  private readonly given: List<Constraint> = new List<Constraint>();
  private mayBeWrong: boolean = false;
  private solveCountAtReview: number = 0;
  private startedCount: number = 0;
  private startDateSum: number = 0;
  private allowedWork: number = MOST_SAVED_WORK;

  constructor(private readonly constraints: Constraints, private readonly deadlines: Deadlines) {}

  noteStart(variable: Variable): void {
    variable.startedAt = this.deadlines.now;
    this.startDateSum += variable.startedAt;
    this.startedCount++;
    this.noteChange();
  }

  noteStop(variable: Variable): void {
    this.startDateSum = --this.startedCount === 0 ? 0 : this.startDateSum - variable.startedAt;
    this.noteChange();
  }

  /** Chooses the width of the margins that a solve gives, from the work of all before it. */
  prepareSolve(workDone: number): void {
    this.allowedWork = Math.min(this.allowedWork, workDone + MOST_SAVED_WORK);
    this.constraints.marginWidth = workDone > this.allowedWork ? WIDTH : 0;
    if (this.reviewDate <= this.deadlines.now) this.review();
  }

  /** Gives a margin to a constraint that has just been settled. */
  give(constraint: Constraint): void {
    const width = this.constraints.marginWidth;
    // Its members may all have stopped at their bounds, above the capacity.
    if (
      constraint.memberCount === 0 && constraint.load > constraint.capacity * (1 + LASTING_ERROR)
    ) {
      this.constraints.markDirty(constraint, true);
    }
    // A group of tied constraints is cheap as it is, and would not outlast their drifting apart.
    if (!constraint.hasOwnLevel) return;
    constraint.alarm = constraint.capacity * (1 + width);
    constraint.lowAlarm = constraint.capacity * (1 - width);
    if (constraint.marginSolve < 0) this.given.push(constraint);
    constraint.marginSolve = this.constraints.solveCount;
    this.mayBeWrong = true;
  }

  /** Makes dirty the constraints that are wrong, and that no solve has seen since the last review. */
  private review(): void {
    const given = this.given;
    this.reviewDate = Infinity;
    this.mayBeWrong = false;
    for (let index = given.length - 1; index >= 0; index--) {
      const constraint = given.at(index);
      if (!constraint.hasMargin) {
        constraint.marginSolve = -1;
        given.set(index, given.at(given.length - 1));
        given.pop();
      } else if (isWrong(constraint)) {
        this.mayBeWrong = true;
        if (constraint.marginSolve > this.solveCountAtReview) continue;
        this.constraints.markDirty(constraint, true);
      }
    }
    this.solveCountAtReview = this.constraints.solveCount;
  }

  /** To be called after each solve, once the variables are timed. */
  planReview(): void {
    const now = this.deadlines.now, toFirstEnd = this.deadlines.dates.firstKey - now;
    if (toFirstEnd === Infinity) this.reviewDate = Infinity;
    else if (this.mayBeWrong && this.reviewDate === Infinity && this.given.length !== 0) {
      const meanAge = now - this.startDateSum / this.startedCount;
      this.reviewDate = now + REVIEW_INTERVAL * Math.max(toFirstEnd, meanAge);
    }
  }

  private noteChange(): void {
    this.allowedWork += EXACT_WORK_PER_CHANGE;
    this.mayBeWrong = true;
  }
}

function isWrong(constraint: Constraint): boolean {
  return Math.abs(constraint.load / constraint.capacity - 1) > LASTING_ERROR ||
    constraint.highestOther > constraint.level * (1 + LASTING_ERROR);
}
