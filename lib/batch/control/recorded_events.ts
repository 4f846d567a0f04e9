/** What a batch simulation tells the flight recorder. */

import type { IdSet } from "../../base/mod.ts";
import type { FlightRecorder } from "../../diagnostics/mod.ts";
import type { Decision, FinalState, SchedulerEvent } from "../messages.ts";

/** A set of hosts takes the first of these forms that it fits. */
const HOST_FORMS = ["{0}", "{0}-{1}", "{2} hosts between {0} and {1}"];

const withHosts = (words: string) => HOST_FORMS.map((form) => words.replace("HOSTS", form));

const TEMPLATES = [
  "job {n} is submitted (hosts: {0})",
  "the scheduler is called (news: {0}, the last: {n})",
  // The two usual cases, which then need no name copied.
  "the scheduler is called (news: {0}, the last: submitted)",
  "the scheduler is called (news: {0}, the last: completed)",
  "the scheduler replies (decisions: {0})",
  "the scheduler decides: {n}",
  "the scheduler asks to be called at {0} s",
  "job {n} is rejected",
  "job {n} ends successfully",
  "job {n} ends in failure",
  "job {n} ends at its walltime",
  "job {n} is killed",
  ...withHosts("job {n} starts on HOSTS"),
  ...withHosts("power state {3} is requested for HOSTS"),
];

/** Positions in `TEMPLATES`. */
const enum Kind {
  Submission,
  Call,
  CallOnSubmission,
  CallOnCompletion,
  Reply,
  Decision,
  CallLater,
  Rejection,
  Success,
  Failure,
  Walltime,
  Kill,
  Start,
  Switch = Start + 3,
}

const END_KINDS: Readonly<Record<FinalState, Kind>> = {
  REJECTED: Kind.Rejection,
  COMPLETED_SUCCESSFULLY: Kind.Success,
  COMPLETED_FAILED: Kind.Failure,
  COMPLETED_WALLTIME_REACHED: Kind.Walltime,
  COMPLETED_KILLED: Kind.Kill,
};

export class RecordedEvents {
  private readonly firstKind: number;

  constructor(private readonly recorder: FlightRecorder) {
    this.firstKind = recorder.define(TEMPLATES);
  }

  submission(jobId: string, hostCount: number): void {
    this.recorder.name(jobId);
    this.add(Kind.Submission, hostCount);
  }

  call(events: readonly SchedulerEvent[]): void {
    const { type } = events[events.length - 1]!;
    if (type === "submitted") return this.add(Kind.CallOnSubmission, events.length);
    if (type === "completed") return this.add(Kind.CallOnCompletion, events.length);
    this.recorder.name(type);
    this.add(Kind.Call, events.length);
  }

  reply(decisionCount: number): void {
    this.add(Kind.Reply, decisionCount);
  }

  /** Records a decision. One that starts or rejects a job is recorded by its effect instead. */
  decision(decision: Decision): void {
    const { type } = decision;
    if (type === "execute" || type === "reject") return;
    if (type === "call-later") return this.add(Kind.CallLater, decision.wakeDate);
    if (type === "set-pstate") return this.addHosts(Kind.Switch, decision.hosts, decision.pstate);
    this.recorder.name(type);
    this.add(Kind.Decision, 0);
  }

  start(jobId: string, hosts: IdSet): void {
    this.recorder.name(jobId);
    this.addHosts(Kind.Start, hosts, 0);
  }

  end(jobId: string, state: FinalState): void {
    this.recorder.name(jobId);
    this.add(END_KINDS[state], 0);
  }

  private add(kind: Kind, number: number): void {
    this.recorder.add(this.firstKind + kind, number, 0, 0, 0);
  }

  private addHosts(kind: Kind, { first = NaN, last = NaN, size }: IdSet, number: number): void {
    const form = size === 1 ? 0 : size === last - first + 1 ? 1 : 2;
    this.recorder.add(this.firstKind + kind + form, first, last, size, number);
  }
}
