/** What the keys do in the chart that has the focus, and how the page names them. */

import { element } from "../dom.ts";
import type { Zoom } from "../zoom.ts";
import type { Cursor } from "./cursor.ts";
import { hideTooltip, showTooltip } from "./tooltip.ts";

const HELP = [
  ["N P", "next and previous item (with Shift, further)"],
  ["M", "switch to messages or outages, and back"],
  ["+ -", "zoom"],
  ["] [", "zoom in rows"],
  ["← → ↑ ↓", "move"],
  ["0", "see it all"],
  ["Esc", "close the details"],
  ["?", "list the keys"],
] as const;

export function helpElement(): HTMLElement {
  const entries = HELP.map(([keys, effect]) =>
    element("span", "", ...keys.split(" ").map((key) => element("kbd", "", key)), ` ${effect}`)
  );
  const mouse =
    "Hover for details. Drag or Ctrl+wheel to zoom, Shift+wheel to move. Or Tab to a chart:";
  return element("p", "hint help", element("span", "", mouse), ...entries);
}

export function listenToKeys(holder: HTMLElement, cursor: Cursor, x?: Zoom, y?: Zoom): void {
  const reset = () => [x, y].forEach((zoom) => zoom?.reset());
  // A zoom keeps the picked item where it is.
  const scale = (side: "x" | "y", factor: number) => () => {
    const pixel = cursor.pickedSpot?.[side], { frame } = cursor.picture;
    ({ x, y })[side]?.scale(factor, pixel === undefined ? undefined : frame[side].invert(pixel));
  };
  const move = (zoom: Zoom | undefined, direction: 1 | -1) => () =>
    x === undefined ? cursor.step(direction, false) : zoom?.move(direction / 4);
  const acts: Record<string, (event: KeyboardEvent) => void> = {
    "n": ({ shiftKey }) => cursor.step(1, shiftKey),
    "p": ({ shiftKey }) => cursor.step(-1, shiftKey),
    "m": () => cursor.switchLayer(),
    "+": scale("x", 0.5),
    "=": scale("x", 0.5),
    "-": scale("x", 2),
    "]": scale("y", 0.5),
    "[": scale("y", 2),
    "arrowleft": move(x, -1),
    "arrowright": move(x, 1),
    "arrowup": move(y, -1),
    "arrowdown": move(y, 1),
    "0": reset,
    "escape"() {
      if (cursor.pickedSpot === undefined) reset();
      close();
    },
    "?"() {
      const { x, y } = holder.getBoundingClientRect();
      cursor.clear();
      showTooltip(HELP, x, y);
    },
  };
  const close = () => {
    cursor.clear();
    hideTooltip();
  };
  holder.tabIndex = 0;
  holder.addEventListener("blur", close);
  holder.addEventListener("keydown", (event) => {
    // Ctrl with Alt is AltGr, which many keyboards need for a bracket.
    const isShortcut = event.metaKey || event.ctrlKey && !event.altKey;
    const act = isShortcut ? undefined : acts[event.key.toLowerCase()];
    if (act === undefined) return;
    act(event);
    event.preventDefault();
  });
}
