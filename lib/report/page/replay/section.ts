/** Timelines of ranks on one time axis, then each one's messages and totals. */

import type { Timeline } from "../../model.ts";
import { rowAxis } from "../chart/axes.ts";
import { BlockView } from "../chart/block_view.ts";
import { filledBlocks, heightForRows } from "../chart/blocks.ts";
import { addChart } from "../chart/chart.ts";
import { Choice } from "../controls.ts";
import { element, notesOf, titleOf } from "../dom.ts";
import { formatExactDuration, formatNumber } from "../format.ts";
import { table } from "../table.ts";
import { TimeBar } from "../time_bar.ts";
import { Zoom } from "../zoom.ts";
import { Arrows } from "./arrows.ts";
import { addMatrix } from "./matrix.ts";
import { StateColours, stretchDetails } from "./states.ts";
import { addRankTable, addStateBars, addStateTable } from "./totals.ts";

const COLUMNS = ["kind", "rank", "state", "start_time", "end_time", "receiver", "bytes"];

/** What the timelines of a report share. */
interface Settings {
  readonly time: TimeBar;
  readonly rows: Zoom;
  readonly colours: StateColours;
  readonly messages: Choice<"as arrows" | "hidden">;
  readonly heightPixels: number;
}

export function addReplaySection(section: HTMLElement, timelines: readonly Timeline[]): void {
  const figure = (label: string, of: (it: Timeline) => string) => [label, ...timelines.map(of)];
  const figures = table("figures", ["", ...timelines.map(titleOf)], [
    figure("Ranks", ({ ranks }) => formatNumber(ranks.length)),
    figure("Makespan", ({ endDate }) => formatExactDuration(endDate, 9)),
    figure("Messages", ({ messages }) => formatNumber(messages.starts.length)),
  ]);
  const timed = element("div"), colours = new StateColours(timelines);
  section.append(element("h2", "", "Replay"), ...notesOf(timelines), figures, timed);
  const time = new TimeBar("replay", 0, Math.max(...timelines.map(({ endDate }) => endDate)));
  const rows = new Zoom(
    "replay.ranks",
    0,
    Math.max(...timelines.map(({ ranks }) => ranks.length)),
    1,
  );
  const messages = new Choice("replay.messages", "Messages", ["as arrows", "hidden"] as const);
  const heightPixels = heightForRows(1.5 * rows.last, timelines.length > 1 ? 300 : 440);
  time.addTo(timed, rows);
  timed.append(element("div", "bar screen", messages.element));
  timelines.forEach((timeline, at) => {
    addTimeline(timed, timeline, { time, rows, colours, messages, heightPixels });
    const grid = section.appendChild(element("div", "grid")), key = `timeline${at + 1}`;
    addMatrix(grid, timeline, key);
    addStateBars(grid, timeline, colours, key);
    addStateTable(grid, timeline, colours);
    if (timeline.isMpi) addRankTable(grid, timeline, key);
  });
}

function addTimeline(parent: HTMLElement, timeline: Timeline, settings: Settings): void {
  const { time, rows, colours, messages, heightPixels } = settings;
  const { ranks, states, blocks } = timeline;
  const view = new BlockView(blocks, time.zoom, rows);
  const arrows = new Arrows(timeline, time.zoom, rows);
  const factsOf = (block: number) =>
    [
      ranks[blocks.rows[block]!]!,
      states[blocks.items[block]!]!,
      blocks.starts[block]!,
      blocks.ends[block]!,
    ] as const;
  const colouring = colours.of(timeline);
  const stateLayer = filledBlocks(view, {
    colouring: () => colouring,
    label: (state) => states[state]!,
    details(block) {
      const [rank, state, start, end] = factsOf(block);
      return [
        ["Rank", rank],
        ["State", state],
        ...stretchDetails(["From", "To", "Lasts"], start, end, time.zoom),
      ];
    },
  });
  addChart(parent, {
    title: `Ranks over time: ${titleOf(timeline)}`,
    xZoom: time.zoom,
    yZoom: rows,
    follows: [messages],
    scene() {
      const hasArrows = messages.value === "as arrows";
      return {
        x: time.axis,
        y: rowAxis(rows, (rank) => ranks[rank] ?? ""),
        heightPixels,
        keys: colours.keys,
        remarks: hasArrows ? [arrows.choose()] : [],
        layers: hasArrows ? [stateLayer, arrows] : [stateLayer],
        rows: () => [
          COLUMNS,
          ...Array.from(view.inView(), (block) => ["state", ...factsOf(block), "", NaN]),
          ...hasArrows ? arrows.rows() : [],
        ],
      };
    },
  });
}
