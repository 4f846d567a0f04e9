/** The ends of running tasks under a `CountdownClock`. */

import { empty, MinHeap, REAL_ZERO } from "../../base/mod.ts";
import type { Clock } from "../../kernel/mod.ts";
import { secondsLeft, type TaskEnds, type Timed } from "../../models/mod.ts";

const MOST_STEPS = 512;
/** Rounding in so few steps takes far less than this share off the time that a task has left. */
const SURELY_LEFT = 1 - 1e-11;

/**
 * Each step takes its share off the fraction that a task has left, and the rounding of that moves
 * ends by 1e-9 s. The steps are kept in a list, and a task takes them only once it may be the next
 * to end, its rate changes, or the list is full.
 */
export class CountedEnds<Task extends Timed> implements TaskEnds<Task> {
  private readonly steps = new Float64Array(MOST_STEPS);
  private stepCount = 0;
  private stepSeconds = REAL_ZERO;
  /** The tasks that end later, by a value of `stepSeconds` before which they cannot end. */
  private readonly far = new MinHeap();
  /** The tasks that take each step as it comes. `firstDate` drops those that are no longer near. */
  private readonly near: Task[] = [];

  /** `tasks` is by id. One ends once it has less than `leastFraction` left, and not before. */
  constructor(
    private readonly clock: Clock,
    private readonly tasks: readonly (Task | undefined)[],
    private readonly leastFraction: number,
  ) {}

  get size(): number {
    return this.far.size + this.near.filter(({ isNear }) => isNear).length;
  }

  setRate(task: Task, rate: number): void {
    this.fractionLeftOf(task);
    task.timedRate = rate;
    task.isNear = false;
    this.far.set(task.id, this.earliestEndOf(task));
  }

  delete(task: Task): void {
    this.far.delete(task.id);
    task.isNear = false;
  }

  fractionLeftOf(task: Task): number {
    const { steps, stepCount } = this, { timedRate } = task;
    let left = task.fractionLeft;
    if (timedRate > 0) {
      for (let step = task.countedAt; step < stepCount; step++) left -= timedRate * steps[step]!;
    }
    task.countedAt = stepCount;
    return task.fractionLeft = Math.max(0, left);
  }

  firstDate(): number {
    const { near } = this;
    let first = this.clock.earliestDate, keptCount = 0;
    for (let index = 0; index < near.length; index++) {
      if (near[index]!.isNear) {
        first = Math.min(first, secondsLeft(near[keptCount++] = near[index]!));
      }
    }
    while (near.length > keptCount) near.pop();
    while (this.mayEndWithin(first)) first = Math.min(first, secondsLeft(this.bringNear()));
    return first;
  }

  finishDue(finish: (task: Task) => void): void {
    while (this.mayEndWithin(0)) this.bringNear();
    const { near } = this;
    for (let index = 0; index < near.length; index++) {
      const task = near[index]!;
      if (task.isNear && task.fractionLeft < this.leastFraction) finish(task);
    }
  }

  setBack(seconds: number): void {
    const { near } = this;
    if (this.far.size + near.length === 0) {
      this.stepCount = this.stepSeconds = 0;
      return;
    }
    this.stepSeconds += this.steps[this.stepCount++] = seconds;
    for (let index = 0; index < near.length; index++) this.fractionLeftOf(near[index]!);
    if (this.stepCount === MOST_STEPS) this.emptySteps();
  }

  private mayEndWithin(seconds: number): boolean {
    const { firstKey } = this.far;
    return firstKey < Infinity && firstKey - this.stepSeconds <= seconds;
  }

  private bringNear(): Task {
    const task = this.tasks[this.far.pop()]!;
    this.near.push(task);
    task.isNear = true;
    this.fractionLeftOf(task);
    return task;
  }

  private earliestEndOf({ fractionLeft, timedRate }: Task): number {
    const share = fractionLeft * SURELY_LEFT - this.leastFraction;
    return this.stepSeconds * SURELY_LEFT + (share > 0 ? share / timedRate : 0);
  }

  private emptySteps(): void {
    const { far, tasks } = this, owing: Task[] = [];
    for (const task of this.near) {
      task.isNear = false;
      far.set(task.id, 0);
    }
    empty(this.near);
    for (let position = 0; position < far.size; position++) {
      const task = tasks[far.idAt(position)]!;
      if (task.countedAt === 0 && owing.push(task) === 4) {
        takeAllSteps(owing.splice(0), this.steps);
      }
    }
    this.stepSeconds = 0;
    for (let position = 0; position < far.size; position++) {
      const task = tasks[far.idAt(position)]!;
      this.fractionLeftOf(task);
      task.countedAt = 0;
      far.rekeyAt(position, this.earliestEndOf(task));
    }
    this.stepCount = 0;
  }
}

/** Takes all steps for four tasks at once, since one task's subtractions wait for each other. */
function takeAllSteps(tasks: readonly Timed[], steps: Float64Array): void {
  const [a, b, c, d] = tasks as [Timed, Timed, Timed, Timed];
  const rateA = a.timedRate, rateB = b.timedRate, rateC = c.timedRate, rateD = d.timedRate;
  let leftA = a.fractionLeft,
    leftB = b.fractionLeft,
    leftC = c.fractionLeft,
    leftD = d.fractionLeft;
  for (let step = 0; step < MOST_STEPS; step++) {
    const seconds = steps[step]!;
    leftA -= rateA * seconds;
    leftB -= rateB * seconds;
    leftC -= rateC * seconds;
    leftD -= rateD * seconds;
  }
  a.fractionLeft = leftA;
  b.fractionLeft = leftB;
  c.fractionLeft = leftC;
  d.fractionLeft = leftD;
  for (const task of tasks) task.countedAt = MOST_STEPS;
}
