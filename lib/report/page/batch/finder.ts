/** Finds a job by its id or by its wait, and brings it into view. */

import type { BatchRun } from "../../model.ts";
import { readSetting, writeSetting } from "../address.ts";
import { type Changing, textField } from "../controls.ts";
import { least } from "../d3.ts";
import type { Zoom } from "../zoom.ts";
import { countedJobs, firstSubmitDateOf, waitOf } from "./jobs.ts";

const KEY = "batch.job";

export class JobFinder implements Changing {
  readonly element: HTMLElement;
  readonly #input: HTMLInputElement;
  readonly #listeners: (() => void)[] = [];
  readonly #revealers = new Map<BatchRun, (job: number) => void>();
  #found = new Map<BatchRun, number>();

  constructor(
    private readonly runs: readonly BatchRun[],
    private readonly time: Zoom,
    private readonly hosts: Zoom,
  ) {
    [this.element, this.#input] = textField("Find job", (id) => this.find(id));
    this.#lookUp(readSetting(KEY) ?? "");
  }

  /** The run's job of the id that was last sought, or -1. */
  foundIn(run: BatchRun): number {
    return this.#found.get(run) ?? -1;
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** `reveal` shows the details of a job that is found in `run`. */
  onFound(run: BatchRun, reveal: (job: number) => void): void {
    this.#revealers.set(run, reveal);
  }

  /** Shows the job's life in every run, and its details in `preferred`. Or gives a complaint. */
  find(id: string, preferred?: BatchRun): string | undefined {
    this.#lookUp(id);
    const found = [...this.#found];
    writeSetting(KEY, found.length > 0 ? id : undefined);
    if (found.length > 0) this.#zoomTo(found);
    for (const listener of this.#listeners) listener();
    const [run, job] = found.find(([run]) => run === preferred) ?? found[0] ?? [];
    if (run !== undefined) return void this.#revealers.get(run)!(job!);
    if (id === "") return undefined;
    const wasRejected = this.runs.some(({ rejectedJobs }) => rejectedJobs.includes(id));
    return wasRejected
      ? `Job ${id} was rejected, and never ran.`
      : `No job that ran has the id ${id}.`;
  }

  findLongestWait(run: BatchRun): void {
    const job = least(countedJobs(run), (it) => -waitOf(run, it));
    if (job !== undefined) this.find(run.jobs.names[job]!, run);
  }

  #lookUp(id: string): void {
    this.#input.value = id;
    this.#input.setCustomValidity("");
    const pairs = id === "" ? [] : this.runs.map((run) => [run, jobNamed(run, id)] as const);
    this.#found = new Map(pairs.filter(([, job]) => job >= 0));
  }

  #zoomTo(found: readonly (readonly [BatchRun, number])[]): void {
    const first = Math.min(...found.map(([run, job]) => firstSubmitDateOf(run, job)));
    const last = Math.max(...found.map(([run, job]) => run.jobs.finishDates[job]!));
    const margin = (last - first) / 4 || 1;
    this.time.show(
      Math.max(this.time.first, first - margin),
      Math.min(this.time.last, last + margin),
    );
    this.hosts.reset();
  }
}

/** An id may leave out its workload. A run that lacks the attempt `7#1` gives the job `7`. */
function jobNamed({ jobs: { names } }: BatchRun, id: string): number {
  const jobs = [id, id.replace(/#\d+$/, "")]
    .flatMap((it) => [names.indexOf(it), names.findIndex((name) => name.endsWith(`!${it}`))]);
  return jobs.find((job) => job >= 0) ?? -1;
}
