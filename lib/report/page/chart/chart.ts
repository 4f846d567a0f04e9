/** Puts a chart on the page, and draws it again when its view, width or medium changes. */

import type { Changing } from "../controls.ts";
import { type Child, element, panel, whenVisible } from "../dom.ts";
import type { Zoom } from "../zoom.ts";
import { Cursor } from "./cursor.ts";
import { listenToKeys } from "./keys.ts";
import { drawPicture, type Picture } from "./picture.ts";
import { listenToPointer } from "./pointer.ts";
import { saveButtons } from "./save.ts";
import type { Scene } from "./scene.ts";

/** At these widths, text is of about 8 points across a page or in one of its two columns. */
const PAGE_PIXELS = 760, COLUMN_PIXELS = 400;

interface ChartOptions {
  readonly title: string;
  readonly controls?: readonly Child[];
  readonly xZoom?: Zoom;
  readonly yZoom?: Zoom;
  /** What else its scene depends on. */
  readonly follows?: readonly Changing[];
  scene(): Scene;
}

export interface Chart {
  /** Gives it the focus, and shows the details of an item of its lowest layer. */
  reveal(item: number): void;
}

/** `parent` must be in the document. In a `grid`, the chart takes one column of a printed page. */
export function addChart(parent: HTMLElement, options: ChartOptions): Chart {
  const { title, xZoom, yZoom, scene } = options;
  const paperWidth = parent.matches(".grid") ? COLUMN_PIXELS : PAGE_PIXELS;
  const figure = panel(
    parent,
    title,
    ...options.controls ?? [],
    saveButtons(title, paperWidth, scene),
  );
  const holder = figure.appendChild(element("div", "plot")), cursor = new Cursor(holder);
  // The role has screen readers pass the keys on.
  holder.role = "application";
  holder.ariaLabel = `${title}. N shows the next item, and ? lists the keys.`;
  let isPrinting = false;
  const screenWidth = () => Math.max(200, Math.floor(holder.getBoundingClientRect().width));
  const draw = (width = cursor.picture.width) => {
    if (isPrinting) return;
    const shown = scene(), picture = drawPicture(shown, width, false);
    present(holder, picture);
    cursor.follow(shown.layers, picture);
  };
  draw(screenWidth());
  new ResizeObserver(() => screenWidth() !== cursor.picture.width && draw(screenWidth())).observe(
    holder,
  );
  // A chart that is scrolled away waits, so a zoom costs the same however many runs there are.
  const drawWhenVisible = whenVisible(holder, draw);
  for (const zoom of [xZoom, yZoom]) zoom?.onChange(drawWhenVisible);
  for (const source of options.follows ?? []) source.onChange(() => draw());
  addEventListener("beforeprint", () => {
    isPrinting = true;
    present(holder, drawPicture(scene(), paperWidth, true));
  });
  addEventListener("afterprint", () => {
    isPrinting = false;
    draw();
  });
  listenToPointer(holder, cursor, xZoom, yZoom);
  listenToKeys(holder, cursor, xZoom, yZoom);
  return {
    reveal(item) {
      figure.scrollIntoView({ block: "nearest" });
      holder.focus({ preventScroll: true });
      draw();
      cursor.pick(item);
    },
  };
}

/** Sizes are shares, so that the picture scales to whatever page it is printed on. */
function present(holder: HTMLElement, { svg, width, height, frame, left, top }: Picture): void {
  const { backdrop } = frame, share = (part: number, whole: number) => `${100 * part / whole}%`;
  Object.assign(backdrop?.style ?? {}, {
    left: share(left, width),
    top: share(top, height),
    width: share(frame.width, width),
    height: share(frame.height, height),
  });
  const sheet = holder.querySelector("div") ?? holder.appendChild(element("div"));
  sheet.style.setProperty("--width", `${width}px`);
  sheet.style.setProperty("--aspect", `${width / height}`);
  if (sheet.querySelector("canvas") !== backdrop) sheet.replaceChildren(backdrop ?? "");
  const shown = sheet.querySelector("svg");
  if (shown === null) sheet.append(svg.node()!);
  else update(shown, svg.node()!, frame.area.node()!);
}

/**
 * Makes `shown` like `next`, and keeps the parts that are equal, which the browser then need not lay
 * out or paint again. `area` is always taken over, since marks are added to it later.
 */
function update(shown: Element, next: Element, area: Element): void {
  if (!next.contains(area) && shown.isEqualNode(next)) return;
  const parts = [...next.children], shownParts = [...shown.children];
  const isAlike = next !== area && next.contains(area) && parts.length === shownParts.length &&
    shown.cloneNode().isEqualNode(next.cloneNode());
  if (isAlike) parts.forEach((part, at) => update(shownParts[at]!, part, area));
  else shown.replaceWith(next);
}
