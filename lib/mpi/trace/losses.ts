/**
 * Gives each action what its line has lost, where other lines still show it, and stops where they do
 * not. Other lines are read ahead only for a trace whose words show that they may matter.
 */

import { formatPlace, InputError, type OnFault } from "../../base/mod.ts";
import { countPosts } from "../../core/mod.ts";
import { Action, ActionKind, ACTIONS, type ActionSource, EVERY_REQUEST } from "../action.ts";
import type { Assumptions } from "./assumptions.ts";
import { ExchangeTags, type Reading } from "./exchange_tags.ts";
import { leavesNothingOut, planWaits, type WaitPlan } from "./partial_waits.ts";
import { type TraceText, WordSearch } from "./text.ts";

const NAMING_WORD = /(wait|test)\s/;
const PLAIN_MESSAGE_WORD = /(send|recv)\s/;
const FINALIZE_WORD = /\d\s+finalize/;
/** How SimGrid names the files that it records. */
const RECORDED_FILE = /\d\.\d+_rank-\d+\.txt(\.gz)?$/;

const COMMUNICATOR_NOTE =
  "Collectives are taken to span all ranks, since SimGrid does not record communicators.";

const NO_PLAN: WaitPlan = { spared: new Map(), doubts: new Map() };

type Purpose = "glance" | "waits" | "end";

const enum Life {
  NoInit,
  Running,
  Over,
}

export interface LossSetup {
  readonly text: TraceText;
  readonly assumptions: Assumptions;
  readonly onFault: OnFault;
  /** By rank, its requests since its last `waitall`, less its other waits. The reader adds to it. */
  readonly postCounts: Int32Array;
  /** By rank, the line of its last `comm_split` so far. */
  readonly splitLines: ReadonlyMap<number, number>;
  is2018(): boolean;
  declaresCommunicators(): boolean;
  /** A new reader of the lines as they are written, which passes over faults. */
  startReading(): Pick<ActionSource, "next">;
}

export class Losses {
  readonly #setup: LossSetup;
  readonly #search: WordSearch;
  readonly #lives: Uint8Array;
  /** By rank, once it has been read ahead, or null if no line of it names a request. */
  readonly #waitPlans = new Map<number, WaitPlan | null>();
  readonly #readings = new Map<Purpose, Reading>();
  /** Null if the trace has no plain message, so that tag 0 will do. */
  #exchangeTags: ExchangeTags | null | undefined = undefined;
  #hasFinalize: boolean | undefined = undefined;
  #hasCollectives = false;
  #hasReportedSplit = false;

  constructor(setup: LossSetup) {
    this.#setup = setup;
    this.#search = new WordSearch(setup.text);
    this.#lives = new Uint8Array(setup.text.rankCount);
  }

  /** What the lines read so far leave to be said. */
  get notes(): string[] {
    return this.#hasCollectives && !this.#setup.declaresCommunicators() ? [COMMUNICATOR_NOTE] : [];
  }

  /** Of any action but a plain line. */
  restore(rank: number, action: Action): void {
    const { postCounts } = this.#setup, postCount = postCounts[rank]!;
    countPosts(postCounts, rank, action.kind);
    switch (action.kind) {
      case ActionKind.Init:
        this.#lives[rank] = Life.Running;
        return;
      case ActionKind.Finalize:
        this.#lives[rank] = Life.Over;
        return this.#checkReceivesEnd(rank);
      case ActionKind.SendRecv:
        return this.#restoreTags(rank, action);
      case ActionKind.WaitAll:
      case ActionKind.WaitAny:
        return this.#restoreWait(rank, action, postCount);
      default:
        if (ACTIONS[action.kind].isCollective) this.#checkCollective(rank, action);
    }
  }

  /** After a rank's last line. */
  checkEnd(rank: number): void {
    const { text, assumptions } = this.#setup, life = this.#lives[rank];
    this.#lives[rank] = Life.Over;
    if (life === Life.Over || assumptions.isComplete) return;
    const isRecorded = RECORDED_FILE.test(text.pathOf(rank));
    if (!isRecorded && life === Life.NoInit) return;
    // A merged trace that no rank finalizes is how people write one by hand.
    const mayBeByHand = !isRecorded && text.isNumbered;
    if (mayBeByHand && !(this.#hasFinalize ??= this.#search.findsAnywhere(FINALIZE_WORD))) return;
    let lastLine = 1;
    for (const { line } of this.#readAhead("end", rank)) lastLine = line;
    this.#stop(
      rank,
      lastLine,
      `Rank ${rank} ends here without "finalize", as a recording that was cut off does: record ` +
        "again, add that line, or give --assume trace:complete to replay what there is",
    );
  }

  /** A recorded program used its messages somewhere. A trace written by hand need not. */
  #checkReceivesEnd(rank: number): void {
    const { text, postCounts, assumptions } = this.#setup;
    if (postCounts[rank] === 0 || assumptions.isComplete) return;
    if (!RECORDED_FILE.test(text.pathOf(rank))) return;
    const { unwaitedLine } = this.#waitPlans.get(rank) ?? this.#planWaits(rank);
    if (unwaitedLine === undefined) return;
    this.#stop(
      rank,
      unwaitedLine,
      'No line waits for this "irecv", as when the program calls MPI_Waitsome, which is not ' +
        "recorded: use MPI_Waitany and record again, or give --assume trace:complete to wait at the end",
    );
  }

  #restoreTags(rank: number, action: Action): void {
    if (this.#exchangeTags === undefined) {
      this.#exchangeTags = this.#search.findsAnywhere(PLAIN_MESSAGE_WORD)
        ? new ExchangeTags(this.#setup.text.rankCount, () => this.#startReading())
        : null;
    }
    this.#exchangeTags?.fill(rank, action);
  }

  #restoreWait(rank: number, action: Action, postCount: number): void {
    const { kind, line, requestCount } = action;
    if (requestCount === EVERY_REQUEST) return;
    let plan = this.#waitPlans.get(rank);
    if (plan === undefined || (plan === null && postCount > requestCount)) {
      const needsPlan = postCount > requestCount || this.#search.finds(rank, NAMING_WORD);
      plan = needsPlan ? this.#planWaits(rank) : null;
      this.#waitPlans.set(rank, plan);
    }
    action.spared = plan?.spared.get(line);
    const openCount = plan?.doubts.get(line);
    if (openCount === undefined) return;
    this.#stop(
      rank,
      line,
      `"${ACTIONS[kind].name} ${requestCount}" could mean any of ${openCount} pending requests, ` +
        'and the trace does not say which: write a "wait" for each, or give ' +
        "--assume requests:oldest, requests:newest or requests:all",
    );
  }

  #planWaits(rank: number): WaitPlan {
    if (leavesNothingOut(rank, this.#readAhead("glance", rank))) return NO_PLAN;
    const actions = this.#readAhead("waits", rank);
    return planWaits(rank, actions, this.#setup.assumptions.requests, this.#setup.is2018());
  }

  #checkCollective(rank: number, { kind, line }: Action): void {
    const { text, splitLines, assumptions } = this.#setup;
    this.#hasCollectives = true;
    if (splitLines.size === 0 || assumptions.spansAllRanks || this.#hasReportedSplit) return;
    const splitLine = splitLines.get(rank);
    if (splitLine === undefined || text.rankCount === 1) return;
    if (this.#setup.declaresCommunicators()) return;
    this.#hasReportedSplit = true;
    this.#stop(
      rank,
      splitLine,
      `After this "comm_split", the trace does not say which ranks the "${
        ACTIONS[kind].name
      }" at ` +
        `${formatPlace({ file: text.pathOf(rank), line })} spans: declare them with ` +
        '"prony_comm" and "prony_use", or give --assume collectives:world if each spans all ranks',
    );
  }

  /** Once at most for each purpose and rank. */
  #readAhead(purpose: Purpose, rank: number): Iterable<Action> {
    if (!this.#readings.has(purpose)) this.#readings.set(purpose, this.#startReading());
    return this.#readings.get(purpose)!(rank);
  }

  #startReading(): Reading {
    const source = this.#setup.startReading(), action = new Action(this.#setup.text.rankCount);
    return function* (rank) {
      while (source.next(rank, action)) yield action;
    };
  }

  #stop(rank: number, line: number, causeAndFix: string): void {
    const { text, onFault } = this.#setup;
    onFault(new InputError(causeAndFix, { file: text.pathOf(rank), line }));
  }
}
