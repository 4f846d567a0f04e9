/** The one box of details, which any chart may fill. */

import { element, terms } from "../dom.ts";
import { keyElement } from "./legend.ts";
import type { Details } from "./scene.ts";

const GAP_PIXELS = 16, MARGIN_PIXELS = 6;

export function tooltipElement(): HTMLElement {
  return Object.assign(element("dl"), {
    id: "tooltip",
    role: "tooltip",
    ariaLive: "polite",
    hidden: true,
  });
}

export function hideTooltip(): void {
  document.getElementById("tooltip")!.hidden = true;
}

/** Shows details beside a point of the window, and wholly inside it. They scroll with the page. */
export function showTooltip(details: Details, x: number, y: number): void {
  const tooltip = document.getElementById("tooltip")!;
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.hidden = false;
  tooltip.replaceChildren(
    ...terms(
      details.map(([key, value]) => [typeof key === "string" ? key : keyElement(key), value]),
    ),
  );
  const place = (at: number, size: number, room: number) => {
    const beside = at + GAP_PIXELS + size < room ? at + GAP_PIXELS : at - GAP_PIXELS - size;
    return Math.max(MARGIN_PIXELS, Math.min(beside, room - size - MARGIN_PIXELS));
  };
  const { offsetWidth, offsetHeight } = tooltip;
  tooltip.style.left = `${scrollX + place(x, offsetWidth, clientWidth)}px`;
  tooltip.style.top = `${scrollY + place(y, offsetHeight, clientHeight)}px`;
}
