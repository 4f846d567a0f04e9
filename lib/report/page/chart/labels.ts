/** Chooses the ticks of an axis, so that no two labels overlap and none leaves the picture. */

import { max } from "../d3.ts";
import type { Axis } from "./axes.ts";
import { LINE_PIXELS, widthOf, wrap } from "./text.ts";

export interface Label {
  readonly value: number;
  readonly lines: readonly string[];
  /** Where its middle lies along the axis, and how much of the axis it takes. */
  readonly pixel: number;
  readonly size: number;
}

type Scale = (value: number) => number;

/** Labels may take the pixels from `first` to `last`, which reach into the margins. */
export function labelsAcross(axis: Axis, scale: Scale, first: number, last: number): Label[] {
  return fitted(axis, (last - first) / 85, 14, (value, text) => {
    const lines = wrap(text, Math.max(170, (last - first) / 4)), size = widthOf(lines);
    const pixel = Math.min(last - size / 2, Math.max(first + size / 2, scale(value)));
    return { value, lines, pixel, size };
  });
}

export function labelsUpright(axis: Axis, scale: Scale, height: number, room: number): Label[] {
  return fitted(axis, height / (axis.hasCells ? 22 : 36), 2, (value, text) => {
    const lines = wrap(text, room);
    return { value, lines, pixel: scale(value), size: lines.length * LINE_PIXELS };
  });
}

/** The height at which evenly spaced ticks all have room, if their labels are `room` wide. */
export function heightForAllTicks(axis: Axis, room: number): number {
  const ticks = axis.ticks(Infinity), lineCount = max(ticks, (it) => wrap(it.label, room).length);
  return ticks.length * ((lineCount ?? 1) * LINE_PIXELS + 8);
}

/** The most ticks that all have room. Failing that, some of the fewest that still give a scale. */
function fitted(
  axis: Axis,
  mostCount: number,
  gapPixels: number,
  place: (value: number, text: string) => Label,
): Label[] {
  let thinned: Label[] = [];
  for (let count = Math.max(3, Math.round(mostCount)); count >= 2; count--) {
    const labels = axis.ticks(count).map(({ value, label }) => place(value, label));
    const kept = withRoom(labels, gapPixels);
    if (kept.length < Math.min(2, thinned.length)) continue;
    if (kept.length === labels.length) return kept;
    thinned = kept;
  }
  return thinned;
}

function withRoom(labels: readonly Label[], gapPixels: number): Label[] {
  const kept: Label[] = [];
  for (const label of labels) {
    const last = kept.at(-1) ?? { pixel: Infinity, size: 0 };
    const gap = Math.abs(label.pixel - last.pixel) - (label.size + last.size) / 2;
    if (gap >= gapPixels) kept.push(label);
  }
  return kept;
}
