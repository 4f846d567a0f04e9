/** A figure against a parameter: a point for each value and series, perhaps with an interval. */

import { categoryColour } from "../colours.ts";
import { extent, least, line, range } from "../d3.ts";
import { formatCount } from "../format.ts";
import type { Quantity } from "../quantities.ts";
import { type Axis, categoryAxis, linearAxis, logarithmicAxis } from "./axes.ts";
import { addStroke, addSymbol } from "./legend.ts";
import { boxPath, type Details, type Frame, type Key, type Layer, type Scene } from "./scene.ts";
import { addText, FONT_PIXELS, widthOf } from "./text.ts";

/** Equal lines show through each other's gaps. */
const DASHES = [[], [7, 5], [2, 5], [9, 3, 2, 3], [3, 8]];
const HEIGHT_PIXELS = 200;
/** How far apart the series stand at one value: side by side, and one below the other. */
const DODGE_PIXELS = 9, ROW_PIXELS = 11;
const CAP_PIXELS = 3;

export function seriesKey(name: string, position: number): Key {
  return {
    name,
    colour: categoryColour(position),
    dash: DASHES[position % DASHES.length]!,
    symbol: position,
  };
}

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

interface PointOptions {
  readonly parameter: Parameter;
  readonly keys: readonly Key[];
  /** By place, then by series. */
  readonly points: readonly Point[];
  readonly quantity: Quantity;
  readonly valueTitle: string;
  readonly isLogarithmic: boolean;
  readonly remarks: readonly string[];
}

export function pointScene(options: PointOptions): Omit<Scene, "rows"> {
  const { parameter: { name, values, isNumeric }, quantity, valueTitle } = options;
  const isLogarithmic = options.isLogarithmic && options.points.some(({ value }) => value > 0);
  const points = options.points.filter(({ value }) => !isLogarithmic || value > 0);
  const lostCount = options.points.length - points.length;
  const lost = `A logarithmic scale cannot show ${formatCount(lostCount, "point")} at or below 0.`;
  const keys = options.keys.map((key) => isNumeric ? key : { ...key, dash: undefined });
  const valueAxis = axisOver(points, quantity, valueTitle, isLogarithmic);
  return {
    x: isNumeric ? numericAxis(options.parameter) : valueAxis,
    y: isNumeric ? valueAxis : categoryAxis(values, name),
    heightPixels: isNumeric
      ? HEIGHT_PIXELS
      : Math.max(90, values.length * (keys.length + 1) * ROW_PIXELS),
    keys,
    remarks: [...options.remarks, ...lostCount > 0 ? [lost] : []],
    layers: [new PointLayer(options.parameter, keys, points)],
  };
}

/** A linear axis holds 0, so that differences are not blown up. */
function axisOver(
  points: readonly Point[],
  quantity: Quantity,
  title: string,
  isLogarithmic: boolean,
): Axis {
  const ends = points.flatMap(({ value, low, high }) => [value, low, high]);
  const [min = 0, max = 0] = extent(isLogarithmic ? ends.filter((end) => end > 0) : [0, ...ends]);
  if (isLogarithmic) {
    const margin = Math.max(1.15, (max / min) ** 0.08);
    return logarithmicAxis(quantity, min / margin, max * margin, title);
  }
  const span = max - min || 1;
  return linearAxis(quantity, min - 0.05 * span, min + 1.12 * span, title);
}

/** It is logarithmic where that spreads the values far more evenly, as for 8, 16, 32, 64, 128. */
function numericAxis({ name, values }: Parameter): Axis {
  const numbers = values.map(Number), ticks = values.map((label) => ({ value: +label, label }));
  const leastShare = (places: number[]) =>
    Math.min(...places.slice(1).map((it, at) => it - places[at]!)) / (places.at(-1)! - places[0]!);
  const isLogarithmic = numbers[0]! > 0 &&
    leastShare(numbers.map(Math.log)) > 2 * leastShare(numbers);
  const [first = 0, last = 0] = extent(isLogarithmic ? numbers.map(Math.log) : numbers);
  const margin = 0.08 * (last - first) || 1, [min, max] = [first - margin, last + margin];
  return {
    title: isLogarithmic ? `${name} (logarithmic)` : name,
    domain: isLogarithmic ? [Math.exp(min), Math.exp(max)] : [min, max],
    isLogarithmic,
    ticks: () => ticks,
  };
}

/** An item is a position in `points`. */
class PointLayer implements Layer {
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
      .attr("text-anchor", "middle");
  }
}
