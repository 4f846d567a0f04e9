/** Every link of a platform, kept as blocks of like links so that a cluster costs a few objects. */

import { InputError, lastAtMost, type Place } from "../base/mod.ts";

/** Link ids are 32-bit integers. */
const MAX_LINKS = 2_000_000_000;

export const LOOPBACK_LINK = 0;

export type Sharing = "SHARED" | "SPLITDUPLEX" | "FATPIPE";

export interface CableKind {
  readonly bytesPerSecond: number;
  readonly latencySeconds: number;
  readonly sharing: Sharing;
  readonly place: Place;
}

/** A split-duplex cable has two links. Any other, or one half named by itself, has `up === down`. */
export interface CableEnds {
  readonly up: number;
  readonly down: number;
  readonly kind: CableKind;
}

/** A run of alike cables, numbered from 0. A cable is one link, or two when it is split-duplex. */
export class Cables {
  readonly latencySeconds: number;
  /** 1 when split-duplex, else 0. */
  readonly #split: number;

  constructor(
    readonly firstLink: number,
    readonly count: number,
    readonly kind: CableKind,
    readonly nameOf: (cable: number) => string,
  ) {
    this.latencySeconds = kind.latencySeconds;
    this.#split = kind.sharing === "SPLITDUPLEX" ? 1 : 0;
  }

  get linkCount(): number {
    return this.count * (1 + this.#split);
  }

  up(cable: number): number {
    return this.firstLink + (cable << this.#split);
  }

  down(cable: number): number {
    return this.firstLink + (cable << this.#split) + this.#split;
  }

  linkName(link: number): string {
    const offset = link - this.firstLink;
    if (this.#split === 0) return this.nameOf(offset);
    return this.nameOf(offset >> 1) + (offset & 1 ? "_DOWN" : "_UP");
  }
}

export class LinkTable {
  count = 0;
  /** The link of a host that has no declared route to itself. */
  loopback: Cables;
  readonly blocks: Cables[] = [];
  readonly #firstLinks: number[] = [];

  constructor(place: Place) {
    const kind = { bytesPerSecond: 1e10, latencySeconds: 0, sharing: "FATPIPE", place } as const;
    this.loopback = this.add(1, kind, () => "__loopback__");
  }

  add(count: number, kind: CableKind, nameOf: (cable: number) => string): Cables {
    const cables = new Cables(this.count, count, kind, nameOf);
    this.blocks.push(cables);
    this.#firstLinks.push(this.count);
    this.count += cables.linkCount;
    if (this.count > MAX_LINKS) {
      throw new InputError(
        `The platform would have over ${MAX_LINKS} links: shorten the radical or lower topo_parameters`,
        kind.place,
      );
    }
    return cables;
  }

  blockOf(link: number): Cables {
    return this.blocks[lastAtMost(this.#firstLinks, link)]!;
  }

  setLoopback(bytesPerSecond: number, latencySeconds: number): void {
    const kind = { ...this.loopback.kind, bytesPerSecond, latencySeconds };
    this.loopback = new Cables(LOOPBACK_LINK, 1, kind, this.loopback.nameOf);
    this.blocks[0] = this.loopback;
  }
}
