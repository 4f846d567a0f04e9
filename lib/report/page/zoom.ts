/** The part of an axis that is in view, shared by the charts that move together. */

import { roundFixed } from "../../base/mod.ts";
import { readSetting, writeSetting } from "./address.ts";
import type { Changing } from "./controls.ts";
import { decimalsFor } from "./format.ts";

/** A change of the address is slow, and Safari refuses more than ten in a second. */
const REST_MILLISECONDS = 200;

export class Zoom implements Changing {
  min: number;
  max: number;
  readonly #listeners: (() => void)[] = [];
  #isPending = false;

  /** The address keeps the range under `key`. */
  constructor(
    key: string,
    readonly first: number,
    readonly last: number,
    private readonly leastSpan = Math.max(Math.abs(first), Math.abs(last)) * 1e-10,
  ) {
    if (last <= first) this.last = first + 1;
    this.min = first;
    this.max = this.last;
    const [min = NaN, max = NaN] = readSetting(key)?.split("..").map(parseFloat) ?? [];
    if (min < max) this.#confine(min, max);
    this.onRest(() => {
      const ends = [this.min, this.max].map((end) => roundFixed(end, decimalsFor(this.span / 1e7)));
      writeSetting(key, this.span < this.last - first ? ends.join("..") : undefined);
    });
  }

  get span(): number {
    return this.max - this.min;
  }

  /** The least difference that dates should show: a tenth of a pixel or so. */
  get grain(): number {
    return this.span / 1e4;
  }

  /** Listeners hear of the changes once a frame. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** For work that can wait until a series of changes has ended. */
  onRest(listener: () => void): void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.onChange(() => {
      clearTimeout(timer);
      timer = setTimeout(listener, REST_MILLISECONDS);
    });
  }

  show(min: number, max: number): void {
    this.#confine(min, max);
    if (this.#isPending) return;
    this.#isPending = true;
    requestAnimationFrame(() => {
      this.#isPending = false;
      for (const listener of this.#listeners) listener();
    });
  }

  scale(factor: number, fixed = this.min + this.span / 2): void {
    if (factor < 1 && this.span <= this.leastSpan * 1.01) return;
    this.show(fixed - (fixed - this.min) * factor, fixed + (this.max - fixed) * factor);
  }

  /** Pans the view by a share of its width. */
  move(share: number): void {
    this.show(this.min + share * this.span, this.max + share * this.span);
  }

  reset(): void {
    this.show(this.first, this.last);
  }

  #confine(min: number, max: number): void {
    const span = Math.min(this.last - this.first, Math.max(this.leastSpan, max - min));
    this.min = Math.max(this.first, Math.min(min, this.last - span));
    this.max = this.min + span;
  }
}
