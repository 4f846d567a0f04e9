import { grown } from "../../base/mod.ts";

const NEXT = 0, PREVIOUS = 1, LIST = 2;
const FIRST = 0, LAST = 1, LENGTH = 2;
const STRIDE = 3;

/**
 * A fixed number of lists, numbered from 0, of which a node is in one at most. Nodes are small
 * positive integers, and 0 is none. Every operation takes O(1).
 */
export class LinkedLists {
  #nodes = new Int32Array(4 * STRIDE);
  readonly #lists: Int32Array;

  constructor(listCount: number) {
    this.#lists = new Int32Array(listCount * STRIDE);
  }

  first(list: number): number {
    return this.#lists[list * STRIDE + FIRST]!;
  }

  last(list: number): number {
    return this.#lists[list * STRIDE + LAST]!;
  }

  length(list: number): number {
    return this.#lists[list * STRIDE + LENGTH]!;
  }

  next(node: number): number {
    return this.#nodes[node * STRIDE + NEXT]!;
  }

  /** The list that a node was last pushed on. */
  listOf(node: number): number {
    return this.#nodes[node * STRIDE + LIST]!;
  }

  push(list: number, node: number): void {
    const base = node * STRIDE, ends = list * STRIDE;
    if (base >= this.#nodes.length) this.#nodes = grown(this.#nodes, 2 * base);
    const nodes = this.#nodes, lists = this.#lists, last = lists[ends + LAST]!;
    nodes[base + NEXT] = 0;
    nodes[base + PREVIOUS] = last;
    nodes[base + LIST] = list;
    if (last === 0) lists[ends + FIRST] = node;
    else nodes[last * STRIDE + NEXT] = node;
    lists[ends + LAST] = node;
    lists[ends + LENGTH]!++;
  }

  remove(node: number): void {
    const nodes = this.#nodes, lists = this.#lists, base = node * STRIDE;
    const next = nodes[base + NEXT]!, previous = nodes[base + PREVIOUS]!;
    const ends = nodes[base + LIST]! * STRIDE;
    if (previous === 0) lists[ends + FIRST] = next;
    else nodes[previous * STRIDE + NEXT] = next;
    if (next === 0) lists[ends + LAST] = previous;
    else nodes[next * STRIDE + PREVIOUS] = previous;
    lists[ends + LENGTH]!--;
  }
}
