/** Sharing by fair bottleneck, as for SimGrid's parallel tasks: equal use, not equal progress. */

/** A resource with less than this left is full. */
const FULL_BELOW = 1e-5;
/** A limit this much above another, relatively, cannot be reached first even with rounding. */
const CLEARLY_ABOVE = 1 + 1e-9;
/**
 * A fat pipe loses only the least of its charges in a round, so beside a crawling consumer it hardly
 * ever fills. The rounds stop at this many, and more for each consumer. Others end far sooner.
 */
const MOST_ROUNDS = 1000;
const MORE_ROUNDS_PER_CONSUMER = 64;

export class Resource {
  /** Oldest first. A consumer is listed once for each of its uses. */
  readonly consumers: Consumer[] = [];
  readonly amounts: number[] = [];

  left = 0;
  share = 0;
  lastVisit = 0;

  constructor(public capacity: number, readonly isFatPipe: boolean) {}
}

export class Consumer {
  /** At rate x it takes x times each amount, which must be positive, from each resource. */
  readonly resources: Resource[] = [];
  readonly amounts: number[] = [];
  bound = Infinity;
  rate = 0;

  step = 0;
  isLive = false;
  lastVisit = 0;
  /** Positions of the resources that can decide its rate. Empty when out of date. */
  readonly deciding: number[] = [];
}

/**
 * A resource with room still changes the shares round it, so a change is solved over its whole
 * connected component. Which round is a consumer's last can turn on the last bit, and with the
 * repeated charge that moves rates by percents: the order of the arithmetic is part of the model.
 */
export class FairBottleneck {
  consumerCount = 0;

  readonly #repeatsCharge: boolean;
  readonly #changed = new Set<Consumer>();
  readonly #vacated = new Set<Resource>();
  readonly #consumers: Consumer[] = [];
  readonly #resources: Resource[] = [];
  #visit = 0;

  /** @param repeatsCharge Whether a stopped consumer's last step is charged in every later round. */
  constructor(repeatsCharge: boolean) {
    this.#repeatsCharge = repeatsCharge;
  }

  add(consumer: Consumer): void {
    consumer.resources.forEach((resource, position) => {
      if (resource.consumers.length === 1) this.touch(resource.consumers[0]!);
      resource.consumers.push(consumer);
      resource.amounts.push(consumer.amounts[position]!);
    });
    this.touch(consumer);
    this.consumerCount++;
  }

  remove(consumer: Consumer): void {
    for (const resource of consumer.resources) {
      const { consumers, amounts } = resource;
      for (let at = consumers.lastIndexOf(consumer) + 1; at < consumers.length; at++) {
        consumers[at - 1] = consumers[at]!;
        amounts[at - 1] = amounts[at]!;
      }
      consumers.pop();
      amounts.pop();
      if (consumers.length === 1) this.touch(consumers[0]!);
      else if (consumers.length > 1) this.#vacated.add(resource);
    }
    this.#changed.delete(consumer);
    consumer.rate = 0;
    this.consumerCount--;
  }

  /** To be called when a consumer's bound, or the capacity of one of its resources, has changed. */
  touch(consumer: Consumer): void {
    consumer.deciding.length = 0;
    this.#changed.add(consumer);
  }

  /** Solves the components that have changed, and names each of their consumers to `solved`. */
  solve(solved: (consumer: Consumer) => void): void {
    if (this.#changed.size === 0 && this.#vacated.size === 0) return;
    this.#visit++;
    for (const { consumers } of this.#vacated) {
      if (consumers.length > 0) this.#changed.add(consumers[0]!);
    }
    for (const consumer of this.#changed) {
      if (consumer.lastVisit === this.#visit) continue;
      this.#gatherComponent(consumer);
      this.#runRounds();
      for (const member of this.#consumers) solved(member);
    }
    this.#changed.clear();
    this.#vacated.clear();
  }

  #gatherComponent(start: Consumer): void {
    const consumers = this.#consumers, resources = this.#resources, visit = this.#visit;
    consumers.length = resources.length = 0;
    consumers.push(start);
    start.lastVisit = visit;
    for (const consumer of consumers) {
      consumer.rate = 0;
      consumer.isLive = true;
      if (consumer.deciding.length === 0) findDecidingResources(consumer);
      for (const position of consumer.deciding) {
        const resource = consumer.resources[position]!;
        if (resource.lastVisit === visit) continue;
        resource.lastVisit = visit;
        resource.left = resource.capacity;
        resources.push(resource);
        for (const neighbour of resource.consumers) {
          if (neighbour.lastVisit === visit) continue;
          neighbour.lastVisit = visit;
          consumers.push(neighbour);
        }
      }
    }
  }

  #runRounds(): void {
    const resources = this.#resources;
    const lastRound = MOST_ROUNDS + MORE_ROUNDS_PER_CONSUMER * this.#consumers.length;
    for (let round = 1, resourceCount = resources.length; round <= lastRound; round++) {
      let kept = 0;
      for (let index = 0; index < resourceCount; index++) {
        const resource = resources[index]!;
        let liveCount = 0;
        for (const consumer of resource.consumers) if (consumer.isLive) liveCount++;
        if (liveCount === 0) continue;
        resource.share = resource.isFatPipe ? resource.left : resource.left / liveCount;
        resources[kept++] = resource;
      }
      if ((resourceCount = kept) === 0) return;
      for (const consumer of this.#consumers) {
        if (consumer.isLive) grow(consumer);
        else if (!this.#repeatsCharge) consumer.step = 0;
      }
      for (let index = 0; index < resourceCount; index++) {
        if (resources[index]!.isFatPipe) chargeFatPipe(resources[index]!);
        else charge(resources[index]!);
      }
    }
  }
}

/**
 * Of the resources that nobody else uses, only the tightest can matter, and equal ones go through
 * the same numbers. A task on 1,000 like hosts is thus solved as a task on one.
 */
function findDecidingResources({ resources, amounts, deciding }: Consumer): void {
  let tightest = Infinity;
  resources.forEach(({ consumers, capacity }, position) => {
    if (consumers.length === 1) tightest = Math.min(tightest, capacity / amounts[position]!);
  });
  let keptCapacity = -1, keptAmount = -1;
  resources.forEach(({ consumers, capacity }, position) => {
    if (consumers.length === 1) {
      const amount = amounts[position]!;
      const hasRoom = capacity - amount * tightest * CLEARLY_ABOVE > FULL_BELOW;
      if (hasRoom || (capacity === keptCapacity && amount === keptAmount)) return;
      keptCapacity = capacity;
      keptAmount = amount;
    }
    deciding.push(position);
  });
}

function grow(consumer: Consumer): void {
  const { resources, amounts } = consumer;
  let step = consumer.bound - consumer.rate;
  for (const position of consumer.deciding) {
    const offered = resources[position]!.share / amounts[position]!;
    if (offered < step) step = offered;
  }
  consumer.step = step;
  consumer.rate += step;
  if (consumer.rate === consumer.bound) consumer.isLive = false;
}

function charge(resource: Resource): void {
  const { consumers, amounts } = resource;
  let left = resource.left;
  for (let position = consumers.length - 1; position >= 0; position--) {
    left -= amounts[position]! * consumers[position]!.step;
  }
  resource.left = left;
  stopIfFull(resource);
}

function chargeFatPipe(resource: Resource): void {
  let least = resource.share;
  resource.consumers.forEach(({ step }, position) => {
    if (step !== 0) least = Math.min(least, resource.amounts[position]! * step);
  });
  resource.left -= least;
  stopIfFull(resource);
}

function stopIfFull(resource: Resource): void {
  if (resource.left >= FULL_BELOW) return;
  for (const consumer of resource.consumers) consumer.isLive = false;
}
