/** When running tasks end: by their dates, or by a countdown. */

import { MinHeap } from "../../base/collections/min_heap.ts";
import type { Kernel } from "../../kernel/kernel.ts";

export interface Timed {
  readonly id: number;
  /** From 1 down to 0. It was so at `countedAt`, and has fallen at `timedRate` since. */
  fractionLeft: number;
  /** A date or, under a countdown, a number of steps. */
  countedAt: number;
  timedRate: number;
}

/** Its dates are values of `Kernel.reading`. */
export interface TaskEnds<Task extends Timed> {
  readonly size: number;
  /** Adds a task, or changes its rate. */
  setRate(task: Task, rate: number): void;
  delete(task: Task): void;
  fractionLeftOf(task: Task): number;
  /** The first end. If that is after `Kernel.earliestDate`, it may give that date instead. */
  firstDate(): number;
  /** Names each task that ends at this instant to `finish`, which must `delete` it. */
  finishDue(finish: (task: Task) => void): void;
  setBack?(seconds: number): void;
}

export class DatedEnds<Task extends Timed> implements TaskEnds<Task> {
  readonly #kernel: Kernel;
  readonly #tasks: readonly (Task | undefined)[];
  readonly #ends = new MinHeap();

  /** `tasks` is by id. */
  constructor(kernel: Kernel, tasks: readonly (Task | undefined)[]) {
    this.#kernel = kernel;
    this.#tasks = tasks;
  }

  get size(): number {
    return this.#ends.size;
  }

  setRate(task: Task, rate: number): void {
    task.fractionLeft = this.fractionLeftOf(task);
    task.countedAt = this.#kernel.reading;
    task.timedRate = rate;
    this.#ends.set(task.id, task.countedAt + secondsLeft(task));
  }

  delete(task: Task): void {
    this.#ends.delete(task.id);
  }

  fractionLeftOf({ fractionLeft, timedRate, countedAt }: Task): number {
    const { reading } = this.#kernel;
    if (reading === countedAt) return fractionLeft;
    return Math.max(0, fractionLeft - timedRate * (reading - countedAt));
  }

  firstDate(): number {
    return this.#ends.firstKey;
  }

  finishDue(finish: (task: Task) => void): void {
    const ends = this.#ends, { horizon } = this.#kernel;
    while (ends.firstKey <= horizon) finish(this.#tasks[ends.firstId]!);
  }
}

/** Of a task that has just been counted. */
export function secondsLeft({ fractionLeft, timedRate }: Timed): number {
  return fractionLeft > 0 ? fractionLeft / timedRate : 0;
}
