/** Timelines of ranks on one time axis, then each one's messages and time by state. */

import { percent } from "../../base/mod.ts";
import { BlockList } from "../blocks.ts";
import type { Timeline } from "../model.ts";
import { arrowPainter } from "./arrows.ts";
import { addBlockChart, type Colouring, heightForRows } from "./block_chart.ts";
import { CATEGORIES } from "./colours.ts";
import { chooser, element, keyed, notesOf, panel, table, titleOf } from "./dom.ts";
import { formatDate, formatDuration, formatExactDuration, formatNumber } from "./format.ts";
import { addMatrix } from "./matrix.ts";
import { cellTicks, TIME_TICKS } from "./plot.ts";
import { resetButton, Zoom, zoomBar } from "./zoom.ts";

/** The colour that the least used states share. */
const OTHER = CATEGORIES.length - 1;
const MOST_STATES_LISTED = 40;

/** States' names and their seconds over all ranks, the longest first. */
function secondsByState(timelines: readonly Timeline[]): [name: string, seconds: number][] {
  const totals = new Map<string, number>();
  for (const { states, blocks: { starts, ends, items } } of timelines) {
    const seconds = new Float64Array(states.length);
    items.forEach((state, block) => seconds[state]! += ends[block]! - starts[block]!);
    states.forEach((name, state) => totals.set(name, (totals.get(name) ?? 0) + seconds[state]!));
  }
  return [...totals].filter(([, seconds]) => seconds > 0).sort((one, other) => other[1] - one[1]);
}

export function addReplaySection(section: HTMLElement, timelines: readonly Timeline[]): void {
  const figure = (label: string, of: (it: Timeline) => string) => [label, ...timelines.map(of)];
  const figures = table("figures", ["", ...timelines.map(titleOf)], [
    figure("Ranks", ({ ranks }) => formatNumber(ranks.length)),
    figure("Makespan", ({ endDate }) => formatExactDuration(endDate)),
    figure("Messages", ({ messages }) => formatNumber(messages.starts.length)),
  ]);
  section.append(element("h2", "", "Replay"), ...notesOf(timelines), figures);
  const names = secondsByState(timelines).map(([name]) => name);
  const classByName = new Map(names.slice(0, OTHER).map((name, at) => [name, at]));
  const classOf = (name: string) => classByName.get(name) ?? OTHER;
  const colourings = timelines.map(({ states }): Colouring => {
    const classes = states.map(classOf);
    return { colours: CATEGORIES, classOf: (state) => classes[state]! };
  });
  const keys = names.slice(0, OTHER + 1).map((name, at) =>
    keyed(CATEGORIES[at]!, at === OTHER && names.length > OTHER + 1 ? "other" : name)
  );
  addTimelines(section, timelines, colourings, element("span", "legend", ...keys));
  timelines.forEach((timeline, at) => {
    const grid = section.appendChild(element("div", "grid")), title = titleOf(timeline);
    const matrixBox = panel(grid, `Messages: ${title}`);
    const ranksBox = panel(grid, `Time by state and rank: ${title}`);
    addMatrix(matrixBox, timeline);
    addStateBars(ranksBox, timeline, colourings[at]!, names);
    panel(section, `Time by state: ${title}`).append(stateTable(timeline, classOf));
  });
}

function addTimelines(
  section: HTMLElement,
  timelines: readonly Timeline[],
  colourings: readonly Colouring[],
  legend: HTMLElement,
): void {
  const time = new Zoom(0, Math.max(...timelines.map(({ endDate }) => endDate)));
  const rows = new Zoom(0, Math.max(...timelines.map(({ ranks }) => ranks.length)), 1);
  let showsArrows = true;
  const choice = chooser("Messages", ["as arrows", "hidden"], 0, (position) => {
    showsArrows = position === 0;
    for (const redraw of redraws) redraw();
  });
  const timed = element("div", "", zoomBar(time, rows), element("div", "bar", choice, legend));
  section.append(timed);
  const redraws = timelines.map((timeline, at) => {
    const { ranks, states, blocks } = timeline, arrowCount = element("span", "hint arrows");
    const drawArrows = arrowPainter(timeline.messages, time, rows);
    return addBlockChart(panel(timed, `Ranks over time: ${titleOf(timeline)}`, arrowCount), {
      heightPixels: heightForRows(1.5 * rows.span, timelines.length > 1 ? 340 : 540),
      blocks,
      xZoom: time,
      yZoom: rows,
      xTicks: TIME_TICKS,
      yTicks: cellTicks((rank) => ranks[rank] ?? "", 22),
      colouring: () => colourings[at]!,
      label: (state) => states[state]!,
      overlay: (plot) => arrowCount.textContent = showsArrows ? drawArrows(plot) : "",
      details(block) {
        const start = blocks.starts[block]!, end = blocks.ends[block]!, step = (end - start) / 100;
        return [
          ["Rank", ranks[blocks.rows[block]!]!],
          ["State", states[blocks.items[block]!]!],
          ["From", formatDate(start, step)],
          ["To", formatDate(end, step)],
          ["Lasts", formatDuration(end - start)],
        ];
      },
    });
  });
}

/** One stacked bar for each rank, its parts in the order of `names`. */
function addStateBars(box: HTMLElement, timeline: Timeline, colouring: Colouring, names: string[]) {
  const { ranks, states, endDate, blocks: { starts, ends, rows, items } } = timeline;
  const secondsByRank = ranks.map(() => new Map<number, number>());
  items.forEach((state, block) => {
    const seconds = secondsByRank[rows[block]!]!;
    seconds.set(state, (seconds.get(state) ?? 0) + ends[block]! - starts[block]!);
  });
  const places = new Map(names.map((name, place) => [name, place])), list = new BlockList();
  const placeOf = ([state]: [number, number]) => places.get(states[state]!)!;
  secondsByRank.forEach((byState, rank) => {
    let left = 0;
    for (const [state, seconds] of [...byState].sort((a, b) => placeOf(a) - placeOf(b))) {
      list.add(left, left += seconds, rank, 1, state);
    }
  });
  const blocks = list.sorted(), xZoom = new Zoom(0, endDate), yZoom = new Zoom(0, ranks.length, 1);
  box.firstElementChild!.append(resetButton(xZoom, yZoom));
  addBlockChart(box, {
    heightPixels: 440,
    blocks,
    xZoom,
    yZoom,
    xTicks: { ...TIME_TICKS, spacePixels: 70 },
    yTicks: cellTicks((rank) => ranks[rank] ?? "", 24),
    xTitle: "time in all",
    colouring: () => colouring,
    label: (state) => states[state]!,
    details: (block) => [
      ["Rank", ranks[blocks.rows[block]!]!],
      ["State", states[blocks.items[block]!]!],
      ["In all", formatDuration(blocks.ends[block]! - blocks.starts[block]!)],
    ],
  });
}

function stateTable(timeline: Timeline, classOf: (name: string) => number): HTMLElement {
  const totals = secondsByState([timeline]);
  const sumOf = (some: typeof totals) => some.reduce((sum, [, seconds]) => sum + seconds, 0);
  const total = sumOf(totals), rest = totals.splice(MOST_STATES_LISTED);
  if (rest.length > 0) totals.push([`${formatNumber(rest.length)} others`, sumOf(rest)]);
  return table(
    "states",
    ["State", "All ranks", "Mean per rank", "Share"],
    totals.map(([name, seconds]) => [
      keyed(CATEGORIES[classOf(name)]!, name),
      formatDuration(seconds),
      formatDuration(seconds / timeline.ranks.length),
      percent(seconds / total),
    ]),
  );
}
