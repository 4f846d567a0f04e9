/** Makes the rows of a site's `sacct` log into jobs that ask for what the real ones asked for. */

import type { Calendar } from "../../logs/calendar.ts";
import type { Ledger } from "../../logs/ledger.ts";
import { type Row, UNKNOWN } from "../../logs/model.ts";
import type { SacctJob } from "../../logs/sacct_jobs.ts";
import type { Demand, Submission } from "../../workload/demand.ts";
import type { AssociationTree } from "../associations.ts";
import type { Configuration } from "../conf/read.ts";
import type { Partition, Reservation } from "../model.ts";
import { DAY, itemsOf } from "../values.ts";
import { beginDateOf } from "./begin.ts";
import { Demands } from "./demand.ts";
import { JobIds } from "./dependencies.ts";
import type { Request, Shape } from "./requests.ts";
import { unmodelledWishes, wishesOf } from "./wishes.ts";

/** Slurm plans with this for a job that has no limit. */
const NO_LIMIT_SECONDS = 365 * DAY;
/** Slurm takes up to a second to find a new job eligible. */
const PROMPT_SECONDS = 1;
const INSTANT_SECONDS = 0.001;
const TOO_LARGE = "asks for more than its partition has in slurm.conf: left to be rejected";
const SUCCESS = /^(com|cd$|ru|r$|$)/i;

export interface SiteOfLog {
  /** The site on which the jobs ran, and the one to simulate. */
  readonly recorded: Configuration;
  readonly changed: Configuration;
  readonly associations: AssociationTree;
  readonly reservations: readonly Reservation[];
  readonly calendar: Calendar;
  /** The run's dates between which the log has every job. */
  readonly since: number;
  readonly until: number;
  /** Whether the scheduler gives up a waiting job at its `cancelDate`. */
  readonly withdrawsJobs: boolean;
}

interface Placement {
  readonly partitions: readonly Partition[];
  readonly names: string;
  readonly demand: Demand;
  readonly hostCount: number;
  readonly wishes: Submission;
  readonly notes: readonly string[];
}

export class SiteRows {
  readonly rows: Row[];
  adjustedCount = 0;
  readonly #demands: Demands;
  readonly #ids: JobIds;
  readonly #placements = new Map<Shape, Placement | undefined>();
  readonly #reservationEnds = new Map<string, number>();

  constructor(
    rows: readonly Row[],
    requests: ReadonlyMap<number, Request>,
    private readonly site: SiteOfLog,
    private readonly ledger: Ledger,
  ) {
    this.#demands = new Demands(site.recorded, site.changed);
    for (const { name, end } of site.reservations) {
      this.#reservationEnds.set(name, Math.max(end, this.#reservationEnds.get(name) ?? 0));
    }
    const usable = rows.filter((row) => {
      const lack = this.#whyUnusable(requests.get(row.line)!);
      if (lack !== undefined) ledger.add("skipped", lack, row);
      return lack === undefined;
    });
    this.#ids = new JobIds(usable, (row) => requests.get(row.line)!.rawId);
    this.rows = usable.map((row) => this.#complete(row, requests.get(row.line)!));
  }

  #whyUnusable({ job, shape, state }: Request): string | undefined {
    if (!this.#placementOf(shape)) return "its partition is not in slurm.conf";
    if (job.progress !== "unstarted") return undefined;
    if (!this.site.withdrawsJobs) return "never started";
    if (job.end >= 0 || /^p/i.test(state)) return undefined;
    return "never started, and the log does not say until when it waited";
  }

  #complete(row: Row, request: Request): Row {
    const { job, shape, state } = request, { calendar, since, until } = this.site;
    const { partitions, names, demand, hostCount, wishes, notes } = this.#placementOf(shape)!;
    const adjustments: string[] = [], submitDate = row.submitDate - calendar.epoch;
    for (const note of notes) this.ledger.add("noted", note, row);
    const submission: { -readonly [Key in keyof Submission]: Submission[Key] } = {
      ...this.#ownerOf(row.submission, names),
      name: request.name || undefined,
      ...wishes,
      ...this.#conditionsOf(request, submitDate, adjustments),
    };
    // The log lacks the jobs that this one had waited for.
    const isEarly = submitDate < since;
    if (isEarly) {
      const start = job.start < 0 ? since : Math.min(since, job.start - calendar.epoch);
      submission.beginDate = Math.max(start, submission.beginDate ?? 0);
      adjustments.push("submitted before the snapshot's period: held as long as it was before it");
    }
    if (job.progress === "unstarted") {
      submission.cancelDate = Math.max(submitDate, job.end < 0 ? until : job.end - calendar.epoch);
      this.ledger.add("noted", "never started: it waits as long as it did, and is withdrawn", row);
    } else if (job.progress === "running") {
      adjustments.push("still running when the log was written: it runs as long as it had");
    }
    for (const reason of adjustments) this.ledger.add("adjusted", reason, row);
    if (adjustments.length > 0) this.adjustedCount++;
    const runSeconds = row.runSeconds || INSTANT_SECONDS;
    const limitSeconds = row.limitSeconds > 0
      ? row.limitSeconds
      : defaultLimit(row, partitions[0]!);
    // A job that ends as its time is up counts as stopped.
    const spareSeconds = /^(ti|to$)/i.test(state) ? 0 : INSTANT_SECONDS;
    return {
      line: row.line,
      id: row.id,
      submitDate: row.submitDate,
      waitSeconds: isEarly || row.waitSeconds < 0
        ? UNKNOWN
        : row.waitSeconds + this.#pauseOf(job, row),
      runSeconds,
      limitSeconds,
      overrunSeconds: Math.max(0, runSeconds + spareSeconds - limitSeconds),
      hostCount,
      submission,
      demand,
      hasFailed: !SUCCESS.test(state) && !this.#ids.isRerun(row),
      adjustments: undefined,
    };
  }

  /** A suspension counts as waiting in the simulation, and so must in the log. */
  #pauseOf({ start, end }: SacctJob, { runSeconds }: Row): number {
    const isKnown = this.site.recorded.parameters.preemption.by !== "none" && start >= 0;
    return isKnown && end - start > runSeconds + 1 ? end - start - runSeconds : 0;
  }

  #ownerOf({ user = "nobody", account, qos }: Submission = {}, partition: string): Submission {
    account ??= this.site.associations.defaultAccountOf(user);
    return { user, account, partition, qos: qos?.toLowerCase() ?? "normal" };
  }

  /** `Eligible` stands in for what the log does not show, such as a hold or a script's options. */
  #conditionsOf(request: Request, submitDate: number, adjustments: string[]): Submission {
    const { job, conditions: { dependency, array, begin, nice } } = request;
    const { calendar } = this.site, arrayLimit = Number(array?.split("%")[1]) || undefined;
    const translated = dependency ? this.#ids.translate(dependency) : undefined;
    const isReserved = (this.#reservationEnds.get(request.reservation) ?? -Infinity) > submitDate;
    if (request.reservation && !isReserved) {
      adjustments.push("its reservation is not in reservations.txt: it runs outside any");
    }
    let beginDate = begin ? beginDateOf(begin, submitDate, calendar) : undefined;
    const isExplained = beginDate !== undefined || translated?.isWhole || arrayLimit || isReserved;
    // A job whose preempted runs were joined has the `Eligible` of its last.
    const isFirstRun = job.submit - calendar.epoch === submitDate;
    if (!isExplained && isFirstRun && job.eligible > job.submit + PROMPT_SECONDS) {
      beginDate = job.eligible - calendar.epoch;
      adjustments.push("held for a reason that the log does not give: held until Eligible");
    }
    return {
      reservation: isReserved ? request.reservation : undefined,
      nice: nice === "" ? 100 : Number(nice) || undefined,
      beginDate,
      dependency: translated?.text,
      arrayLimit,
    };
  }

  #placementOf(shape: Shape): Placement | undefined {
    return this.#placements.getOrInsertComputed(shape, () => {
      const all = this.site.recorded.partitions, own = itemsOf(shape.partition);
      const submitted = itemsOf(shape.options.partition);
      // A plug-in of the site may have sent the job elsewhere.
      const names = own.every((name) => submitted.includes(name)) ? [...own, ...submitted] : own;
      const partitions = names.length === 0
        ? [all.find(({ isDefault }) => isDefault) ?? all[0]!]
        : [...new Set(names)].flatMap((name) => all.filter((it) => it.name === name));
      if (partitions.length === 0) return undefined;
      const demand = this.#demands.of(shape, partitions[0]!);
      const counts = partitions.flatMap((it) => this.#demands.fewestNodes(demand, it) ?? []);
      const inOrder = all.filter((it) => partitions.includes(it)).map(({ name }) => name);
      return {
        partitions,
        // The order must not give away in which one it ran.
        names: inOrder.join(),
        demand,
        hostCount: counts.length > 0 ? Math.min(...counts) : demand.minHosts,
        wishes: wishesOf(shape, this.site.changed.parameters),
        notes: [
          ...unmodelledWishes(shape, demand, this.site.changed.parameters),
          ...counts.length > 0 ? [] : [TOO_LARGE],
        ],
      };
    });
  }
}

function defaultLimit({ runSeconds }: Row, { defaultSeconds = 0, maxSeconds }: Partition): number {
  return Math.min(defaultSeconds > runSeconds ? defaultSeconds : maxSeconds, NO_LIMIT_SECONDS);
}
