/** The point-to-point calls in which a rank may block, and the time that each costs it. */

import type { Kernel } from "../../kernel/mod.ts";
import { NO_RANK } from "../action.ts";
import { RankActivity } from "./causes.ts";
import type { Checks } from "../checks/checks.ts";
import { isOfCollective } from "../group.ts";
import type { PendingRequests } from "./pending_requests.ts";
import { PointToPoint, type RequestWatcher } from "./point_to_point.ts";
import type { Overheads, OverheadTable } from "../protocol.ts";
import { Phase, type Rank } from "./rank.ts";
import type { RankScheduler } from "./rank_scheduler.ts";
import { type Request, RequestFlag, type Requests, Scope } from "./requests.ts";
import type { ApplicationSetup, LiveProgram, Observer } from "./setup.ts";

/** From the row of the largest boundary strictly below the size, or else from the first. */
function overheadSeconds(table: OverheadTable, sizeBytes: number): number {
  if (table.length === 0) return 0;
  let row = table.length - 1;
  while (row > 0 && table[row]!.boundaryBytes >= sizeBytes) row--;
  return table[row]!.seconds + table[row]!.secondsPerByte * sizeBytes;
}

/**
 * Each call returns true if it is over. Otherwise the rank is woken later, and `resume` carries the
 * call on, with an answer of the same meaning.
 */
export class Calls implements RequestWatcher {
  readonly #setup: ApplicationSetup;
  readonly #kernel: Kernel;
  readonly #observer: Observer | undefined;
  readonly #live: LiveProgram | undefined;
  readonly #ranks: readonly Rank[];
  readonly #requests: Requests;
  readonly #pending: PendingRequests;
  readonly #scheduler: RankScheduler;
  readonly #checks: Checks;
  readonly #pointToPoint: PointToPoint;
  /** By rank. Absent when there are none at all, which is usual. */
  readonly #overheads: readonly Overheads[] | undefined;

  // SimGrid keeps one counter of each for all ranks, and recorded times depend on that.
  #testMultiplier = 1;
  #pollMultiplier = 1;
  #lastHopefulPoller = 0;
  #pollsAreHopeless = false;

  constructor(
    setup: ApplicationSetup,
    ranks: readonly Rank[],
    requests: Requests,
    pending: PendingRequests,
    scheduler: RankScheduler,
    checks: Checks,
  ) {
    const { machine, hosts, protocol } = this.#setup = setup;
    this.#kernel = machine.kernel;
    this.#observer = setup.observer;
    this.#live = setup.live;
    this.#ranks = ranks;
    this.#requests = requests;
    this.#pending = pending;
    this.#scheduler = scheduler;
    this.#checks = checks;
    this.#pointToPoint = new PointToPoint(setup, requests, scheduler, this);
    const overheads = Array.from(hosts, (host) => protocol.overheadsOf(host));
    const hasAny = overheads.some((of) => of.send.length + of.isend.length + of.receive.length > 0);
    this.#overheads = hasAny ? overheads : undefined;
  }

  get testSeconds(): number {
    return this.#testMultiplier * this.#setup.protocol.testSeconds;
  }

  /** Posts a send, and waits for it if its scope is blocking. */
  send(rank: Rank, send: Request): boolean {
    const seconds = this.#overheads === undefined ? 0 : this.#sendOverheadSeconds(rank, send);
    if (seconds <= 0) return this.#postSend(rank, send);
    this.#scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return this.#suspend(rank, Phase.PostSend, send);
  }

  /** Posts a receive, and waits for it if its scope is blocking. */
  receive(rank: Rank, receive: Request): boolean {
    const { scope } = receive;
    if (scope !== Scope.Blocking) this.#pending.add(rank, receive);
    this.#pointToPoint.postReceive(receive);
    return scope !== Scope.Blocking || this.wait(rank, receive);
  }

  /** Probes until a message is there, and then receives it. */
  pollAndReceive(rank: Rank, receive: Request): boolean {
    const { protocol } = this.#setup;
    if (protocol.probeSeconds <= 0) return this.receive(rank, receive);
    const seconds = this.#pollMultiplier * protocol.probeSeconds;
    const flops = seconds * this.#setup.speedOf(rank.host);
    if (flops > 0) this.#scheduler.compute(rank, flops, RankActivity.Polling);
    else this.#scheduler.sleep(rank, seconds, RankActivity.Polling);
    return this.#suspend(rank, Phase.LookAfterPoll, receive);
  }

  wait(rank: Rank, request: Request): boolean {
    if (!request.has(RequestFlag.Complete)) {
      return this.#suspend(rank, Phase.AwaitOne, request);
    }
    if (this.#payToTake(rank, request)) return this.#suspend(rank, Phase.TakeOne, request);
    this.#take(rank, request);
    return true;
  }

  /**
   * The rank pays for its receives one after the other, as they complete. When it is done does not
   * depend on their order, so it is woken only once.
   */
  waitAll(rank: Rank, scope: Scope): boolean {
    let incompleteCount = 0, owedSeconds = 0;
    for (let request = this.#pending.oldest(rank, scope); request; request = request.next) {
      if (!request.has(RequestFlag.Complete)) incompleteCount++;
      else owedSeconds += this.#receiveOverheadSeconds(rank, request);
    }
    if (incompleteCount === 0 && owedSeconds === 0) return this.#takeAll(rank, scope);
    rank.awaitedScope = scope;
    rank.incompleteCount = incompleteCount;
    rank.paidDate = this.#kernel.now + owedSeconds;
    if (incompleteCount > 0) rank.phase = Phase.AwaitAll;
    else this.#endWaitAll(rank);
    return false;
  }

  waitAny(rank: Rank): boolean {
    const request = this.#pending.firstComplete(rank);
    if (request !== undefined) return this.wait(rank, request);
    if (rank.liveCount === 0) return true;
    rank.phase = Phase.AwaitAny;
    return false;
  }

  waitAllOf(rank: Rank, chosen: readonly Request[]): boolean {
    for (const request of chosen) this.#pending.moveToCall(rank, request);
    return this.waitAll(rank, Scope.Call);
  }

  /** Takes the first of the list that is complete, or else the first to complete. */
  waitAnyOf(rank: Rank, chosen: readonly Request[]): boolean {
    const complete = chosen.find((request) => request.has(RequestFlag.Complete));
    if (complete !== undefined) return this.wait(rank, complete);
    rank.chosen = chosen;
    rank.phase = Phase.AwaitChosen;
    return false;
  }

  test(rank: Rank, request: Request): boolean {
    if (request.has(RequestFlag.Spent)) return this.wait(rank, request);
    this.#pending.moveToBack(rank, request);
    const seconds = this.testSeconds;
    if (seconds <= 0) return this.#lookAfterTest(rank, request);
    this.#scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return this.#suspend(rank, Phase.LookAfterTest, request);
  }

  resume(rank: Rank): boolean {
    const { phase } = rank;
    if (phase === Phase.Outside) return true;
    rank.phase = Phase.Outside;
    if (phase === Phase.TakeAll) return this.#takeAll(rank, rank.awaitedScope);
    const request = rank.subject!;
    if (phase === Phase.TakeOne) this.#take(rank, request);
    else if (phase === Phase.TakeTested) this.#takeTested(rank, request);
    else if (phase === Phase.PostSend) return this.#postSend(rank, request);
    else if (phase === Phase.LookAfterTest) return this.#lookAfterTest(rank, request);
    else return this.#lookAfterPoll(rank, request);
    return true;
  }

  /** The incomplete requests that a rank is blocked on. */
  awaitedBy(rank: Rank): Request[] {
    const { phase } = rank;
    if (phase === Phase.AwaitOne || phase === Phase.LookAfterPoll) return [rank.subject!];
    if (phase === Phase.AwaitChosen) return [...rank.chosen!];
    if (phase !== Phase.AwaitAll && phase !== Phase.AwaitAny) return [];
    const scope = phase === Phase.AwaitAll ? rank.awaitedScope : Scope.Program;
    const awaited: Request[] = [];
    for (let request = this.#pending.oldest(rank, scope); request; request = request.next) {
      if (!request.has(RequestFlag.Complete)) awaited.push(request);
    }
    return awaited;
  }

  cancelTransfers(): void {
    this.#pointToPoint.cancelTransfers();
  }

  dispose(): void {
    this.#pointToPoint.dispose();
  }

  onMatch(send: Request, receive: Request): void {
    this.#checks.noteMatch(send, receive);
    this.#live?.onMatch(send, receive);
  }

  onComplete(request: Request): void {
    const rank = this.#ranks[request.owner]!, { scope } = request, { phase } = rank;
    this.#live?.onComplete(request, request.has(RequestFlag.Detached));
    // Now, while it is in the processor's cache. Only an overhead or a timeline would read it later.
    if (this.#overheads === undefined && this.#observer === undefined) {
      this.#requests.releaseMessage(request);
    }
    if (scope === Scope.Program) this.#pending.noteComplete(rank, request);
    if (phase === Phase.AwaitAll) {
      if (scope !== rank.awaitedScope) return;
      rank.paidDate = Math.max(rank.paidDate, this.#kernel.now) +
        this.#receiveOverheadSeconds(rank, request);
      if (--rank.incompleteCount === 0) this.#endWaitAll(rank);
    } else if (
      phase === Phase.AwaitAny ||
      (phase === Phase.AwaitOne && rank.subject === request) ||
      (phase === Phase.AwaitChosen && rank.chosen!.includes(request))
    ) {
      this.#suspend(rank, Phase.TakeOne, request);
      if (!this.#payToTake(rank, request)) this.#scheduler.wake(rank);
    }
  }

  #suspend(rank: Rank, phase: Phase, request: Request): false {
    rank.phase = phase;
    rank.subject = request;
    return false;
  }

  #postSend(rank: Rank, send: Request): boolean {
    const { scope } = send;
    if (scope !== Scope.Blocking) this.#pending.add(rank, send);
    this.#pointToPoint.postSend(send);
    return scope !== Scope.Blocking || this.wait(rank, send);
  }

  #sendOverheadSeconds(rank: Rank, send: Request): number {
    const overheads = this.#overheads![rank.id]!;
    const { sizeBytes } = send;
    if (send.destination === NO_RANK) return 0;
    if (send.scope !== Scope.Blocking) {
      return overheadSeconds(overheads.isend, sizeBytes);
    }
    const pays = this.#pointToPoint.isDetached(send) || send.has(RequestFlag.Synchronous);
    return pays ? overheadSeconds(overheads.send, sizeBytes) : 0;
  }

  /** What the rank owes for taking a complete request. Each sleep lasts the precision at least. */
  #receiveOverheadSeconds(rank: Rank, request: Request): number {
    if (this.#overheads === undefined) return 0;
    const { message } = request;
    if (!message?.has(RequestFlag.Detached) || request.has(RequestFlag.Spent)) return 0;
    const seconds = overheadSeconds(this.#overheads[rank.id]!.receive, message.sizeBytes);
    return seconds > 0 ? Math.max(seconds, this.#kernel.precisionSeconds) : 0;
  }

  /** Returns whether there is anything to pay, in which case the rank is woken afterwards. */
  #payToTake(rank: Rank, request: Request): boolean {
    const seconds = this.#receiveOverheadSeconds(rank, request);
    if (seconds > 0) this.#scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return seconds > 0;
  }

  #endWaitAll(rank: Rank): void {
    const seconds = rank.paidDate - this.#kernel.now;
    rank.phase = Phase.TakeAll;
    if (seconds > 0) this.#scheduler.sleep(rank, seconds, RankActivity.Overhead);
    else this.#scheduler.wake(rank);
  }

  #takeAll(rank: Rank, scope: Scope): true {
    for (let request; (request = this.#pending.oldest(rank, scope)) !== undefined;) {
      this.#take(rank, request);
    }
    return true;
  }

  /** The one way out for a request, so that no wait can free a message and lose its link. */
  #take(rank: Rank, request: Request): void {
    const { scope } = request;
    if (this.#observer !== undefined && !request.has(RequestFlag.Spent)) {
      this.#endLink(rank, request);
    }
    if (scope !== Scope.Blocking) this.#pending.remove(rank, request);
    this.#requests.release(request);
  }

  #takeTested(rank: Rank, request: Request): void {
    this.#testMultiplier = 1;
    // A program, unlike a trace, knows that its test succeeded.
    if (this.#live) return this.#take(rank, request);
    this.#endLink(rank, request);
    this.#pending.spend(rank, request);
  }

  #endLink(rank: Rank, request: Request): void {
    const { message } = request;
    if (message === undefined || isOfCollective(message.context)) return;
    this.#observer?.endLink(rank.id, this.#requests.links[message.row]!);
  }

  #lookAfterTest(rank: Rank, request: Request): boolean {
    if (!request.has(RequestFlag.Complete)) {
      if (this.#setup.protocol.growsInjectedTimes) this.#testMultiplier++;
    } else if (this.#payToTake(rank, request)) {
      return this.#suspend(rank, Phase.TakeTested, request);
    } else this.#takeTested(rank, request);
    return true;
  }

  #lookAfterPoll(rank: Rank, receive: Request): boolean {
    if (this.#pointToPoint.probe(receive)) {
      this.#pollMultiplier = 1;
      return this.receive(rank, receive);
    }
    if (this.#setup.protocol.growsInjectedTimes) this.#pollMultiplier++;
    this.#pollsAreHopeless ||= this.#scheduler.isQuiet && this.#pointToPoint.transferCount === 0 &&
      !this.#hasHopefulPoller();
    // Polling for ever would hide the deadlock.
    if (this.#pollsAreHopeless) return this.#suspend(rank, Phase.AwaitOne, receive);
    return this.pollAndReceive(rank, receive);
  }

  /** Whether some rank will find its message at its next look. */
  #hasHopefulPoller(): boolean {
    const rankCount = this.#ranks.length;
    for (let tried = 0; tried < rankCount; tried++) {
      const rank = this.#ranks[(this.#lastHopefulPoller + tried) % rankCount]!;
      if (rank.phase !== Phase.LookAfterPoll) continue;
      if (!this.#pointToPoint.probe(rank.subject!)) continue;
      this.#lastHopefulPoller = rank.id;
      return true;
    }
    return false;
  }
}
