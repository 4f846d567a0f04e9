/** Messages, as arrows over a timeline. */

import type { Timeline } from "../../model.ts";
import type { Cell, Frame, Layer, Spot } from "../chart/scene.ts";
import { least, range } from "../d3.ts";
import { formatCount, formatExactNumber } from "../format.ts";
import { blockFinder, positionsWhere } from "../search.ts";
import type { Zoom } from "../zoom.ts";
import { stretchDetails } from "./states.ts";

/** More would hide the states. */
const MOST_ARROWS = 400;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const REACH_PIXELS = 4, HEAD_PIXELS = 6;

type Segment = [fromX: number, fromY: number, x: number, y: number];

/** An item is a message. */
export class Arrows implements Layer {
  readonly #find: ReturnType<typeof blockFinder>;
  #inView: Int32Array = new Int32Array();
  #drawn: number[] = [];

  constructor(
    private readonly timeline: Timeline,
    private readonly time: Zoom,
    private readonly ranks: Zoom,
  ) {
    this.#find = blockFinder(timeline.messages);
  }

  /** Chooses the messages to draw, and says how many they are. */
  choose(): string {
    const { time, ranks } = this;
    const { ends, rows: senders, items: receivers } = this.timeline.messages;
    const isShown = (rank: number) => rank + 0.5 >= ranks.min && rank + 0.5 <= ranks.max;
    const inView = this.#inView = positionsWhere(
      this.#find(time.min, time.max),
      (it) => ends[it]! >= time.min && (isShown(senders[it]!) || isShown(receivers[it]!)),
    );
    const count = Math.min(inView.length, MOST_ARROWS), stride = inView.length / count;
    // An even stride would fall in step with a regular program, and show only some ranks.
    this.#drawn = range(count).map((at) =>
      inView[Math.floor((at + at * GOLDEN_RATIO % 1) * stride)]!
    );
    const total = `${formatCount(inView.length, "message")} in view`;
    return count < inView.length ? `${total}, ${count} drawn: zoom in for all.` : `${total}.`;
  }

  draw(frame: Frame): void {
    const paths = this.#drawn.map((it) => arrowPath(this.#segmentOf(frame, it)));
    frame.area.append("path").attr("d", paths.join("")).attr("fill", "none")
      .attr("stroke", "currentColor").attr("stroke-opacity", paths.length > 100 ? 0.45 : 0.9);
  }

  items(): Int32Array {
    return this.#inView;
  }

  itemAt(frame: Frame, x: number, y: number): number | undefined {
    const distanceOf = (message: number) => distanceTo(this.#segmentOf(frame, message), x, y);
    const nearest = least(this.#drawn, distanceOf);
    return nearest !== undefined && distanceOf(nearest) <= REACH_PIXELS ? nearest : undefined;
  }

  spot(frame: Frame, message: number): Spot | undefined {
    if (!this.#inView.includes(message)) return undefined;
    const { ranks, messages: { starts, ends, rows, items, sizesBytes } } = this.timeline;
    const segment = this.#segmentOf(frame, message), size = sizesBytes[message]!;
    return {
      x: (segment[0] + segment[2]) / 2,
      y: Math.max(0, Math.min(frame.height, (segment[1] + segment[3]) / 2)),
      outline: arrowPath(segment),
      details: [
        ["Sender", ranks[rows[message]!]!],
        ["Receiver", ranks[items[message]!]!],
        ["Size", Number.isNaN(size) ? "not in this timeline" : `${formatExactNumber(size)} B`],
        ...stretchDetails(
          ["Sent", "Received", "Takes"],
          starts[message]!,
          ends[message]!,
          this.time,
        ),
      ],
    };
  }

  /** As the rows of states are, with the receiver and the size added. */
  rows(): Cell[][] {
    const { ranks, messages: { starts, ends, rows, items, sizesBytes } } = this.timeline;
    return Array.from(this.#inView, (it) => {
      return [
        "message",
        ranks[rows[it]!]!,
        "",
        starts[it]!,
        ends[it]!,
        ranks[items[it]!]!,
        sizesBytes[it]!,
      ];
    });
  }

  /** It is cut just beyond the frame, since a deep zoom would put its ends too far to draw. */
  #segmentOf({ x, y, width }: Frame, message: number): Segment {
    const { starts, ends, rows, items } = this.timeline.messages;
    const fromX = x(starts[message]!), toX = x(ends[message]!);
    const fromY = y(rows[message]! + 0.5), toY = y(items[message]! + 0.5);
    const yAt = (pixel: number) => fromY + (toY - fromY) * (pixel - fromX) / (toX - fromX);
    const left = -2 * HEAD_PIXELS, right = width + 2 * HEAD_PIXELS;
    const start: [number, number] = fromX < left ? [left, yAt(left)] : [fromX, fromY];
    return toX > right ? [...start, right, yAt(right)] : [...start, toX, toY];
  }
}

function arrowPath([fromX, fromY, x, y]: Segment): string {
  const angle = Math.atan2(y - fromY, x - fromX);
  const at = (x: number, y: number) => `${Math.round(10 * x) / 10},${Math.round(10 * y) / 10}`;
  const barb = (side: number) =>
    at(x - HEAD_PIXELS * Math.cos(side), y - HEAD_PIXELS * Math.sin(side));
  return `M${at(fromX, fromY)}L${at(x, y)}M${barb(angle - 0.4)}L${at(x, y)}L${barb(angle + 0.4)}`;
}

function distanceTo([fromX, fromY, toX, toY]: Segment, x: number, y: number): number {
  const across = toX - fromX, down = toY - fromY;
  const share = ((x - fromX) * across + (y - fromY) * down) / (across ** 2 + down ** 2 || 1);
  const along = Math.max(0, Math.min(1, share));
  return Math.hypot(fromX + along * across - x, fromY + along * down - y);
}
