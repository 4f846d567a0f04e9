/** Legends, and the marks that they share with the charts. */

import { create, symbol, symbolsFill } from "../d3.ts";
import { element } from "../dom.ts";
import { boxPath, type Group, type Key } from "./scene.ts";
import { addText, LINE_PIXELS, widthOf, wrap } from "./text.ts";

const GAP_PIXELS = 16;

export function addStroke(
  parent: Group,
  { colour, dash = [] }: Key,
  path: string,
  width = 1.6,
): void {
  parent.append("path").attr("d", path).attr("fill", "none").attr("stroke", colour)
    .attr("stroke-width", width).attr("stroke-dasharray", dash.join(" ") || null)
    .attr("stroke-linejoin", "round").attr("stroke-linecap", dash.length > 0 ? null : "round");
}

/** A hollow patch lets what lies beneath it show. */
export function addPatch(parent: Group, { colour, isHollow }: Key, path: string): void {
  parent.append("path").attr("d", path).attr("fill", colour)
    .attr("fill-opacity", isHollow ? 0.3 : null).attr("stroke", isHollow ? colour : null);
}

export function addSymbol(parent: Group, key: Key, x: number, y: number): void {
  const shape = symbolsFill[(key.symbol ?? 0) % symbolsFill.length]!;
  parent.append("path").attr("d", symbol(shape, key.isHollow ? 56 : 40)())
    .attr("transform", `translate(${x},${y})`).attr("fill", key.isHollow ? "none" : key.colour)
    .attr("stroke", key.colour).attr("stroke-width", 1.3);
}

function swatchWidth({ dash }: Key): number {
  return dash === undefined ? 12 : 26;
}

function addSwatch(parent: Group, key: Key, x: number, y: number): void {
  const width = swatchWidth(key);
  if (key.dash !== undefined) addStroke(parent, key, `M${x + 1},${y}h${width - 2}`, 2);
  if (key.symbol !== undefined) addSymbol(parent, key, x + width / 2, y);
  else if (key.dash === undefined) addPatch(parent, key, boxPath(x, y - 6, x + width, y + 6));
}

/** A key as part of a table or a tooltip. */
export function keyElement(key: Key): HTMLElement {
  const svg = create("svg").attr("width", swatchWidth(key)).attr("height", 14);
  addSwatch(svg.append("g"), key, 0, 7);
  return element("span", "key", svg.node()!, key.name);
}

/** Lays out keys in rows from `top` on, and returns where they end. */
export function addLegend(parent: Group, keys: readonly Key[], width: number, top: number): number {
  const legend = parent.append("g").attr("class", "legend");
  let x = 0, y = top, bottom = top;
  for (const key of keys) {
    const indent = swatchWidth(key) + 6, lines = wrap(key.name, width - indent);
    const size = indent + widthOf(lines);
    if (x > 0 && x + size > width) [x, y] = [0, bottom];
    addSwatch(legend, key, x, y + LINE_PIXELS / 2);
    addText(legend, lines, x + indent, y + LINE_PIXELS / 2);
    x += size + GAP_PIXELS;
    bottom = Math.max(bottom, y + lines.length * LINE_PIXELS + 3);
  }
  return bottom;
}
