/** Which of a chart's rectangles are in view, and where they lie. */

import type { Blocks } from "../../blocks.ts";
import { least } from "../d3.ts";
import { blockFinder, positionsWhere } from "../search.ts";
import type { Zoom } from "../zoom.ts";
import { boxPath, type Details, type Frame, type Layer } from "./scene.ts";

const REACH_PIXELS = 2;

type Box = [left: number, top: number, right: number, bottom: number];

export class BlockView {
  readonly #find: ReturnType<typeof blockFinder>;

  /** With `joinsItems`, neighbouring blocks of one item are one thing, as a job is. */
  constructor(
    readonly blocks: Blocks,
    readonly xZoom: Zoom,
    readonly yZoom: Zoom,
    private readonly joinsItems = false,
  ) {
    this.#find = blockFinder(blocks);
  }

  /** The positions, from the first to before the second, outside which no block is in view. */
  get candidates(): [number, number] {
    return this.#find(this.xZoom.min, this.xZoom.max);
  }

  /** One that only touches the edge is out of view, unless it has no length. */
  shows(block: number): boolean {
    const { blocks: { starts, ends, rows, rowCounts }, xZoom: { min, max }, yZoom } = this;
    const start = starts[block]!, end = ends[block]!;
    return (start < max && end > min || start === end && start >= min && end <= max) &&
      rows[block]! < yZoom.max && rows[block]! + rowCounts[block]! > yZoom.min;
  }

  /** The first block of each thing in view. */
  inView(): Int32Array {
    const shown = positionsWhere(this.candidates, (block) => this.shows(block));
    const { items } = this.blocks;
    if (!this.joinsItems) return shown;
    let count = 0;
    for (let at = 0; at < shown.length; at++) {
      let first = shown[at]!;
      if (count > 0 && items[first] === items[shown[count - 1]!]) continue;
      while (first > 0 && items[first - 1] === items[first]) first--;
      shown[count++] = first;
    }
    return shown.subarray(0, count);
  }

  /** The blocks of the thing that `block` belongs to. */
  partsOf(block: number): number[] {
    if (!this.joinsItems) return [block];
    const { items } = this.blocks, item = items[block], parts = [];
    while (items[block - 1] === item) block--;
    while (items[block] === item) parts.push(block++);
    return parts;
  }

  /** At least `leastPixels` each way, and cut to just beyond the frame. */
  boxOf({ x, y, width, height }: Frame, block: number, leastPixels: number): Box {
    const { starts, ends, rows, rowCounts } = this.blocks;
    const left = Math.max(-2, x(starts[block]!)), top = Math.max(-2, y(rows[block]!));
    const right = Math.min(width + 2, x(ends[block]!));
    const bottom = Math.min(height + 2, y(rows[block]! + rowCounts[block]!));
    return [left, top, Math.max(right, left + leastPixels), Math.max(bottom, top + leastPixels)];
  }

  /** A path round what is in view of the thing that `block` belongs to. */
  outlineOf(frame: Frame, block: number): string {
    return this.partsOf(block).filter((part) => this.shows(part))
      .map((part) => boxPath(...this.boxOf(frame, part, 3))).join("");
  }

  /** The layer whose items are these blocks. */
  layer(draw: Layer["draw"], details: (block: number) => Details): Layer {
    return {
      draw,
      items: () => this.inView(),
      itemAt: (frame, x, y) => this.#nearest(frame, x, y),
      spot: (frame, block) => {
        const shown = this.partsOf(block).find((part) => this.shows(part));
        if (shown === undefined) return undefined;
        const [left, top, right, bottom] = this.boxOf(frame, shown, 0);
        const outline = this.outlineOf(frame, block);
        return { x: (left + right) / 2, y: (top + bottom) / 2, outline, details: details(block) };
      },
    };
  }

  /** The rectangle under a pixel, or else the nearest within reach. */
  #nearest(frame: Frame, xPixel: number, yPixel: number): number | undefined {
    const { blocks: { starts, ends, rows, rowCounts }, xZoom, yZoom } = this;
    const x = frame.x.invert(xPixel), xReach = REACH_PIXELS * xZoom.span / frame.width;
    const y = frame.y.invert(yPixel), yReach = REACH_PIXELS * yZoom.span / frame.height;

    const distanceOf = (block: number) => {
      const across = Math.max(starts[block]! - x, x - ends[block]!, 0) / xReach;
      const down = Math.max(rows[block]! - y, y - rows[block]! - rowCounts[block]!, 0) / yReach;
      return across + down;
    };
    return least(
      positionsWhere(this.#find(x - xReach, x + xReach), (block) => distanceOf(block) <= 1),
      distanceOf,
    );
  }
}
