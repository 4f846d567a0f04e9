/** A date of the simulation is written as the time since its start, or by a calendar. */

import { formatFixed, lastAtMost, roundFixed } from "../../base/mod.ts";
import { clockSecondsIn } from "../clock_text.ts";
import type { Calendar } from "../model.ts";
import { utcTickInterval } from "./d3.ts";
import { decimalsFor, formatDate, secondsIn } from "./format.ts";
import { DURATION, type Quantity, type Tick } from "./quantities.ts";

export interface Dates extends Pick<Quantity, "ticks"> {
  /** Of an axis. */
  readonly title: string;
  /** What a reader may type. */
  readonly example: string;
  /** Fine enough to tell apart dates `stepSeconds` away. */
  format(date: number, stepSeconds: number): string;
  /** NaN if the text is no date. */
  parse(text: string): number;
}

export const ELAPSED: Dates = {
  title: "simulated time",
  example: "2 d 6 h, 1.5 ms or 3600",
  format: formatDate,
  parse: secondsIn,
  ticks: DURATION.ticks,
};

const MONTHS = new Intl.DateTimeFormat("en-US", { timeZone: "UTC", month: "short" });

export class CalendarDates implements Dates {
  readonly title = "date at the site";
  readonly example: string;

  constructor(private readonly calendar: Calendar) {
    this.example = `${this.format(0, 60)} or 2 d 6 h`;
  }

  format(date: number, stepSeconds: number): string {
    const { dates, clockSeconds } = this.calendar, stretch = lastAtMost(dates, date);
    const decimals = Math.min(6, decimalsFor(stepSeconds));
    const seconds = roundFixed(clockSeconds[stretch]! + (date - dates[stretch]!), decimals);
    const whole = new Date(1000 * Math.floor(seconds)).toJSON().slice(0, -5).replace("T", " ");
    const fraction = formatFixed(seconds - Math.floor(seconds), decimals).slice(1);
    return stepSeconds >= 60 ? whole.slice(0, -3) : whole + fraction.replace(/\.?0*$/, "");
  }

  parse(text: string): number {
    const { dates, clockSeconds } = this.calendar, seconds = clockSecondsIn(text);
    if (Number.isNaN(seconds)) return secondsIn(text);
    const stretch = Math.max(0, clockSeconds.findLastIndex((first) => first <= seconds));
    return dates[stretch]! + (seconds - clockSeconds[stretch]!);
  }

  /** Each stretch between two changes of the clock has its own, at round dates of that clock. */
  ticks(min: number, max: number, count: number): Tick[] {
    const { dates, clockSeconds } = this.calendar, step = (max - min) / count;
    const interval = utcTickInterval(new Date(0), new Date(1000 * (max - min) + 1), count)!;
    return [...dates].flatMap((first, stretch) => {
      const shift = clockSeconds[stretch]! - first;
      const from = stretch === 0 ? min : Math.max(min, first);
      const to = Math.min(max, dates[stretch + 1] ?? max);
      return interval.range(new Date(1000 * (from + shift)), new Date(1000 * (to + shift)))
        .map((clock) => {
          const value = clock.getTime() / 1000 - shift, year = clock.getUTCFullYear();
          const day = `${clock.getUTCDate()} ${MONTHS.format(clock)}`;
          const time = this.format(value, step < 45 ? 1e-3 : 60).split(" ")[1];
          return { value, label: step > 61_200 ? `${day}\n${year}` : `${time}\n${day} ${year}` };
        });
    });
  }
}
