/** Text in a picture, which SVG neither measures beforehand nor wraps. */

import { inertText } from "../../../base/mod.ts";
import type { Group } from "./scene.ts";

/** A saved picture must look the same wherever it is opened, so this is no font of the system. */
export const FONT_FAMILY = "Helvetica, Arial, sans-serif";
export const FONT_PIXELS = 12;
export const LINE_PIXELS = 15;
/** The opacity of text that should not compete with the data. */
export const FAINT = 0.75;

const RULER = new OffscreenCanvas(1, 1).getContext("2d")!;
RULER.font = `${FONT_PIXELS}px ${FONT_FAMILY}`;

export function widthOf(lines: readonly string[]): number {
  return Math.max(0, ...lines.map((line) => RULER.measureText(line).width));
}

/** Breaks text between words, or else anywhere. A control character would spoil an SVG file. */
export function wrap(text: string, mostPixels: number): string[] {
  const fits = (line: string) => widthOf([line.trimEnd()]) <= mostPixels;
  return inertText(text).split("\n").flatMap((paragraph) => {
    if (fits(paragraph)) return [paragraph];
    const pieces = paragraph.split(/(?<=[ /,]|\w[-_])/).flatMap((word) =>
      fits(word) ? [word] : [...word]
    );
    const lines = [""];
    for (const piece of pieces) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
    return lines;
  });
}

/** Writes lines one below the other, the first with its middle at `y`. */
export function addText(
  parent: Group,
  lines: readonly string[],
  x: number,
  y: number,
): Group<SVGTextElement> {
  const [first = "", ...rest] = lines;
  const text = parent.append("text").attr("x", x).attr("y", y + FONT_PIXELS / 3).text(first);
  for (const line of rest) text.append("tspan").attr("x", x).attr("dy", LINE_PIXELS).text(line);
  return text;
}
