/** The item of a chart that the pointer or the keys point at, kept true while the chart changes. */

import type { Picture } from "./picture.ts";
import type { Group, Layer, Spot } from "./scene.ts";
import { hideTooltip, showTooltip } from "./tooltip.ts";

/** A chart sends it when it takes the tooltip, so that the others let go. */
const TAKING = "tooltip-taken";

/** A point of the window. */
export type Point = Pick<MouseEvent, "clientX" | "clientY">;

interface Picked {
  readonly layer: number;
  readonly item: number;
}

export class Cursor {
  #layers: readonly Layer[] = [];
  #picture: Picture | undefined;
  #mark: Group<SVGPathElement> | undefined;
  #target: Point | Picked | undefined;
  #layer = 0;

  constructor(private readonly holder: HTMLElement) {
    addEventListener(TAKING, (event) => event.target !== holder && this.clear());
  }

  /** The chart as it was last drawn. */
  get picture(): Picture {
    return this.#picture!;
  }

  /** The item that the keys have picked, if it is in view. */
  get pickedSpot(): Spot | undefined {
    return this.#target && "item" in this.#target ? this.#spotOf(this.#target) : undefined;
  }

  follow(layers: readonly Layer[], picture: Picture): void {
    this.#layers = layers;
    this.#picture = picture;
    this.#mark = undefined;
    if (this.#target !== undefined) this.#show(this.#target);
  }

  /** A point of the window in the frame's pixels. */
  inFrame({ clientX, clientY }: Point): [x: number, y: number] {
    const { x, y } = this.holder.getBoundingClientRect(), { left, top } = this.picture;
    return [clientX - x - left, clientY - y - top];
  }

  hover({ clientX, clientY }: Point): void {
    this.#aim({ clientX, clientY });
  }

  /** The pointer has left. What the keys have picked stays. */
  leave(): void {
    if (this.#target && "clientX" in this.#target) this.clear();
  }

  pick(item: number, layer = 0): void {
    this.#aim({ layer: this.#layer = layer, item });
  }

  /** Goes round the items in view, by one or by a tenth of them. */
  step(direction: 1 | -1, isLeap: boolean): void {
    const items = this.#layers[this.#layer]?.items() ?? new Int32Array(), { length } = items;
    if (length === 0) return this.clear();
    const at = this.#target && "item" in this.#target ? items.indexOf(this.#target.item) : -1;
    const stride = direction * (isLeap ? Math.ceil(length / 10) : 1);
    const next = at >= 0 ? (at + stride + length) % length : direction > 0 ? 0 : length - 1;
    this.pick(items[next]!, this.#layer);
  }

  switchLayer(): void {
    this.#layer = (this.#layer + 1) % this.#layers.length;
    this.clear();
    this.step(1, false);
  }

  clear(): void {
    if (this.#target !== undefined) hideTooltip();
    this.#mark?.remove();
    this.#target = undefined;
  }

  #aim(target: Point | Picked): void {
    if (this.#target === undefined) this.holder.dispatchEvent(new Event(TAKING, { bubbles: true }));
    this.#show(this.#target = target);
  }

  #show(target: Point | Picked): void {
    const { frame, left, top } = this.picture;
    const spot = this.#spotOf("item" in target ? target : this.#itemUnder(target));
    this.#mark?.remove();
    if (spot === undefined) return hideTooltip();
    this.#mark = frame.area.append("path").attr("class", "cursor").attr("d", spot.outline);
    if ("clientX" in target) return showTooltip(spot.details, target.clientX, target.clientY);
    const { x, y } = this.holder.getBoundingClientRect();
    showTooltip(spot.details, x + left + spot.x, y + top + spot.y);
  }

  #spotOf(picked: Picked | undefined): Spot | undefined {
    return picked && this.#layers[picked.layer]?.spot(this.picture.frame, picked.item);
  }

  #itemUnder(point: Point): Picked | undefined {
    const { frame } = this.picture, [x, y] = this.inFrame(point);
    if (x < 0 || y < 0 || x > frame.width || y > frame.height) return undefined;
    for (let layer = this.#layers.length - 1; layer >= 0; layer--) {
      const item = this.#layers[layer]!.itemAt(frame, x, y);
      if (item !== undefined) return { layer, item };
    }
  }
}
