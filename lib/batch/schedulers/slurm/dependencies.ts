/** Slurm's `--dependency`. Ids are full ones, such as `w0!6` for an array and `w0!6_2` for a task. */

import type { Workload } from "../../workload/model.ts";
import type { Job } from "../api.ts";

/** What has become of a job, or of all the tasks of an array. */
interface Progress {
  unstartedCount: number;
  unendedCount: number;
  hasFailed: boolean;
  lastStart: number;
  readonly listeners: (() => void)[];
}

interface Condition {
  readonly kind: string;
  /** Absent for `singleton`. */
  readonly target?: string;
  readonly delaySeconds: number;
}

/** The date from which a dependency holds. It is NaN while that is not known. */
type Verdict = number;

const PENDING = NaN, NEVER = Infinity;

export class Dependencies {
  /** Only for the ids that some job names. */
  readonly #progress = new Map<string, Progress>();
  /** By user and name, where some job is a singleton: the jobs that have not ended, in order. */
  readonly #namesakes = new Map<string, Map<string, (() => void) | undefined>>();

  constructor(workloads: readonly Workload[]) {
    for (const { name, jobs } of workloads) {
      for (const { submission, shortId } of jobs) {
        if (submission?.dependency === undefined) continue;
        for (const { target } of conditionsOf(submission.dependency, name, shortId)) {
          if (target === undefined) this.#namesakes.set(nameOf(submission), new Map());
          else this.#progress.set(target, newProgress());
        }
      }
    }
  }

  noteSubmission(job: Job): void {
    for (const progress of this.#progressOf(job)) {
      progress.unstartedCount++, progress.unendedCount++;
    }
    this.#namesakesOf(job)?.set(job.firstId, undefined);
  }

  /** A job that is cancelled while it waits counts as started too. */
  noteStart(job: Job, date: number): void {
    for (const progress of job.attempt === 0 ? this.#progressOf(job) : []) {
      progress.lastStart = date;
      if (--progress.unstartedCount === 0) callAll(progress.listeners);
    }
  }

  noteEnd(job: Job, isSuccess: boolean): void {
    for (const progress of this.#progressOf(job)) {
      progress.hasFailed ||= !isSuccess;
      if (--progress.unendedCount === 0) callAll(progress.listeners);
    }
    const namesakes = this.#namesakesOf(job);
    if (namesakes?.delete(job.firstId)) namesakes.values().next().value?.();
  }

  /** Calls `settle` once, with the date from which the job's dependency holds, or `Infinity`. */
  follow(job: Job, dependency: string, settle: (date: number) => void): void {
    const shortId = job.id.slice(job.workloadName.length + 1);
    const conditions = conditionsOf(dependency, job.workloadName, shortId);
    let isSettled = false;
    const check = () => {
      if (isSettled) return;
      const verdicts = conditions.map((condition) => this.#judge(condition, job));
      const verdict = dependency.includes("?") ? anyOf(verdicts) : allOf(verdicts);
      isSettled = !Number.isNaN(verdict);
      if (isSettled) settle(verdict);
    };
    for (const { target } of conditions) {
      if (target === undefined) this.#namesakesOf(job)!.set(job.firstId, check);
      else if (this.#progress.get(target)!.unendedCount > 0) {
        this.#progress.get(target)!.listeners.push(check);
      }
    }
    check();
  }

  /** A job that the log lacks ended before it began, and is taken to have met the condition. */
  #judge({ kind, target, delaySeconds }: Condition, job: Job): Verdict {
    if (target === undefined) {
      return this.#namesakesOf(job)!.keys().next().value === job.firstId ? 0 : PENDING;
    }
    const { unstartedCount, unendedCount, hasFailed, lastStart } = this.#progress.get(target)!;
    if (kind === "after") {
      return unstartedCount > 0 ? PENDING : Math.max(0, lastStart + delaySeconds);
    }
    if (unendedCount > 0) return PENDING;
    if (lastStart === -Infinity) return 0;
    const needsSuccess = kind === "afterok" || kind === "aftercorr";
    return (needsSuccess && hasFailed) || (kind === "afternotok" && !hasFailed) ? NEVER : 0;
  }

  #progressOf({ firstId }: Job): Progress[] {
    if (this.#progress.size === 0) return [];
    return [firstId, arrayIdOf(firstId)].flatMap((id) => id && this.#progress.get(id) || []);
  }

  #namesakesOf({ submission }: Job) {
    return this.#namesakes.size === 0 ? undefined : this.#namesakes.get(nameOf(submission));
  }
}

/** The id of the array that a job is a task of, if it is one. Either may be a copy by `--load`. */
export function arrayIdOf(id: string): string | undefined {
  return id.includes("_") ? /^(.*!\d+(?:~copy\d+)?)_\d+(?:~copy\d+)?$/.exec(id)?.[1] : undefined;
}

function conditionsOf(dependency: string, workloadName: string, shortId: string): Condition[] {
  return dependency.split(/[,?]/).flatMap((clause): Condition[] => {
    const [kind = "", ...ids] = /^\d/.test(clause) ? ["afterany", clause] : clause.split(":");
    if (kind === "singleton") return [{ kind, delaySeconds: 0 }];
    return ids.map((text) => {
      const [id = "", minutes = "0"] = text.split("+");
      const index = kind === "aftercorr" ? /_\d+$/.exec(shortId)?.[0] ?? "" : "";
      const target = `${workloadName}!${id.replace(/_\*$/, "")}${index}`;
      return { kind, target, delaySeconds: 60 * Number(minutes) || 0 };
    });
  });
}

function allOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes(NEVER) ? NEVER : Math.max(0, ...verdicts);
}

function anyOf(verdicts: readonly Verdict[]): Verdict {
  const met = verdicts.filter(Number.isFinite);
  return Math.min(...met.length > 0 ? met : verdicts);
}

function newProgress(): Progress {
  return {
    unstartedCount: 0,
    unendedCount: 0,
    hasFailed: false,
    lastStart: -Infinity,
    listeners: [],
  };
}

function nameOf({ user, name }: Job["submission"]): string {
  return `${user} ${name}`;
}

function callAll(listeners: readonly (() => void)[]): void {
  for (const listener of listeners) listener();
}
