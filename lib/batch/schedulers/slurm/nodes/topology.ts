/** `topology/tree`: a job stays under the lowest switch that has room for it. */

import type { Switch } from "../../../site/model.ts";
import type { Offer } from "./gap.ts";
import type { Shape } from "./shape.ts";

export class Topology {
  /** By node. The nodes that no switch lists are one more leaf, which stands alone. */
  readonly #leafOf: Int32Array;
  /** By switch: itself and all above it. */
  readonly #above: Set<number>[];
  readonly #levels: number[];

  constructor(switches: readonly Switch[], nodeCount: number) {
    this.#leafOf = new Int32Array(nodeCount).fill(switches.length);
    this.#above = Array.from({ length: switches.length + 1 }, (_, at) => new Set([at]));
    this.#levels = this.#above.map(() => 0);
    switches.forEach(({ nodes, switches: children }, top) => {
      for (const node of nodes) this.#leafOf[node] = top;
      for (let below = children; below.length > 0; this.#levels[top]!++) {
        const fresh = below.filter((child) => !this.#above[child]!.has(top));
        for (const child of fresh) this.#above[child]!.add(top);
        below = fresh.flatMap((child) => switches[child]!.switches);
      }
    });
  }

  isOneLeaf(node: number, other: number): boolean {
    return this.#leafOf[node] === this.#leafOf[other];
  }

  /** Whether the picks, none of which spans two leaves, are under more of them than the job allows. */
  isTooSpread({ mostLeaves }: Shape, picks: readonly Offer[]): boolean {
    return picks.length > mostLeaves &&
      new Set(picks.map(({ first }) => this.#leafOf[first])).size > mostLeaves;
  }

  /** The offers under that switch, leaf after leaf. Light nodes count for more than a low switch. */
  byLeaf({ demand }: Shape, offers: readonly Offer[]): Offer[] {
    const leaves = new Map<number, Offer[]>();
    const rooms = new Map<number, { nodes: number; tasks: number }>();
    const byWeight = Map.groupBy(offers, ({ gap }) => gap.kind.node.weight);
    for (const [, alike] of [...byWeight].sort(([one], [other]) => one - other)) {
      for (const piece of alike.flatMap((offer) => this.#cutAtLeaves(offer))) {
        const leaf = this.#leafOf[piece.first]!;
        leaves.getOrInsert(leaf, []).push(piece);
        for (const above of this.#above[leaf]!) {
          const room = rooms.getOrInsert(above, { nodes: 0, tasks: 0 });
          room.nodes += piece.count;
          room.tasks += piece.count * piece.tasks;
        }
      }
      let top = -1, topLevel = Infinity, topNodes = 0;
      for (const [at, { nodes, tasks }] of rooms) {
        const level = this.#levels[at]!;
        if (nodes < demand.minHosts || tasks < demand.tasks) continue;
        if (level < topLevel || (level === topLevel && nodes < topNodes)) {
          [top, topLevel, topNodes] = [at, level, nodes];
        }
      }
      if (top < 0) continue;
      return [...leaves].flatMap(([leaf, own]) => this.#above[leaf]!.has(top) ? own : []);
    }
    return [];
  }

  #cutAtLeaves({ gap, first, count, tasks }: Offer): Offer[] {
    const pieces: Offer[] = [], leafOf = this.#leafOf;
    for (let start = first, end = first + 1; start < first + count; end++) {
      if (end < first + count && leafOf[end] === leafOf[start]) continue;
      pieces.push({ gap, first: start, count: end - start, tasks });
      start = end;
    }
    return pieces;
  }
}
