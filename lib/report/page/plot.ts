/** What all charts share: axes, theme, size, tooltips and the ways to zoom. */

import uPlot from "uplot";
import { type Details, element, showTooltip } from "./dom.ts";
import { formatDate, multiplesBetween, roundStep, roundTimeStep } from "./format.ts";
import type { Zoom } from "./zoom.ts";

/** Where an axis has ticks, given the least distance between two, and what they say. */
export interface Ticks {
  readonly spacePixels: number;
  positions(min: number, max: number, leastStep: number): number[];
  label(value: number, step: number): string;
}

export const TIME_TICKS: Ticks = {
  spacePixels: 120,
  positions: (min, max, leastStep) => multiplesBetween(min, max, roundTimeStep(leastStep)),
  label: formatDate,
};

export function numberTicks(label: (value: number) => string, finestStep = 0): Ticks {
  return {
    spacePixels: 28,
    positions: (min, max, leastStep) =>
      multiplesBetween(min, max, roundStep(Math.max(finestStep, leastStep))),
    label,
  };
}

export const SHARE_TICKS = numberTicks((share) => `${Math.round(100 * share)}%`);

/** Ticks in the middle of numbered rows or columns. */
export function cellTicks(label: (cell: number) => string, spacePixels: number): Ticks {
  return {
    spacePixels,
    positions: (min, max, leastStep) =>
      multiplesBetween(min - 0.5, max - 0.5, roundStep(Math.max(1, leastStep)))
        .map((cell) => cell + 0.5),
    label: (value) => label(Math.floor(value)),
  };
}

/** Ticks at those of the ascending `values` that have room. */
export function listedTicks(values: number[], label: Ticks["label"], spacePixels: number): Ticks {
  return {
    spacePixels,
    positions(min, max, leastStep) {
      const kept: number[] = [];
      for (const value of values) {
        const hasRoom = value - (kept.at(-1) ?? -Infinity) >= leastStep;
        if (hasRoom && value >= min && value <= max) kept.push(value);
      }
      return kept;
    },
    label,
  };
}

export function themeColour(name: "text" | "faint" | "grid"): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

function axis(ticks: Ticks, isAcross: boolean, title: string | undefined): uPlot.Axis {
  const line = { stroke: () => themeColour("grid"), width: 1 };
  return {
    stroke: () => themeColour("faint"),
    font: "12px system-ui, sans-serif",
    labelFont: "12px system-ui, sans-serif",
    label: title,
    labelSize: 18,
    grid: line,
    ticks: { ...line, size: 4 },
    size: isAcross ? 28 : 76,
    splits(plot, _, min, max) {
      const pixels = (isAcross ? plot.bbox.width : plot.bbox.height) / uPlot.pxRatio;
      return ticks.positions(min, max, (max - min) * ticks.spacePixels / Math.max(40, pixels));
    },
    values(plot, splits) {
      const { min = 0, max = 1 } = plot.scales[isAcross ? "x" : "y"]!;
      const step = splits.length > 1 ? splits[1]! - splits[0]! : (max - min) / 100;
      return splits.map((value) => ticks.label(value, step));
    },
  };
}

export interface PlotOptions {
  readonly heightPixels: number;
  readonly xTicks: Ticks;
  readonly yTicks: Ticks;
  readonly xTitle?: string;
  readonly yTitle?: string;
  readonly xZoom?: Zoom;
  readonly yZoom?: Zoom;
  readonly xRange?: uPlot.Scale.Range;
  readonly yRange?: uPlot.Scale.Range;
  readonly series: uPlot.Series[];
  /** Called again whenever the view changes. */
  data(): uPlot.AlignedData;
  draw?(plot: uPlot): void;
  details(plot: uPlot, x: number, y: number): Details | undefined;
}

/** Adds a chart to a panel that is in the document. Returns a function that draws it again. */
export function addPlot(panel: HTMLElement, options: PlotOptions): () => void {
  const { xZoom, yZoom, heightPixels: height } = options;
  const holder = panel.appendChild(element("div", "plot"));
  holder.role = "img";
  holder.ariaLabel = panel.querySelector("h3")?.textContent ?? "";
  const rangeOf = (zoom: Zoom) => (): uPlot.Range.MinMax => [zoom.min, zoom.max];
  const settings: uPlot.Options = {
    width: holder.clientWidth,
    height,
    padding: [8, 36, 0, 0],
    legend: { show: false },
    scales: {
      x: { time: false, range: xZoom ? rangeOf(xZoom) : options.xRange },
      y: yZoom ? { dir: -1, range: rangeOf(yZoom) } : { range: options.yRange },
    },
    axes: [axis(options.xTicks, true, options.xTitle), axis(options.yTicks, false, options.yTitle)],
    series: [{}, ...options.series],
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: xZoom !== undefined, y: yZoom !== undefined, uni: 24, dist: 4, setScale: false },
      bind: { dblclick: () => null },
    },
    hooks: { draw: [options.draw ?? (() => {})] },
  };
  const plot = new uPlot(settings, options.data(), holder);
  let isOnScreen = true, isStale = false;
  const redraw = () => {
    isStale = !isOnScreen;
    if (isOnScreen) plot.setData(options.data());
  };
  // A chart that is scrolled away waits, so a zoom costs the same however many runs there are.
  new IntersectionObserver((entries) => {
    isOnScreen = entries.at(-1)!.isIntersecting;
    if (isStale) redraw();
  }, { rootMargin: "200px" }).observe(holder);
  new ResizeObserver(() => {
    const width = holder.clientWidth;
    if (width > 0 && width !== plot.width) plot.setSize({ width, height });
  }).observe(holder);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
  addEventListener("beforeprint", () => plot.setData(options.data()));
  plot.over.addEventListener("mousemove", (event) => {
    const [x, y] = valuesAt(plot, event);
    showTooltip(options.details(plot, x, y), event.clientX, event.clientY);
  });
  plot.over.addEventListener("mouseleave", () => showTooltip(undefined));
  for (const zoom of [xZoom, yZoom]) zoom?.onChange(redraw);
  if (xZoom) listenForZoom(plot, holder, xZoom, yZoom);
  return redraw;
}

function valuesAt(plot: uPlot, { clientX, clientY }: MouseEvent): [x: number, y: number] {
  const { left, top } = plot.over.getBoundingClientRect();
  return [plot.posToVal(clientX - left, "x"), plot.posToVal(clientY - top, "y")];
}

function listenForZoom(plot: uPlot, holder: HTMLElement, x: Zoom, y: Zoom | undefined): void {
  const reset = () => [x, y].forEach((zoom) => zoom?.reset());
  plot.hooks.setSelect = [() => {
    const { left, top, width, height } = plot.select;
    if (width < 2 || height < 2) return;
    x.show(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
    y?.show(plot.posToVal(top, "y"), plot.posToVal(top + height, "y"));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  }];
  plot.over.addEventListener("dblclick", reset);
  plot.over.addEventListener("wheel", (event) => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) x.scale(2 ** (deltaY / 200), valuesAt(plot, event)[0]);
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      x.move((deltaX || deltaY) / plot.width);
    } else return;
    event.preventDefault();
  }, { passive: false });
  const keys = new Map<string, () => void>([
    ["+", () => x.scale(0.5)],
    ["=", () => x.scale(0.5)],
    ["-", () => x.scale(2)],
    ["]", () => y?.scale(0.5)],
    ["[", () => y?.scale(2)],
    ["ArrowLeft", () => x.move(-0.25)],
    ["ArrowRight", () => x.move(0.25)],
    ["ArrowUp", () => y?.move(-0.25)],
    ["ArrowDown", () => y?.move(0.25)],
    ["0", reset],
    ["Escape", reset],
  ]);
  holder.tabIndex = 0;
  holder.addEventListener("keydown", (event) => {
    const act = event.ctrlKey || event.metaKey ? undefined : keys.get(event.key);
    if (act === undefined) return;
    act();
    event.preventDefault();
  });
}
