/** What the mouse or a finger does in a chart. */

import type { Zoom } from "../zoom.ts";
import type { Cursor, Point } from "./cursor.ts";
import { boxPath } from "./scene.ts";

/** A shorter drag is a click. */
const LEAST_DRAG_PIXELS = 4;
/** A drag that strays less from a straight line zooms along one axis only. */
const LEAST_STRAY_PIXELS = 24;

export function listenToPointer(holder: HTMLElement, cursor: Cursor, x?: Zoom, y?: Zoom): void {
  holder.addEventListener("pointerdown", (event) => cursor.hover(event));
  holder.addEventListener("pointermove", (event) => cursor.hover(event));
  // A finger leaves as soon as it is lifted, which is when its details can be read.
  holder.addEventListener(
    "pointerleave",
    (event) => event.pointerType !== "touch" && cursor.leave(),
  );
  holder.addEventListener("pointercancel", () => cursor.leave());
  if (x === undefined) return;
  listenToDrags(holder, cursor, x, y);
  holder.addEventListener("dblclick", () => [x, y].forEach((zoom) => zoom?.reset()));
  holder.addEventListener("wheel", (event) => {
    const { deltaX, deltaY } = event, { frame } = cursor.picture;
    if (event.ctrlKey || event.metaKey) {
      x.scale(2 ** (deltaY / 200), frame.x.invert(cursor.inFrame(event)[0]));
    } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
      x.move((deltaX || deltaY) / frame.width);
    } else return;
    event.preventDefault();
  }, { passive: false });
}

function listenToDrags(holder: HTMLElement, cursor: Cursor, x: Zoom, y: Zoom | undefined): void {
  let start: [x: number, y: number] | undefined;
  /** Takes the mark away, and gives the box from the start to a point. */
  const boxTo = (point: Point) => {
    const { area, width, height } = cursor.picture.frame, end = cursor.inFrame(point);
    area.select(".selection").remove();
    if (start === undefined) return undefined;
    const across = Math.abs(end[0] - start[0]), down = y ? Math.abs(end[1] - start[1]) : 0;
    if (Math.max(across, down) < LEAST_DRAG_PIXELS) return undefined;
    const side = (at: 0 | 1, isDragged: boolean, size: number) =>
      (isDragged ? [start![at], end[at]] : [0, size])
        .map((pixel) => Math.max(0, Math.min(size, pixel))).sort((one, other) => one - other);
    const [left = 0, right = 0] = side(0, across >= Math.min(down, LEAST_STRAY_PIXELS), width);
    const [top = 0, bottom = 0] = side(1, down >= Math.min(across, LEAST_STRAY_PIXELS), height);
    return left < right && top < bottom ? [left, top, right, bottom] as const : undefined;
  };
  holder.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || event.pointerType === "touch") return;
    start = cursor.inFrame(event);
    holder.setPointerCapture(event.pointerId);
  });
  holder.addEventListener("pointermove", (event) => {
    const box = boxTo(event), { area } = cursor.picture.frame;
    if (box) area.append("path").attr("class", "selection").attr("d", boxPath(...box));
  });
  holder.addEventListener("pointerup", (event) => {
    const box = boxTo(event), { frame } = cursor.picture;
    start = undefined;
    if (box === undefined) return;
    x.show(frame.x.invert(box[0]), frame.x.invert(box[2]));
    y?.show(frame.y.invert(box[1]), frame.y.invert(box[3]));
  });
}
