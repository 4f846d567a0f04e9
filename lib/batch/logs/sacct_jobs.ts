/** Picks out of the records of one `sacct` export the jobs that ran. */

import { InputError } from "../../base/mod.ts";
import type { Submission } from "../workload/demand.ts";
import type { JobDates } from "./clock_changes.ts";
import type { Ledger } from "./ledger.ts";
import { type LogOptions, UNKNOWN } from "./model.ts";
import type { Column, Columns } from "./sacct_columns.ts";
import { submissionReader } from "./sacct_submissions.ts";
import { CUT, hasNoNodes, isCut, JOB_ID } from "./sacct_values.ts";

export interface SacctJob extends JobDates {
  readonly line: number;
  readonly limitSeconds: number;
  /** In processors or nodes, as its column counts. */
  readonly size: number;
  /** The column that stood in for the best one. */
  readonly otherSizeColumn: string | undefined;
  readonly nodeList: string;
  /** Tells apart the jobs of one export whose cut ids and dates are the same. */
  readonly twin: number;
  /** Only a listener that wants them gets the jobs that have not `ended`. */
  readonly progress: "ended" | "running" | "unstarted";
  readonly submission: Submission | undefined;
}

/** Reads more of a log than its rows hold. */
export interface SacctListener {
  /** Whether the jobs that never started, or were still running, become rows too. */
  readonly wantsUnfinished: boolean;
  /** Called for each export. A job's dates are final only once the whole log is read. */
  listenTo(columns: Columns): (job: SacctJob, cells: readonly string[]) => void;
}

const UNFINISHED = /^(ru|su|conf|r$|s$|cf$)/i, WAITING = /^(pe|pd$)/i, CANCELLED = /^ca/i;
const STEP = "a step of a job", NEVER_STARTED = "never started";
/** Step 0 of a job, or else a job whose id a data frame wrote as a real. */
const POINT_ZERO = /^[.,]0+$/;

export class JobReader {
  readonly jobs: SacctJob[] = [];
  /** The ids that are known not to have been written as reals. */
  readonly #wholeIds: string[] = [];
  /** The records like `123.0`, which do not follow a job 123. */
  readonly #undecided: [cells: readonly string[], line: number, job: string][] = [];
  readonly #countsOfTwins = new Map<string, number>();
  /** The last row that cannot have been a step. */
  #last: { readonly job: string; readonly start: number; readonly end: number } | undefined;
  readonly #readSubmission: (cells: readonly string[]) => Submission | undefined;
  readonly #onJob: ((job: SacctJob, cells: readonly string[]) => void) | undefined;

  /** `clusters` collects the names of those that the log has. */
  constructor(
    private readonly columns: Columns,
    private readonly file: string,
    private readonly options: LogOptions,
    private readonly ledger: Ledger,
    private readonly clusters: Set<string>,
    private readonly listener?: SacctListener,
  ) {
    this.#readSubmission = submissionReader(columns);
    this.#onJob = listener?.listenTo(columns);
  }

  add(cells: readonly string[], line: number): void {
    const written = this.columns.id?.of(cells) ?? `line${line}`;
    const [, group, step] = JOB_ID.exec(written) ?? [];
    // The name of a step is its user's choice.
    const job = step === undefined ? written : written.slice(0, -step.length);
    if (!this.#isOfCluster(cells)) return this.#skip("of another cluster", line, job);
    if (step && POINT_ZERO.test(step) && job !== this.#wholeIds.at(-1) && /^\d+$/.test(job)) {
      return void this.#undecided.push([cells, line, job]);
    }
    if (step === undefined || /[a-z]/i.test(step)) this.#wholeIds.push(job);
    if (step !== undefined) this.#skip(STEP, line, job);
    else if (group === undefined) this.#addJob(cells, line, job);
    else this.#skip("a group of array tasks that had not started", line, job);
  }

  /** Decides on the records that waited for the rest. Gives the jobs in the order of the file. */
  finish(): SacctJob[] {
    const wholeIds = new Set(this.#undecided.length > 0 ? this.#wholeIds : []);
    for (const [cells, line, job] of this.#undecided) {
      const isStep = wholeIds.has(job) ||
        (wholeIds.size > 0 && !this.columns.ofJobsOnly?.of(cells));
      if (isStep) this.#skip(STEP, line, job);
      else this.#addJob(cells, line, job);
    }
    return this.jobs.sort((one, other) => one.line - other.line);
  }

  #isOfCluster(cells: readonly string[]): boolean {
    const name = this.columns.cluster?.of(cells), { cluster } = this.options;
    if (!name) return true;
    this.clusters.add(name);
    return cluster === undefined || isNameOf(name, cluster);
  }

  #addJob(cells: readonly string[], line: number, job: string): void {
    const { columns } = this, skip = (reason: string) => this.#skip(reason, line, job);
    const submit = columns.submit.of(cells), eligible = columns.eligible?.of(cells) ?? UNKNOWN;
    const start = columns.start?.of(cells) ?? UNKNOWN, end = columns.end?.of(cells) ?? UNKNOWN;
    const elapsed = columns.elapsed?.of(cells) ?? UNKNOWN;
    if (this.#isBareStep(cells, line, job, submit)) return skip(STEP);
    this.#last = { job, start, end: elapsed < 0 ? end : start + elapsed };

    const hasRunTime = elapsed >= 0 || (start >= 0 && end >= 0);
    const isInstant = elapsed >= 0
      ? elapsed === 0
      : elapsed !== CUT && (start === end || start < 0);
    const lack = this.#whyNotRun(cells, line, start, end, isInstant);
    if (lack !== undefined && !this.listener?.wantsUnfinished) return skip(lack);
    const isUnstarted = lack === NEVER_STARTED;
    const size = columns.sizeOf(cells);
    const needed = [columns.submit, columns.start, columns.limit, size];
    if (!hasRunTime) needed.push(columns.elapsed, columns.end);
    if (this.options.fromEligible) needed.push(columns.eligible);
    for (const column of needed) if (column?.of(cells) === CUT) this.#refuseCut(column, line);
    if (submit < 0) return skip("no submit time");
    if (!hasRunTime && !isUnstarted) return skip(lack ?? "no run time");
    if (size === undefined) {
      if (isInstant || isUnstarted) return skip("no size");
      return this.ledger.add("unreadable", "it ran, but has no size", { line, id: idOf(job) });
    }
    const read: SacctJob = {
      line,
      id: idOf(job),
      submit,
      eligible,
      start: isUnstarted ? UNKNOWN : start,
      end,
      elapsed: isUnstarted ? 0 : elapsed,
      limitSeconds: columns.limit?.of(cells) ?? UNKNOWN,
      size: size.of(cells),
      otherSizeColumn: size === columns.sizes[0] ? undefined : size.name,
      nodeList: columns.nodeList?.of(cells) ?? "",
      twin: isCut(job) ? this.#countTwin(`${job} ${submit} ${start} ${elapsed}`) : 0,
      progress: isUnstarted ? "unstarted" : lack ? "running" : "ended",
      submission: this.#readSubmission(cells),
    };
    this.jobs.push(read);
    this.#onJob?.(read, cells);
  }

  #countTwin(facts: string): number {
    const count = this.#countsOfTwins.get(facts) ?? 0;
    this.#countsOfTwins.set(facts, count + 1);
    return count;
  }

  /** An id may lose its step to a spreadsheet or a narrow column, and a file may have no ids. */
  #isBareStep(cells: readonly string[], line: number, job: string, submit: number): boolean {
    const { id, ofJobsOnly } = this.columns, last = this.#last;
    if (isCut(job)) return (ofJobsOnly ?? this.#refuseCut(id!, line)).of(cells) === "";
    if (last === undefined || (id !== undefined && job !== last.job)) return false;
    if (ofJobsOnly !== undefined) return ofJobsOnly.of(cells) === "";
    // A requeued job is submitted again only once it has stopped.
    return id !== undefined && last.start >= 0 && submit >= last.start && submit < last.end;
  }

  #whyNotRun(
    cells: readonly string[],
    line: number,
    start: number,
    end: number,
    isInstant: boolean,
  ): string | undefined {
    const { columns } = this, state = columns.state?.of(cells) ?? "";
    if (state.length < 3 && isCut(state)) this.#refuseCut(columns.state!, line);
    const isUnplaced = (columns.start !== undefined && start === UNKNOWN) ||
      (columns.nodeList ? hasNoNodes(columns.nodeList.of(cells)) : CANCELLED.test(state));
    if (WAITING.test(state) || (isUnplaced && isInstant)) return NEVER_STARTED;
    const isOpen = state === "" ? columns.end && end === UNKNOWN : UNFINISHED.test(state);
    return isOpen ? "still running when the log was written" : undefined;
  }

  #skip(reason: string, line: number, job: string): void {
    this.ledger.add("skipped", reason, { line, id: idOf(job) });
  }

  #refuseCut({ name }: Column<unknown>, line: number): never {
    throw new InputError(
      `sacct cut this row's ${name} at the "+", since the column is too narrow: ` +
        `export with --parsable2, or with ${name}%30 in --format`,
      { file: this.file, line },
    );
  }
}

/** Whether a cell, which may be cut, names `cluster`. Slurm ignores the case of such names. */
export function isNameOf(cell: string, cluster: string): boolean {
  const written = cell.toLowerCase(), wanted = cluster.toLowerCase();
  return written === wanted || (isCut(written) && wanted.startsWith(written.slice(0, -1)));
}

function idOf(job: string): number | string {
  return /^[1-9]\d{0,14}$/.test(job) ? Number(job) : job;
}
