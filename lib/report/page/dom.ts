/// <reference lib="dom" />
/** The page's elements. Strings always become text, never markup. */

import type { Source } from "../model.ts";

export type Child = Node | string;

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

export function button(label: Child, act: () => void): HTMLButtonElement {
  const created = element("button", "", label);
  created.addEventListener("click", act);
  return created;
}

/** The terms and values of a description list. */
export function terms(rows: readonly (readonly [term: Child, value: string])[]): HTMLElement[] {
  return rows.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]);
}

export function titleOf({ name, title = name, isPartial }: Source): string {
  return isPartial ? `${title} (partial)` : title;
}

export function notesOf(sources: readonly Source[]): HTMLElement[] {
  return sources.flatMap(({ name, title = name, notes }) =>
    notes.map((note) => element("p", "note", element("b", "", title), " ", note))
  );
}

/** Gives a function that calls `listener` at once, or else when `target` comes into the window. */
export function whenVisible(target: HTMLElement, listener: () => void): () => void {
  let isVisible = true, isDue = false;
  const call = () => {
    isDue = !isVisible;
    if (isVisible) listener();
  };
  new IntersectionObserver((entries) => {
    isVisible = entries.at(-1)!.isIntersecting;
    if (isDue) call();
  }).observe(target);
  return call;
}
