/** A run's jobs on its hosts over time, and its outages. */

import { roundFixed } from "../../../base/mod.ts";
import { lastRowOf, thinnestPart } from "../../blocks.ts";
import { type Outages, OUTCOMES } from "../../model.ts";
import { rowAxis } from "../chart/axes.ts";
import { BlockView } from "../chart/block_view.ts";
import { filledBlocks, outlinedBlocks } from "../chart/blocks.ts";
import { addChart, type Chart } from "../chart/chart.ts";
import type { Cell, Details, Frame, Key, Layer } from "../chart/scene.ts";
import { OUTAGE } from "../colours.ts";
import { sum } from "../d3.ts";
import { button } from "../dom.ts";
import { formatExactDuration, formatNumber } from "../format.ts";
import type { TimeBar } from "../time_bar.ts";
import type { Zoom } from "../zoom.ts";
import type { JobColours } from "./colourings.ts";
import type { JobFinder } from "./finder.ts";
import { formatSlowdown, type KeyedRun, slowdownOf, waitOf } from "./jobs.ts";

const MOST_RANGES_SHOWN = 8;
const OUTAGE_KEY: Key = { name: "outage", colour: OUTAGE, isHollow: true };

/** What the Gantt charts of a report share. */
export interface GanttSettings {
  readonly time: TimeBar;
  readonly hosts: Zoom;
  readonly colours: JobColours;
  readonly finder: JobFinder;
  readonly heightPixels: number;
}

export class Gantt {
  readonly view: BlockView;
  readonly #chart: Chart;
  readonly #sharesHosts: boolean;

  constructor(
    parent: HTMLElement,
    readonly run: KeyedRun,
    private readonly settings: GanttSettings,
  ) {
    const { time, hosts, colours, finder, heightPixels } = settings, { outages } = run;
    this.view = new BlockView(run.blocks, time.zoom, hosts, true);
    this.#sharesHosts = thinnestPart(run.blocks) < 1;
    const jobLayer = filledBlocks(this.view, {
      colouring: () => colours.of(run),
      label: (job) => run.jobs.names[job]!,
      details: (block) => this.#detailsOf(block),
    });
    const layers = [jobLayer, ...outages ? [this.#outageLayer(outages)] : []];
    this.#chart = addChart(parent, {
      title: `Jobs on hosts: ${run.key.name}`,
      controls: [button("Longest wait", () => finder.findLongestWait(run))],
      xZoom: time.zoom,
      yZoom: hosts,
      follows: [time, colours.choice, finder],
      scene: () => ({
        x: time.axis,
        y: rowAxis(hosts, String, "host"),
        heightPixels,
        keys: [...colours.keys, ...outages ? [OUTAGE_KEY] : []],
        remarks: this.#remarks(),
        layers,
        decorate: (frame) => this.#markFoundJob(frame),
        rows: () => time.withCalendar(this.#rows(), 4),
      }),
    });
    finder.onFound(run, (job) => this.#chart.reveal(run.blocks.items.indexOf(job)));
  }

  #outageLayer({ blocks, causes, areOpen }: Outages): Layer {
    const { time, hosts } = this.settings, view = new BlockView(blocks, time.zoom, hosts, true);
    return outlinedBlocks(view, OUTAGE_KEY, (block) => {
      const outage = blocks.items[block]!, start = blocks.starts[block]!, end = blocks.ends[block]!;
      const ending: Details = areOpen[outage]
        ? [["To", "after the end of the run"]]
        : [["To", time.exact(end)], ["Lasts", formatExactDuration(end - start)]];
      return [
        ["Outage", causes[outage] || "cause unknown"],
        ["Hosts", describeHosts(view, block)],
        ["From", time.exact(start)],
        ...ending,
      ];
    });
  }

  #remarks(): string[] {
    const name = this.run.jobs.names[this.settings.finder.foundIn(this.run)];
    return [
      ...this.#sharesHosts ? ["Jobs that share a host divide its row, whatever their sizes."] : [],
      ...name === undefined ? [] : [`Job ${name} is outlined, and its wait is a dashed line.`],
    ];
  }

  #markFoundJob(frame: Frame): void {
    const { run, view } = this, job = this.settings.finder.foundIn(run);
    const block = job < 0 ? -1 : run.blocks.items.indexOf(job);
    if (block < 0) return;
    const [left, top, , bottom] = view.boxOf(frame, block, 3);
    const submitted = Math.max(-2, frame.x(run.jobs.submitDates[job]!));
    const mark = frame.area.append("g").attr("class", "found").attr("fill", "none")
      .attr("stroke", "currentColor").attr("stroke-width", 2);
    mark.append("path").attr("d", view.outlineOf(frame, block));
    mark.append("path").attr("stroke-dasharray", "4 3")
      .attr("d", `M${submitted},${(top + bottom) / 2}H${Math.min(left, frame.width)}`);
  }

  #detailsOf(block: number): Details {
    const { run, run: { jobs }, settings: { time } } = this, job = run.blocks.items[block]!;
    const start = jobs.startDates[job]!, finish = jobs.finishDates[job]!;
    const ifKnown = (label: string, seconds: number): Details =>
      Number.isNaN(seconds) ? [] : [[label, formatExactDuration(seconds)]];
    return [
      ["Job", jobs.names[job]!],
      ["Outcome", OUTCOMES[jobs.outcomes[job]!]!],
      ["Hosts", describeHosts(this.view, block)],
      ["Submitted", time.exact(jobs.submitDates[job]!)],
      ["Started", time.exact(start)],
      ["Finished", time.exact(finish)],
      ["Waited", formatExactDuration(waitOf(run, job))],
      ...ifKnown("Waited in the log", jobs.logWaitSeconds[job]!),
      ["Ran", formatExactDuration(finish - start)],
      ...ifKnown("Earlier attempts ran", jobs.earlierRunSeconds[job] || NaN),
      ...ifKnown("Walltime", jobs.limitSeconds[job]!),
      ["Bounded slowdown", formatSlowdown(slowdownOf(run, job))],
    ];
  }

  /** The columns have their names in the table of jobs. */
  #rows(): Cell[][] {
    const { run, run: { jobs }, view } = this;
    const rows = Array.from(view.inView(), (block) => {
      const job = run.blocks.items[block]!;
      const seconds = [
        jobs.submitDates[job]!,
        jobs.startDates[job]!,
        jobs.finishDates[job]!,
        waitOf(run, job),
        jobs.logWaitSeconds[job]!,
      ];
      const hosts = rangesOf(view, block).map(formatRange).join(" ");
      return [
        jobs.names[job]!,
        OUTCOMES[jobs.outcomes[job]!]!,
        hosts,
        ...seconds.map((it) => roundFixed(it, 6)),
      ];
    });
    const times = ["submission", "starting", "finish", "waiting", "log_waiting"].map((it) =>
      `${it}_time`
    );
    return [["job_id", "outcome", "allocated_resources", ...times], ...rows];
  }
}

/** The first and last hosts of each range that a job or an outage has. */
function rangesOf(view: BlockView, block: number): [first: number, last: number][] {
  const ranges: [number, number][] = [];
  for (const part of view.partsOf(block)) {
    const first = Math.floor(view.blocks.rows[part]!), last = lastRowOf(view.blocks, part);
    const before = ranges.at(-1);
    if (before?.[1] === first - 1) before[1] = last;
    else ranges.push([first, last]);
  }
  return ranges;
}

function formatRange([first, last]: [number, number]): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

function describeHosts(view: BlockView, block: number): string {
  const ranges = rangesOf(view, block), count = sum(ranges, ([first, last]) => last - first + 1);
  const shown = ranges.slice(0, MOST_RANGES_SHOWN).map(formatRange).join(" ");
  return `${formatNumber(count)}: ${shown}${ranges.length > MOST_RANGES_SHOWN ? " …" : ""}`;
}
