/** One run of an MPI application: each rank is a state machine that works through its actions. */

import { int } from "../memory.ts";
import { PlainLines } from "../trace/plain_lines.ts";
import { ActionKind, CoreAction, Naming, NO_RANK, Supply } from "./action.ts";
import { Background } from "./background.ts";
import { Calls } from "./calls.ts";
import { CollectiveSteps } from "./collective_steps.ts";
import { Completions } from "./completions.ts";
import { Matcher } from "./matcher.ts";
import { PendingRequests } from "./pending_requests.ts";
import { PointToPoint } from "./point_to_point.ts";
import { Rank, RankActivity, Stage } from "./rank.ts";
import { RankScheduler, RUN_WOKEN_RANKS } from "./rank_scheduler.ts";
import { ANY_SIZE, Request, RequestFlag, Scope } from "./request.ts";
import { Feature, Recorded, Setup } from "./setup.ts";

export class Application {
  /** The action that a rank is about to begin. */
  readonly action: CoreAction = new CoreAction();
  /** Of a trace that the core may read by itself. */
  plainLines: PlainLines | null = null;
  /** How many times faster than its host says each rank computes. */
  cpuScale: number = 1;
  readonly scheduler: RankScheduler;
  readonly calls: Calls;
  readonly background: Background;

  private readonly matcher: Matcher;
  private readonly pending: PendingRequests;
  private readonly completions: Completions;
  private readonly pointToPoint: PointToPoint;
  private readonly collectiveSteps: CollectiveSteps;

  constructor(readonly setup: Setup) {
    const scheduler = new RankScheduler(setup), matcher = new Matcher(setup);
    const pending = new PendingRequests(setup.requests);
    const completions = new Completions(setup, pending, scheduler);
    const pointToPoint = new PointToPoint(setup, matcher, completions);
    const calls = new Calls(setup, pending, scheduler, completions, pointToPoint);
    this.scheduler = scheduler;
    this.matcher = matcher;
    this.pending = pending;
    this.completions = completions;
    this.pointToPoint = pointToPoint;
    this.calls = calls;
    this.collectiveSteps = new CollectiveSteps(setup, pending, calls);
    this.background = new Background(setup, scheduler, completions, pointToPoint);
  }

  onEvent(token: int): void {
    const setup = this.setup, scheduler = this.scheduler;
    scheduler.isInEvent = true;
    if (token === RUN_WOKEN_RANKS) scheduler.runEvent = 0;
    else if (token < 0) scheduler.endStretch(setup.ranks.at(~token));
    else {
      this.pointToPoint.arrive(setup.requests.all.at(token));
      if (this.completions.unattended.length !== 0) this.background.attend();
    }
    // If nothing else is due, an event of their own would be the very next.
    if (token === RUN_WOKEN_RANKS || setup.queue.firstDue === null) this.runWoken();
    else if (scheduler.firstWoken !== null) scheduler.postRun();
    scheduler.isInEvent = false;
  }

  /** Runs a rank until it blocks or finishes. */
  run(rank: Rank): void {
    const watcher = this.setup.watcher;
    if (watcher !== null) watcher.onResume(rank.id);
    let goesOn = this.calls.resume(rank);
    while (goesOn) goesOn = this.proceed(rank);
  }

  private runWoken(): void {
    const scheduler = this.scheduler;
    while (scheduler.firstWoken !== null) {
      const rank = scheduler.firstWoken!;
      scheduler.firstWoken = rank.nextWoken;
      this.run(rank);
    }
  }

  /** Makes the rank's next call. Like all that follow, it returns whether the rank can go on. */
  private proceed(rank: Rank): boolean {
    switch (rank.stage) {
      case Stage.NextAction:
        return this.beginNext(rank);
      case Stage.ReceiveAndWait:
        rank.stage = Stage.NextAction;
        this.calls.receive(rank, rank.unpostedReceive);
        return this.calls.waitAll(rank, Scope.Call);
      case Stage.CollectiveSteps:
        if (!this.collectiveSteps.run(rank)) return false;
        rank.stage = Stage.NextAction;
        return this.compute(rank, rank.steps.reductionFlops);
      case Stage.FirstRound:
        return this.postFirstRound(rank);
      case Stage.FinalBarrier:
        if (!this.setup.has(Feature.FinalBarrier)) return this.finish(rank);
        this.enter(rank, ActionKind.Barrier);
        rank.stage = Stage.FinalBarrierSteps;
        this.setup.host.planCollective(rank.id, true);
        return true;
      default:
        return this.collectiveSteps.run(rank) && this.finish(rank);
    }
  }

  private beginNext(rank: Rank): boolean {
    const plainLines = this.plainLines, action = this.action;
    if (plainLines === null || !plainLines.read(rank.id, action)) {
      const supply = this.setup.host.nextAction(rank.id);
      if (supply !== Supply.Action) return supply === Supply.End && this.beginFinalWait(rank);
    }
    rank.line = action.line;
    this.record(rank, action);
    this.enter(rank, action.kind);
    return this.begin(rank, action);
  }

  private begin(rank: Rank, action: CoreAction): boolean {
    const calls = this.calls, kind = action.kind;
    switch (kind) {
      case ActionKind.Init:
      case ActionKind.Finalize:
        return true;
      case ActionKind.Compute:
        return !this.setup.has(Feature.Computation) || this.compute(rank, action.amount);
      case ActionKind.Sleep:
        if (action.amount > 0) this.scheduler.sleep(rank, action.amount, RankActivity.Sleeping);
        return action.amount <= 0;
      case ActionKind.Send:
      case ActionKind.SynchronousSend:
      case ActionKind.BufferedSend:
        return calls.send(rank, this.openSend(rank, Scope.Blocking));
      case ActionKind.Isend:
      case ActionKind.SynchronousIsend:
      case ActionKind.BufferedIsend:
        return calls.send(rank, this.openSend(rank, Scope.Program));
      case ActionKind.Recv:
      case ActionKind.Irecv:
        return this.beginReceive(rank, kind === ActionKind.Irecv ? Scope.Program : Scope.Blocking);
      case ActionKind.SendRecv:
        return this.beginSendRecv(rank);
      case ActionKind.Probe:
        return calls.probe(rank, this.openReceive(rank, Scope.Blocking, action.tag));
      case ActionKind.Wait:
      case ActionKind.Test:
      case ActionKind.FreeRequest:
        return this.beginWaitForOne(rank);
      case ActionKind.WaitAll:
        return action.naming === Naming.Chosen
          ? calls.waitAllChosen(rank)
          : calls.waitAll(rank, Scope.Program);
      case ActionKind.WaitAny:
        if (action.naming === Naming.Marked) return calls.waitAnyMarked(rank);
        return action.naming === Naming.Chosen ? calls.waitAnyChosen(rank) : calls.waitAny(rank);
      default:
        this.setup.host.planCollective(rank.id, false);
        if (kind >= ActionKind.Ibarrier) this.beginNonBlocking(rank);
        else rank.stage = Stage.CollectiveSteps;
        return true;
    }
  }

  private beginNonBlocking(rank: Rank): void {
    const request = this.background.open(rank);
    this.pending.add(rank, this.label(rank, request, Scope.Program, 0));
    rank.stage = Stage.FirstRound;
  }

  private postFirstRound(rank: Rank): boolean {
    const reductionFlops = rank.steps.reductionFlops;
    if (!this.background.postFirstRound(rank)) return false;
    rank.stage = Stage.NextAction;
    return this.compute(rank, reductionFlops);
  }

  private record(rank: Rank, action: CoreAction): void {
    const kind = action.kind;
    let recorded = Recorded.FirstAction + kind, peer = 0, amount = action.amount;
    if (kind === ActionKind.Recv || kind === ActionKind.Irecv) {
      peer = action.source;
      if (peer < 0) recorded = Recorded.ReceiveFromAny;
    } else if (kind >= ActionKind.Send && kind <= ActionKind.SendRecv) {
      peer = action.destination;
      amount = action.sendCount * action.sendElementBytes;
      if (peer < 0) recorded = Recorded.SendToNobody;
    }
    this.setup.record(recorded, rank.id, peer, amount, Math.floor(action.line));
  }

  private enter(rank: Rank, kind: ActionKind): void {
    const watcher = this.setup.watcher;
    rank.kind = kind;
    if (watcher !== null) watcher.onEnter(rank.id, kind, rank.line);
  }

  private compute(rank: Rank, flops: number): boolean {
    if (flops > 0) this.scheduler.compute(rank, flops / this.cpuScale, RankActivity.Computing);
    return flops <= 0;
  }

  private openSend(rank: Rank, scope: Scope): Request {
    const action = this.action, sizeBytes = action.sendCount * action.sendElementBytes;
    const send = this.setup.requests.open(
      RequestFlag.Send | modeOf(action.kind),
      action.context,
      rank.id,
      action.destination,
      action.tag,
      sizeBytes,
    );
    return this.label(rank, send, scope, action.sendElementBytes);
  }

  private openReceive(rank: Rank, scope: Scope, tag: int): Request {
    const action = this.action, count = action.receiveCount;
    const sizeBytes = count < 0 ? ANY_SIZE : count * action.receiveElementBytes;
    const receive = this.setup.requests.open(
      0,
      action.context,
      action.source,
      rank.id,
      tag,
      sizeBytes,
    );
    return this.label(rank, receive, scope, action.receiveElementBytes);
  }

  private label(rank: Rank, request: Request, scope: Scope, elementBytes: number): Request {
    const watcher = this.setup.watcher;
    request.scope = scope;
    request.elementBytes = elementBytes;
    request.line = rank.line;
    request.date = this.setup.queue.now;
    if (this.action.requestId !== 0 && scope === Scope.Program) this.identify(rank, request);
    if (watcher !== null) {
      const startsMessage = request.has(RequestFlag.Send) && request.destination !== NO_RANK;
      watcher.onOpen(request.id, rank.id, startsMessage ? request.sizeBytes : -1);
    }
    return request;
  }

  private identify(rank: Rank, request: Request): void {
    const requestId = this.action.requestId;
    if (this.pending.findById(rank, requestId) === null) {
      this.pending.identify(rank, request, requestId);
    } else this.setup.host.refuseRequestId(rank.id, requestId, true);
  }

  private beginReceive(rank: Rank, scope: Scope): boolean {
    const receive = this.openReceive(rank, scope, this.action.tag);
    if (this.action.receiveCount < 0) return this.calls.pollAndReceive(rank, receive);
    return this.calls.receive(rank, receive);
  }

  private beginSendRecv(rank: Rank): boolean {
    const action = this.action, watcher = this.setup.watcher;
    if (action.source === rank.id && action.destination === rank.id) {
      if (watcher !== null) {
        watcher.onLocalExchange(rank.id, action.sendCount * action.sendElementBytes);
      }
      return true;
    }
    rank.unpostedReceive = this.openReceive(rank, Scope.Call, action.receiveTag);
    rank.stage = Stage.ReceiveAndWait;
    return this.calls.send(rank, this.openSend(rank, Scope.Call));
  }

  private beginWaitForOne(rank: Rank): boolean {
    const request = this.namedRequest(rank);
    // The program's tests and waits may have completed requests in another order than ours.
    if (request === null) {
      rank.missedWaitCount++;
      return true;
    }
    if (this.action.kind === ActionKind.Wait) return this.calls.wait(rank, request);
    if (this.action.kind === ActionKind.Test) return this.calls.test(rank, request);
    this.calls.free(rank, request);
    return true;
  }

  private namedRequest(rank: Rank): Request | null {
    const action = this.action;
    if (action.requestId !== 0) {
      const request = this.pending.findById(rank, action.requestId);
      if (request === null) this.setup.host.refuseRequestId(rank.id, action.requestId, false);
      return request;
    }
    if (action.naming === Naming.Chosen) return rank.chosen.pop();
    if (action.naming === Naming.Newest) return rank.programRequests.last;
    return this.pending.find(rank, action.source, action.destination, action.tag);
  }

  private beginFinalWait(rank: Rank): boolean {
    rank.stage = Stage.FinalBarrier;
    this.setup.host.onLastAction(rank.id, rank.line);
    // A trace may have lost a wait. A program has left it out.
    if (this.setup.has(Feature.Live)) return true;
    if (rank.liveCount > 0) this.enter(rank, ActionKind.WaitAll);
    return this.calls.waitAll(rank, Scope.Program);
  }

  private finish(rank: Rank): boolean {
    const watcher = this.setup.watcher;
    rank.stage = Stage.Finished;
    this.setup.record(Recorded.Finish, rank.id, 0, 0, 0);
    if (watcher !== null) watcher.onFinish(rank.id);
    this.setup.host.onFinish(rank.id);
    return false;
  }
}

/** The `RequestFlag` of a send's mode, or 0 for the standard one. */
function modeOf(kind: ActionKind): int {
  if (kind === ActionKind.SynchronousSend || kind === ActionKind.SynchronousIsend) {
    return RequestFlag.Synchronous;
  }
  const isBuffered = kind === ActionKind.BufferedSend || kind === ActionKind.BufferedIsend;
  return isBuffered ? RequestFlag.Buffered : 0;
}
