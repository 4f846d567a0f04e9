/** Who sends how many messages to whom. */

import { BlockList } from "../../blocks.ts";
import type { Timeline } from "../../model.ts";
import { columnAxis, rowAxis } from "../chart/axes.ts";
import { BlockView } from "../chart/block_view.ts";
import { filledBlocks, heightForRows } from "../chart/blocks.ts";
import { addChart } from "../chart/chart.ts";
import { RAMP } from "../colours.ts";
import { element, panel, titleOf } from "../dom.ts";
import { formatCount, formatDuration, formatExactNumber, formatNumber } from "../format.ts";
import { resetButton } from "../time_bar.ts";
import { Zoom } from "../zoom.ts";

/** The messages from one rank to another. */
interface Traffic {
  readonly sender: number;
  readonly receiver: number;
  count: number;
  seconds: number;
  bytes: number;
}

/** `key` begins the names of its settings in the address. */
export function addMatrix(grid: HTMLElement, timeline: Timeline, key: string): void {
  const { ranks } = timeline, cells = trafficOf(timeline), title = `Messages: ${titleOf(timeline)}`;
  if (cells.length === 0) {
    return panel(grid, title).append(element("p", "hint", "No messages. Collectives draw none."));
  }
  const list = new BlockList(), { keys, colouring } = coloursOf(cells.map(({ count }) => count));
  cells.forEach(({ sender, receiver }, cell) => list.add(receiver, receiver + 1, sender, 1, cell));
  const xZoom = new Zoom(`${key}.receivers`, 0, ranks.length, 1);
  const yZoom = new Zoom(`${key}.senders`, 0, ranks.length, 1);
  const view = new BlockView(list.sorted(), xZoom, yZoom);
  const nameOf = (rank: number) => ranks[rank] ?? "";
  const cellOf = (block: number) => cells[view.blocks.items[block]!]!;
  const layer = filledBlocks(view, {
    leastPixels: 2,
    colouring: () => colouring,
    label: (cell) => formatNumber(cells[cell]!.count),
    details(block) {
      const { sender, receiver, count, seconds, bytes } = cellOf(block);
      return [
        ["From", nameOf(sender)],
        ["To", nameOf(receiver)],
        ["Messages", formatNumber(count)],
        ...Number.isNaN(bytes) ? [] : [["In all", `${formatExactNumber(bytes)} B`] as const],
        ["Mean time", formatDuration(seconds / count)],
      ];
    },
  });
  const rowOf = (
    { sender, receiver, count, seconds, bytes }: Traffic,
  ) => [nameOf(sender), nameOf(receiver), count, bytes, seconds / count];
  addChart(grid, {
    title,
    controls: [resetButton(xZoom, yZoom)],
    xZoom,
    yZoom,
    scene: () => ({
      x: columnAxis(xZoom, nameOf, "receiver"),
      y: rowAxis(yZoom, nameOf, "sender"),
      heightPixels: heightForRows(1.5 * ranks.length, 380),
      keys,
      layers: [layer],
      rows: () => [
        ["sender", "receiver", "messages", "bytes", "mean_seconds"],
        ...Array.from(view.inView(), (block) => rowOf(cellOf(block))),
      ],
    }),
  });
}

function trafficOf({ ranks, messages }: Timeline): Traffic[] {
  const byPair = new Map<number, Traffic>();
  messages.rows.forEach((sender, message) => {
    const receiver = messages.items[message]!, pair = sender * ranks.length + receiver;
    let traffic = byPair.get(pair);
    if (!traffic) byPair.set(pair, traffic = { sender, receiver, count: 0, seconds: 0, bytes: 0 });
    traffic.count++;
    traffic.seconds += messages.ends[message]! - messages.starts[message]!;
    traffic.bytes += messages.sizesBytes[message]!;
  });
  return [...byPair.values()];
}

function coloursOf(counts: readonly number[]) {
  const limits = classLimits(counts), sign = new Set(counts).size > RAMP.length ? "≤ " : "";
  const colours = limits.map((_, at) =>
    RAMP[limits.length === 1 ? 2 : Math.round(at * (RAMP.length - 1) / (limits.length - 1))]!
  );
  const classes = counts.map((count) => limits.findIndex((limit) => count <= limit));
  const nameOf = (limit: number, at: number) =>
    at === 0 ? formatCount(limit, "message") : formatNumber(limit);
  return {
    keys: limits.map((limit, at) => ({ name: sign + nameOf(limit, at), colour: colours[at]! })),
    colouring: { colours, classOf: (cell: number) => classes[cell]! },
  };
}

/** The largest count of each colour: the counts themselves if few, else evenly in ratio. */
function classLimits(counts: readonly number[]): number[] {
  const distinct = [...new Set(counts)].sort((one, other) => one - other);
  if (distinct.length <= RAMP.length) return distinct;
  const least = distinct[0]!, ratio = distinct.at(-1)! / least;
  return [...new Set(RAMP.map((_, at) => Math.round(least * ratio ** ((at + 1) / RAMP.length))))];
}
