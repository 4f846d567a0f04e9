/**
 * A fat-tree, routed by destination modulo the number of ports. Hosts are level 0. A node is known
 * by its subtree, and by which of the switches at the top of that subtree it is: its copy.
 */

import type { Cables } from "../links.ts";
import type { Route } from "../route.ts";
import { Cluster, type ClusterPlan, product } from "./cluster.ts";

/** A fat tree's dimensions, with one entry per level of switches, from the bottom. */
interface FatTreeShape {
  readonly children: readonly number[];
  readonly parents: readonly number[];
  readonly parallelCables: readonly number[];
}

interface Level {
  readonly hostsPerSubtree: number;
  readonly copies: number;
  readonly firstNode: number;
  /** The rest describe the cables to the level above. */
  readonly firstCable: number;
  readonly siblings: number;
  readonly parents: number;
  readonly parallelCables: number;
}

export class FatTree extends Cluster {
  readonly #levels: Level[];
  readonly #cables: Cables;

  /** Cables carry a serial number in their names, from `firstSerial` on. */
  constructor(plan: ClusterPlan, shape: FatTreeShape, firstSerial: number) {
    const levels = layOut(shape);
    const top = levels.at(-1)!;
    super(plan, top.firstNode + top.copies - plan.radical.count);
    this.#levels = levels;
    this.#cables = plan.links.add(
      top.firstCable,
      plan.cable,
      (cable) => `link_from_${this.#endsOf(cable)}_${firstSerial + cable}`,
    );
  }

  get cableCount(): number {
    return this.#cables.count;
  }

  protected appendPath(from: number, to: number, route: Route): void {
    const levels = this.#levels, cables = this.#cables;
    let height = 0, copy = 0, subtree = from;
    let level = levels[0]!;
    do {
      const { copies, parents, parallelCables } = level;
      const node = subtree * copies + copy;
      const port = (to / copies | 0) % (parents * parallelCables);
      const parent = port % parents;
      const cable = (node * parents + parent) * parallelCables + (port / parents | 0);
      this.addLimiter(level.firstNode + node, route);
      route.add(cables.up(level.firstCable + cable), cables.latencySeconds);
      copy += parent * copies;
      subtree = subtree / level.siblings | 0;
      level = levels[++height]!;
    } while (subtree !== (to / level.hostsPerSubtree | 0));

    for (let port = -1; height > 0;) {
      const above = level.firstNode + subtree * level.copies + copy;
      level = levels[--height]!;
      const { copies, siblings, parents, parallelCables } = level;
      const parent = copy / copies | 0;
      copy -= parent * copies;
      subtree = to / level.hostsPerSubtree | 0;
      const child = subtree % siblings;
      // SimGrid goes on scanning ports from the one it took a level higher, while there are any.
      let parallel = port < child ? 0 : ((port - child) / siblings | 0) + 1;
      if (port < 0 || parallel >= parallelCables) parallel = from % parallelCables;
      port = child + parallel * siblings;
      const cable = ((subtree * copies + copy) * parents + parent) * parallelCables + parallel;
      route.add(cables.down(level.firstCable + cable), cables.latencySeconds);
      this.addLimiter(above, route);
    }
    this.addLimiter(to, route);
  }

  #endsOf(cable: number): string {
    const height = this.#levels.findLastIndex(({ firstCable }) => firstCable <= cable);
    const level = this.#levels[height]!, above = this.#levels[height + 1]!;
    const bundle = Math.floor((cable - level.firstCable) / level.parallelCables);
    const node = Math.floor(bundle / level.parents);
    const subtree = Math.floor(node / level.copies / level.siblings);
    const copy = node % level.copies + bundle % level.parents * level.copies;
    const parent = above.firstNode + subtree * above.copies + copy;
    return `${this.label(level.firstNode + node)}_${this.label(parent)}`;
  }
}

function layOut(shape: FatTreeShape): Level[] {
  const levels = [];
  let firstNode = 0, firstCable = 0;
  for (let height = 0; height <= shape.children.length; height++) {
    const level = {
      hostsPerSubtree: product(shape.children.slice(0, height)),
      copies: product(shape.parents.slice(0, height)),
      firstNode,
      firstCable,
      siblings: shape.children[height] ?? 1,
      parents: shape.parents[height] ?? 0,
      parallelCables: shape.parallelCables[height] ?? 0,
    };
    levels.push(level);
    const nodeCount = level.copies * product(shape.children.slice(height));
    firstNode += nodeCount;
    firstCable += nodeCount * level.parents * level.parallelCables;
  }
  return levels;
}
