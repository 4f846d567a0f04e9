/** `prony batch --explain JOB` */

import { briefSeconds, duration, InputError, percent, plural, table } from "../../base/mod.ts";
import {
  type BatchObserver,
  describeDemand,
  type JobSpec,
  nameHosts,
  type Obstacle,
  type ReasonWatcher,
  type Scenario,
  type Stay,
  type Wait,
  WaitWatcher,
  type World,
} from "../../batch/mod.ts";
import { ReasonHistory } from "./slurm_reasons.ts";

const MOST_LISTED = 8;
const FLAG = { file: "--explain" };

const OBSTACLES: readonly (readonly [Obstacle, string])[] = [
  ["busy", "too few hosts were free: other jobs held them"],
  ["unavailable", "too few hosts were free, for an outage: some were unavailable"],
  ["asleep", "enough hosts had no job, but some were asleep or switching"],
  ["size", "the machine has fewer hosts than it asks for"],
  ["none", "enough hosts were free, but the scheduler had not started it"],
  ["travel", "its submission was on its way"],
];

export class JobExplainer {
  #watcher: WaitWatcher | undefined;
  readonly #reasons = new ReasonHistory();

  /** Refuses a name that can be no job's, or that several have, before anything runs. */
  constructor(private readonly name: string, private readonly world: World, scenario: Scenario) {
    const { workloads, workflows, rules } = scenario;
    const named = (text: string) =>
      workloads.flatMap(({ jobs }) => jobs.filter((job) => isNamed(job, text)));
    const exact = named(name), suffix = exact.length > 0 ? "" : /#+\d+$/.exec(name)?.[0] ?? "";
    // The attempt `7#1` exists only once job 7 has been requeued.
    const found = suffix === "" ? exact : named(name.slice(0, -suffix.length));
    if (found.length > 1) {
      const ids = found.map(({ id }) => `'${id}${suffix}'`).join(" or ");
      throw new InputError(`Several workloads have a job "${name}": write ${ids}`, FLAG);
    }
    if (found.length > 0 || workflows.length > 0 || rules.dynamicJobs) return;
    const example = workloads[0]?.jobs[0];
    const fix = example ? `give an id such as ${example.shortId} or '${example.id}'` : "add jobs";
    throw new InputError(`No job is named "${name}": ${fix}`, FLAG);
  }

  watch(next: BatchObserver): BatchObserver {
    return this.#watcher = new WaitWatcher(
      this.world.kernel,
      (job) => isNamed(job, this.name),
      next,
    );
  }

  watchReasons(): ReasonWatcher {
    const isWatched = ({ id }: { id: string }) => id === this.#watcher?.wait()?.job.id;
    return { isWatched, note: (state) => this.#reasons.note(state) };
  }

  /** As far as the run has come. */
  format(): string {
    const wait = this.#watcher?.wait(), { now } = this.world.kernel;
    if (wait === undefined) return `No job "${this.name}" was submitted before the run ended.\n`;
    const { job, end, nextAttempt: next } = wait,
      waited = Math.max(0, (end?.date ?? now) - job.submitDate);
    const outcome = end === undefined
      ? `was still waiting when the run ended, at ${date(now)}`
      : end.hosts
      ? `started at ${date(end.date)} on ${nameHosts(end.hosts)}`
      : `was rejected at ${date(end.date)}`;
    const asked = job.demand ? describeDemand(job.demand) : plural(job.hostCount, "host");
    const head = `Job ${job.id} asked for ${asked} at ` +
      `${date(job.submitDate)}, and ${outcome}.\n`;
    const tail = next === undefined
      ? ""
      : `It was requeued at ${
        date(next.submitDate)
      }: --explain '${next.id}' covers its next wait.\n`;
    if (!isVisible(waited)) return `${head}It did not wait.\n${tail}`;
    const causes = this.#reasons.isEmpty
      ? formatObstacles(wait, waited)
      : this.#reasons.format(end?.date ?? now);
    return `${head}It waited ${duration(waited)}:\n${causes}` + formatHolders(wait) +
      formatQueue(wait) + tail;
  }
}

function isNamed({ id, shortId }: JobSpec, name: string): boolean {
  return id === name || shortId === name;
}

function formatObstacles({ seconds, firstFreeDate }: Wait, waited: number): string {
  const rows = OBSTACLES.filter(([obstacle]) => isVisible(seconds[obstacle])).map((
    [obstacle, words],
  ) => [
    duration(seconds[obstacle]),
    percent(seconds[obstacle] / waited),
    obstacle === "none" ? `${words} (first at ${date(firstFreeDate!)})` : words,
  ]);
  return table(rows) + (isVisible(seconds.none) ? "" : "Enough hosts were never free before.\n");
}

/** The one that left last comes first. */
function formatHolders({ stays, end }: Wait): string {
  const hosts = end?.hosts, endOf = ({ endDate }: Stay) => endDate ?? Number.MAX_VALUE;
  const holders = stays.filter((stay) =>
    hosts ? !stay.hosts.isDisjointFrom(hosts) : stay.endDate === undefined
  ).sort((one, other) => endOf(other) - endOf(one));
  return list(hosts ? "Held its hosts meanwhile" : "Running at that time", holders, (stay) => [
    stay.job.id,
    nameHosts(hosts ? stay.hosts.intersection(hosts) : stay.hosts),
    `from ${date(stay.startDate)}${stay.endDate === undefined ? "" : ` to ${date(stay.endDate)}`}`,
  ]);
}

function formatQueue({ ahead, stays, earlierStayCount }: Wait): string {
  const started = stays.slice(earlierStayCount);
  const startDates = new Map(started.map(({ job, startDate }) => [job, startDate]));
  const describe = (job: JobSpec) => [
    job.id,
    plural(job.hostCount, "host"),
    `submitted at ${date(job.submitDate)}`,
    startDates.has(job) ? `started at ${date(startDates.get(job)!)}` : "did not start before it",
  ];
  const overtakers = started.map(({ job }) => job).filter((job) => !ahead.has(job));
  return list("Ahead of it in order of arrival", [...ahead], describe) +
    list("Overtook it", overtakers, describe);
}

function list<Item>(title: string, items: readonly Item[], row: (item: Item) => string[]): string {
  if (items.length === 0) return `${title}: no job\n`;
  const more = items.length > MOST_LISTED ? `  and ${items.length - MOST_LISTED} more\n` : "";
  const rows = table(items.slice(0, MOST_LISTED).map(row));
  return `${title}: ${plural(items.length, "job")}\n${rows}${more}`;
}

/** Whether it shows in the six decimals that times are printed with. */
function isVisible(seconds: number): boolean {
  return seconds >= 5e-7;
}

function date(seconds: number): string {
  return briefSeconds(seconds, 6);
}
