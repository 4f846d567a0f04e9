/** The point-to-point calls in which a rank may block, and the time that each costs it. */

import type { Kernel } from "../kernel/kernel.ts";
import { NO_RANK } from "./action.ts";
import { Pastime } from "./causes.ts";
import type { Checks } from "./checks.ts";
import { isOfCollective } from "./group.ts";
import { type PendingRequests, Scope } from "./pending_requests.ts";
import { PointToPoint, type RequestWatcher } from "./point_to_point.ts";
import type { Overheads, OverheadTable } from "./protocol.ts";
import type { RankScheduler } from "./rank_scheduler.ts";
import { type Request, RequestFlag, type Requests } from "./requests.ts";
import type { ApplicationSetup, Observer } from "./setup.ts";

/** What a rank is blocked on, or else what it does when it next runs. */
const enum Phase {
  Outside,
  AwaitOne,
  AwaitAll,
  AwaitAny,
  AwaitChosen,
  PostSend,
  TakeOne,
  TakeAll,
  LookAfterTest,
  TakeTested,
  LookAfterPoll,
}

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
  readonly #kernel: Kernel;
  readonly #observer: Observer | undefined;
  readonly #pointToPoint: PointToPoint;
  /** By rank. Absent when there are none at all, which is usual. */
  readonly #overheads: readonly Overheads[] | undefined;

  readonly #phases: Uint8Array;
  /** The handle of the request that the call is about, or the scope of a wait for all. */
  readonly #subjects: Int32Array;
  /** In a wait for all: how many are incomplete, and when the overheads so far will be paid. */
  readonly #incompleteCounts: Int32Array;
  readonly #paidDates: Float64Array;
  /** By rank, in a wait for any of some requests. */
  readonly #chosen = new Map<number, readonly Request[]>();

  // SimGrid keeps one counter of each for all ranks, and recorded times depend on that.
  #testMultiplier = 1;
  #pollMultiplier = 1;
  #lastHopefulPoller = 0;
  #pollsAreHopeless = false;

  constructor(
    private readonly setup: ApplicationSetup,
    private readonly requests: Requests,
    private readonly pending: PendingRequests,
    private readonly scheduler: RankScheduler,
    private readonly checks: Checks,
  ) {
    const { machine, hosts, protocol } = setup;
    this.#kernel = machine.kernel;
    this.#observer = setup.observer;
    this.#pointToPoint = new PointToPoint(
      machine,
      hosts,
      protocol,
      requests,
      this,
      setup.live?.pickSender,
      setup.causes,
    );
    const overheads = Array.from(hosts, (host) => protocol.overheadsOf(host));
    const hasAny = overheads.some((of) => of.send.length + of.isend.length + of.receive.length > 0);
    this.#overheads = hasAny ? overheads : undefined;
    this.#phases = new Uint8Array(hosts.length);
    this.#subjects = new Int32Array(hosts.length);
    this.#incompleteCounts = new Int32Array(hosts.length);
    this.#paidDates = new Float64Array(hosts.length);
  }

  get testSeconds(): number {
    return this.#testMultiplier * this.setup.protocol.testSeconds;
  }

  /** Posts a send, and waits for it if its scope is blocking. */
  send(rank: number, send: Request): boolean {
    const seconds = this.#overheads === undefined ? 0 : this.#sendOverheadSeconds(rank, send);
    if (seconds <= 0) return this.#postSend(rank, send);
    this.scheduler.sleep(rank, seconds, Pastime.Overhead);
    return this.#suspend(rank, Phase.PostSend, send);
  }

  /** Posts a receive, and waits for it if its scope is blocking. */
  receive(rank: number, receive: Request): boolean {
    const scope = this.requests.scopes[receive]!;
    if (scope !== Scope.Blocking) this.pending.add(rank, scope, receive);
    this.#pointToPoint.postReceive(receive);
    return scope !== Scope.Blocking || this.wait(rank, receive);
  }

  /** Probes until a message is there, and then receives it. */
  pollAndReceive(rank: number, receive: Request): boolean {
    const { protocol, hosts } = this.setup;
    if (protocol.probeSeconds <= 0) return this.receive(rank, receive);
    const seconds = this.#pollMultiplier * protocol.probeSeconds;
    const flops = seconds * this.setup.speedOf(hosts[rank]!);
    if (flops > 0) this.scheduler.compute(rank, flops, Pastime.Polling);
    else this.scheduler.sleep(rank, seconds, Pastime.Polling);
    return this.#suspend(rank, Phase.LookAfterPoll, receive);
  }

  wait(rank: number, request: Request): boolean {
    if (!this.requests.has(request, RequestFlag.Complete)) {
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
  waitAll(rank: number, scope: Scope): boolean {
    const { pending } = this;
    let incompleteCount = 0, owedSeconds = 0;
    for (let request = pending.oldest(rank, scope); request; request = pending.after(request)) {
      if (!this.requests.has(request, RequestFlag.Complete)) incompleteCount++;
      else owedSeconds += this.#receiveOverheadSeconds(rank, request);
    }
    if (incompleteCount === 0 && owedSeconds === 0) return this.#takeAll(rank, scope);
    this.#subjects[rank] = scope;
    this.#incompleteCounts[rank] = incompleteCount;
    this.#paidDates[rank] = this.#kernel.now + owedSeconds;
    if (incompleteCount > 0) this.#phases[rank] = Phase.AwaitAll;
    else this.#endWaitAll(rank);
    return false;
  }

  waitAny(rank: number): boolean {
    const request = this.pending.firstComplete(rank);
    if (request !== 0) return this.wait(rank, request);
    if (!this.pending.hasLive(rank)) return true;
    this.#phases[rank] = Phase.AwaitAny;
    return false;
  }

  waitAllOf(rank: number, chosen: readonly Request[]): boolean {
    for (const request of chosen) this.pending.moveToCall(rank, request);
    return this.waitAll(rank, Scope.Call);
  }

  /** Takes the first of the list that is complete, or else the first to complete. */
  waitAnyOf(rank: number, chosen: readonly Request[]): boolean {
    const complete = chosen.find((request) => this.requests.has(request, RequestFlag.Complete));
    if (complete !== undefined) return this.wait(rank, complete);
    this.#chosen.set(rank, chosen);
    this.#phases[rank] = Phase.AwaitChosen;
    return false;
  }

  test(rank: number, request: Request): boolean {
    if (this.pending.isSpent(request)) return this.wait(rank, request);
    this.pending.moveToBack(rank, request);
    const seconds = this.testSeconds;
    if (seconds <= 0) return this.#lookAfterTest(rank, request);
    this.scheduler.sleep(rank, seconds, Pastime.Overhead);
    return this.#suspend(rank, Phase.LookAfterTest, request);
  }

  resume(rank: number): boolean {
    const phase = this.#phases[rank]!;
    if (phase === Phase.Outside) return true;
    this.#phases[rank] = Phase.Outside;
    if (phase === Phase.TakeAll) return this.#takeAll(rank, this.#subjects[rank]!);
    const request = this.#subjectOf(rank);
    if (phase === Phase.TakeOne) this.#take(rank, request);
    else if (phase === Phase.TakeTested) this.#takeTested(rank, request);
    else if (phase === Phase.PostSend) return this.#postSend(rank, request);
    else if (phase === Phase.LookAfterTest) return this.#lookAfterTest(rank, request);
    else return this.#lookAfterPoll(rank, request);
    return true;
  }

  /** The incomplete requests that a rank is blocked on. */
  awaitedBy(rank: number): Request[] {
    const { pending } = this, phase = this.#phases[rank];
    if (phase === Phase.AwaitOne || phase === Phase.LookAfterPoll) return [this.#subjectOf(rank)];
    if (phase === Phase.AwaitChosen) return [...this.#chosen.get(rank)!];
    if (phase !== Phase.AwaitAll && phase !== Phase.AwaitAny) return [];
    const scope = phase === Phase.AwaitAll ? this.#subjects[rank]! : Scope.Program;
    const awaited: Request[] = [];
    for (let request = pending.oldest(rank, scope); request; request = pending.after(request)) {
      if (!this.requests.has(request, RequestFlag.Complete)) awaited.push(request);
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
    this.checks.noteMatch(send, receive);
    this.setup.live?.onMatch(send, receive);
  }

  onComplete(request: Request): void {
    const { requests } = this;
    const rank = requests.ownerOf(request), scope = requests.scopes[request];
    const phase = this.#phases[rank];
    this.setup.live?.onComplete(request, requests.has(request, RequestFlag.Detached));
    if (scope === Scope.Program) this.pending.noteComplete(rank, request);
    if (phase === Phase.AwaitAll) {
      if (scope !== this.#subjects[rank]) return;
      this.#paidDates[rank] = Math.max(this.#paidDates[rank]!, this.#kernel.now) +
        this.#receiveOverheadSeconds(rank, request);
      if (--this.#incompleteCounts[rank]! === 0) this.#endWaitAll(rank);
    } else if (
      phase === Phase.AwaitAny ||
      (phase === Phase.AwaitOne && this.#subjects[rank] === requests.handleOf(request)) ||
      (phase === Phase.AwaitChosen && this.#chosen.get(rank)!.includes(request))
    ) {
      this.#suspend(rank, Phase.TakeOne, request);
      if (!this.#payToTake(rank, request)) this.scheduler.wake(rank);
    }
  }

  #suspend(rank: number, phase: Phase, request: Request): false {
    this.#phases[rank] = phase;
    this.#subjects[rank] = this.requests.handleOf(request);
    return false;
  }

  #subjectOf(rank: number): Request {
    return this.requests.fromHandle(this.#subjects[rank]!);
  }

  #postSend(rank: number, send: Request): boolean {
    const scope = this.requests.scopes[send]!;
    if (scope !== Scope.Blocking) this.pending.add(rank, scope, send);
    this.#pointToPoint.postSend(send);
    return scope !== Scope.Blocking || this.wait(rank, send);
  }

  #sendOverheadSeconds(rank: number, send: Request): number {
    const { requests } = this, overheads = this.#overheads![rank]!;
    const sizeBytes = requests.sizesBytes[send]!;
    if (requests.destinations[send] === NO_RANK) return 0;
    if (requests.scopes[send] !== Scope.Blocking) {
      return overheadSeconds(overheads.isend, sizeBytes);
    }
    const pays = this.#pointToPoint.isDetached(send) || requests.has(send, RequestFlag.Synchronous);
    return pays ? overheadSeconds(overheads.send, sizeBytes) : 0;
  }

  /** What the rank owes for taking a complete request. Each sleep lasts the precision at least. */
  #receiveOverheadSeconds(rank: number, request: Request): number {
    if (this.#overheads === undefined) return 0;
    const { requests } = this, message = requests.messageOf(request);
    if (!requests.has(message, RequestFlag.Detached) || this.pending.isSpent(request)) return 0;
    const seconds = overheadSeconds(this.#overheads[rank]!.receive, requests.sizesBytes[message]!);
    return seconds > 0 ? Math.max(seconds, this.#kernel.precisionSeconds) : 0;
  }

  /** Returns whether there is anything to pay, in which case the rank is woken afterwards. */
  #payToTake(rank: number, request: Request): boolean {
    const seconds = this.#receiveOverheadSeconds(rank, request);
    if (seconds > 0) this.scheduler.sleep(rank, seconds, Pastime.Overhead);
    return seconds > 0;
  }

  #endWaitAll(rank: number): void {
    const seconds = this.#paidDates[rank]! - this.#kernel.now;
    this.#phases[rank] = Phase.TakeAll;
    if (seconds > 0) this.scheduler.sleep(rank, seconds, Pastime.Overhead);
    else this.scheduler.wake(rank);
  }

  #takeAll(rank: number, scope: Scope): true {
    for (let request; (request = this.pending.oldest(rank, scope)) !== 0;) {
      this.#take(rank, request);
    }
    return true;
  }

  /** The one way out for a request, so that no wait can free a message and lose its link. */
  #take(rank: number, request: Request): void {
    const scope = this.requests.scopes[request]!;
    if (this.#observer !== undefined && !this.pending.isSpent(request)) {
      this.#endLink(rank, request);
    }
    if (scope !== Scope.Blocking) this.pending.remove(scope, request);
    this.requests.release(request);
  }

  #takeTested(rank: number, request: Request): void {
    this.#testMultiplier = 1;
    // A program, unlike a trace, knows that its test succeeded.
    if (this.setup.live) return this.#take(rank, request);
    this.#endLink(rank, request);
    this.pending.spend(rank, request);
  }

  #endLink(rank: number, request: Request): void {
    const { requests } = this, message = requests.messageOf(request);
    if (message === 0 || isOfCollective(requests.contexts[message]!)) return;
    this.#observer?.endLink(rank, requests.links[message]!);
  }

  #lookAfterTest(rank: number, request: Request): boolean {
    if (!this.requests.has(request, RequestFlag.Complete)) {
      if (this.setup.protocol.growsInjectedTimes) this.#testMultiplier++;
    } else if (this.#payToTake(rank, request)) {
      return this.#suspend(rank, Phase.TakeTested, request);
    } else this.#takeTested(rank, request);
    return true;
  }

  #lookAfterPoll(rank: number, receive: Request): boolean {
    if (this.#pointToPoint.probe(receive)) {
      this.#pollMultiplier = 1;
      return this.receive(rank, receive);
    }
    if (this.setup.protocol.growsInjectedTimes) this.#pollMultiplier++;
    this.#pollsAreHopeless ||= this.scheduler.isQuiet && this.#pointToPoint.transferCount === 0 &&
      !this.#hasHopefulPoller();
    // Polling for ever would hide the deadlock.
    if (this.#pollsAreHopeless) return this.#suspend(rank, Phase.AwaitOne, receive);
    return this.pollAndReceive(rank, receive);
  }

  /** Whether some rank will find its message at its next look. */
  #hasHopefulPoller(): boolean {
    const rankCount = this.#phases.length;
    for (let tried = 0; tried < rankCount; tried++) {
      const rank = (this.#lastHopefulPoller + tried) % rankCount;
      if (this.#phases[rank] !== Phase.LookAfterPoll) continue;
      if (!this.#pointToPoint.probe(this.#subjectOf(rank))) continue;
      this.#lastHopefulPoller = rank;
      return true;
    }
    return false;
  }
}
