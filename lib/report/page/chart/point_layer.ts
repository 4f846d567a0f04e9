/** Points with their intervals: joined by lines along numbers, or in a row for each word. */

import { least, line, range } from "../d3.ts";
import { addStroke, addSymbol } from "./legend.ts";
import { boxPath, type Details, type Frame, type Key, type Layer } from "./scene.ts";
import { addText, FONT_PIXELS, widthOf } from "./text.ts";

/** How far apart the series stand at one value, side by side. */
const DODGE_PIXELS = 9;
/** The same in a row, where they stand one below the other. */
export const ROW_PIXELS = 11;
const CAP_PIXELS = 3;

/** What a point is plotted against. Numbers lie on an axis, and words each get a row. */
export interface Parameter {
  readonly name: string;
  readonly values: readonly string[];
  /** If it is, the values ascend. */
  readonly isNumeric: boolean;
}

export interface Point {
  /** Positions in the keys, and in the parameter's values. */
  readonly series: number;
  readonly place: number;
  readonly value: number;
  /** Its interval, or NaN. */
  readonly low: number;
  readonly high: number;
  readonly isHollow?: boolean;
  /** A few letters beside it. */
  readonly tag?: string;
  details(): Details;
}

/** An item is a position in `points`. */
export class PointLayer implements Layer {
  constructor(
    private readonly parameter: Parameter,
    private readonly keys: readonly Key[],
    private readonly points: readonly Point[],
  ) {}

  draw(frame: Frame): void {
    const { area } = frame, { isNumeric, values } = this.parameter;
    this.#drawGuides(frame);
    for (const [series, points] of isNumeric ? Map.groupBy(this.points, (it) => it.series) : []) {
      const byPlace = new Map(points.map((it) => [it.place, this.#pixelsOf(frame, it)]));
      const path = line<number>((at) => byPlace.get(at)![0], (at) => byPlace.get(at)![1])
        .defined((at) => byPlace.has(at))(range(values.length));
      addStroke(area, this.keys[series]!, path ?? "");
    }
    for (const point of this.points) {
      const key = this.keys[point.series]!, [x, y] = this.#pixelsOf(frame, point);
      if (point.low < point.high) {
        addStroke(area, { ...key, dash: [] }, this.#barOf(frame, point), 1.2);
      }
      addSymbol(area, { ...key, isHollow: point.isHollow }, x, y);
    }
    for (const point of this.points) if (point.tag) this.#addTag(frame, point, point.tag);
  }

  items(): number[] {
    return range(this.points.length);
  }

  itemAt(frame: Frame, x: number, y: number): number | undefined {
    return least(this.items(), (item) => {
      const pixels = this.#pixelsOf(frame, this.points[item]!);
      return Math.hypot(pixels[0] - x, pixels[1] - y);
    });
  }

  spot(frame: Frame, item: number) {
    const point = this.points[item];
    if (point === undefined) return undefined;
    const [x, y] = this.#pixelsOf(frame, point);
    return { x, y, outline: boxPath(x - 7, y - 7, x + 7, y + 7), details: point.details() };
  }

  /** The line of 0, and a shade behind every other row. */
  #drawGuides({ area, x, y, width, height }: Frame): void {
    const { isNumeric, values } = this.parameter, zero = isNumeric ? y(0) : x(0);
    const rows = range(0, isNumeric ? 0 : values.length, 2);
    area.append("path").attr("fill", "currentColor").attr("fill-opacity", 0.05)
      .attr("d", rows.map((row) => boxPath(0, y(row - 0.5), width, y(row + 0.5))).join(""));
    if (!Number.isFinite(zero)) return;
    area.append("path").attr("stroke", "currentColor").attr("stroke-opacity", 0.4)
      .attr("d", isNumeric ? `M0,${zero}H${width}` : `M${zero},0V${height}`);
  }

  /** Series stand a little apart, so that equal points do not hide each other. */
  #pixelsOf(frame: Frame, point: Point, value = point.value): [x: number, y: number] {
    const { isNumeric, values } = this.parameter, { length } = this.keys;
    const offset = point.series - (length - 1) / 2, scale = isNumeric ? frame.y : frame.x;
    // On a logarithmic scale, an interval that reaches 0 runs off the chart.
    const pixel = scale(Math.max(value, scale.invert(isNumeric ? frame.height + 9 : -9)));
    if (!isNumeric) return [pixel, frame.y(point.place) + offset * ROW_PIXELS];
    const dodge = Math.min(DODGE_PIXELS, 0.5 * frame.width / Math.max(4, values.length) / length);
    return [frame.x(Number(values[point.place])) + offset * dodge, pixel];
  }

  #barOf(frame: Frame, point: Point): string {
    const ends = [point.low, point.high].map((end) => this.#pixelsOf(frame, point, end));
    const cap = this.parameter.isNumeric
      ? `m${-CAP_PIXELS},0h${2 * CAP_PIXELS}`
      : `m0,${-CAP_PIXELS}v${2 * CAP_PIXELS}`;
    return `M${ends.join("L")}${ends.map((end) => `M${end}${cap}`).join("")}`;
  }

  /** It goes just beyond the point's interval. */
  #addTag(frame: Frame, point: Point, tag: string): void {
    const half = widthOf([tag]) / 2, end = Number.isNaN(point.high) ? point.value : point.high;
    let [x, y] = this.#pixelsOf(frame, point, end);
    if (!this.parameter.isNumeric && x + 2 * half + 8 < frame.width) x += half + 8;
    else y = Math.max(FONT_PIXELS / 2, y - FONT_PIXELS);
    addText(frame.area, [tag], Math.max(half, Math.min(frame.width - half, x)), y)
      .attr("text-anchor", "middle").attr("font-weight", "bold").attr(
        "fill",
        this.keys[point.series]!.colour,
      );
  }
}
