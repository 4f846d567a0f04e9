/** What an axis spans, and where it may have ticks. */

import { range } from "../d3.ts";
import { multiplesBetween, roundStep } from "../format.ts";
import type { Quantity, Tick } from "../quantities.ts";
import type { Zoom } from "../zoom.ts";

export interface Axis {
  readonly title?: string;
  /** From the left to the right, or from the bottom to the top. */
  readonly domain: readonly [number, number];
  readonly isLogarithmic?: boolean;
  /** Of rows or columns, between which grid lines would mean nothing. */
  readonly hasCells?: boolean;
  /** Whether the chart grows until every tick has room. Only the upright axis can do so. */
  readonly keepsAllTicks?: boolean;
  /** About `count` of them. The chart asks for fewer until their labels have room. */
  ticks(count: number): readonly Tick[];
}

export function linearAxis(quantity: Quantity, min: number, max: number, title?: string): Axis {
  return { title, domain: [min, max], ticks: (count) => quantity.ticks(min, max, count) };
}

export function logarithmicAxis(quantity: Quantity, min: number, max: number, title: string): Axis {
  const [fine = [], coarse = []] = quantity.landmarks
    .map((ticks) => ticks.filter(({ value }) => value >= min && value <= max));
  const ticks = (count: number) => {
    if (fine.length < 3) return quantity.ticks(min, max, count);
    return fine.length <= count || coarse.length < 2 ? fine : coarse;
  };
  return { title: `${title} (logarithmic)`.trim(), domain: [min, max], isLogarithmic: true, ticks };
}

/** Numbered columns, with ticks in their middles. */
export function columnAxis(
  { min, max }: Zoom,
  label: (cell: number) => string,
  title?: string,
): Axis {
  const ticks = (count: number) =>
    multiplesBetween(min - 0.5, max - 0.5, roundStep(Math.max(1, (max - min) / count)))
      .map((cell) => ({ value: cell + 0.5, label: label(cell) }));
  return { title, domain: [min, max], hasCells: true, ticks };
}

/** Numbered rows, the first at the top. */
export function rowAxis(zoom: Zoom, label: (cell: number) => string, title?: string): Axis {
  return { ...columnAxis(zoom, label, title), domain: [zoom.max, zoom.min] };
}

/** A row for each name, at the name's position in the list. */
export function categoryAxis(names: readonly string[], title: string): Axis {
  const ticks = range(names.length).map((value) => ({ value, label: names[value]! }));
  return {
    title,
    domain: [names.length - 0.5, -0.5],
    hasCells: true,
    keepsAllTicks: true,
    ticks: () => ticks,
  };
}
