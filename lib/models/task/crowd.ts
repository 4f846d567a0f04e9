/** Many messages that one link holds back, which share a clock and so need no solver. */

import { MinHeap } from "../../base/mod.ts";
import type { Clock } from "../../kernel/mod.ts";
import type { Consumer, Resource } from "../../solver/mod.ts";
import type { Timed } from "./task_ends.ts";

/** A task that may be a message. */
export interface Sender extends Consumer, Timed {
  /** For a message of an MPI job: the bytes that it puts on each of its links. Otherwise 0. */
  readonly messageBytes: number;
}

/** A crowd forms only where its link is this much the tightest, so that it is likely to last. */
const MARGIN = 1.125;

/**
 * Fair bottleneck offers each user of a link the same bytes per second. If that is the least offer
 * that each of them gets, the link fills in the first round, and all stop there. They then send at
 * one pace, and each ends at a fixed reading of the bytes that a member has sent.
 *
 * Every resource of a member is used by members only.
 */
export class Crowd<Task extends Sender> {
  /** Oldest first. */
  readonly members = new Set<Task>();
  bytesPerSecond = 0;

  readonly #link: Resource;
  readonly #clock: Clock;
  readonly #userCounts = new Map<Resource, number>();
  /** By the reading of `#sentBytes` at which each ends. */
  readonly #ends = new MinHeap();
  /** It was so at the clock's reading `#countedAt`. */
  #sentBytes = 0;
  #countedAt: number;
  /** No other offer to a member is below this. Departures may have raised the least of them. */
  #leastOtherOffer = Infinity;

  constructor(link: Resource, clock: Clock) {
    this.#link = link;
    this.#clock = clock;
    this.#countedAt = clock.reading;
  }

  /** Whether the present users of a link, who are in the solver, would make a lasting crowd. */
  static canForm(link: Resource): boolean {
    const users = link.consumers as Sender[], pace = MARGIN * link.capacity / users.length;
    const isHeldBack = (task: Sender) =>
      leastOtherOffer(task, link, ({ consumers }) => consumers.length) >= pace;
    const isEnclosed = ({ consumers }: Resource) =>
      consumers.every((it) => it.resources.includes(link));
    return !link.isFatPipe && users.every(isHeldBack) &&
      new Set(users.flatMap(({ resources }) => resources)).values().every(isEnclosed);
  }

  /** The clock's reading at the first end. */
  get firstEnd(): number {
    return this.#countedAt + (this.#ends.firstKey - this.#sentBytes) / this.bytesPerSecond;
  }

  /** The id of the task that ends then. */
  get firstId(): number {
    return this.#ends.firstId;
  }

  uses(resource: Resource): boolean {
    return this.#userCounts.has(resource);
  }

  /** Whether a task that is in no solver may join. */
  admits({ messageBytes, resources }: Task): boolean {
    return messageBytes > 0 && resources.includes(this.#link) &&
      resources.every(({ consumers }) => consumers.length === 0);
  }

  /** The task's fraction must be up to date. */
  add(task: Task): void {
    this.#count();
    this.members.add(task);
    this.#ends.set(task.id, this.#sentBytes + task.fractionLeft * task.messageBytes);
    for (const resource of task.resources) {
      this.#userCounts.set(resource, this.#userCountOf(resource) + 1);
    }
    this.#noteOffersTo(task);
  }

  /** Takes a member out, with its fraction up to date. */
  delete(task: Task): void {
    task.fractionLeft = this.bytesLeftOf(task) / task.messageBytes;
    this.members.delete(task);
    this.#ends.delete(task.id);
    for (const resource of task.resources) {
      const count = this.#userCountOf(resource) - 1;
      if (count === 0) this.#userCounts.delete(resource);
      else this.#userCounts.set(resource, count);
    }
  }

  bytesLeftOf(task: Task): number {
    this.#count();
    return Math.max(0, this.#ends.keyOf(task.id) - this.#sentBytes);
  }

  /** Takes in the changes of this instant. Returns false if the link no longer holds all back. */
  setPace(): boolean {
    const pace = this.#link.capacity / this.members.size;
    if (pace > this.#leastOtherOffer) {
      this.#leastOtherOffer = Infinity;
      for (const task of this.members) this.#noteOffersTo(task);
    }
    if (pace !== this.bytesPerSecond) this.#count();
    this.bytesPerSecond = pace;
    return this.members.size > 0 && pace <= this.#leastOtherOffer;
  }

  /** For a clock that moves the origin of its readings. */
  setBack(seconds: number): void {
    this.#countedAt -= seconds;
  }

  #count(): void {
    this.#sentBytes += this.bytesPerSecond * (this.#clock.reading - this.#countedAt);
    this.#countedAt = this.#clock.reading;
  }

  readonly #userCountOf = (resource: Resource): number => this.#userCounts.get(resource) ?? 0;

  #noteOffersTo(task: Task): void {
    const offer = leastOtherOffer(task, this.#link, this.#userCountOf);
    this.#leastOtherOffer = Math.min(this.#leastOtherOffer, offer);
  }
}

/** The bytes per second that all but `link` offer a task in the first round. 0 if it is no message. */
function leastOtherOffer(
  task: Sender,
  link: Resource,
  userCountOf: (of: Resource) => number,
): number {
  if (task.messageBytes === 0) return 0;
  let least = task.bound * task.messageBytes;
  for (const resource of task.resources) {
    if (resource === link) continue;
    least = Math.min(least, resource.capacity / (resource.isFatPipe ? 1 : userCountOf(resource)));
  }
  return least;
}
