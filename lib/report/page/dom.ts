/// <reference lib="dom" />
/** The page's elements. Strings always become text, never markup. */

import type { Source } from "../model.ts";

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className !== "") created.className = className;
  created.append(...children);
  return created;
}

/** Adds a titled box to `parent`, and returns it. */
export function panel(parent: HTMLElement, title: string, ...asides: Child[]): HTMLElement {
  const caption = element("figcaption", "", element("h3", "", title), ...asides);
  return parent.appendChild(element("figure", "", caption));
}

export function button(label: string, act: () => void): HTMLButtonElement {
  const created = element("button", "", label);
  created.addEventListener("click", act);
  return created;
}

/** A labelled list that tells `choose` the position of the chosen option. */
export function chooser(
  label: string,
  options: readonly string[],
  chosen: number,
  choose: (position: number) => void,
): HTMLElement {
  const select = element("select", "", ...options.map((option) => element("option", "", option)));
  select.selectedIndex = chosen;
  select.ariaLabel = label;
  select.addEventListener("change", () => choose(select.selectedIndex));
  return element("label", "", label, select);
}

/** A name after a patch of its colour. */
export function keyed(colour: string, name: string): HTMLElement {
  const patch = element("i", "patch");
  patch.style.background = colour;
  return element("span", "key", patch, name);
}

/** The first cell of each row is its heading. */
export function table(className: string, header: Child[], rows: Child[][]): HTMLElement {
  const body = element("tbody");
  for (const [first = "", ...cells] of rows) {
    const data = cells.map((cell) => element("td", "", cell));
    body.append(element("tr", "", element("th", "", first), ...data));
  }
  const head = element("tr", "", ...header.map((cell) => element("th", "", cell)));
  return element("div", "scroller", element("table", className, element("thead", "", head), body));
}

export function titleOf({ name, isPartial }: Source): string {
  return isPartial ? `${name} (partial)` : name;
}

export function notesOf(sources: readonly Source[]): HTMLElement[] {
  return sources.flatMap(({ name, notes }) =>
    notes.map((note) => element("p", "note", element("b", "", name), " ", note))
  );
}

export type Details = readonly (readonly [label: Child, value: string])[];

/** Shows details beside a point of the window, or hides them. */
export function showTooltip(details: Details | undefined, x = 0, y = 0): void {
  const tooltip = document.getElementById("tooltip")!;
  tooltip.hidden = details === undefined;
  if (details === undefined) return;
  tooltip.replaceChildren(
    ...details.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", value)]),
  );
  const place = (at: number, size: number, room: number) =>
    `${Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size)}px`;
  tooltip.style.left = place(x, tooltip.offsetWidth, innerWidth - 16);
  tooltip.style.top = place(y, tooltip.offsetHeight, innerHeight);
}
