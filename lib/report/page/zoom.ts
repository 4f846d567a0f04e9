/** The part of an axis that is in view, shared by the charts that move together. */

import { button, element } from "./dom.ts";
import { formatDate } from "./format.ts";

export class Zoom {
  min: number;
  max: number;
  readonly #listeners: (() => void)[] = [];
  #isPending = false;

  constructor(
    private readonly first: number,
    private readonly last: number,
    private readonly leastSpan = Math.max(Math.abs(first), Math.abs(last)) * 1e-10,
  ) {
    if (last <= first) this.last = first + 1;
    this.min = first;
    this.max = this.last;
  }

  get span(): number {
    return this.max - this.min;
  }

  /** Listeners hear of the changes once a frame. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  show(min: number, max: number): void {
    const span = Math.min(this.last - this.first, Math.max(this.leastSpan, max - min));
    this.min = Math.max(this.first, Math.min(min, this.last - span));
    this.max = this.min + span;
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
}

/** Buttons for the charts that share `time` and `rows`, and the stretch of time in view. */
export function zoomBar(time: Zoom, rows: Zoom): HTMLElement {
  const shown = element("output");
  const describe = () => {
    const [from, to] = [time.min, time.max].map((date) => formatDate(date, time.span / 1000));
    shown.textContent = `${from} to ${to}`;
  };
  describe();
  time.onChange(describe);
  return element(
    "div",
    "bar sticky",
    button("Zoom in", () => time.scale(0.5)),
    button("Zoom out", () => time.scale(2)),
    button("Earlier", () => time.move(-0.25)),
    button("Later", () => time.move(0.25)),
    resetButton(time, rows),
    shown,
    element("span", "hint", "Drag or Ctrl+wheel to zoom, Shift+wheel to move"),
  );
}

export function resetButton(...zooms: Zoom[]): HTMLElement {
  return button("Reset zoom", () => zooms.forEach((zoom) => zoom.reset()));
}
