import { grown } from "../base/arrays.ts";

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
}
