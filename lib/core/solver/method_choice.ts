import { List } from "../collections/list.ts";
import { int } from "../memory.ts";
import { MOST_LIMITS } from "./dense/load_matrix.ts";
import { Constraint } from "./records.ts";

/** What a change of method costs for each variable and constraint, and at least. */
const SWITCH_COST: number = 400;
const LEAST_SWITCH_COST: number = 50_000;
/** The dense method is tried once the sparse one costs this many times its estimate. */
const LEAST_GAIN: number = 2;

/**
 * Picks the cheaper method, from the work that each has counted and never from a clock. Costs are
 * in entries of the dense method's matrix. A stretch of solves lasts until it has cost as much as a
 * change of method, so that wrong choices waste only a fixed share of a run.
 */
export class MethodChoice {
  readonly constraints: List<Constraint> = new List<Constraint>();
  /** The mean cost of a solve in the latest stretch of the sparse method. */
  private sparseCost: number = 0;
  private startCost: number = 0;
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
    const switchCost = LEAST_SWITCH_COST + SWITCH_COST * (variableCount + this.constraints.length);
    if (cost - this.startCost <= this.patience * switchCost) return false;
    const meanCost = (cost - this.startCost) / this.solveCount;
    this.startCost = cost;
    this.solveCount = 0;
    if (!isDense) {
      this.sparseCost = meanCost;
      return meanCost > LEAST_GAIN * this.estimateDenseCost();
    }
    if (meanCost > this.sparseCost) this.noteLoss();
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

  private estimateDenseCost(): number {
    let usedCount: number = 0, fullCount: number = 0;
    for (let index = 0; index < this.constraints.length; index++) {
      const constraint = this.constraints.at(index);
      if (constraint.isInUse) usedCount++;
      if (constraint.memberCount !== 0) fullCount++;
    }
    return usedCount < MOST_LIMITS ? fullCount * fullCount / 2 + 2 * usedCount : Infinity;
  }
}
