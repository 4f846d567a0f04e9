import { grown, InputError, type Place } from "../base/mod.ts";

/** Nothing leads from one host to another. */
export class NoRouteError extends InputError {
  /** @param isUndeclared Whether both are in one Full zone, where SimGrid finds an empty route. */
  constructor(causeAndFix: string, place: Place, readonly isUndeclared: boolean) {
    super(causeAndFix, place);
  }
}

/** The links that a message crosses, in order. One is reused for many queries. */
export class Route {
  links: Int32Array = new Int32Array(32);
  length = 0;
  latencySeconds = 0;

  clear(): void {
    this.length = 0;
    this.latencySeconds = 0;
  }

  add(link: number, latencySeconds: number): void {
    if (this.length === this.links.length) this.links = grown(this.links, 2 * this.length);
    this.links[this.length++] = link;
    this.latencySeconds += latencySeconds;
  }

  /** Moves the links from `middle` on in front of those from `start` to `middle`. */
  rotate(start: number, middle: number): void {
    this.#reverse(start, middle);
    this.#reverse(middle, this.length);
    this.#reverse(start, this.length);
  }

  #reverse(start: number, end: number): void {
    const links = this.links;
    for (let low = start, high = end - 1; low < high; low++, high--) {
      const link = links[low]!;
      links[low] = links[high]!;
      links[high] = link;
    }
  }
}
