/** Draws a scene as SVG. Ink is `currentColor`, so one picture suits either theme and paper. */

import { create, scaleLinear, scaleLog } from "../d3.ts";
import type { Axis } from "./axes.ts";
import { heightForAllTicks, type Label, labelsAcross, labelsUpright } from "./labels.ts";
import { addLegend } from "./legend.ts";
import type { Frame, Group, Scene } from "./scene.ts";
import { addText, FAINT, FONT_FAMILY, FONT_PIXELS, LINE_PIXELS, widthOf, wrap } from "./text.ts";

/** Most labels fit in this, so that charts over the same time lie in line. */
const USUAL_LEFT_PIXELS = 84;
const RIGHT_PIXELS = 12;
const TICK_PIXELS = 4;
const LABEL_GAP_PIXELS = 7;

export interface Picture {
  readonly svg: Group<SVGSVGElement>;
  readonly width: number;
  readonly height: number;
  readonly frame: Frame;
  /** Where the frame lies in the picture. */
  readonly left: number;
  readonly top: number;
}

export function drawPicture(scene: Scene, width: number, isPaper: boolean): Picture {
  const svg = create("svg").attr("font-family", FONT_FAMILY).attr("font-size", FONT_PIXELS);
  const root = svg.append("g").attr("fill", "currentColor");
  const top = addLegend(root, scene.keys, width, 0) + 10;
  const room = Math.max(110, 0.3 * width);
  const height = Math.max(
    scene.heightPixels,
    scene.y.keepsAllTicks ? heightForAllTicks(scene.y, room) : 0,
  );
  const y = scaleOf(scene.y, height, 0), yLabels = labelsUpright(scene.y, y, height, room);
  const yTitle = scene.y.title ? wrap(scene.y.title, height) : [];
  const labelsWidth = widthOf(yLabels.flatMap(({ lines }) => lines)) + LABEL_GAP_PIXELS;
  const leastLeft = labelsWidth + yTitle.length * LINE_PIXELS + 4;
  const left = Math.ceil(Math.max(leastLeft, Math.min(USUAL_LEFT_PIXELS, width / 5)));
  const frameWidth = width - left - RIGHT_PIXELS, x = scaleOf(scene.x, 0, frameWidth);

  const inside = root.append("g").attr("transform", `translate(${left},${top})`);
  addUprightAxis(inside, scene.y, y, yLabels, frameWidth);
  addText(inside, yTitle, -height / 2, LINE_PIXELS / 2 - left).attr("transform", "rotate(-90)")
    .attr("text-anchor", "middle").attr("fill-opacity", FAINT);
  // Grid lines would lie over blocks, which fill the cells that a list leaves open.
  const hasGrid = !scene.y.hasCells || scene.y.keepsAllTicks === true;
  let bottom = top + height + addAxisAcross(inside, scene.x, x, left, height, hasGrid);
  // An inner picture clips what it holds.
  const area = inside.append("svg").attr("width", frameWidth).attr("height", height).append("g");
  const frame: Frame = { area, width: frameWidth, height, x, y, isPaper };
  for (const layer of scene.layers) layer.draw(frame);
  scene.decorate?.(frame);

  const remarks = scene.remarks?.length ? wrap(scene.remarks.join(" "), width) : [];
  addText(root, remarks, 0, bottom + LINE_PIXELS / 2 + 2)
    .attr("class", "remarks").attr("fill-opacity", FAINT);
  bottom += remarks.length * LINE_PIXELS + 4;
  svg.attr("viewBox", `0 0 ${width} ${bottom}`);
  return { svg, width, height: bottom, frame, left, top };
}

function scaleOf({ domain, isLogarithmic }: Axis, from: number, to: number): Frame["x"] {
  return (isLogarithmic ? scaleLog : scaleLinear)(domain, [from, to]);
}

/** Grid lines are fainter than the axis and its ticks. */
function addRules(parent: Group, axisPath: string, tickPaths: string[], isGrid: boolean): void {
  const rules = parent.append("g").attr("stroke", "currentColor").attr("stroke-opacity", 0.45);
  rules.append("path").attr("d", axisPath);
  rules.append("path").attr("d", tickPaths.join("")).attr("stroke-opacity", isGrid ? 0.13 : null);
}

/** The middle of the pixel, where a thin line is sharp. */
function snapped(pixel: number): number {
  return Math.floor(pixel) + 0.5;
}

function addUprightAxis(
  parent: Group,
  axis: Axis,
  y: Frame["y"],
  labels: Label[],
  width: number,
): void {
  const group = parent.append("g").attr("class", "axis y")
    .attr("text-anchor", "end").attr("fill-opacity", FAINT);
  const length = axis.hasCells ? -TICK_PIXELS : width;
  const ticks = labels.map(({ pixel }) => `M0,${snapped(pixel)}h${length}`);
  addRules(group, `M-0.5,0V${y.range()[0]}`, ticks, !axis.hasCells);
  for (const { lines, pixel, size } of labels) {
    addText(group, lines, -LABEL_GAP_PIXELS, pixel - (size - LINE_PIXELS) / 2);
  }
}

/** Returns the height that it takes. */
function addAxisAcross(
  parent: Group,
  axis: Axis,
  x: Frame["x"],
  left: number,
  top: number,
  hasGrid: boolean,
): number {
  const group = parent.append("g").attr("class", "axis x").attr("transform", `translate(0,${top})`)
    .attr("text-anchor", "middle").attr("fill-opacity", FAINT);
  const width = x.range()[1]!, labels = labelsAcross(axis, x, -left, width + RIGHT_PIXELS);
  const ticks = labels.map(({ value }) =>
    `M${snapped(x(value))},0v${hasGrid ? -top : TICK_PIXELS}`
  );
  addRules(group, `M-1,0.5H${width}`, ticks, hasGrid);
  for (const { lines, pixel } of labels) addText(group, lines, pixel, LINE_PIXELS);
  const lineCount = Math.max(1, ...labels.map(({ lines }) => lines.length));
  const title = axis.title ? wrap(axis.title, width) : [];
  addText(group, title, width / 2, (lineCount + 1) * LINE_PIXELS + 2);
  return (lineCount + title.length) * LINE_PIXELS + 10;
}
