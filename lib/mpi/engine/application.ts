/** One run of an MPI application: each rank is a state machine that works through its actions. */

import { type DebugLine, formatFixed, formatPlace } from "../../base/mod.ts";
import type { FlightRecorder } from "../../diagnostics/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import type { Finding } from "../../sanitizer/mod.ts";
import {
  Action,
  ActionKind,
  ACTIONS,
  type ActionSource,
  NO_RANK,
  type RequestName,
} from "../action.ts";
import { Calls } from "./calls.ts";
import { RankActivity } from "./causes.ts";
import { Checks } from "../checks/checks.ts";
import { planBarrier, planCollective } from "../collectives/plan.ts";
import { StepKind } from "../collectives/steps.ts";
import { deadlockOfRanks, type RankState } from "../checks/deadlock.ts";
import { type Group, isOfCollective } from "../group.ts";
import { PendingRequests } from "./pending_requests.ts";
import { Rank, Stage } from "./rank.ts";
import { RankScheduler, type Stepper } from "./rank_scheduler.ts";
import { Recorded, TEMPLATES } from "./recorded_events.ts";
import { ANY_SIZE, type Request, RequestFlag, Requests, Scope } from "./requests.ts";
import type { ApplicationSetup, LiveProgram, Observer } from "./setup.ts";
import { StepList } from "./step_list.ts";

/** It starts at the instant it is made. Several can share a machine. */
export class Application implements Stepper {
  /** By rank, once it has finished. */
  readonly finishDates: Float64Array;
  unfinishedCount: number;

  readonly #setup: ApplicationSetup;
  readonly #kernel: Kernel;
  readonly #ranks: readonly Rank[];
  readonly #source: ActionSource;
  readonly #observer: Observer | undefined;
  readonly #live: LiveProgram | undefined;
  readonly #debug: DebugLine | undefined;
  /** Whether anything wants to hear of each action. */
  readonly #isWatched: boolean;
  readonly #recorder: FlightRecorder;
  readonly #firstRecordKind: number;
  readonly #action: Action;
  readonly #requests = new Requests();
  readonly #pending: PendingRequests;
  readonly #scheduler: RankScheduler;
  readonly #checks: Checks;
  readonly #calls: Calls;

  constructor(setup: ApplicationSetup) {
    const ranks = this.#ranks = Array.from(setup.hosts, (host, id) => new Rank(id, host));
    this.finishDates = new Float64Array(ranks.length);
    this.unfinishedCount = ranks.length;
    this.#setup = setup;
    this.#kernel = setup.machine.kernel;
    this.#source = setup.source;
    this.#observer = setup.observer;
    this.#live = setup.live;
    this.#debug = setup.debugLog("mpi");
    this.#isWatched = (setup.observer ?? setup.causes ?? this.#debug) !== undefined;
    this.#recorder = setup.machine.kernel.recorder;
    this.#firstRecordKind = this.#recorder.define(TEMPLATES);
    this.#action = new Action(ranks.length);
    const requests = this.#requests, pending = this.#pending = new PendingRequests(ranks, requests);
    this.#scheduler = new RankScheduler(setup, ranks, this);
    this.#checks = new Checks(setup, requests);
    this.#calls = new Calls(setup, ranks, requests, pending, this.#scheduler, this.#checks);
    if (setup.live) return;
    for (const rank of ranks) this.#scheduler.wake(rank);
  }

  /** How long the next test of any rank will take. */
  get testSeconds(): number {
    return this.#calls.testSeconds;
  }

  /** Time in `compute` actions and in the arithmetic of reductions. */
  computingSeconds(id: number): number {
    return this.#ranks[id]!.computingSeconds;
  }

  sleepingSeconds(id: number): number {
    return this.#ranks[id]!.sleepingSeconds;
  }

  /** Cancels all that is under way, even what was due at this instant. Harmless when repeated. */
  kill(): void {
    this.#scheduler.cancelAll();
    this.#calls.cancelTransfers();
  }

  /** Kills it and makes the kernel forget it, for a kernel that outlives it. Call it once. */
  dispose(): void {
    this.kill();
    this.#scheduler.dispose();
    this.#calls.dispose();
  }

  /** To be called once nothing more can happen. */
  warnOfUnreceived(): void {
    this.#checks.warnOfUnreceived();
  }

  /** Once nothing more can happen: a deadlock, or else a collective that a rank never called. */
  verdict(): Finding | undefined {
    const absence = this.#checks.collectives.absence();
    if (this.unfinishedCount === 0) return absence;
    const states = this.#ranks.map(({ id }) => this.stateOf(id));
    const deadlock = deadlockOfRanks(this.#setup, states);
    return absence ? { ...deadlock, detail: `${deadlock.detail}\n${absence.detail}` } : deadlock;
  }

  /** Where a rank stands, or nothing if it has finished. */
  stateOf(id: number): RankState | undefined {
    const rank = this.#ranks[id]!, { stage, line } = rank, name = ACTIONS[rank.kind].name;
    if (stage === Stage.Finished) return undefined;
    return {
      action: stage >= Stage.FinalBarrier ? `the final ${name}` : name,
      line,
      place: this.#source.placeOf(id, line),
      awaited: this.#calls.awaitedBy(rank).map((request) => ({
        isSend: request.has(RequestFlag.Send),
        peer: request.peer,
        tag: isOfCollective(request.context) ? undefined : request.tag,
        place: this.#source.placeOf(id, request.line),
      })),
    };
  }

  /** For a live program, once it has given its source the rank's next action. */
  step(id: number): void {
    this.run(this.#ranks[id]!);
  }

  run(rank: Rank): void {
    this.#setup.causes?.resume(rank.id);
    if (!this.#calls.resume(rank)) return;
    while (this.#proceed(rank));
  }

  /** Makes the rank's next call. Like all that follow, it returns whether the rank can go on. */
  #proceed(rank: Rank): boolean {
    switch (rank.stage) {
      case Stage.NextAction:
        return this.#source.next(rank.id, this.#action)
          ? this.#begin(rank, this.#action)
          : !this.#live?.pause(rank.id) && this.#beginFinalWait(rank);
      case Stage.ReceiveAndWait:
        rank.stage = Stage.NextAction;
        this.#calls.receive(rank, rank.unpostedReceive!);
        return this.#calls.waitAll(rank, Scope.Call);
      case Stage.CollectiveSteps:
        if (!this.#runSteps(rank)) return false;
        rank.stage = Stage.NextAction;
        return this.#compute(rank, rank.reductionFlops);
      case Stage.FinalBarrier:
        if (!this.#setup.protocol.endsWithBarrier) return this.#finish(rank);
        this.#enter(rank, ActionKind.Barrier);
        rank.stage = Stage.FinalBarrierSteps;
        planBarrier(this.#setup.collectives, rank.id, this.#ranks.length, this.#newSteps(rank));
        return true;
      default:
        return this.#runSteps(rank) && this.#finish(rank);
    }
  }

  #begin(rank: Rank, action: Action): boolean {
    const calls = this.#calls, { kind } = action;
    rank.line = action.line;
    this.#record(rank, action);
    this.#enter(rank, kind);
    switch (kind) {
      case ActionKind.Init:
      case ActionKind.Finalize:
        return true;
      case ActionKind.Compute:
        return !this.#setup.protocol.simulatesComputation || this.#compute(rank, action.amount);
      case ActionKind.Sleep:
        if (action.amount <= 0) return true;
        this.#scheduler.sleep(rank, action.amount, RankActivity.Sleeping);
        return false;
      case ActionKind.Send:
      case ActionKind.SynchronousSend:
        return calls.send(rank, this.#openSend(rank, action, Scope.Blocking));
      case ActionKind.Isend:
        this.#checks.ledger?.notePost(rank.id, action);
        return calls.send(rank, this.#openSend(rank, action, Scope.Program));
      case ActionKind.Recv:
      case ActionKind.Irecv: {
        const scope = kind === ActionKind.Recv ? Scope.Blocking : Scope.Program;
        if (scope === Scope.Program) this.#checks.ledger?.notePost(rank.id, action);
        const receive = this.#openReceive(rank, action, scope);
        if (action.receiveCount < 0) return calls.pollAndReceive(rank, receive);
        return calls.receive(rank, receive);
      }
      case ActionKind.SendRecv:
        return this.#beginSendRecv(rank, action);
      case ActionKind.Wait:
      case ActionKind.Test: {
        const request = action.requests?.[0] ?? this.#findRequest(rank, action);
        this.#checks.noteUse(rank.id, action, request);
        // The program's tests and waits may have completed requests in another order than ours.
        if (request === undefined) return true;
        return kind === ActionKind.Wait ? calls.wait(rank, request) : calls.test(rank, request);
      }
      case ActionKind.WaitAll:
        if (action.requests) return calls.waitAllOf(rank, action.requests);
        if (action.spared) return calls.waitAllOf(rank, this.#pending.allBut(rank, action.spared));
        return calls.waitAll(rank, Scope.Program);
      case ActionKind.WaitAny:
        if (action.spared) return this.#waitAnyBut(rank, action.spared);
        return action.requests ? calls.waitAnyOf(rank, action.requests) : calls.waitAny(rank);
      default:
        return this.#beginCollective(rank, action);
    }
  }

  #waitAnyBut(rank: Rank, spared: readonly RequestName[]): boolean {
    const live = this.#pending.allBut(rank, spared).filter((one) => !one.has(RequestFlag.Spent));
    return live.length === 0 || this.#calls.waitAnyOf(rank, live);
  }

  #findRequest(rank: Rank, action: Action): Request | undefined {
    if (action.takesNewest) return rank.programRequests.last;
    return this.#pending.find(rank, action.source, action.destination, action.tag);
  }

  #record(rank: Rank, action: Action): void {
    const { kind } = action;
    let recorded = Recorded.FirstAction + kind, peer = 0, amount = action.amount;
    if (kind === ActionKind.Recv || kind === ActionKind.Irecv) {
      peer = action.source;
      if (peer < 0) recorded = Recorded.ReceiveFromAny;
    } else if (kind >= ActionKind.Send && kind <= ActionKind.SendRecv) {
      peer = action.destination;
      amount = action.sendCount * action.sendElementBytes;
      if (peer < 0) recorded = Recorded.SendToNobody;
    }
    this.#recorder.add(this.#firstRecordKind + recorded, rank.id, peer, amount, action.line);
  }

  #enter(rank: Rank, kind: ActionKind): void {
    rank.kind = kind;
    if (this.#isWatched) this.#tellOfEntry(rank);
  }

  #tellOfEntry({ id, kind, line }: Rank): void {
    this.#observer?.enter(id, kind);
    this.#setup.causes?.enter(id, kind, line);
    if (this.#debug === undefined) return;
    const place = formatPlace(this.#source.placeOf(id, line));
    this.#debug(
      `${formatFixed(this.#kernel.now, 9)} rank ${id} enters ${ACTIONS[kind].name} at ${place}`,
    );
  }

  #compute(rank: Rank, flops: number): boolean {
    if (flops <= 0) return true;
    this.#scheduler.compute(rank, flops, RankActivity.Computing);
    return false;
  }

  #openSend(rank: Rank, action: Action, scope: Scope): Request {
    const requests = this.#requests, { destination, tag, sendElementBytes } = action;
    const flags = RequestFlag.Send |
      (action.kind === ActionKind.SynchronousSend ? RequestFlag.Synchronous : 0);
    const sizeBytes = action.sendCount * sendElementBytes;
    const send = requests.open(flags, action.context, rank.id, destination, tag, sizeBytes);
    send.elementBytes = sendElementBytes;
    requests.dates[send.row] = this.#kernel.now;
    if (this.#observer !== undefined && destination !== NO_RANK) {
      requests.links[send.row] = this.#observer.startLink(rank.id);
    }
    this.#live?.onOpen(send);
    return this.#label(rank, send, scope);
  }

  #openReceive(rank: Rank, action: Action, scope: Scope): Request {
    const requests = this.#requests, { tag, receiveCount, receiveElementBytes } = action;
    const sizeBytes = receiveCount < 0 ? ANY_SIZE : receiveCount * receiveElementBytes;
    const receive = requests.open(0, action.context, action.source, rank.id, tag, sizeBytes);
    receive.elementBytes = receiveElementBytes;
    requests.dates[receive.row] = this.#kernel.now;
    this.#live?.onOpen(receive);
    return this.#label(rank, receive, scope);
  }

  #label(rank: Rank, request: Request, scope: Scope): Request {
    request.scope = scope;
    request.line = rank.line;
    return request;
  }

  #beginSendRecv(rank: Rank, action: Action): boolean {
    if (action.source === rank.id && action.destination === rank.id) {
      this.#observer?.endLink(rank.id, this.#observer.startLink(rank.id));
      return true;
    }
    rank.unpostedReceive = this.#openReceive(rank, action, Scope.Call);
    rank.unpostedReceive.tag = action.receiveTag;
    rank.stage = Stage.ReceiveAndWait;
    return this.#calls.send(rank, this.#openSend(rank, action, Scope.Call));
  }

  #beginCollective(rank: Rank, action: Action): boolean {
    const { collectives, protocol } = this.#setup, { kind, group } = action;
    const position = group?.positionOf(rank.id) ?? rank.id, steps = this.#newSteps(rank, group);
    const rankCount = group?.members.length ?? this.#ranks.length;
    this.#checks.collectives.noteCall(rank.id, action);
    if (protocol.barrierBeforeCollectives && kind !== ActionKind.Barrier) {
      planBarrier(collectives, position, rankCount, steps);
    }
    planCollective(collectives, action, position, rankCount, steps, this.#setup.hosts);
    const reduces = (kind >= ActionKind.Reduce && kind <= ActionKind.Exscan) ||
      kind === ActionKind.ReduceScatter;
    rank.reductionFlops = reduces ? action.amount : 0;
    rank.stage = Stage.CollectiveSteps;
    return true;
  }

  #newSteps(rank: Rank, group?: Group): StepList {
    const steps = rank.steps ??= new StepList();
    steps.clear(group);
    return steps;
  }

  #runSteps(rank: Rank): boolean {
    const steps = rank.steps!;
    while (!steps.isOver) if (!this.#runStep(rank, steps)) return false;
    return true;
  }

  #runStep(rank: Rank, steps: StepList): boolean {
    const calls = this.#calls, requests = this.#requests, { kind, peer, sizeBytes } = steps;
    const scope = kind === StepKind.Send || kind === StepKind.Recv ? Scope.Blocking : Scope.Call;
    // A wait in order stays the current step until it has taken every request.
    const oldest = kind === StepKind.WaitInOrder ? rank.callRequests.first : undefined;
    if (oldest !== undefined) return calls.wait(rank, oldest);
    steps.advance();
    switch (kind) {
      case StepKind.Send:
      case StepKind.Isend: {
        const send = requests.open(RequestFlag.Send, steps.context, rank.id, peer, 0, sizeBytes);
        return calls.send(rank, this.#label(rank, send, scope));
      }
      case StepKind.Recv:
      case StepKind.Irecv: {
        const receive = requests.open(0, steps.context, peer, rank.id, 0, ANY_SIZE);
        return calls.receive(rank, this.#label(rank, receive, scope));
      }
      case StepKind.WaitForPeer:
        return calls.wait(rank, this.#pending.findInCall(rank, peer));
      case StepKind.WaitAll:
        return calls.waitAll(rank, Scope.Call);
      case StepKind.WaitInOrder:
        return true;
    }
  }

  #beginFinalWait(rank: Rank): boolean {
    rank.stage = Stage.FinalBarrier;
    this.#checks.noteLastAction(rank);
    // A trace may have lost a wait. A program has left it out.
    if (this.#live) return true;
    if (rank.liveCount > 0) this.#enter(rank, ActionKind.WaitAll);
    return this.#calls.waitAll(rank, Scope.Program);
  }

  #finish(rank: Rank): false {
    rank.stage = Stage.Finished;
    this.finishDates[rank.id] = this.#kernel.now;
    this.unfinishedCount--;
    this.#recorder.add(this.#firstRecordKind + Recorded.Finish, rank.id, 0, 0, 0);
    this.#observer?.finish(rank.id);
    this.#setup.causes?.finish();
    this.#setup.onRankFinished?.(rank.id);
    return false;
  }
}
