/** Where a timeline's time went: by rank as bars and as a table, and by state. */

import { formatSeconds, percent, roundFixed } from "../../../base/mod.ts";
import { BlockList } from "../../blocks.ts";
import type { Timeline } from "../../model.ts";
import { linearAxis, rowAxis } from "../chart/axes.ts";
import { BlockView } from "../chart/block_view.ts";
import { filledBlocks, heightForRows } from "../chart/blocks.ts";
import { addChart } from "../chart/chart.ts";
import { keyElement } from "../chart/legend.ts";
import { sum } from "../d3.ts";
import { panel, titleOf } from "../dom.ts";
import { formatDate, formatDuration, formatNumber } from "../format.ts";
import { DURATION } from "../quantities.ts";
import { numberColumn, SortableTable, table } from "../table.ts";
import { resetButton } from "../time_bar.ts";
import { Zoom } from "../zoom.ts";
import { secondsByRank, secondsByState, type StateColours } from "./states.ts";

const MOST_STATES_LISTED = 40;
/** The states outside MPI calls, as prony and SimGrid name them. */
const COMPUTES_OR_SLEEPS = /^(action_)?(compute|computing|sleep|sleeping)$/;

/** One stacked bar for each rank. `key` begins the names of its settings in the address. */
export function addStateBars(
  grid: HTMLElement,
  timeline: Timeline,
  colours: StateColours,
  key: string,
): void {
  const { ranks, states, endDate } = timeline, list = new BlockList();
  const placeOf = ([state]: [number, number]) => colours.placeOf(states[state]!);
  secondsByRank(timeline).forEach((byState, rank) => {
    let left = 0;
    for (const [state, seconds] of [...byState].sort((a, b) => placeOf(a) - placeOf(b))) {
      list.add(left, left += seconds, rank, 1, state);
    }
  });
  const xZoom = new Zoom(`${key}.total`, 0, endDate);
  const yZoom = new Zoom(`${key}.ranks`, 0, ranks.length, 1);
  const view = new BlockView(list.sorted(), xZoom, yZoom);
  const { starts, ends, rows, items } = view.blocks;
  const factsOf = (block: number) =>
    [ranks[rows[block]!]!, states[items[block]!]!, ends[block]! - starts[block]!] as const;
  const colouring = colours.of(timeline);
  const layer = filledBlocks(view, {
    colouring: () => colouring,
    label: (state) => states[state]!,
    details(block) {
      const [rank, state, seconds] = factsOf(block), step = Math.min(1e-9, xZoom.grain);
      return [["Rank", rank], ["State", state], ["In all", formatDate(seconds, step)]];
    },
  });
  addChart(grid, {
    title: `Time by state and rank: ${titleOf(timeline)}`,
    controls: [resetButton(xZoom, yZoom)],
    xZoom,
    yZoom,
    scene: () => ({
      x: linearAxis(DURATION, xZoom.min, xZoom.max, "time in all"),
      y: rowAxis(yZoom, (rank) => ranks[rank] ?? ""),
      heightPixels: heightForRows(1.5 * ranks.length, 380),
      keys: colours.keys,
      layers: [layer],
      rows: () => [
        ["rank", "state", "seconds"],
        ...Array.from(view.inView(), (it) => [...factsOf(it)]),
      ],
    }),
  });
}

/** A rank waits for as long as it is in an MPI call, as in the summary of a replay. */
export function addRankTable(grid: HTMLElement, timeline: Timeline, key: string): void {
  const { ranks, states } = timeline, byRank = secondsByRank(timeline);
  // Timelines have 12 decimals, so ranks that differ by less are a tie.
  const secondsOf = (isWaiting: boolean) =>
    byRank.map((byState) => {
      const parts = [...byState].filter(([state]) =>
        COMPUTES_OR_SLEEPS.test(states[state]!) !== isWaiting
      );
      return roundFixed(sum(parts, ([, seconds]) => seconds), 12);
    });
  const waiting = secondsOf(true), busy = secondsOf(false);
  const busyColumn = numberColumn("Computing or asleep", (rank) => busy[rank]!, formatSeconds);
  const sortable = new SortableTable(`${key}.order`, "ranks", {
    noun: "rank",
    rowCount: ranks.length,
    usualOrder: "-Waiting",
    columns: [
      { name: "Rank", value: (rank) => ranks[rank]! },
      numberColumn("Waiting", (rank) => waiting[rank]!, formatSeconds),
      // SimGrid leaves these states out unless it is asked for them.
      ...busy.some((seconds) => seconds > 0) ? [busyColumn] : [],
    ],
  });
  panel(grid, `Waiting by rank: ${titleOf(timeline)}`).append(sortable.element);
}

export function addStateTable(grid: HTMLElement, timeline: Timeline, colours: StateColours): void {
  const totals = secondsByState([timeline]);
  const sumOf = (some: typeof totals) => sum(some, ([, seconds]) => seconds);
  const total = sumOf(totals), rest = totals.splice(MOST_STATES_LISTED);
  if (rest.length > 0) totals.push([`${formatNumber(rest.length)} others`, sumOf(rest)]);
  const rows = totals.map(([name, seconds]) => [
    keyElement(colours.keyOf(name)),
    formatDuration(seconds),
    formatDuration(seconds / timeline.ranks.length),
    percent(seconds / total),
  ]);
  panel(grid, `Time by state: ${titleOf(timeline)}`)
    .append(table("states", ["State", "All ranks", "Mean per rank", "Share"], rows));
}
