/** Several lines over the same positions of one axis. */

import { CATEGORIES, categoryColour } from "../colours.ts";
import { least, line, range } from "../d3.ts";
import { addStroke } from "./legend.ts";
import type { Cell, Key, Layer } from "./scene.ts";

const DASHES = [[], [8, 4], [2, 3]];

/** When the colours run out, dashes tell lines apart. */
export function lineKey(name: string, position: number): Key {
  const dash = DASHES[Math.floor(position / CATEGORIES.length) % DASHES.length]!;
  return { name, colour: categoryColour(position), dash };
}

export interface Line {
  readonly key: Key;
  /** One for each position. The line passes over a NaN. */
  readonly values: readonly number[];
}

interface LineOptions {
  readonly positions: readonly number[];
  readonly lines: readonly Line[];
  /** The first row of the details at a position. */
  heading(position: number): readonly [string, string];
  format(value: number): string;
}

/** An item is a place in `positions`. */
export function lineLayer({ positions, lines, heading, format }: LineOptions): Layer {
  const items = () =>
    range(positions.length).filter((at) => lines.some(({ values }) => !Number.isNaN(values[at])));
  return {
    draw({ area, x, y }) {
      lines.forEach(({ key, values }, order) => {
        const pathOf = line<number>((at) => x(positions[at]!), (at) => y(values[at]!)).digits(1);
        const known = range(values.length).filter((at) => !Number.isNaN(values[at]));
        // The first line still shows where the next ones cover it.
        addStroke(area, key, pathOf(known) ?? "", order === 0 && lines.length > 1 ? 2.6 : 1.5);
      });
    },
    items,
    itemAt: (frame, x) => least(items(), (at) => Math.abs(frame.x(positions[at]!) - x)),
    spot(frame, at) {
      const x = frame.x(positions[at]!), known = lines.filter((it) => !Number.isNaN(it.values[at]));
      const values = known.map(({ key, values }) => [key, format(values[at]!)] as const);
      const outline = `M${x},0V${frame.height}`;
      return { x, y: frame.height / 2, outline, details: [heading(positions[at]!), ...values] };
    },
  };
}

/** A column of positions, and one for each line. */
export function lineRows(
  heading: string,
  positions: readonly number[],
  lines: readonly Line[],
): Cell[][] {
  const rows = positions.map((it, at) => [it, ...lines.map(({ values }) => values[at]!)]);
  return [[heading, ...lines.map(({ key }) => key.name)], ...rows];
}
