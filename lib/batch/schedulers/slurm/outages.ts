import { IdSet } from "../../../base/mod.ts";
import type { Site } from "../../site/model.ts";
import type { Timers } from "./timers.ts";

/** The nodes that the site's own outages have drained. */
export class Outages {
  nodes = IdSet.EMPTY;
  /** By node, how many outages it is in, since they may overlap. */
  readonly #counts: Int32Array;

  constructor({ nodes, outages }: Site, timers: Timers) {
    this.#counts = new Int32Array(nodes.length);
    for (const { node, start, end } of outages) {
      timers.set(start, () => this.#note(node, 1));
      timers.set(end, () => this.#note(node, -1));
    }
  }

  #note(id: number, change: 1 | -1): void {
    const node = IdSet.range(id, 1), isDown = (this.#counts[id]! += change) > 0;
    this.nodes = isDown ? this.nodes.union(node) : this.nodes.difference(node);
  }
}
