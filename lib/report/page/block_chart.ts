/** A zoomable chart of rectangles: jobs on hosts, states on ranks, the cells of a matrix. */

import uPlot from "uplot";
import type { Blocks } from "../blocks.ts";
import type { Details } from "./dom.ts";
import { addPlot, type PlotOptions } from "./plot.ts";
import { Raster } from "./raster.ts";
import { blockFinder } from "./search.ts";
import type { Zoom } from "./zoom.ts";

/** A rectangle larger than this keeps a gap from its neighbours. */
const GAP_FROM_PIXELS = 5;
const HOVER_REACH_PIXELS = 2;
const MOST_LABELS = 400;

export interface Colouring {
  readonly colours: readonly string[];
  /** A position in `colours`. */
  classOf(item: number): number;
}

type PlotLayout = Pick<PlotOptions, "heightPixels" | "xTicks" | "yTicks" | "xTitle" | "yTitle">;

interface BlockChartOptions extends PlotLayout {
  readonly blocks: Blocks;
  readonly xZoom: Zoom;
  readonly yZoom: Zoom;
  /** Makes smaller rectangles this large, where their presence matters more than their area. */
  readonly leastPixels?: number;
  colouring(): Colouring;
  label?(item: number): string;
  details(block: number): Details;
  overlay?(plot: uPlot): void;
}

/** Returns a function that draws the chart again. */
export function addBlockChart(panel: HTMLElement, options: BlockChartOptions): () => void {
  const chart = new BlockChart(options);
  return addPlot(panel, {
    ...options,
    series: [{}],
    data: () => [[options.xZoom.min, options.xZoom.max], [null, null]],
    draw: (plot) => chart.draw(plot),
    details: (plot, x, y) => chart.detailsAt(plot, x, y),
  });
}

class BlockChart {
  readonly #find: ReturnType<typeof blockFinder>;
  #raster: Raster | undefined;

  constructor(private readonly options: BlockChartOptions) {
    this.#find = blockFinder(options.blocks);
  }

  draw(plot: uPlot): void {
    const { ctx: context, bbox: { left, top, width, height } } = plot;
    const columns = Math.max(1, Math.round(width)), rows = Math.max(1, Math.round(height));
    if (this.#raster?.width !== columns || this.#raster.height !== rows) {
      this.#raster = new Raster(columns, rows);
    }
    const labels = this.#paint(this.#raster);
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    context.drawImage(this.#raster.take(), Math.round(left), Math.round(top));
    context.font = `${11 * uPlot.pxRatio}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    for (const { text, x, y, room, colour } of labels) {
      if (context.measureText(text).width + 6 > room) continue;
      const lightness = 0.3 * (colour >> 16) + 0.6 * (colour >> 8 & 255) + 0.1 * (colour & 255);
      context.fillStyle = lightness > 130 ? "#111" : "#fff";
      context.fillText(text, left + x, top + y);
    }
    this.options.overlay?.(plot);
    context.restore();
  }

  /** Returns the labels of the rectangles that may have room for one. */
  #paint(raster: Raster) {
    const { blocks: { starts, ends, rows, rowCounts, items }, xZoom, yZoom, label } = this.options;
    const { colours, classOf } = this.options.colouring();
    const palette = Int32Array.from(colours, (colour) => parseInt(colour.slice(1), 16));
    const { width, height } = raster, { min: minX } = xZoom, { min: minY } = yZoom;
    const xScale = width / xZoom.span, yScale = height / yZoom.span, pixel = uPlot.pxRatio;
    const least = (this.options.leastPixels ?? 0) * pixel, labels = [];
    const [first, end] = this.#find(minX, xZoom.max);
    for (let block = first; block < end; block++) {
      let left = (starts[block]! - minX) * xScale, right = (ends[block]! - minX) * xScale;
      let top = (rows[block]! - minY) * yScale, bottom = top + rowCounts[block]! * yScale;
      if (right < 0 || bottom <= 0 || top >= height) continue;
      if (right - left > GAP_FROM_PIXELS * pixel) right -= pixel;
      else right = Math.max(right, left + least);
      if (bottom - top > GAP_FROM_PIXELS * pixel) bottom -= pixel;
      else bottom = Math.max(bottom, top + least);
      const colour = palette[classOf(items[block]!)]!;
      raster.fill(left, top, right, bottom, colour);
      if (label === undefined || labels.length === MOST_LABELS) continue;
      left = Math.max(0, left);
      top = Math.max(0, top);
      const room = Math.min(width, right) - left, tallness = Math.min(height, bottom) - top;
      if (room < 14 * pixel || tallness < 12 * pixel) continue;
      const text = label(items[block]!);
      labels.push({ text, x: left + room / 2, y: top + tallness / 2, room, colour });
    }
    return labels;
  }

  /** Describes the rectangle under the pointer, or else the nearest within reach. */
  detailsAt(plot: uPlot, x: number, y: number): Details | undefined {
    const { blocks: { starts, ends, rows, rowCounts }, xZoom, yZoom } = this.options;
    const reach = HOVER_REACH_PIXELS * uPlot.pxRatio;
    const xReach = reach * xZoom.span / plot.bbox.width;
    const yReach = reach * yZoom.span / plot.bbox.height;
    const [first, end] = this.#find(x - xReach, x + xReach);
    let nearest = -1, leastDistance = 1;
    for (let block = first; block < end; block++) {
      const across = Math.max(starts[block]! - x, x - ends[block]!, 0) / xReach;
      const down = Math.max(rows[block]! - y, y - rows[block]! - rowCounts[block]!, 0) / yReach;
      if (across + down > leastDistance) continue;
      leastDistance = across + down;
      nearest = block;
    }
    return nearest < 0 ? undefined : this.options.details(nearest);
  }
}

/** Tall enough for each row to be seen, while the chart fits a screen. */
export function heightForRows(rowCount: number, mostPixels: number): number {
  return Math.min(mostPixels, Math.max(140, 40 + 18 * rowCount));
}
