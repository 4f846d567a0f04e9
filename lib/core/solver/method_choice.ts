import { List } from "../collections/list.ts";
import { int } from "../memory.ts";
import { Cost } from "./costs.ts";
import { MOST_LIMITS } from "./dense/limits.ts";
import { Constraint } from "./records.ts";

/** The dense method is tried once the sparse one costs this many times its estimate. */
const LEAST_GAIN: number = 2;

/**
 * Picks the cheaper method, from the work that each has counted and never from a clock. A stretch
 * of solves lasts until it has cost as much as a change of method, so that wrong choices waste only
 * a fixed share of a run.
 */
export class MethodChoice {
  readonly constraints: List<Constraint> = new List<Constraint>();
  /** How many variables have started in this stretch. */
  startCount: number = 0;
  /** The mean cost of a solve for each variable, in the latest stretch of the sparse method. */
  private sparseCost: number = 0;
  private startCost: number = 0;
  /** What the dense method would have cost for a solve, as this stretch began. */
  private formerEstimate: number = 0;
  /** In this stretch. It is negative before the first solve of a method, which starts from nothing. */
  private solveCount: int = 0;
  /** How many times as long a stretch lasts. It doubles each time that the dense method loses. */
  private patience: number = 1;

  /**
   * To be called after each solve. Returns whether to change to the other method.
   * @param cost Of all solves so far.
   */
  isTimeToSwitch(isDense: boolean, cost: number, variableCount: int): boolean {
    if (++this.solveCount === 0) this.startCost = cost;
    const size: number = variableCount + this.constraints.length;
    const switchCost = Cost.LeastSwitch + Cost.Switch * size;
    if (cost - this.startCost <= this.patience * switchCost) return false;
    const meanCost = (cost - this.startCost) / this.solveCount;
    const startsPerSolve = this.startCount / this.solveCount;
    this.startCost = cost;
    this.solveCount = 0;
    this.startCount = 0;
    if (!isDense) {
      this.sparseCost = meanCost / (variableCount + 1);
      // A crowd that has just thinned out looks cheaper than it was in this stretch.
      const estimate = this.estimateDenseCost(variableCount);
      const higher = Math.max(estimate, this.formerEstimate);
      this.formerEstimate = estimate;
      return meanCost > LEAST_GAIN * (higher + 2 * Cost.HandOver * startsPerSolve);
    }
    if (meanCost > this.sparseCost * (variableCount + 1)) this.noteLoss();
    else this.patience = 1;
    return this.patience !== 1;
  }

  noteSwitch(): void {
    this.solveCount = -1;
  }

  /** The dense method was the dearer, or could not take the variables. */
  noteLoss(): void {
    this.patience *= 2;
  }

  private estimateDenseCost(variableCount: number): number {
    let usedCount: number = 0, fullCount: number = 0;
    for (let index = 0; index < this.constraints.length; index++) {
      const constraint = this.constraints.at(index);
      if (constraint.isInUse) usedCount++;
      if (constraint.memberCount !== 0) fullCount++;
    }
    if (usedCount >= MOST_LIMITS) return Infinity;
    // An end changes half of the steps, each of which reads a row.
    const rowCells = Math.min(fullCount / 2, 4 * variableCount / (fullCount + 1));
    return fullCount / 2 * (Cost.Step + Cost.Cell * rowCells) + Cost.Cell * usedCount / 2;
  }
}
