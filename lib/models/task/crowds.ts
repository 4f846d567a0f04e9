/** Moves messages between the solver and the crowds of their links. That decides the cost only. */

import type { Clock } from "../../kernel/mod.ts";
import type { FairBottleneck, Resource } from "../../solver/mod.ts";
import { Crowd, type Sender } from "./crowd.ts";
import type { TaskEnds } from "./task_ends.ts";

/** With fewer users, a link is cheap to solve. */
const LEAST_CROWD = 24;
/** The share of an instant that rounding may leave between the clock and the end that it went to. */
const ROUNDING = 1e-6;

export class Crowds<Task extends Sender> {
  private crowds: Crowd<Task>[] = [];
  /** The busiest link of the latest message that went to the solver. */
  private candidate: Resource | undefined = undefined;

  constructor(
    private readonly clock: Clock,
    private readonly solver: FairBottleneck,
    private readonly ends: TaskEnds<Task>,
  ) {}

  get isEmpty(): boolean {
    return this.crowds.length === 0;
  }

  uses(resource: Resource): boolean {
    return !this.isEmpty && this.crowds.some((crowd) => crowd.uses(resource));
  }

  /** The crowd that a running task is in, if any. */
  of(task: Task): Crowd<Task> | undefined {
    return this.isEmpty ? undefined : this.crowds.find(({ members }) => members.has(task));
  }

  /** Starts a task, in a crowd or in the solver. */
  add(task: Task): void {
    if (!this.isEmpty) {
      const met = this.crowds.filter((crowd) => task.resources.some((it) => crowd.uses(it)));
      if (met.length === 1 && met[0]!.admits(task)) return met[0]!.add(task);
      for (const crowd of met) this.dissolve(crowd);
    }
    this.solver.add(task);
    if (task.messageBytes === 0) return;
    this.candidate = task.resources.reduce((a, b) =>
      a.consumers.length < b.consumers.length ? b : a
    );
  }

  /** Takes in the changes of this instant, ahead of the solver. Returns the first end in a crowd. */
  prepare(): number {
    const link = this.candidate;
    this.candidate = undefined;
    if (link && link.consumers.length >= LEAST_CROWD && Crowd.canForm(link)) this.gather(link);
    if (this.isEmpty) return Infinity;
    let firstEnd = Infinity;
    for (const crowd of this.crowds) {
      if (crowd.setPace()) firstEnd = Math.min(firstEnd, crowd.firstEnd);
      else this.dissolve(crowd);
    }
    return firstEnd;
  }

  /** Names each task that ends at this instant to `finish`, which must take it out of its crowd. */
  finishDue(finish: (id: number) => void): void {
    const { reading, horizon } = this.clock, latest = reading + ROUNDING * (horizon - reading);
    for (const crowd of this.crowds) while (crowd.firstEnd <= latest) finish(crowd.firstId);
  }

  /** Hands the users of a link that is about to change back to the solver. */
  leave(link: Resource): void {
    for (const crowd of this.crowds) if (crowd.uses(link)) this.dissolve(crowd);
  }

  setBack(seconds: number): void {
    for (let index = 0; index < this.crowds.length; index++) this.crowds[index]!.setBack(seconds);
  }

  private gather(link: Resource): void {
    const crowd = new Crowd<Task>(link, this.clock), tasks = [...link.consumers as Task[]];
    for (const task of tasks) {
      task.fractionLeft = this.ends.fractionLeftOf(task);
      task.timedRate = 0;
      this.ends.delete(task);
      crowd.add(task);
    }
    // The solver drops the newest user of a link at the least cost.
    for (const task of tasks.reverse()) this.solver.remove(task);
    this.crowds.push(crowd);
  }

  private dissolve(crowd: Crowd<Task>): void {
    this.crowds = this.crowds.filter((other) => other !== crowd);
    for (const task of crowd.members) {
      crowd.delete(task);
      this.solver.add(task);
    }
  }
}
