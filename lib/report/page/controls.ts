/** What a reader sets the view with. */

import { readSetting, writeSetting } from "./address.ts";
import { type Child, element } from "./dom.ts";

/** Something that charts and tables follow. */
export interface Changing {
  onChange(listener: () => void): void;
}

/** A labelled list of options. The address keeps the chosen one under `key`. */
export class Choice<Option extends string = string> implements Changing {
  readonly element: HTMLElement;
  readonly #select: HTMLSelectElement;

  constructor(key: string, label: string, private readonly options: readonly Option[], usual = 0) {
    const select = element("select", "", ...options.map((option) => element("option", "", option)));
    const saved = options.indexOf(readSetting(key) as Option);
    select.selectedIndex = saved < 0 ? usual : saved;
    select.ariaLabel = label;
    this.#select = select;
    this.element = element("label", "", label, select);
    this.element.hidden = options.length < 2;
    this.onChange(() => writeSetting(key, this.position === usual ? undefined : this.value));
  }

  get position(): number {
    return this.#select.selectedIndex;
  }

  get value(): Option {
    return this.options[this.position]!;
  }

  onChange(listener: () => void): void {
    this.#select.addEventListener("change", listener);
  }
}

/** A labelled field. `take` hears what is entered, and returns a complaint if it cannot use it. */
export function textField(
  label: string,
  take: (text: string) => string | void,
): [labelled: HTMLElement, input: HTMLInputElement] {
  const input = Object.assign(element("input"), { spellcheck: false, autocomplete: "off" });
  let isEdited = false;
  const enter = () => {
    isEdited = false;
    input.setCustomValidity(take(input.value.trim()) ?? "");
    input.reportValidity();
  };
  input.addEventListener("change", enter);
  input.addEventListener("input", () => {
    isEdited = true;
    input.setCustomValidity("");
  });
  // Text that is entered a second time is no change.
  input.addEventListener("keydown", ({ key }) => key === "Enter" && !isEdited && enter());
  return [element("label", "", label, input), input];
}

/** Adds a bar that stays at the top of the window for as long as the rest of `parent` is in it. */
export function addStickyBar(parent: HTMLElement, ...controls: Child[]): void {
  const bar = parent.appendChild(element("div", "bar sticky", ...controls));
  const uncoverFocus = () => {
    const focused = parent.querySelector(":focus-visible");
    if (focused === null || bar.contains(focused)) return;
    const { top } = (focused.closest("figure:has(.plot)") ?? focused).getBoundingClientRect();
    const covered = Math.max(0, bar.getBoundingClientRect().bottom) - top;
    if (covered > 0) scrollBy(0, -Math.ceil(covered));
  };
  // The browser scrolls to what gets the focus only after this event.
  parent.addEventListener("focusin", () => requestAnimationFrame(uncoverFocus));
}
