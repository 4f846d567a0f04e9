/** Layers of rectangles: jobs on hosts, states on ranks, the cells of a matrix. */

import { inertText } from "../../../base/mod.ts";
import type { BlockView } from "./block_view.ts";
import { addPatch } from "./legend.ts";
import { PAPER_DOTS } from "./save.ts";
import { boxPath, type Details, type Frame, type Key, type Layer } from "./scene.ts";
import { type BlockLabel, Raster, Shapes, type Surface } from "./surfaces.ts";
import { FONT_PIXELS, widthOf } from "./text.ts";

/** A rectangle larger than this keeps a gap from its neighbours. */
const GAP_FROM_PIXELS = 5;
const MOST_LABELS = 400, LEAST_LABEL_PIXELS = 14;
/** More shapes than this would stall a PDF reader or LaTeX, so on paper they become an image. */
const MOST_SHAPES = 20_000;

export interface Colouring {
  readonly colours: readonly string[];
  /** A position in `colours`. */
  classOf(item: number): number;
}

interface FillOptions {
  /** Makes smaller rectangles this large, where their presence matters more than their area. */
  readonly leastPixels?: number;
  colouring(): Colouring;
  /** It is left out if it is wider than `roomPixels`. */
  label(item: number, roomPixels: number): string;
  details(block: number): Details;
}

/** Keep the layer from one scene to the next, since it reuses its pixels. */
export function filledBlocks(view: BlockView, options: FillOptions): Layer {
  let raster: Raster | undefined;
  const surfaceFor = (frame: Frame): Surface => {
    if (frame.isPaper) {
      return view.inView().length > MOST_SHAPES ? new Raster(frame, PAPER_DOTS) : new Shapes(frame);
    }
    return raster = raster?.suits(frame, devicePixelRatio)
      ? raster
      : new Raster(frame, devicePixelRatio);
  };
  return view.layer((frame) => {
    const surface = surfaceFor(frame);
    surface.finish(frame, paint(surface, frame, view, options));
  }, options.details);
}

/** Returns the labels that have room. */
function paint(
  surface: Surface,
  frame: Frame,
  view: BlockView,
  options: FillOptions,
): BlockLabel[] {
  const { blocks: { starts, ends, rows, rowCounts, items }, xZoom, yZoom } = view;
  const { colours, classOf } = options.colouring(), { dots } = surface;
  const palette = Int32Array.from(colours, (colour) => parseInt(colour.slice(1), 16));
  const width = frame.width * dots;
  const height = frame.height * dots;
  const minX = xZoom.min;
  const minY = yZoom.min;
  const xScale = width / xZoom.span, yScale = height / yZoom.span;
  const least = (options.leastPixels ?? 0) * dots, labels: BlockLabel[] = [];
  const [first, end] = view.candidates;
  for (let block = first; block < end; block++) {
    let left = (starts[block]! - minX) * xScale, right = (ends[block]! - minX) * xScale;
    let top = (rows[block]! - minY) * yScale, bottom = top + rowCounts[block]! * yScale;
    if (right < 0 || bottom <= 0 || top >= height) continue;
    if (right - left > GAP_FROM_PIXELS * dots) right -= dots;
    else right = Math.max(right, left + least);
    if (bottom - top > GAP_FROM_PIXELS * dots) bottom -= dots;
    else bottom = Math.max(bottom, top + least);
    const colour = palette[classOf(items[block]!)]!;
    surface.fill(left, top, right, bottom, colour);
    if (right - left < LEAST_LABEL_PIXELS * dots || labels.length === MOST_LABELS) continue;
    left = Math.max(0, left);
    top = Math.max(0, top);
    const room = (Math.min(width, right) - left) / dots;
    const tallness = (Math.min(height, bottom) - top) / dots;
    if (room < LEAST_LABEL_PIXELS || tallness < FONT_PIXELS) continue;
    const text = inertText(options.label(items[block]!, room - 6));
    const x = left / dots + room / 2, y = top / dots + tallness / 2;
    if (widthOf([text]) + 6 <= room) labels.push({ text, x, y, colour });
  }
  return labels;
}

/** Rectangles that lie over others, and stay visible however short they are. */
export function outlinedBlocks(
  view: BlockView,
  key: Key,
  details: (block: number) => Details,
): Layer {
  return view.layer((frame) => {
    const blocks = Array.from(view.inView()).flatMap((block) => view.partsOf(block));
    const boxes = blocks.filter((block) => view.shows(block)).map((it) => view.boxOf(frame, it, 1));
    addPatch(frame.area, key, boxes.map((box) => boxPath(...box)).join(""));
  }, details);
}

/** Tall enough for each row to be seen, while the chart fits a screen. */
export function heightForRows(rowCount: number, mostPixels: number): number {
  return Math.round(Math.min(mostPixels, Math.max(100, 18 * rowCount)));
}
