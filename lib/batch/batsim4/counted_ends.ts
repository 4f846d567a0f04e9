/** The ends of running tasks under a `CountdownClock`. */

import { MinHeap, REAL_ZERO } from "../../base/mod.ts";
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
  readonly #clock: Clock;
  readonly #tasks: readonly (Task | undefined)[];
  readonly #leastFraction: number;
  readonly #steps = new Float64Array(MOST_STEPS);
  #stepCount = 0;
  #stepSeconds = REAL_ZERO;
  /** The tasks that end later, by a value of `#stepSeconds` before which they cannot end. */
  readonly #far = new MinHeap();
  /** The tasks that may end soon, which take each step as it comes. */
  readonly #near = new Set<Task>();

  /** `tasks` is by id. One ends once it has less than `leastFraction` left, and not before. */
  constructor(clock: Clock, tasks: readonly (Task | undefined)[], leastFraction: number) {
    this.#clock = clock;
    this.#tasks = tasks;
    this.#leastFraction = leastFraction;
  }

  get size(): number {
    return this.#far.size + this.#near.size;
  }

  setRate(task: Task, rate: number): void {
    this.fractionLeftOf(task);
    task.timedRate = rate;
    if (!this.#far.has(task.id)) this.#near.delete(task);
    this.#far.set(task.id, this.#earliestEndOf(task));
  }

  delete(task: Task): void {
    this.#far.delete(task.id);
    this.#near.delete(task);
  }

  fractionLeftOf(task: Task): number {
    const steps = this.#steps, stepCount = this.#stepCount, { timedRate } = task;
    let left = task.fractionLeft;
    if (timedRate > 0) {
      for (let step = task.countedAt; step < stepCount; step++) left -= timedRate * steps[step]!;
    }
    task.countedAt = stepCount;
    return task.fractionLeft = Math.max(0, left);
  }

  firstDate(): number {
    let first = this.#clock.earliestDate;
    if (this.#near.size > 0) {
      for (const task of this.#near) first = Math.min(first, secondsLeft(task));
    }
    while (this.#mayEndWithin(first)) first = Math.min(first, secondsLeft(this.#bringNear()));
    return first;
  }

  finishDue(finish: (task: Task) => void): void {
    while (this.#mayEndWithin(0)) this.#bringNear();
    if (this.#near.size === 0) return;
    for (const task of this.#near) if (task.fractionLeft < this.#leastFraction) finish(task);
  }

  setBack(seconds: number): void {
    if (this.size === 0) {
      this.#stepCount = this.#stepSeconds = 0;
      return;
    }
    this.#stepSeconds += this.#steps[this.#stepCount++] = seconds;
    if (this.#near.size > 0) { for (const task of this.#near) this.fractionLeftOf(task); }
    if (this.#stepCount === MOST_STEPS) this.#emptySteps();
  }

  #mayEndWithin(seconds: number): boolean {
    const { firstKey } = this.#far;
    return firstKey < Infinity && firstKey - this.#stepSeconds <= seconds;
  }

  #bringNear(): Task {
    const task = this.#tasks[this.#far.pop()]!;
    this.#near.add(task);
    this.fractionLeftOf(task);
    return task;
  }

  #earliestEndOf({ fractionLeft, timedRate }: Task): number {
    const share = fractionLeft * SURELY_LEFT - this.#leastFraction;
    return this.#stepSeconds * SURELY_LEFT + (share > 0 ? share / timedRate : 0);
  }

  #emptySteps(): void {
    const far = this.#far, tasks = this.#tasks, owing: Task[] = [];
    for (const task of this.#near) far.set(task.id, 0);
    this.#near.clear();
    for (let position = 0; position < far.size; position++) {
      const task = tasks[far.idAt(position)]!;
      if (task.countedAt === 0 && owing.push(task) === 4) {
        takeAllSteps(owing.splice(0), this.#steps);
      }
    }
    this.#stepSeconds = 0;
    for (let position = 0; position < far.size; position++) {
      const task = tasks[far.idAt(position)]!;
      this.fractionLeftOf(task);
      task.countedAt = 0;
      far.rekeyAt(position, this.#earliestEndOf(task));
    }
    this.#stepCount = 0;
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
