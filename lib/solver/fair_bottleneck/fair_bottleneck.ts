/** Sharing by fair bottleneck, as for SimGrid's parallel tasks: equal use, not equal progress. */

import { empty } from "../../base/mod.ts";

/** A limit this much above another, relatively, cannot be reached first even with rounding. */
const CLEARLY_ABOVE = 1 + 1e-9;
/** A consumer this close to a fat pipe's capacity, relatively, has all that rounding lets it have. */
const WITHIN_ROUNDING = 1 - 1e-15;
/** The rounds stop at this many, and more for each consumer, so that no rounding keeps them going. */
const MOST_ROUNDS = 1000;
const MORE_ROUNDS_PER_CONSUMER = 64;

export class Resource {
  capacity = 0;
  /** Oldest first. A consumer is listed once for each of its uses. */
  readonly consumers: Consumer[] = [];
  readonly amounts: number[] = [];

  left = 0;
  share = 0;
  lastVisit = 0;
  isVacated = false;

  constructor(capacity: number, readonly isFatPipe: boolean) {
    this.capacity = capacity;
  }
}

export class Consumer {
  /** At rate x it takes x times each amount, which must be positive, from each resource. */
  readonly resources: readonly Resource[];
  bound = Infinity;
  rate = 0;

  step = 0;
  isLive = false;
  lastVisit = 0;
  /** Positions of the resources that can decide its rate. None when out of date. */
  deciding: readonly number[] | undefined = undefined;
  hasChanged = false;

  constructor(resources: readonly Resource[], readonly amounts: readonly number[]) {
    this.resources = resources;
  }
}

/**
 * A resource with room still changes the shares round it, so a change is solved over its whole
 * connected component. Which round is a consumer's last can turn on the last bit, and with the
 * repeated charge that moves rates by percents: the order of the arithmetic is part of the model.
 */
export class FairBottleneck {
  consumerCount = 0;
  /** How many solves had a change to take in, and the consumers in their rounds and components. */
  solveCount = 0;
  touchCount = 0;
  levelChangeCount = 0;

  /** Since the last solve. A consumer that was then removed stays listed, without its mark. */
  private readonly changed: Consumer[] = [];
  private readonly vacated: Resource[] = [];
  /** The component being solved. */
  private readonly consumers: Consumer[] = [];
  private readonly resources: Resource[] = [];
  private visit = 0;

  /**
   * @param repeatsCharge Whether a stopped consumer's last step is charged in every later round.
   * @param fullBelow A resource with less than this left is full.
   */
  constructor(private readonly repeatsCharge: boolean, private readonly fullBelow: number = 1e-5) {}

  add(consumer: Consumer): void {
    const { resources, amounts } = consumer;
    for (let position = 0; position < resources.length; position++) {
      const resource = resources[position]!;
      if (resource.consumers.length === 1) this.touch(resource.consumers[0]!);
      resource.consumers.push(consumer);
      resource.amounts.push(amounts[position]!);
    }
    this.touch(consumer);
    this.consumerCount++;
  }

  remove(consumer: Consumer): void {
    const { resources } = consumer;
    for (let position = 0; position < resources.length; position++) {
      const resource = resources[position]!, { consumers, amounts } = resource;
      let at = consumers.length;
      while (consumers[at - 1] !== consumer) at--;
      for (; at < consumers.length; at++) {
        consumers[at - 1] = consumers[at]!;
        amounts[at - 1] = amounts[at]!;
      }
      consumers.pop();
      amounts.pop();
      if (consumers.length === 1) this.touch(consumers[0]!);
      else if (consumers.length > 1 && !resource.isVacated) {
        resource.isVacated = true;
        this.vacated.push(resource);
      }
    }
    consumer.hasChanged = false;
    consumer.rate = 0;
    this.consumerCount--;
  }

  /** To be called when a consumer's bound, or the capacity of one of its resources, has changed. */
  touch(consumer: Consumer): void {
    consumer.deciding = undefined;
    this.markChanged(consumer);
  }

  /** Solves the components that have changed, and names each of their consumers to `solved`. */
  solve(solved: (consumer: Consumer) => void): void {
    if (this.changed.length > 0 || this.vacated.length > 0) this.solveChanges(solved);
  }

  private markChanged(consumer: Consumer): void {
    if (!consumer.hasChanged) this.changed.push(consumer);
    consumer.hasChanged = true;
  }

  private solveChanges(solved: (consumer: Consumer) => void): void {
    const { changed, vacated } = this, members = this.consumers;
    this.visit++;
    this.solveCount++;
    for (let index = 0; index < vacated.length; index++) {
      const resource = vacated[index]!;
      resource.isVacated = false;
      if (resource.consumers.length > 0) this.markChanged(resource.consumers[0]!);
    }
    for (let index = 0; index < changed.length; index++) {
      const consumer = changed[index]!;
      if (!consumer.hasChanged) continue;
      consumer.hasChanged = false;
      if (consumer.lastVisit === this.visit) continue;
      members.push(consumer);
      if (isAloneAtItsBound(consumer)) {
        consumer.rate = consumer.bound;
        this.touchCount++;
      } else {
        this.gatherComponent();
        this.runRounds();
        empty(this.resources);
      }
      this.levelChangeCount += members.length;
      for (let member = 0; member < members.length; member++) solved(members[member]!);
      empty(members);
    }
    empty(changed);
    empty(vacated);
  }

  /** From its first consumer. */
  private gatherComponent(): void {
    const { consumers, resources, visit } = this;
    consumers[0]!.lastVisit = visit;
    for (let member = 0; member < consumers.length; member++) {
      const consumer = consumers[member]!;
      consumer.rate = 0;
      consumer.isLive = true;
      const deciding = consumer.deciding ??= findDecidingResources(consumer, this.fullBelow);
      for (let index = 0; index < deciding.length; index++) {
        const resource = consumer.resources[deciding[index]!]!;
        if (resource.lastVisit === visit) continue;
        resource.lastVisit = visit;
        resource.left = resource.capacity;
        resources.push(resource);
        for (let use = 0; use < resource.consumers.length; use++) {
          const neighbour = resource.consumers[use]!;
          if (neighbour.lastVisit === visit) continue;
          neighbour.lastVisit = visit;
          consumers.push(neighbour);
        }
      }
    }
  }

  private runRounds(): void {
    const { resources } = this;
    const lastRound = MOST_ROUNDS + MORE_ROUNDS_PER_CONSUMER * this.consumers.length;
    for (let round = 1, resourceCount = resources.length; round <= lastRound; round++) {
      let kept = 0;
      for (let index = 0; index < resourceCount; index++) {
        const resource = resources[index]!;
        const liveCount = countLive(resource.consumers);
        if (liveCount === 0) continue;
        resource.share = resource.left / liveCount;
        resources[kept++] = resource;
      }
      if ((resourceCount = kept) === 0) return;
      this.touchCount += this.consumers.length;
      for (let member = 0; member < this.consumers.length; member++) {
        const consumer = this.consumers[member]!;
        if (consumer.isLive) grow(consumer);
        else if (!this.repeatsCharge) consumer.step = 0;
      }
      for (let index = 0; index < resourceCount; index++) {
        if (resources[index]!.isFatPipe) stopAtCapacity(resources[index]!, this.fullBelow);
        else charge(resources[index]!, this.fullBelow);
      }
    }
  }
}

/** The first round would then give it exactly its bound, and be its last. */
function isAloneAtItsBound({ resources, amounts, bound }: Consumer): boolean {
  for (let position = 0; position < resources.length; position++) {
    const { consumers, capacity } = resources[position]!;
    if (consumers.length > 1 || !(bound <= capacity / amounts[position]!)) return false;
  }
  return resources.length > 0;
}

/**
 * Of the resources that nobody else uses, only the tightest can matter, and equal ones go through
 * the same numbers. A task on 1,000 like hosts is thus solved as a task on one.
 */
function findDecidingResources({ resources, amounts }: Consumer, fullBelow: number): number[] {
  let tightest = Infinity;
  for (let position = 0; position < resources.length; position++) {
    const { consumers, capacity } = resources[position]!;
    if (consumers.length === 1) tightest = Math.min(tightest, capacity / amounts[position]!);
  }
  const deciding: number[] = [];
  let keptCapacity = -1, keptAmount = -1;
  for (let position = 0; position < resources.length; position++) {
    const { consumers, capacity } = resources[position]!;
    if (consumers.length === 1) {
      const amount = amounts[position]!;
      const hasRoom = capacity - amount * tightest * CLEARLY_ABOVE > fullBelow;
      if (hasRoom || (capacity === keptCapacity && amount === keptAmount)) continue;
      keptCapacity = capacity;
      keptAmount = amount;
    }
    deciding.push(position);
  }
  return deciding;
}

function countLive(consumers: readonly Consumer[]): number {
  let count = 0;
  for (let index = 0; index < consumers.length; index++) if (consumers[index]!.isLive) count++;
  return count;
}

function grow(consumer: Consumer): void {
  const { resources, amounts } = consumer, deciding = consumer.deciding!;
  let step = consumer.bound - consumer.rate;
  for (let index = 0; index < deciding.length; index++) {
    const position = deciding[index]!;
    const resource = resources[position]!, amount = amounts[position]!;
    const share = resource.isFatPipe ? resource.capacity - amount * consumer.rate : resource.share;
    const offered = share / amount;
    if (offered < step) step = offered;
  }
  consumer.step = step;
  consumer.rate += step;
  if (consumer.rate === consumer.bound) consumer.isLive = false;
}

function charge(resource: Resource, fullBelow: number): void {
  const { consumers, amounts } = resource;
  let left = resource.left;
  for (let position = consumers.length - 1; position >= 0; position--) {
    left -= amounts[position]! * consumers[position]!.step;
  }
  resource.left = left;
  if (left >= fullBelow) return;
  for (let use = 0; use < consumers.length; use++) consumers[use]!.isLive = false;
}

/** A fat pipe limits each consumer alone. SimGrid keeps one account, so a task can exceed it. */
function stopAtCapacity({ consumers, amounts, capacity }: Resource, fullBelow: number): void {
  for (let use = 0; use < consumers.length; use++) {
    const left = capacity * WITHIN_ROUNDING - amounts[use]! * consumers[use]!.rate;
    if (left < fullBelow) consumers[use]!.isLive = false;
  }
}
