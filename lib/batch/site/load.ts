/** Scales the work that is submitted, and leaves the calendar as it is. */

import type { JobSpec, Workload } from "../workload/model.ts";

/** Jobs that are copied or dropped together: one, or all those that dependencies link. */
interface Family {
  /** In order of submission. */
  readonly jobs: readonly JobSpec[];
  readonly work: number;
}

/** An id in a dependency, with the index of a task apart. */
const TARGET = /(?<=:|^(?=\d))([^:,?+]+?)(_[\d*]+)?(?=[:,?+]|$)/g;
const INDEX = /(?<=^\d+)_\d+$/;

/**
 * Copies or drops families at even steps among those of one partition and of about one size, so that
 * the mix stays the same. The copies of a family arrive between it and the next of its kind.
 */
export function withLoad(workload: Workload, factor: number): Workload {
  const taken = new Set(workload.jobs.map(({ shortId }) => shortId));
  const kept = new Set<JobSpec>(), copies: JobSpec[] = [];
  const partitionOf = ({ jobs }: Family) => jobs[0]!.submission?.partition;
  for (const own of Map.groupBy(familiesOf(workload.jobs), partitionOf).values()) {
    const kinds = [...Map.groupBy(own, ({ work }) => Math.round(Math.log2(work)))]
      .sort(([one], [other]) => other - one).map(([, families]) => families);
    // What the large ones leave of the work is made up by the smaller, one of each kind at most.
    let owedWork = 0;
    for (const families of kinds) {
      let owed = Math.max(-0.5, Math.min(0.5, owedWork / families[0]!.work));
      families.forEach(({ jobs, work }, at) => {
        const count = Math.max(0, Math.round(owed += factor));
        owed -= count;
        owedWork += (factor - count) * work;
        if (count > 0) { for (const job of jobs) kept.add(job); }
        const gap = (families[at + 1]?.jobs ?? jobs)[0]!.submitDate - jobs[0]!.submitDate;
        for (let copy = 1; copy < count; copy++) {
          for (const job of copyOf(jobs, Math.round(gap * copy / count), taken)) copies.push(job);
        }
      });
    }
  }
  const jobs = [...workload.jobs.filter((job) => kept.has(job)), ...copies];
  return { ...workload, jobs: jobs.sort((one, other) => one.submitDate - other.submitDate) };
}

/** A dependency links whole arrays. The tasks of any other array each stand alone. */
function familiesOf(jobs: readonly JobSpec[]): Family[] {
  const stems = new Set(jobs.map(stemOf)), links = new Map<string, string>();
  const rootOf = (stem: string) => {
    for (let up; (up = links.get(stem)!) !== stem; stem = up) links.set(stem, links.get(up)!);
    return stem;
  };
  for (const job of jobs) {
    for (const [, stem] of job.submission?.dependency?.matchAll(TARGET) ?? []) {
      if (!stems.has(stem!)) continue;
      for (const it of [stem!, stemOf(job)]) links.getOrInsert(it, it);
      links.set(rootOf(stemOf(job)), rootOf(stem!));
    }
  }
  const groups = Map.groupBy(jobs, (job) => links.has(stemOf(job)) ? rootOf(stemOf(job)) : job);
  return [...groups.values()]
    .map((jobs) => ({ jobs, work: jobs.reduce((sum, job) => sum + workOf(job), 0) }));
}

/** The id of a job, or of the array that it is a task of. */
function stemOf({ shortId }: JobSpec): string {
  return shortId.replace(INDEX, "");
}

/** In core-seconds, or in host-seconds for a job that states no demand. */
function workOf({ demand, hostCount, profile, walltimeSeconds }: JobSpec): number {
  const size = demand ? demand.tasks * demand.coresPerTask : hostCount;
  const seconds = profile.kind === "delay" ? profile.seconds : walltimeSeconds;
  return size * (seconds > 1 && seconds < Infinity ? seconds : 1);
}

/** The copy of a lone task, `6_2~copy1`, joins its array. Linked ones make a new one: `6~copy1_2`. */
function copyOf(jobs: readonly JobSpec[], delaySeconds: number, taken: Set<string>): JobSpec[] {
  const isLone = jobs.length === 1, stems = new Set(jobs.map(stemOf));
  const joinsArray = isLone && INDEX.test(jobs[0]!.shortId);
  const idOf = (job: JobSpec, mark: string) =>
    isLone ? job.shortId + mark : stemOf(job) + mark + job.shortId.slice(stemOf(job).length);
  let number = 1;
  while (jobs.some((job) => taken.has(idOf(job, `~copy${number}`)))) number++;
  const mark = `~copy${number}`;
  const later = (date: number) => joinsArray ? date : date + delaySeconds;
  const ofCopy = (id: string, stem: string, index = "") =>
    stems.has(stem) ? stem + mark + index : id;
  return jobs.map((job) => {
    const { submission } = job, { name, dependency, beginDate, cancelDate } = submission ?? {};
    const shortId = idOf(job, mark), submitDate = later(job.submitDate);
    taken.add(shortId);
    return {
      ...job,
      id: `${job.workload.name}!${shortId}`,
      shortId,
      submitDate,
      submission: submission && {
        ...submission,
        // A copy of a singleton would otherwise queue behind its model, and add no load.
        name: joinsArray ? name : name && name + mark,
        dependency: dependency?.replace(TARGET, ofCopy),
        beginDate: beginDate === undefined ? undefined : later(beginDate),
        cancelDate: cancelDate === undefined ? undefined : later(cancelDate),
      },
      logWaitSeconds: undefined,
      json: { ...job.json, id: shortId, subtime: submitDate },
    };
  });
}
