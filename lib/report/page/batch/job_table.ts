/** The table of the jobs in view. */

import { OUTCOMES, REQUEUED } from "../../model.ts";
import { Choice } from "../controls.ts";
import { button, panel, whenVisible } from "../dom.ts";
import { formatExactDuration, formatNumber } from "../format.ts";
import { type Listing, numberColumn, SortableTable } from "../table.ts";
import type { Gantt, GanttSettings } from "./gantt.ts";
import { formatSlowdown, slowdownOf, waitOf } from "./jobs.ts";

export function addJobTable(
  parent: HTMLElement,
  gantts: readonly Gantt[],
  settings: GanttSettings,
): void {
  const { time, hosts } = settings;
  const choice = new Choice("batch.table", "of", gantts.map(({ run }) => run.key.name));
  const listing = () => listingOf(gantts[choice.position]!, settings);
  const table = new SortableTable("batch.order", "jobs", listing());
  panel(parent, "Jobs in view", choice.element).append(table.element);
  choice.onChange(() => table.show(listing()));
  time.onChange(() => table.show());
  const refresh = whenVisible(table.element, () => table.show());
  for (const zoom of [time.zoom, hosts]) zoom.onRest(refresh);
  addEventListener("beforeprint", () => table.show());
}

function listingOf({ run, view }: Gantt, { time, finder }: GanttSettings): Listing {
  const { jobs, blocks: { items, rowCounts } } = run, { names, startDates, finishDates } = jobs;
  const hostCounts = new Int32Array(names.length);
  const date = (it: number) => time.dates.format(it, Math.min(1, time.zoom.grain));
  items.forEach((job, block) => hostCounts[job]! += Math.ceil(rowCounts[block]!));
  const logWaits = numberColumn(
    "Waited in the log",
    (job) => jobs.logWaitSeconds[job]!,
    formatExactDuration,
  );
  return {
    noun: jobs.outcomes.includes(REQUEUED) ? "attempt" : "job",
    rowCount: names.length,
    usualOrder: "-Waited",
    columns: [
      {
        name: "Job",
        value: (job) => names[job]!,
        cell: (job) => button(names[job]!, () => finder.find(names[job]!, run)),
      },
      numberColumn("Hosts", (job) => hostCounts[job]!, formatNumber),
      numberColumn("Submitted", (job) => jobs.submitDates[job]!, date),
      numberColumn("Started", (job) => startDates[job]!, date),
      numberColumn("Waited", (job) => waitOf(run, job), formatExactDuration),
      ...jobs.logWaitSeconds.some((wait) => wait >= 0) ? [logWaits] : [],
      numberColumn("Ran", (job) => finishDates[job]! - startDates[job]!, formatExactDuration),
      numberColumn("Bounded slowdown", (job) => slowdownOf(run, job), formatSlowdown),
      { name: "Outcome", value: (job) => OUTCOMES[jobs.outcomes[job]!]! },
    ],
    filter() {
      const isInView = new Uint8Array(names.length);
      for (const block of view.inView()) isInView[items[block]!] = 1;
      return (job) => isInView[job] === 1;
    },
  };
}
