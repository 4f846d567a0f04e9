/** One run of an MPI application: each rank is a state machine that works through its actions. */

import type { DebugLine } from "../base/debug_log.ts";
import { formatPlace } from "../base/errors.ts";
import type { FlightRecorder } from "../diagnostics/recorder.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Finding } from "../sanitizer/report.ts";
import { Action, ACTION_NAMES, ActionKind, type ActionSource, NO_RANK } from "./action.ts";
import { Calls } from "./calls.ts";
import { Pastime } from "./causes.ts";
import { Checks } from "./checks.ts";
import { planBarrier, planCollective } from "./collectives/plan.ts";
import { StepKind } from "./collectives/steps.ts";
import { deadlockOfRanks, type RankState } from "./deadlock.ts";
import { type Group, isOfCollective } from "./group.ts";
import { PendingRequests, Scope } from "./pending_requests.ts";
import { RankScheduler, type Stepper } from "./rank_scheduler.ts";
import { Recorded, TEMPLATES } from "./recorded_events.ts";
import { ANY_SIZE, type Request, RequestFlag, Requests } from "./requests.ts";
import type { ApplicationSetup, Observer } from "./setup.ts";
import { StepList } from "./step_list.ts";

/** What a rank does once its current call is over. */
const enum Stage {
  NextAction,
  /** The second half of `sendRecv`. */
  ReceiveAndWait,
  CollectiveSteps,
  /** Past its last action and the wait for what that left pending. */
  FinalBarrier,
  FinalBarrierSteps,
  Finished,
}

/** It starts at the instant it is made. Several can share a machine. */
export class Application implements Stepper {
  /** By rank, once it has finished. */
  readonly finishDates: Float64Array;
  unfinishedCount: number;

  readonly #kernel: Kernel;
  readonly #source: ActionSource;
  readonly #observer: Observer | undefined;
  readonly #debug: DebugLine | undefined;
  readonly #recorder: FlightRecorder;
  readonly #firstRecordKind: number;
  readonly #action: Action;
  readonly #requests = new Requests();
  readonly #pending: PendingRequests;
  readonly #scheduler: RankScheduler;
  readonly #checks: Checks;
  readonly #calls: Calls;

  readonly #stages: Uint8Array;
  /** The kind and line of each rank's latest action. */
  readonly #kinds: Uint8Array;
  readonly #lines: Float64Array;
  /** The handle of the receive that a `sendRecv` has yet to post. */
  readonly #unpostedReceives: Int32Array;
  readonly #reductionFlops: Float64Array;
  readonly #stepLists: (StepList | undefined)[];

  constructor(private readonly setup: ApplicationSetup) {
    const rankCount = setup.hosts.length;
    this.finishDates = new Float64Array(rankCount);
    this.unfinishedCount = rankCount;
    this.#kernel = setup.machine.kernel;
    this.#source = setup.source;
    this.#observer = setup.observer;
    this.#debug = setup.debugLog("mpi");
    this.#recorder = setup.machine.kernel.recorder;
    this.#firstRecordKind = this.#recorder.define(TEMPLATES);
    this.#action = new Action(rankCount);
    this.#pending = new PendingRequests(rankCount, this.#requests);
    this.#scheduler = new RankScheduler(setup.machine, setup.hosts, this, setup.causes);
    this.#checks = new Checks(setup, this.#requests, this.#pending);
    this.#calls = new Calls(setup, this.#requests, this.#pending, this.#scheduler, this.#checks);
    this.#stages = new Uint8Array(rankCount);
    this.#kinds = new Uint8Array(rankCount);
    this.#lines = new Float64Array(rankCount);
    this.#unpostedReceives = new Int32Array(rankCount);
    this.#reductionFlops = new Float64Array(rankCount);
    this.#stepLists = new Array(rankCount).fill(undefined);
    if (setup.live) return;
    for (let rank = 0; rank < rankCount; rank++) this.#scheduler.wake(rank);
  }

  /** How long the next test of any rank will take. */
  get testSeconds(): number {
    return this.#calls.testSeconds;
  }

  /** Time in `compute` actions and in the arithmetic of reductions. */
  computingSeconds(rank: number): number {
    return this.#scheduler.computingSeconds[rank]!;
  }

  sleepingSeconds(rank: number): number {
    return this.#scheduler.sleepingSeconds[rank]!;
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
    const states = Array.from(this.#stages, (_, rank) => this.stateOf(rank));
    const deadlock = deadlockOfRanks(this.setup, states);
    return absence ? { ...deadlock, detail: `${deadlock.detail}\n${absence.detail}` } : deadlock;
  }

  /** Where a rank stands, or nothing if it has finished. */
  stateOf(rank: number): RankState | undefined {
    const requests = this.#requests, stage = this.#stages[rank]!;
    if (stage === Stage.Finished) return undefined;
    const name = ACTION_NAMES[this.#kinds[rank]!]!;
    return {
      action: stage >= Stage.FinalBarrier ? `the final ${name}` : name,
      line: this.#lines[rank]!,
      place: this.#source.placeOf(rank, this.#lines[rank]!),
      awaited: this.#calls.awaitedBy(rank).map((request) => ({
        isSend: requests.has(request, RequestFlag.Send),
        peer: requests.peerOf(request),
        tag: isOfCollective(requests.contexts[request]!) ? undefined : requests.tags[request],
        place: this.#source.placeOf(rank, requests.lines[request]!),
      })),
    };
  }

  step(rank: number): void {
    this.setup.causes?.resume(rank);
    if (!this.#calls.resume(rank)) return;
    while (this.#proceed(rank));
  }

  /** Makes the rank's next call. Like all that follow, it returns whether the rank can go on. */
  #proceed(rank: number): boolean {
    switch (this.#stages[rank]) {
      case Stage.NextAction:
        return this.#source.next(rank, this.#action)
          ? this.#begin(rank, this.#action)
          : !this.setup.live?.pause(rank) && this.#beginFinalWait(rank);
      case Stage.ReceiveAndWait:
        this.#stages[rank] = Stage.NextAction;
        this.#calls.receive(rank, this.#requests.fromHandle(this.#unpostedReceives[rank]!));
        return this.#calls.waitAll(rank, Scope.Call);
      case Stage.CollectiveSteps:
        if (!this.#runSteps(rank)) return false;
        this.#stages[rank] = Stage.NextAction;
        return this.#compute(rank, this.#reductionFlops[rank]!);
      case Stage.FinalBarrier:
        if (!this.setup.protocol.endsWithBarrier) return this.#finish(rank);
        this.#enter(rank, ActionKind.Barrier);
        this.#stages[rank] = Stage.FinalBarrierSteps;
        planBarrier(this.setup.collectives, rank, this.#stages.length, this.#newSteps(rank));
        return true;
      default:
        return this.#runSteps(rank) && this.#finish(rank);
    }
  }

  #begin(rank: number, action: Action): boolean {
    const calls = this.#calls, { kind } = action;
    this.#lines[rank] = action.line;
    this.#record(rank, action);
    this.#enter(rank, kind);
    switch (kind) {
      case ActionKind.Init:
      case ActionKind.Finalize:
        return true;
      case ActionKind.Compute:
        return !this.setup.protocol.simulatesComputation || this.#compute(rank, action.amount);
      case ActionKind.Sleep:
        if (action.amount <= 0) return true;
        this.#scheduler.sleep(rank, action.amount, Pastime.Sleeping);
        return false;
      case ActionKind.Send:
      case ActionKind.SynchronousSend:
        return calls.send(rank, this.#openSend(rank, action, action.tag, Scope.Blocking));
      case ActionKind.Isend:
        this.#checks.ledger?.notePost(rank, action);
        return calls.send(rank, this.#openSend(rank, action, action.tag, Scope.Program));
      case ActionKind.Recv:
      case ActionKind.Irecv: {
        const scope = kind === ActionKind.Recv ? Scope.Blocking : Scope.Program;
        if (scope === Scope.Program) this.#checks.ledger?.notePost(rank, action);
        const receive = this.#openReceive(rank, action, action.tag, scope);
        if (action.receiveCount < 0) return calls.pollAndReceive(rank, receive);
        return calls.receive(rank, receive);
      }
      case ActionKind.SendRecv:
        return this.#beginSendRecv(rank, action);
      case ActionKind.Wait:
      case ActionKind.Test: {
        const request = action.requests?.[0] ?? this.#findRequest(rank, action);
        this.#checks.noteUse(rank, action, request);
        // The program's tests and waits may have completed requests in another order than ours.
        if (request === 0) return true;
        return kind === ActionKind.Wait ? calls.wait(rank, request) : calls.test(rank, request);
      }
      case ActionKind.WaitAll:
        if (action.requests) return calls.waitAllOf(rank, action.requests);
        return calls.waitAll(rank, Scope.Program);
      case ActionKind.WaitAny:
        return action.requests ? calls.waitAnyOf(rank, action.requests) : calls.waitAny(rank);
      default:
        return this.#beginCollective(rank, action);
    }
  }

  #findRequest(rank: number, action: Action): Request {
    if (action.takesNewest) return this.#pending.newest(rank);
    return this.#pending.find(rank, action.source, action.destination, action.tag);
  }

  #record(rank: number, action: Action): void {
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
    this.#recorder.add(this.#firstRecordKind + recorded, rank, peer, amount, action.line);
  }

  #enter(rank: number, kind: ActionKind): void {
    this.#kinds[rank] = kind;
    this.#observer?.enter(rank, kind);
    this.setup.causes?.enter(rank, kind, this.#lines[rank]!);
    if (this.#debug === undefined) return;
    const date = this.setup.machine.kernel.now.toFixed(9);
    const place = formatPlace(this.#source.placeOf(rank, this.#lines[rank]!));
    this.#debug(`${date} rank ${rank} enters ${ACTION_NAMES[kind]} at ${place}`);
  }

  #compute(rank: number, flops: number): boolean {
    if (flops <= 0) return true;
    this.#scheduler.compute(rank, flops, Pastime.Computing);
    return false;
  }

  #openSend(rank: number, action: Action, tag: number, scope: Scope): Request {
    const requests = this.#requests, { destination, sendElementBytes } = action;
    const flags = RequestFlag.Send |
      (action.kind === ActionKind.SynchronousSend ? RequestFlag.Synchronous : 0);
    const sizeBytes = action.sendCount * sendElementBytes;
    const send = requests.open(flags, action.context, rank, destination, tag, sizeBytes);
    requests.elementsBytes[send] = sendElementBytes;
    requests.dates[send] = this.#kernel.now;
    if (this.#observer !== undefined && destination !== NO_RANK) {
      requests.links[send] = this.#observer.startLink(rank);
    }
    this.setup.live?.onOpen(send);
    return this.#label(rank, send, scope);
  }

  #openReceive(rank: number, action: Action, tag: number, scope: Scope): Request {
    const requests = this.#requests, { receiveCount, receiveElementBytes } = action;
    const sizeBytes = receiveCount < 0 ? ANY_SIZE : receiveCount * receiveElementBytes;
    const receive = requests.open(0, action.context, action.source, rank, tag, sizeBytes);
    requests.elementsBytes[receive] = receiveElementBytes;
    requests.dates[receive] = this.#kernel.now;
    this.setup.live?.onOpen(receive);
    return this.#label(rank, receive, scope);
  }

  #label(rank: number, request: Request, scope: Scope): Request {
    this.#requests.scopes[request] = scope;
    this.#requests.lines[request] = this.#lines[rank]!;
    return request;
  }

  #beginSendRecv(rank: number, action: Action): boolean {
    if (action.source === rank && action.destination === rank) {
      this.#observer?.endLink(rank, this.#observer.startLink(rank));
      return true;
    }
    const receive = this.#openReceive(rank, action, action.tag, Scope.Call);
    this.#unpostedReceives[rank] = this.#requests.handleOf(receive);
    this.#stages[rank] = Stage.ReceiveAndWait;
    return this.#calls.send(rank, this.#openSend(rank, action, action.tag, Scope.Call));
  }

  #beginCollective(rank: number, action: Action): boolean {
    const { collectives, protocol } = this.setup, { kind, group } = action;
    const position = group?.positionOf(rank) ?? rank, steps = this.#newSteps(rank, group);
    const rankCount = group?.members.length ?? this.#stages.length;
    this.#checks.collectives.noteCall(rank, action);
    if (protocol.barrierBeforeCollectives && kind !== ActionKind.Barrier) {
      planBarrier(collectives, position, rankCount, steps);
    }
    planCollective(collectives, action, position, rankCount, steps);
    const reduces = (kind >= ActionKind.Reduce && kind <= ActionKind.Exscan) ||
      kind === ActionKind.ReduceScatter;
    this.#reductionFlops[rank] = reduces ? action.amount : 0;
    this.#stages[rank] = Stage.CollectiveSteps;
    return true;
  }

  #newSteps(rank: number, group?: Group): StepList {
    const steps = this.#stepLists[rank] ??= new StepList();
    steps.clear(group);
    return steps;
  }

  #runSteps(rank: number): boolean {
    const steps = this.#stepLists[rank]!;
    while (!steps.isOver) if (!this.#runStep(rank, steps)) return false;
    return true;
  }

  #runStep(rank: number, steps: StepList): boolean {
    const calls = this.#calls, requests = this.#requests, { kind, peer, sizeBytes } = steps;
    const scope = kind === StepKind.Send || kind === StepKind.Recv ? Scope.Blocking : Scope.Call;
    // A wait in order stays the current step until it has taken every request.
    const oldest = kind === StepKind.WaitInOrder ? this.#pending.oldest(rank, Scope.Call) : 0;
    if (oldest !== 0) return calls.wait(rank, oldest);
    steps.advance();
    switch (kind) {
      case StepKind.Send:
      case StepKind.Isend: {
        const send = requests.open(RequestFlag.Send, steps.context, rank, peer, 0, sizeBytes);
        return calls.send(rank, this.#label(rank, send, scope));
      }
      case StepKind.Recv:
      case StepKind.Irecv: {
        const receive = requests.open(0, steps.context, peer, rank, 0, ANY_SIZE);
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

  #beginFinalWait(rank: number): boolean {
    this.#stages[rank] = Stage.FinalBarrier;
    this.#checks.noteLastAction(rank, this.#lines[rank]!);
    // A trace may have lost a wait. A program has left it out.
    if (this.setup.live) return true;
    if (this.#pending.hasLive(rank)) this.#enter(rank, ActionKind.WaitAll);
    return this.#calls.waitAll(rank, Scope.Program);
  }

  #finish(rank: number): false {
    this.#stages[rank] = Stage.Finished;
    this.finishDates[rank] = this.setup.machine.kernel.now;
    this.unfinishedCount--;
    this.#recorder.add(this.#firstRecordKind + Recorded.Finish, rank, 0, 0, 0);
    this.#observer?.finish(rank);
    this.setup.causes?.finish();
    this.setup.onRankFinished?.(rank);
    return false;
  }
}
