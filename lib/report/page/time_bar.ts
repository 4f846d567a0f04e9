/** The time in view of a section's charts, and the bar that shows and sets it. */

import type { Calendar } from "../model.ts";
import type { Axis } from "./chart/axes.ts";
import type { Cell } from "./chart/scene.ts";
import { addStickyBar, type Changing, Choice, textField } from "./controls.ts";
import { CalendarDates, type Dates, ELAPSED } from "./dates.ts";
import { button, element } from "./dom.ts";
import { Zoom } from "./zoom.ts";

export class TimeBar implements Changing {
  readonly zoom: Zoom;
  readonly #kinds: readonly Dates[];
  readonly #kind: Choice;

  /** `key` begins the names of its settings in the address. */
  constructor(key: string, first: number, last: number, calendar?: Calendar) {
    this.zoom = new Zoom(`${key}.time`, first, last);
    this.#kinds = calendar ? [new CalendarDates(calendar), ELAPSED] : [ELAPSED];
    this.#kind = new Choice(`${key}.dates`, "Dates", calendar ? ["calendar", "elapsed"] : [""]);
  }

  get dates(): Dates {
    return this.#kinds[this.#kind.position]!;
  }

  get axis(): Axis {
    const { dates, zoom: { min, max } } = this;
    return { title: dates.title, domain: [min, max], ticks: (it) => dates.ticks(min, max, it) };
  }

  /** A date to the millisecond, or finer if the zoom shows more. */
  exact(date: number): string {
    return this.dates.format(date, Math.min(1e-3, this.zoom.grain));
  }

  /** Adds to a table the calendar's date for the seconds in `column`, if there is a calendar. */
  withCalendar([header = [], ...rows]: Cell[][], column: number): Cell[][] {
    const [dates] = this.#kinds;
    if (!(dates instanceof CalendarDates)) return [header, ...rows];
    const name = `${header[column]}`.replace(/time$/, "date");
    return [
      [...header, name],
      ...rows.map((row) => [...row, dates.format(Number(row[column]), 1)]),
    ];
  }

  /** Listeners hear when the dates are written another way. */
  onChange(listener: () => void): void {
    this.#kind.onChange(listener);
  }

  /** Its button to reset also resets `rows`. */
  addTo(parent: HTMLElement, rows: Zoom): void {
    const { zoom } = this;
    const buttons = element(
      "span",
      "buttons",
      button("Zoom in", () => zoom.scale(0.5)),
      button("Zoom out", () => zoom.scale(2)),
      button("Earlier", () => zoom.move(-0.25)),
      button("Later", () => zoom.move(0.25)),
      resetButton(zoom, rows),
    );
    const ends = [this.#field("From", "min"), this.#field("To", "max")];
    addStickyBar(parent, buttons, element("span", "range", ...ends), this.#kind.element);
  }

  #field(label: string, end: "min" | "max"): HTMLElement {
    const { zoom } = this;
    const [labelled, input] = textField(label, (text) => {
      const typed = text === "" ? (end === "min" ? zoom.first : zoom.last) : this.dates.parse(text);
      if (Number.isNaN(typed)) return `Write a date such as ${this.dates.example}.`;
      // An end that passes the other one sends that to the end of the run.
      const [min, max] = end === "min"
        ? [Math.max(typed, zoom.first), typed < zoom.max ? zoom.max : zoom.last]
        : [typed > zoom.min ? zoom.min : zoom.first, Math.min(typed, zoom.last)];
      if (min < max) return zoom.show(min, max);
      const [first, last] = [zoom.first, zoom.last].map((it) => this.dates.format(it, zoom.grain));
      return `The results go from ${first} to ${last}.`;
    });
    const describe = () => {
      input.value = this.dates.format(zoom[end], zoom.grain);
      input.setCustomValidity("");
      if (input === document.activeElement) input.select();
    };
    describe();
    for (const source of [zoom, this]) source.onChange(describe);
    return labelled;
  }
}

export function resetButton(...zooms: Zoom[]): HTMLElement {
  return button("Reset zoom", () => zooms.forEach((zoom) => zoom.reset()));
}
