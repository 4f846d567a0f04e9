/** Chooses a job's nodes among those that have room for it, as `cons_tres` and `linear` do. */

import type { Offer } from "./gap.ts";
import type { Shape } from "./shape.ts";
import type { Topology } from "./topology.ts";

/** Offers that are taken in their order: a run of consecutive nodes, or a leaf switch. */
interface Group {
  readonly weight: number;
  readonly offers: Offer[];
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
    const picks = new Choice(shape).among(groupsOf(shape, left, topology), topology !== undefined);
    if (picks !== undefined) return picks;
    // The job may have run out of nodes before it had room for its tasks, so the tightest go.
    const least = left.reduce((least, { tasks }) => Math.min(least, tasks), Infinity);
    left = left.filter(({ tasks }) => tasks > least);
  }
  return undefined;
}

function groupsOf(shape: Shape, offers: Offer[], topology: Topology | undefined): Group[] {
  const groups: Group[] = [];
  if (shape.partition.prefersLeastLoaded) {
    // Each offer is a group, and the emptier ones of a weight count as lighter.
    for (const offer of offers) {
      const { weight } = offer.gap.kind.node;
      addTo(groups, undefined, weight + 1 / (1 + offer.tasks), offer);
    }
  } else if (topology !== undefined) {
    for (const leaf of topology.leavesFor(shape, offers)) {
      const own: Group[] = [];
      for (const offer of leaf) {
        const { weight } = offer.gap.kind.node;
        addTo(own, own.find((group) => group.weight === weight), weight, offer);
      }
      groups.push(...own);
    }
  } else {
    let end = -1;
    for (const offer of offers) {
      const { weight } = offer.gap.kind.node, last = groups.at(-1);
      addTo(
        groups,
        offer.first === end && last!.weight === weight ? last : undefined,
        weight,
        offer,
      );
      end = offer.first + offer.count;
    }
  }
  return groups;
}

function addTo(groups: Group[], group: Group | undefined, weight: number, offer: Offer): void {
  const nodes = offer.count, tasks = nodes * offer.tasks;
  if (group === undefined) return void groups.push({ weight, offers: [offer], nodes, tasks });
  group.offers.push(offer);
  group.nodes += nodes;
  group.tasks += tasks;
}

/** One attempt to cover a job, with what it still lacks. */
class Choice {
  readonly #picks: Offer[] = [];
  #tasksLacking: number;
  #nodesLacking: number;
  #nodesAllowed: number;

  constructor({ demand, mostNodes }: Shape) {
    this.#tasksLacking = demand.tasks;
    this.#nodesLacking = demand.minHosts;
    this.#nodesAllowed = mostNodes;
  }

  /**
   * Of the lightest groups it takes the tightest that suffices, else the largest, and goes on. Leaf
   * switches are measured in nodes, and runs in room for tasks.
   */
  among(groups: Group[], areLeaves: boolean): Offer[] | undefined {
    const sizeOf = ({ nodes, tasks }: Group) => areLeaves ? nodes : tasks;
    while (groups.length > 0 && this.#nodesAllowed > 0) {
      let best = 0, bestWeight = Infinity, bestScore = 0;
      for (let at = 0; at < groups.length; at++) {
        const group = groups[at]!, { weight } = group, size = sizeOf(group);
        const score = this.#isCoveredBy(group) ? Number.MAX_SAFE_INTEGER - size : size;
        if (weight > bestWeight || (weight === bestWeight && score <= bestScore)) continue;
        best = at;
        bestWeight = weight;
        bestScore = score;
      }
      // Groups of one size are many, so all that are alike go in one round, until one suffices.
      const bestSize = sizeOf(groups[best]!);
      let keptCount = best;
      for (let at = best; at < groups.length; at++) {
        const group = groups[at]!;
        const isAlike = group.weight === bestWeight && sizeOf(group) === bestSize;
        if (at === best || (isAlike && !this.#isCoveredBy(group))) {
          this.#takeFrom(group, areLeaves);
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

  #isCoveredBy({ nodes, tasks }: Group): boolean {
    return nodes >= this.#nodesLacking && tasks >= this.#tasksLacking;
  }

  #takeFrom({ offers }: Group, isLeaf: boolean): void {
    const single = isLeaf ? undefined : this.#tightestForRest(offers);
    if (single !== undefined) this.#take(single);
    else for (let at = 0; at < offers.length && this.#isLacking; at++) this.#take(offers[at]!);
  }

  /** The tightest node that would complete the job by itself. */
  #tightestForRest(offers: readonly Offer[]): Offer | undefined {
    if (this.#nodesLacking > 1) return undefined;
    let best: Offer | undefined;
    for (const offer of offers) {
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
