/** A site's nodes as blocks of consecutive ones that no rule can tell apart. */

import { edgesOf, IdSet } from "../../../../base/mod.ts";
import type { Partition, Reservation, Site, SiteNode } from "../../../site/model.ts";

/** Nodes with the same resources, features, weight and partitions. */
export interface Kind {
  readonly index: number;
  /** One of them, which stands for all. */
  readonly node: SiteNode;
  readonly partitions: readonly Partition[];
}

/** Consecutive nodes of one kind, which are also in the same reservations. */
export interface Block {
  readonly first: number;
  readonly count: number;
  readonly kind: Kind;
}

export class Layout {
  readonly kinds: readonly Kind[];
  readonly #kindOf: Kind[];
  /** By node, in order of their starts. */
  readonly #reservationsOf: Reservation[][];
  readonly #isAnyReserved: boolean;
  /** By node: the first node of the next block. */
  readonly #blockEnds: Int32Array;
  readonly #nodesOf = new Map<Partition | Reservation, IdSet>();

  constructor({ nodes, partitions, reservations }: Site) {
    const partitionsOf = membersByNode(nodes.length, partitions), kinds = new Map<string, Kind>();
    this.#kindOf = nodes.map((node, id) => {
      const own = partitionsOf[id]!;
      const key = JSON.stringify([{ ...node, name: "" }, own.map(({ name }) => name)]);
      return kinds.getOrInsert(key, { index: kinds.size, node, partitions: own });
    });
    this.kinds = [...kinds.values()];
    const byStart = reservations.toSorted((one, other) => one.start - other.start);
    const reserved = this.#reservationsOf = membersByNode(nodes.length, byStart);
    this.#isAnyReserved = reservations.length > 0;
    this.#blockEnds = new Int32Array(nodes.length);
    for (let id = nodes.length - 1; id >= 0; id--) {
      const isLikeNext = this.#kindOf[id] === this.#kindOf[id + 1] &&
        reserved[id]!.length === reserved[id + 1]!.length &&
        reserved[id]!.every((reservation, at) => reservation === reserved[id + 1]![at]);
      if (isLikeNext) reserved[id] = reserved[id + 1]!;
      this.#blockEnds[id] = isLikeNext ? this.#blockEnds[id + 1]! : id + 1;
    }
  }

  nodesOf(group: Partition | Reservation): IdSet {
    return this.#nodesOf.getOrInsertComputed(group, ({ nodes }) => IdSet.from(nodes));
  }

  /** The reservations of a node that have not ended. `now` must never go back. */
  reservationsOf(node: number, now: number): readonly Reservation[] {
    const reservations = this.#reservationsOf[this.#isAnyReserved ? node : 0]!;
    while (reservations.length > 0 && reservations[0]!.end <= now) reservations.shift();
    return reservations;
  }

  blocksOf(nodes: IdSet): Block[] {
    const edges = edgesOf(nodes), blocks: Block[] = [];
    for (let edge = 0; edge < edges.length; edge += 2) {
      for (let first = edges[edge]!, end = edges[edge + 1]!; first < end;) {
        const count = Math.min(end, this.#blockEnds[first]!) - first;
        blocks.push({ first, count, kind: this.#kindOf[first]! });
        first += count;
      }
    }
    return blocks;
  }
}

function membersByNode<Group extends { readonly nodes: readonly number[] }>(
  nodeCount: number,
  groups: readonly Group[],
): Group[][] {
  const byNode = Array.from({ length: nodeCount }, (): Group[] => []);
  for (const group of groups) for (const node of group.nodes) byNode[node]!.push(group);
  return byNode;
}
