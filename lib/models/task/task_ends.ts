/** When running tasks end. */

import { MinHeap } from "../../base/mod.ts";
import type { Clock } from "../../kernel/mod.ts";

export interface Timed {
  readonly id: number;
  /** From 1 down to 0. It was so at `countedAt`, and has fallen at `timedRate` since. */
  fractionLeft: number;
  /** When the fraction was last brought up to date, on a scale that its `TaskEnds` chooses. */
  countedAt: number;
  timedRate: number;
  /** Whether it may end soon, for a `TaskEnds` that keeps such tasks apart. */
  isNear: boolean;
}

/** The running tasks, by their ends. Dates are on the scale of `Clock.reading`. */
export interface TaskEnds<Task extends Timed> {
  readonly size: number;
  /** Adds a task, or changes its rate. */
  setRate(task: Task, rate: number): void;
  delete(task: Task): void;
  fractionLeftOf(task: Task): number;
  /** The first end. If that is after `Clock.earliestDate`, it may give that date instead. */
  firstDate(): number;
  /** Names each task that ends at this instant to `finish`, which must `delete` it. */
  finishDue(finish: (task: Task) => void): void;
  setBack?(seconds: number): void;
}

/** `tasks` is by id. A task with less than `leastFraction` left may count as ended. */
export type TaskEndsClass = new <Task extends Timed>(
  clock: Clock,
  tasks: readonly (Task | undefined)[],
  leastFraction: number,
) => TaskEnds<Task>;

/** Dates each end anew when the task's rate changes, and only then. */
export class DatedEnds<Task extends Timed> implements TaskEnds<Task> {
  private readonly ends = new MinHeap();

  /** `tasks` is by id. */
  constructor(
    private readonly clock: Clock,
    private readonly tasks: readonly (Task | undefined)[],
  ) {}

  get size(): number {
    return this.ends.size;
  }

  setRate(task: Task, rate: number): void {
    task.fractionLeft = this.fractionLeftOf(task);
    task.countedAt = this.clock.reading;
    task.timedRate = rate;
    this.ends.set(task.id, task.countedAt + secondsLeft(task));
  }

  delete(task: Task): void {
    this.ends.delete(task.id);
  }

  fractionLeftOf({ fractionLeft, timedRate, countedAt }: Task): number {
    const { reading } = this.clock;
    if (reading === countedAt) return fractionLeft;
    return Math.max(0, fractionLeft - timedRate * (reading - countedAt));
  }

  firstDate(): number {
    return this.ends.firstKey;
  }

  finishDue(finish: (task: Task) => void): void {
    const { ends } = this, { horizon } = this.clock;
    while (ends.firstKey <= horizon) finish(this.tasks[ends.firstId]!);
  }
}

/** How long a task still runs, if its fraction is up to date. */
export function secondsLeft({ fractionLeft, timedRate }: Timed): number {
  return fractionLeft > 0 ? fractionLeft / timedRate : 0;
}
