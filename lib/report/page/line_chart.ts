/** Charts of several lines over one axis, with their values on hover. */

import uPlot from "uplot";
import { lastAtMost } from "../../base/mod.ts";
import type { Steps } from "../model.ts";
import { element, keyed } from "./dom.ts";
import { formatDate } from "./format.ts";
import { addPlot, type PlotOptions, type Ticks, TIME_TICKS } from "./plot.ts";
import type { Zoom } from "./zoom.ts";

const SLICES = 400;

export interface ChartLine {
  readonly name: string;
  readonly colour: string;
  readonly dash: number[];
}

interface LineChartOptions extends Omit<PlotOptions, "series" | "details"> {
  readonly lines: readonly ChartLine[];
  readonly look?: uPlot.Series;
  /** The first row of the tooltip. */
  heading(x: number): readonly [string, string];
  format(value: number): string;
}

export function legendOf(lines: readonly ChartLine[]): HTMLElement {
  return element("span", "legend", ...lines.map(keyOf));
}

export function keyOf({ name, colour, dash }: ChartLine): HTMLElement {
  const stripes = `repeating-linear-gradient(90deg, ${colour} 0 ${dash[0]}px, #0000 0 ` +
    `${dash[0]! + dash[1]!}px)`;
  const key = keyed(dash.length === 0 ? colour : stripes, name);
  key.classList.add("line");
  return key;
}

export function addLineChart(panel: HTMLElement, options: LineChartOptions): void {
  const { lines, look, heading, format } = options;
  addPlot(panel, {
    yRange: (_, min, max) => [Math.min(0, min ?? 0), max > 0 ? max * 1.05 : 1],
    ...options,
    series: lines.map(({ colour, dash }, position) => ({
      stroke: colour,
      dash: dash.map((length) => length * uPlot.pxRatio),
      // The first line still shows where the next ones cover it.
      width: position === 0 && lines.length > 1 ? 2.5 : 1.5,
      pxAlign: 0,
      ...look,
      points: { show: false, fill: colour, ...look?.points },
    })),
    details(plot, x) {
      const position = plot.valToIdx(x), at = plot.data[0][position];
      if (at === undefined) return undefined;
      const values = lines.flatMap((line, index) => {
        const value = plot.data[index + 1]![position];
        return typeof value === "number" ? [[keyOf(line), format(value)] as const] : [];
      });
      return [heading(at), ...values];
    },
  });
}

export interface Course extends ChartLine {
  readonly steps: Steps;
  /** What the steps' values are multiplied by. */
  readonly factor: number;
}

/** Draws the mean of each course in each slice of the time in view. */
export function addTimeChart(
  panel: HTMLElement,
  courses: readonly Course[],
  time: Zoom,
  options: Pick<LineChartOptions, "format" | "yRange"> & { readonly yTicks: Ticks },
): void {
  addLineChart(panel, {
    ...options,
    heightPixels: 160,
    xTicks: TIME_TICKS,
    xZoom: time,
    lines: courses,
    heading: (date) => ["Around", formatDate(date, time.span / SLICES)],
    data() {
      const step = time.span / SLICES;
      const middles = Array.from({ length: SLICES }, (_, slice) => time.min + (slice + 0.5) * step);
      const means = courses.map(({ steps, factor }) =>
        middles.map((middle) => {
          const mean = meanBetween(steps, middle - step / 2, middle + step / 2);
          return Number.isNaN(mean) ? null : factor * mean;
        })
      );
      return [middles, ...means];
    },
  });
}

/** The mean over the part of a stretch in which the quantity is known, or NaN. */
function meanBetween({ dates, values }: Steps, from: number, to: number): number {
  let sum = 0, seconds = 0;
  for (let at = lastAtMost(dates, from); at + 1 < dates.length; at++) {
    if (dates[at]! >= to) break;
    const held = Math.min(to, dates[at + 1]!) - Math.max(from, dates[at]!);
    sum += held * values[at]!;
    seconds += held;
  }
  return sum / seconds;
}
