/** Takes the clock changes out of dates that were written in local time, with no zone. */

import { type ClockChange, UNKNOWN } from "./model.ts";

/** Seconds since 1970 on the site's clock. What is unknown is negative. */
export interface JobDates {
  readonly id: number | string;
  submit: number;
  eligible: number;
  start: number;
  end: number;
  readonly elapsed: number;
}

/** A spreadsheet may drop the seconds of dates. */
const TOLERANCE_SECONDS = 60;
/** The year 2100. A later date is a slip, and its zone would have thousands of changes. */
const LAST_DATE = 4_102_444_800;
const HALF_HOUR = 1800, DAY = 86_400;

/**
 * The changes of the time zone that best reconciles each job's dates with its elapsed time. Only
 * the dates of real zones are tried, so a job that was suspended for an hour moves no other job.
 */
export function findClockChanges(jobs: readonly JobDates[]): readonly ClockChange[] {
  if (!jobs.some(hintsAtChange)) return [];
  let first = Infinity, last = 0;
  for (const { submit, start, end } of jobs) {
    first = Math.min(first, submit);
    last = Math.max(last, submit, start, end);
  }
  let best: readonly ClockChange[] = [], fewest = Infinity;
  for (const changes of [[], ...changesOfZones(first, last)]) {
    let faultCount = 0;
    for (let at = 0; at < jobs.length && faultCount < fewest; at++) {
      if (startsOf(jobs[at]!, changes).length === 0) faultCount++;
    }
    if (faultCount < fewest) [best, fewest] = [changes, faultCount];
  }
  return best;
}

function hintsAtChange({ submit, start, end, elapsed }: JobDates): boolean {
  if (start < 0) return false;
  if (start < submit || (end >= 0 && end < start)) return true;
  const gap = end < 0 || elapsed < 0 ? 0 : Math.abs(end - start - elapsed);
  return [HALF_HOUR, 2 * HALF_HOUR].some((shift) => Math.abs(gap - shift) < TOLERANCE_SECONDS);
}

/** The distinct lists of changes between two local dates, that of the most zones first. */
function changesOfZones(first: number, last: number): ClockChange[][] {
  const lists = Intl.supportedValuesOf("timeZone").map((zone) => changesOfZone(zone, first, last));
  return [...Map.groupBy(lists, (changes) => JSON.stringify(changes)).values()]
    .sort((some, others) => others.length - some.length).map((equals) => equals[0]!);
}

/** The changes of one time zone between two local dates. */
export function changesOfZone(zone: string, first: number, last: number): ClockChange[] {
  const changes: ClockChange[] = [];
  let old = Temporal.Instant.fromEpochMilliseconds(1000 * Math.floor(first - DAY))
    .toZonedDateTimeISO(zone);
  for (let next; (next = old.getTimeZoneTransition("next")) !== null; old = next) {
    const date = next.epochMilliseconds / 1e3 + old.offsetNanoseconds / 1e9;
    const shiftSeconds = (next.offsetNanoseconds - old.offsetNanoseconds) / 1e9;
    if (date + Math.min(0, shiftSeconds) > Math.min(last, LAST_DATE)) break;
    if (date > first) changes.push({ date, shiftSeconds });
  }
  return changes;
}

/** What a local date may be on a clock that never changes: twice in autumn, never in a gap. */
function steadyDates(date: number, changes: readonly ClockChange[]): number[] {
  let steady = date;
  for (const { date: changeDate, shiftSeconds } of changes) {
    if (date >= changeDate + Math.max(0, shiftSeconds)) steady -= shiftSeconds;
    else if (date >= changeDate) return [];
    else if (date >= changeDate + shiftSeconds) return [steady, steady - shiftSeconds];
    else break;
  }
  return [steady];
}

/** The steady dates at which a job can have started, given its other dates. */
function startsOf(job: JobDates, changes: readonly ClockChange[]): number[] {
  const [submit = Infinity] = steadyDates(job.submit, changes);
  if (job.start < 0) return submit < Infinity ? [UNKNOWN] : [];
  const ends = steadyDates(job.end, changes);
  const endsWell = (start: number, end: number) =>
    job.elapsed < 0 ? end >= start : Math.abs(end - start - job.elapsed) < TOLERANCE_SECONDS;
  return steadyDates(job.start, changes).filter((start) =>
    start >= submit && (job.end < 0 || ends.some((end) => endsWell(start, end)))
  );
}

/** Puts every date on the clock of the log's first day. */
export function undoClockChanges(jobs: readonly JobDates[], changes: readonly ClockChange[]): void {
  const secondTime = new Set(changes.flatMap((change) => submittedAfter(change, jobs)));
  const firstFrom = (earliest: number, date: number) => {
    const dates = steadyDates(date, changes);
    // A date in the hour that was left out counts as on the new clock.
    return dates.find((steady) => steady >= earliest) ?? dates[0] ??
      date - shiftBefore(date, changes);
  };
  for (const job of jobs) {
    const starts = startsOf(job, changes), submits = steadyDates(job.submit, changes);
    const latest = job.start < 0 ? Infinity : starts.at(-1) ?? Infinity;
    const isSecond = secondTime.has(job) && submits[1]! <= latest;
    job.submit = isSecond ? submits[1]! : firstFrom(0, job.submit);
    job.eligible = firstFrom(job.submit, job.eligible);
    job.start = starts.find((start) => start >= job.submit) ?? firstFrom(job.submit, job.start);
    job.end = firstFrom(job.start, job.end);
  }
}

/** How far the clock has moved by a local date. */
export function shiftBefore(date: number, changes: readonly ClockChange[]): number {
  return changes.reduce((sum, change) => sum + (change.date <= date ? change.shiftSeconds : 0), 0);
}

/** The jobs of an hour's second time. Ids rise with submissions, so there the dates step back. */
function submittedAfter(
  { date, shiftSeconds }: ClockChange,
  jobs: readonly JobDates[],
): JobDates[] {
  const numberOf = ({ id }: JobDates) => parseInt(String(id).replace("line", ""));
  const from = date + shiftSeconds;
  // A requeued job has a new date and an old id, so it proves nothing.
  const lastBefore = jobs.filter(({ submit }) => submit < from && submit > from - DAY)
    .reduce((largest, job) => Math.max(largest, numberOf(job)), -1);
  const doubtful = jobs
    .filter((job) => job.submit >= from && job.submit < date && numberOf(job) > lastBefore)
    .sort((one, other) => numberOf(one) - numberOf(other));
  const steps = doubtful.map(({ submit }, at) => submit - (doubtful[at - 1]?.submit ?? submit));
  const largestBack = steps.reduce((least, step) => Math.min(least, step), 0);
  return largestBack < 0 ? doubtful.slice(steps.indexOf(largestBack)) : [];
}
