/** One run of an MPI application: each rank is a state machine that works through its actions. */

import { int } from "../memory.ts";
import { PlainLines } from "../trace/plain_lines.ts";
import { ActionKind, CoreAction, Naming, NO_RANK, Supply } from "./action.ts";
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
  readonly scheduler: RankScheduler;
  readonly calls: Calls;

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
    this.collectiveSteps = new CollectiveSteps(setup.requests, pending, calls);
  }

  onEvent(token: int): void {
    const setup = this.setup, scheduler = this.scheduler;
    scheduler.isInEvent = true;
    if (token === RUN_WOKEN_RANKS) scheduler.runEvent = 0;
    else if (token < 0) scheduler.endStretch(setup.ranks.at(~token));
    else this.pointToPoint.arrive(setup.requests.all.at(token));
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
      case ActionKind.Isend:
        return calls.send(
          rank,
          this.openSend(rank, kind === ActionKind.Isend ? Scope.Program : Scope.Blocking),
        );
      case ActionKind.Recv:
      case ActionKind.Irecv:
        return this.beginReceive(rank, kind === ActionKind.Irecv ? Scope.Program : Scope.Blocking);
      case ActionKind.SendRecv:
        return this.beginSendRecv(rank);
      case ActionKind.Wait:
      case ActionKind.Test:
        return this.beginWaitForOne(rank);
      case ActionKind.WaitAll:
        return action.naming === Naming.Chosen
          ? calls.waitAllChosen(rank)
          : calls.waitAll(rank, Scope.Program);
      case ActionKind.WaitAny:
        if (action.naming === Naming.Marked) return calls.waitAnyMarked(rank);
        return action.naming === Naming.Chosen ? calls.waitAnyChosen(rank) : calls.waitAny(rank);
      default:
        rank.stage = Stage.CollectiveSteps;
        this.setup.host.planCollective(rank.id, false);
        return true;
    }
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
    this.setup.record(recorded, rank.id, peer, amount, action.line);
  }

  private enter(rank: Rank, kind: ActionKind): void {
    const watcher = this.setup.watcher;
    rank.kind = kind;
    if (watcher !== null) watcher.onEnter(rank.id, kind, rank.line);
  }

  private compute(rank: Rank, flops: number): boolean {
    if (flops > 0) this.scheduler.compute(rank, flops, RankActivity.Computing);
    return flops <= 0;
  }

  private openSend(rank: Rank, scope: Scope): Request {
    const action = this.action, sizeBytes = action.sendCount * action.sendElementBytes;
    const flags = RequestFlag.Send |
      (action.kind === ActionKind.SynchronousSend ? RequestFlag.Synchronous : 0);
    const send = this.setup.requests.open(
      flags,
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
    if (watcher !== null) {
      watcher.onOpen(
        request.id,
        rank.id,
        request.has(RequestFlag.Send) && request.destination !== NO_RANK,
      );
    }
    return request;
  }

  private beginReceive(rank: Rank, scope: Scope): boolean {
    const receive = this.openReceive(rank, scope, this.action.tag);
    if (this.action.receiveCount < 0) return this.calls.pollAndReceive(rank, receive);
    return this.calls.receive(rank, receive);
  }

  private beginSendRecv(rank: Rank): boolean {
    const action = this.action, watcher = this.setup.watcher;
    if (action.source === rank.id && action.destination === rank.id) {
      if (watcher !== null) watcher.onLocalExchange(rank.id);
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
    return this.action.kind === ActionKind.Wait
      ? this.calls.wait(rank, request)
      : this.calls.test(rank, request);
  }

  private namedRequest(rank: Rank): Request | null {
    const action = this.action;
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
