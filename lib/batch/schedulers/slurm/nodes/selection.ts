/** Chooses a job's nodes among those that have room for it, as `cons_tres` and `linear` do. */

import type { Offer } from "./gap.ts";
import type { Shape } from "./shape.ts";
import type { Topology } from "./topology.ts";

/** Offers that are taken in their order: a run of consecutive nodes, or a leaf switch. */
interface Group {
  readonly weight: number;
  /** Its offers are those of the list from `start` to before `end`. */
  readonly start: number;
  end: number;
  nodes: number;
  tasks: number;
}

/** Returns the chosen nodes, in the order in which the tasks fill them. `offers` go by node. */
export function select(
  shape: Shape,
  offers: Offer[],
  topology: Topology | undefined,
): Offer[] | undefined {
  for (let left = offers; left.length > 0;) {
    const picks = new Choice(shape, left, topology).make();
    if (picks !== undefined) return topology?.isTooSpread(shape, picks) ? undefined : picks;
    // The job may have run out of nodes before it had room for its tasks, so the tightest go.
    const least = left.reduce((least, { tasks }) => Math.min(least, tasks), Infinity);
    left = left.filter(({ tasks }) => tasks > least);
  }
  return undefined;
}

function groupsOf(offers: readonly Offer[], shape: Shape, topology: Topology | undefined): Group[] {
  const groups: Group[] = [], { prefersLeastLoaded } = shape.partition;
  let group: Group | undefined;
  for (let at = 0; at < offers.length; at++) {
    const { gap, first, count, tasks } = offers[at]!;
    // Under LLN each offer is a group, and the emptier ones of a weight count as lighter.
    const weight = gap.kind.node.weight + (prefersLeastLoaded ? 1 / (1 + tasks) : 0);
    if (group?.weight === weight && !prefersLeastLoaded) {
      const last = offers[at - 1]!;
      const isNext = topology
        ? topology.isOneLeaf(first, last.first)
        : first === last.first + last.count;
      if (isNext) {
        group.end++;
        group.nodes += count;
        group.tasks += count * tasks;
        continue;
      }
    }
    groups.push(group = { weight, start: at, end: at + 1, nodes: count, tasks: count * tasks });
  }
  return groups;
}

/** One attempt to cover a job, with what it still lacks. */
class Choice {
  readonly #picks: Offer[] = [];
  #tasksLacking: number;
  #nodesLacking: number;
  #nodesAllowed: number;
  readonly #offers: readonly Offer[];
  readonly #groups: Group[];
  readonly #areLeaves: boolean;

  constructor(shape: Shape, offers: readonly Offer[], given: Topology | undefined) {
    const { demand, mostNodes, partition } = shape,
      topology = partition.prefersLeastLoaded ? undefined : given;
    this.#offers = topology?.byLeaf(shape, offers) ?? offers;
    this.#groups = groupsOf(this.#offers, shape, topology);
    this.#areLeaves = topology !== undefined;
    this.#tasksLacking = demand.tasks;
    const offered = demand.isGreedy ? this.#groups.reduce((sum, { nodes }) => sum + nodes, 0) : 0;
    this.#nodesLacking = Math.max(demand.minHosts, Math.min(offered, mostNodes));
    this.#nodesAllowed = mostNodes;
  }

  /**
   * Of the lightest groups it takes the tightest that suffices, else the largest, and goes on. Leaf
   * switches are measured in nodes, and runs in room for tasks.
   */
  make(): Offer[] | undefined {
    const groups = this.#groups;
    while (groups.length > 0 && this.#nodesAllowed > 0) {
      let best = 0, bestWeight = Infinity, bestScore = 0;
      for (let at = 0; at < groups.length; at++) {
        const group = groups[at]!, { weight } = group, size = this.#sizeOf(group);
        const score = this.#isCoveredBy(group) ? Number.MAX_SAFE_INTEGER - size : size;
        if (weight > bestWeight || (weight === bestWeight && score <= bestScore)) continue;
        best = at;
        bestWeight = weight;
        bestScore = score;
      }
      // Groups of one size are many, so all that are alike go in one round, until one suffices.
      const bestSize = this.#sizeOf(groups[best]!);
      let keptCount = best;
      for (let at = best; at < groups.length; at++) {
        const group = groups[at]!;
        const isAlike = group.weight === bestWeight && this.#sizeOf(group) === bestSize;
        if (at === best || (isAlike && !this.#isCoveredBy(group))) {
          this.#takeFrom(group);
          if (!this.#isLacking) return this.#picks;
        } else groups[keptCount++] = group;
      }
      groups.length = keptCount;
    }
    return undefined;
  }

  get #isLacking(): boolean {
    return this.#tasksLacking > 0 || this.#nodesLacking > 0;
  }

  #sizeOf({ nodes, tasks }: Group): number {
    return this.#areLeaves ? nodes : tasks;
  }

  #isCoveredBy({ nodes, tasks }: Group): boolean {
    return nodes >= this.#nodesLacking && tasks >= this.#tasksLacking;
  }

  #takeFrom(group: Group): void {
    const single = this.#areLeaves || this.#nodesLacking > 1
      ? undefined
      : this.#tightestForRest(group);
    if (single !== undefined) this.#take(single);
    else {for (let at = group.start; at < group.end && this.#isLacking; at++) {
        this.#take(this.#offers[at]!);
      }}
  }

  /** The tightest node that would complete the job by itself. */
  #tightestForRest({ start, end }: Group): Offer | undefined {
    let best: Offer | undefined;
    for (let at = start; at < end; at++) {
      const offer = this.#offers[at]!;
      if (offer.tasks >= this.#tasksLacking && offer.tasks < (best?.tasks ?? Infinity)) {
        best = offer;
      }
    }
    return best;
  }

  #take({ gap, first, count: offered, tasks }: Offer): void {
    const wanted = Math.max(this.#nodesLacking, Math.ceil(this.#tasksLacking / tasks));
    let count = Math.min(offered, wanted, this.#nodesAllowed);
    // The last node that the job may have must complete it.
    if (count === this.#nodesAllowed && count < wanted) count--;
    if (count <= 0) return;
    this.#picks.push({ gap, first, count, tasks });
    this.#tasksLacking -= count * tasks;
    this.#nodesLacking -= count;
    this.#nodesAllowed -= count;
  }
}
