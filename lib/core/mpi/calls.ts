/** The point-to-point calls in which a rank may block, and the time that each costs it. */

import { int } from "../memory.ts";
import { isOfCollective, NO_RANK } from "./action.ts";
import { Completions } from "./completions.ts";
import { PendingRequests } from "./pending_requests.ts";
import { PointToPoint } from "./point_to_point.ts";
import { Phase, Rank, RankActivity } from "./rank.ts";
import { RankScheduler } from "./rank_scheduler.ts";
import { Request, RequestFlag, Scope } from "./request.ts";
import { Feature, Overhead, Setup } from "./setup.ts";

/**
 * Each call returns true if it is over. Otherwise the rank is woken later, and `resume` carries the
 * call on, with an answer of the same meaning.
 */
export class Calls {
  // SimGrid keeps one counter of each for all ranks, and recorded times depend on that.
  private testMultiplier: number = 1;
  private pollMultiplier: number = 1;
  private lastHopefulPoller: int = 0;
  private pollsAreHopeless: boolean = false;

  constructor(
    private readonly setup: Setup,
    private readonly pending: PendingRequests,
    private readonly scheduler: RankScheduler,
    private readonly completions: Completions,
    private readonly pointToPoint: PointToPoint,
  ) {}

  /** How long the next test of any rank will take. */
  get testSeconds(): number {
    return this.testMultiplier * this.setup.testSeconds;
  }

  /** Posts a send, and waits for it if its scope is blocking. */
  send(rank: Rank, send: Request): boolean {
    const seconds: number = this.setup.has(Feature.Overheads) ? this.sendingSeconds(rank, send) : 0;
    if (seconds <= 0) return this.postSend(rank, send);
    this.scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return suspend(rank, Phase.PostSend, send);
  }

  /** Posts a receive, and waits for it if its scope is blocking. */
  receive(rank: Rank, receive: Request): boolean {
    const isBlocking = receive.scope === Scope.Blocking;
    if (!isBlocking) this.pending.add(rank, receive);
    this.pointToPoint.postReceive(receive);
    return !isBlocking || this.wait(rank, receive);
  }

  /** Probes until a message is there, and then receives it. */
  pollAndReceive(rank: Rank, receive: Request): boolean {
    const setup = this.setup;
    if (setup.probeSeconds <= 0) return this.receive(rank, receive);
    const seconds = this.pollMultiplier * setup.probeSeconds;
    const flops = seconds * setup.host.speedOf(rank.id);
    if (flops > 0) this.scheduler.compute(rank, flops, RankActivity.Polling);
    else this.scheduler.sleep(rank, seconds, RankActivity.Polling);
    return suspend(rank, Phase.LookAfterPoll, receive);
  }

  /** Blocks until the message that `probe` would receive has been sent. */
  probe(rank: Rank, probe: Request): boolean {
    this.pointToPoint.postProbe(probe);
    return this.wait(rank, probe);
  }

  /** Lets a request complete with no wait for it. */
  free(rank: Rank, request: Request): void {
    if (request.has(RequestFlag.Complete)) return this.take(rank, request);
    this.pending.remove(rank, request);
    request.scope = Scope.Freed;
  }

  wait(rank: Rank, request: Request): boolean {
    if (!request.has(RequestFlag.Complete)) return suspend(rank, Phase.AwaitOne, request);
    if (this.completions.payToTake(rank, request)) return suspend(rank, Phase.TakeOne, request);
    this.take(rank, request);
    return true;
  }

  /**
   * The rank pays for its receives one after the other, as they complete. When it is done does not
   * depend on their order, so it is woken only once.
   */
  waitAll(rank: Rank, scope: Scope): boolean {
    let incompleteCount = 0, owedSeconds: number = 0;
    for (let request = rank.requestsOf(scope).first; request !== null; request = request!.next) {
      if (!request.has(RequestFlag.Complete)) incompleteCount++;
      else owedSeconds += this.completions.takingSeconds(rank, request);
    }
    if (incompleteCount === 0 && owedSeconds === 0) return this.takeAll(rank, scope);
    rank.awaitedScope = scope;
    rank.incompleteCount = incompleteCount;
    rank.paidDate = this.setup.queue.now + owedSeconds;
    if (incompleteCount > 0) rank.phase = Phase.AwaitAll;
    else this.completions.endWaitAll(rank);
    return false;
  }

  waitAny(rank: Rank): boolean {
    const request = this.pending.firstComplete(rank);
    if (request !== null) return this.wait(rank, request);
    if (rank.liveCount === 0) return true;
    rank.phase = Phase.AwaitAny;
    return false;
  }

  waitAllChosen(rank: Rank): boolean {
    for (let index = 0; index < rank.chosen.length; index++) {
      this.pending.moveToCall(rank, rank.chosen.at(index));
    }
    rank.chosen.length = 0;
    return this.waitAll(rank, Scope.Call);
  }

  /** Takes the first of the chosen that is complete, or else the first to complete. */
  waitAnyChosen(rank: Rank): boolean {
    for (let index = 0; index < rank.chosen.length; index++) {
      const request = rank.chosen.at(index);
      request.flags |= RequestFlag.Chosen;
      if (!request.has(RequestFlag.Complete)) continue;
      forgetChosen(rank);
      return this.wait(rank, request);
    }
    return rank.chosen.length === 0 || this.waitAnyMarked(rank);
  }

  /** Takes the first to complete of the requests that have the flag `Chosen`. */
  waitAnyMarked(rank: Rank): boolean {
    rank.phase = Phase.AwaitChosen;
    return false;
  }

  test(rank: Rank, request: Request): boolean {
    request.flags |= RequestFlag.Tested;
    if (request.has(RequestFlag.Spent)) return this.wait(rank, request);
    this.pending.moveToBack(rank, request);
    const seconds = this.testSeconds;
    if (seconds <= 0) return this.lookAfterTest(rank, request);
    this.scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return suspend(rank, Phase.LookAfterTest, request);
  }

  resume(rank: Rank): boolean {
    const phase = rank.phase;
    if (phase === Phase.Outside) return true;
    rank.phase = Phase.Outside;
    if (phase === Phase.TakeAll) return this.takeAll(rank, rank.awaitedScope);
    const request = rank.subject;
    if (phase === Phase.TakeOne) {
      forgetChosen(rank);
      this.take(rank, request);
    } else if (phase === Phase.TakeTested) this.takeTested(rank, request);
    else if (phase === Phase.PostSend) return this.postSend(rank, request);
    else if (phase === Phase.LookAfterTest) return this.lookAfterTest(rank, request);
    else return this.lookAfterPoll(rank, request);
    return true;
  }

  private postSend(rank: Rank, send: Request): boolean {
    const isBlocking = send.scope === Scope.Blocking;
    if (!isBlocking) this.pending.add(rank, send);
    this.pointToPoint.postSend(send);
    return !isBlocking || this.wait(rank, send);
  }

  private sendingSeconds(rank: Rank, send: Request): number {
    const host = this.setup.host;
    if (send.destination === NO_RANK) return 0;
    if (send.scope !== Scope.Blocking) {
      return host.overheadSeconds(rank.id, Overhead.Isend, send.sizeBytes);
    }
    const pays = this.pointToPoint.isDetached(send) || send.has(RequestFlag.Synchronous);
    return pays ? host.overheadSeconds(rank.id, Overhead.Send, send.sizeBytes) : 0;
  }

  private takeAll(rank: Rank, scope: Scope): boolean {
    const list = rank.requestsOf(scope);
    while (list.first !== null) this.take(rank, list.first!);
    return true;
  }

  /** The one way out for a request, so that no wait can free a message that nobody has heard of. */
  private take(rank: Rank, request: Request): void {
    if (!request.has(RequestFlag.Spent)) this.tellOfReceipt(rank, request);
    if (request.scope !== Scope.Blocking) this.pending.remove(rank, request);
    this.setup.requests.release(request);
  }

  private takeTested(rank: Rank, request: Request): void {
    this.testMultiplier = 1;
    // A program, unlike a trace, knows that its test succeeded.
    if (this.setup.has(Feature.Live)) return this.take(rank, request);
    this.tellOfReceipt(rank, request);
    this.pending.spend(rank, request);
  }

  private tellOfReceipt(rank: Rank, request: Request): void {
    const watcher = this.setup.watcher;
    if (watcher === null) return;
    const message = request.message;
    if (message !== null && !isOfCollective(message.context)) {
      watcher.onReceived(message.id, rank.id);
    }
  }

  private lookAfterTest(rank: Rank, request: Request): boolean {
    if (!request.has(RequestFlag.Complete)) {
      if (this.setup.has(Feature.GrowingPolls)) this.testMultiplier++;
    } else if (this.completions.payToTake(rank, request)) {
      return suspend(rank, Phase.TakeTested, request);
    } else this.takeTested(rank, request);
    return true;
  }

  private lookAfterPoll(rank: Rank, receive: Request): boolean {
    if (this.pointToPoint.probe(receive)) {
      this.pollMultiplier = 1;
      return this.receive(rank, receive);
    }
    if (this.setup.has(Feature.GrowingPolls)) this.pollMultiplier++;
    if (!this.pollsAreHopeless && this.scheduler.isQuiet && this.pointToPoint.transferCount === 0) {
      this.pollsAreHopeless = !this.hasHopefulPoller();
    }
    // Polling for ever would hide the deadlock.
    if (this.pollsAreHopeless) return suspend(rank, Phase.AwaitOne, receive);
    return this.pollAndReceive(rank, receive);
  }

  /** Whether some rank will find its message at its next look. */
  private hasHopefulPoller(): boolean {
    const ranks = this.setup.ranks;
    for (let tried = 0; tried < ranks.length; tried++) {
      const rank = ranks.at((this.lastHopefulPoller + tried) % ranks.length);
      if (rank.phase !== Phase.LookAfterPoll || !this.pointToPoint.probe(rank.subject)) continue;
      this.lastHopefulPoller = rank.id;
      return true;
    }
    return false;
  }
}

/** Blocks the rank. Like any call that is not over, it returns false. */
function suspend(rank: Rank, phase: Phase, request: Request): boolean {
  rank.phase = phase;
  rank.subject = request;
  return false;
}

function forgetChosen(rank: Rank): void {
  while (rank.chosen.length !== 0) {
    const request = rank.chosen.pop();
    request.flags &= ~RequestFlag.Chosen;
  }
}
