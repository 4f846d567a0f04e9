/** Messages, as arrows over a timeline. */

import uPlot from "uplot";
import type { Blocks } from "../blocks.ts";
import { formatCount } from "./format.ts";
import { themeColour } from "./plot.ts";
import { blockFinder } from "./search.ts";
import type { Zoom } from "./zoom.ts";

/** More would hide the states. */
const MOST_ARROWS = 400;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Returns a function that draws the messages in view, and says what it drew. */
export function arrowPainter(messages: Blocks, time: Zoom, ranks: Zoom): (plot: uPlot) => string {
  const find = blockFinder(messages), { starts, ends, rows: senders, items: receivers } = messages;
  const inView = new Int32Array(starts.length);
  return ({ ctx: context, bbox }) => {
    const [first, end] = find(time.min, time.max);
    const isShown = (rank: number) => rank + 0.5 >= ranks.min && rank + 0.5 <= ranks.max;
    let count = 0;
    for (let message = first; message < end; message++) {
      if (ends[message]! < time.min) continue;
      if (isShown(senders[message]!) || isShown(receivers[message]!)) inView[count++] = message;
    }
    const xOf = (date: number) => bbox.left + (date - time.min) / time.span * bbox.width;
    const yOf = (rank: number) => bbox.top + (rank + 0.5 - ranks.min) / ranks.span * bbox.height;
    const drawn = Math.min(count, MOST_ARROWS), stride = count / drawn;
    context.beginPath();
    for (let arrow = 0; arrow < drawn; arrow++) {
      // An even stride would fall in step with a regular program, and show only some ranks.
      const message = inView[Math.floor((arrow + arrow * GOLDEN_RATIO % 1) * stride)]!;
      const fromX = xOf(starts[message]!), fromY = yOf(senders[message]!);
      const x = xOf(ends[message]!), y = yOf(receivers[message]!);
      const angle = Math.atan2(y - fromY, x - fromX), head = 6 * uPlot.pxRatio;
      context.moveTo(fromX, fromY);
      context.lineTo(x, y);
      for (const side of [angle - 0.4, angle + 0.4]) {
        context.moveTo(x - head * Math.cos(side), y - head * Math.sin(side));
        context.lineTo(x, y);
      }
    }
    context.strokeStyle = themeColour("text");
    context.globalAlpha = count > 100 ? 0.45 : 0.9;
    context.lineWidth = uPlot.pxRatio;
    context.stroke();
    const total = `${formatCount(count, "message")} in view`;
    return drawn < count ? `${total}, ${drawn} drawn: zoom in for all` : total;
  };
}
