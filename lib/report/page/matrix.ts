/** Who sends how many messages to whom. */

import { BlockList } from "../blocks.ts";
import type { Timeline } from "../model.ts";
import { addBlockChart } from "./block_chart.ts";
import { RAMP } from "./colours.ts";
import { element, keyed } from "./dom.ts";
import { formatDuration, formatNumber } from "./format.ts";
import { cellTicks } from "./plot.ts";
import { resetButton, Zoom } from "./zoom.ts";

export function addMatrix(box: HTMLElement, { ranks, messages }: Timeline): void {
  if (messages.starts.length === 0) {
    return box.append(element("p", "hint", "No messages. Collectives draw none."));
  }
  const cells = new BlockList(), cellByPair = new Map<number, number>();
  const counts: number[] = [], seconds: number[] = [];
  messages.rows.forEach((sender, message) => {
    const receiver = messages.items[message]!, pair = sender * ranks.length + receiver;
    let cell = cellByPair.get(pair);
    if (cell === undefined) {
      cellByPair.set(pair, cell = counts.length);
      cells.add(receiver, receiver + 1, sender, 1, cell);
    }
    counts[cell] = (counts[cell] ?? 0) + 1;
    seconds[cell] = (seconds[cell] ?? 0) + messages.ends[message]! - messages.starts[message]!;
  });
  const limits = classLimits(counts), blocks = cells.sorted();
  const colours = limits.map((_, at) =>
    RAMP[limits.length === 1 ? 2 : Math.round(at * (RAMP.length - 1) / (limits.length - 1))]!
  );
  const classes = counts.map((count) => limits.findIndex((limit) => count <= limit));
  const sign = new Set(counts).size > RAMP.length ? "≤ " : "";
  const keys = limits.map((limit, at) => keyed(colours[at]!, `${sign}${formatNumber(limit)}`));
  const xZoom = new Zoom(0, ranks.length, 1), yZoom = new Zoom(0, ranks.length, 1);
  box.firstElementChild!.append(element("span", "legend", ...keys), resetButton(xZoom, yZoom));
  addBlockChart(box, {
    heightPixels: 440,
    blocks,
    xZoom,
    yZoom,
    xTicks: cellTicks((rank) => ranks[rank] ?? "", 70),
    yTicks: cellTicks((rank) => ranks[rank] ?? "", 24),
    xTitle: "receiver",
    yTitle: "sender",
    leastPixels: 2,
    colouring: () => ({ colours, classOf: (cell) => classes[cell]! }),
    label: (cell) => formatNumber(counts[cell]!),
    details(block) {
      const cell = blocks.items[block]!;
      return [
        ["From", ranks[blocks.rows[block]!]!],
        ["To", ranks[blocks.starts[block]!]!],
        ["Messages", formatNumber(counts[cell]!)],
        ["Mean time", formatDuration(seconds[cell]! / counts[cell]!)],
      ];
    },
  });
}

/** The largest count of each colour: the counts themselves if they are few, else evenly in ratio. */
function classLimits(counts: readonly number[]): number[] {
  const distinct = [...new Set(counts)].sort((one, other) => one - other);
  if (distinct.length <= RAMP.length) return distinct;
  const least = distinct[0]!, ratio = distinct.at(-1)! / least;
  return [...new Set(RAMP.map((_, at) => Math.round(least * ratio ** ((at + 1) / RAMP.length))))];
}
