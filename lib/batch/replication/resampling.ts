/**
 * Makes another workload like a given one: in each week, each user submits what they did in a week
 * drawn at random. Users' habits, bursts and the rhythm of days are kept, and their meetings are not.
 */

import { Generator, InputError, roundFixed, type Warn } from "../../base/mod.ts";
import type { Submission } from "../workload/demand.ts";
import type { JobSpec, Workload } from "../workload/model.ts";

/** Of the streams of the run's seed. */
const RESAMPLING_STREAM = 3;
const HOUR_SECONDS = 3600, WEEK_SECONDS = 7 * 24 * HOUR_SECONDS;
const LEAST_WEEKS = 2;
/** A quiet week has submissions in under this share of as many hours as the busiest. */
const QUIET_SHARE = 0.1;
const LEADING_NUMBER = /^(0(?!\d)|[1-9]\d*)/;

export function resampled(workloads: readonly Workload[], seed: number, warn: Warn): Workload[] {
  const generator = new Generator(seed, RESAMPLING_STREAM);
  return workloads.map((workload) => resample(workload, generator, warn));
}

/** Weeks count from the first submission. The last, which is not whole, keeps its length. */
function resample(source: Workload, generator: Generator, warn: Warn): Workload {
  const start = source.jobs[0]?.submitDate ?? 0, end = source.jobs.at(-1)?.submitDate ?? 0;
  const weekOf = (date: number) => Math.floor((date - start) / WEEK_SECONDS);
  const weeks = weeksInUse(source.jobs, weekOf), place = { file: source.file ?? source.name };
  const wholeCount = weeks.filter((week) => week < weekOf(end)).length;
  if (wholeCount < LEAST_WEEKS) {
    throw new InputError(
      `Cannot resample submissions that span under ${LEAST_WEEKS} weeks, not counting nearly ` +
        "empty ones: give a longer log, or drop --resample",
      place,
    );
  }
  const jobsByUser = Map.groupBy(source.jobs, (job) => job.submission?.user);
  if (jobsByUser.size === 1) warn("No two users are told apart, so whole weeks are drawn", place);
  const digitCount = source.jobs.reduce(
    (most, { shortId }) => Math.max(most, LEADING_NUMBER.exec(shortId)?.[0].length ?? 0),
    0,
  );
  const copyFor = (week: number, job: JobSpec) =>
    moved(
      job,
      (week - weekOf(job.submitDate)) * WEEK_SECONDS,
      (id) => idInWeek(id, week, digitCount),
    );
  // A reservation has its dates, so its jobs keep theirs.
  const isFixed = (job: JobSpec) =>
    Boolean(job.submission?.reservation) || !weeks.includes(weekOf(job.submitDate));
  const jobs = source.jobs.filter(isFixed).map((job) => copyFor(weekOf(job.submitDate), job));
  for (const own of jobsByUser.values()) {
    const byWeek = Map.groupBy(own.filter((job) => !isFixed(job)), (job) => weekOf(job.submitDate));
    for (const [at, week] of weeks.entries()) {
      // Only the last week can be drawn from itself, as it would leave another part empty.
      const drawn = weeks[generator.below(Math.max(wholeCount, at + 1))]!;
      for (const job of byWeek.get(drawn) ?? []) {
        const copy = copyFor(week, job);
        if (copy.submitDate > end) break;
        jobs.push(copy);
      }
    }
  }
  jobs.sort((one, other) => one.submitDate - other.submitDate);
  return { ...source, jobs };
}

/**
 * The weeks that are not quiet. A dump of a month may hold a job that was submitted long before, and
 * to draw the empty weeks between would thin the month's load out over them.
 */
function weeksInUse(jobs: readonly JobSpec[], weekOf: (date: number) => number): number[] {
  const hoursByWeek = new Map<number, Set<number>>();
  for (const { submitDate } of jobs) {
    hoursByWeek.getOrInsertComputed(weekOf(submitDate), () => new Set())
      .add(Math.floor(submitDate / HOUR_SECONDS));
  }
  const most = hoursByWeek.values().reduce((most, { size }) => Math.max(most, size), 0);
  return [...hoursByWeek].flatMap(([week, { size }]) => size < QUIET_SHARE * most ? [] : week);
}

/** Job 42 of a log whose ids have four digits becomes 30042 in the third week. */
function idInWeek(id: string, week: number, digitCount: number): string {
  if (!LEADING_NUMBER.test(id)) return `${week + 1}-${id}`;
  return id.replace(LEADING_NUMBER, (digits) => `${week + 1}${digits.padStart(digitCount, "0")}`);
}

function moved(job: JobSpec, seconds: number, rename: (id: string) => string): JobSpec {
  const shortId = rename(job.shortId), submitDate = roundFixed(job.submitDate + seconds, 6);
  return {
    ...job,
    id: `${job.workload.name}!${shortId}`,
    shortId,
    submitDate,
    // In the log it waited among other jobs.
    logWaitSeconds: undefined,
    submission: job.submission && movedSubmission(job.submission, seconds, rename),
    json: { ...job.json, id: shortId, subtime: submitDate },
  };
}

function movedSubmission(
  submission: Submission,
  seconds: number,
  rename: (id: string) => string,
): Submission {
  const { beginDate, cancelDate, dependency } = submission;
  if ((beginDate ?? cancelDate ?? dependency) === undefined) return submission;
  return {
    ...submission,
    beginDate: beginDate === undefined ? undefined : beginDate + seconds,
    cancelDate: cancelDate === undefined ? undefined : cancelDate + seconds,
    // Each id follows a colon, or starts a clause if it is a number.
    dependency: dependency?.replace(/(?<=:)[^:,?+]+|(?<=^|[,?])\d+/g, rename),
  };
}
