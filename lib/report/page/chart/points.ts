/** A figure against a parameter: a point for each value and series, perhaps with an interval. */

import { categoryColour } from "../colours.ts";
import { extent } from "../d3.ts";
import { formatCount } from "../format.ts";
import type { Quantity } from "../quantities.ts";
import { type Axis, categoryAxis, linearAxis, logarithmicAxis } from "./axes.ts";
import { type Parameter, type Point, PointLayer, ROW_PIXELS } from "./point_layer.ts";
import type { Key, Scene } from "./scene.ts";

/** Equal lines show through each other's gaps. */
const DASHES = [[], [7, 5], [2, 5], [9, 3, 2, 3], [3, 8]];
const HEIGHT_PIXELS = 200;

export function seriesKey(name: string, position: number): Key {
  return {
    name,
    colour: categoryColour(position),
    dash: DASHES[position % DASHES.length]!,
    symbol: position,
  };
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
