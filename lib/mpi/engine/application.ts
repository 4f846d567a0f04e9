/** One run of an MPI application. Its ranks and messages are in the core, whose host this is. */

import { formatPlace, InputError } from "../../base/mod.ts";
import {
  type ApplicationHost,
  type CoreApplication,
  Feature,
  isOfCollective,
  Naming,
  type Overhead,
  RankStage,
  RequestFlag,
  RUN_WOKEN_RANKS,
  type SimulationCore,
  Supply,
} from "../../core/mod.ts";
import type { Failure, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Finding } from "../../sanitizer/mod.ts";
import { Action, ACTION_NAMES, ActionKind, type RequestName } from "../action.ts";
import { Checks } from "../checks/checks.ts";
import { deadlockOfRanks, type RankState } from "../checks/deadlock.ts";
import { hasAny, type Overheads, overheadSeconds } from "../protocol.ts";
import { CollectivePlanner } from "./collective_planner.ts";
import { debugWatcher } from "./debug_watcher.ts";
import { Inspector, type RankRow } from "./inspector.ts";
import { TEMPLATES } from "./recorded_events.ts";
import type { ApplicationSetup } from "./setup.ts";
import { combineWatchers } from "./watchers.ts";

/** By `RankActivity`. */
const ACTIVITY_WORDS = ["a computation", "a sleep", "an overhead of MPI", "a poll"];

/** It starts at the instant it is made. Several can share a machine. */
export class Application implements ApplicationHost, Pick<Listener, "onFailure" | "describeEvent"> {
  /** By rank, once it has finished. */
  readonly finishDates: Float64Array;
  unfinishedCount: number;
  /** Hears of a message that a failure has hit, and must end the application. */
  onMessageFailed: ((words: string, failure: Failure) => void) | undefined = undefined;

  readonly #setup: ApplicationSetup;
  readonly #core: SimulationCore;
  readonly #listener: ListenerId;
  readonly #engine: CoreApplication;
  readonly #action: Action;
  /** By rank. */
  readonly #overheads: readonly Overheads[];
  readonly #inspector: Inspector;
  readonly #checks: Checks;
  readonly #planner: CollectivePlanner;

  constructor(setup: ApplicationSetup) {
    const { machine: { kernel }, hosts, protocol, source, live } = this.#setup = setup;
    const core = this.#core = kernel.core, { calls, instance } = core;
    this.finishDates = new Float64Array(hosts.length);
    this.unfinishedCount = hosts.length;
    this.#action = new Action(hosts.length);
    this.#overheads = Array.from(hosts, (host) => protocol.overheadsOf(host));
    this.#listener = kernel.addListener(this);
    const watchers = [...setup.watchers ?? [], debugWatcher(setup, () => this.#inspector)]
      .filter((watcher) => watcher !== undefined);
    const engine = this.#engine = calls.createApplication(
      core.root,
      this.#listener,
      instance.share(this),
      watchers.length === 0 ? null : instance.share(combineWatchers(watchers)),
      this.#features(),
      kernel.recorder.define(TEMPLATES),
    );
    this.#inspector = new Inspector(core, engine);
    this.#checks = new Checks(setup, this.#inspector);
    this.#planner = new CollectivePlanner(setup, core, engine);
    const { eagerBelowBytes, detachedBelowBytes, testSeconds, probeSeconds } = protocol;
    calls.setProtocol(engine, eagerBelowBytes, detachedBelowBytes, testSeconds, probeSeconds);
    calls.setCpuScale(engine, setup.cpuScale ?? 1);
    // The ledger must see every action.
    const plainLines = this.#checks.ledger ? undefined : source.plainLinesFor?.(instance);
    if (plainLines !== undefined) calls.setPlainLines(engine, plainLines);
    for (const host of hosts) calls.addRank(engine, host, live === undefined);
  }

  /** How long the next test of any rank will take. */
  get testSeconds(): number {
    return this.#core.calls.testSecondsOf(this.#engine);
  }

  /** A rank's time in sleeps, and in computations, which include the arithmetic of reductions. */
  timesOf(rank: number): Pick<RankRow, "computingSeconds" | "sleepingSeconds"> {
    return this.#inspector.rank(rank);
  }

  /** For a live program, once it has given its source the rank's next action. */
  step(rank: number): void {
    this.#core.calls.step(this.#engine, rank);
  }

  /** For a live program: says whether a request is among those of `Naming.Marked`, from now on. */
  mark(request: number, isMarked: boolean): void {
    this.#core.calls.mark(this.#engine, request, isMarked);
  }

  /** Cancels all that is under way, even what was due at this instant. Harmless when repeated. */
  kill(): void {
    this.#core.calls.kill(this.#core.root, this.#engine);
  }

  /** Kills it and makes the kernel forget it, for a kernel that outlives it. Call it once. */
  dispose(): void {
    this.#core.calls.forgetApplication(this.#core.root, this.#engine);
    this.#setup.machine.kernel.removeListener(this.#listener);
  }

  /** To be called once nothing more can happen. */
  warnOfUnreceived(): void {
    this.#checks.warnOfUnreceived();
  }

  /** Once nothing more can happen: a deadlock, or else a collective that a rank never called. */
  verdict(): Finding | undefined {
    const absence = this.#checks.collectives.absence();
    if (this.unfinishedCount === 0) return absence;
    const states = Array.from(this.#setup.hosts, (_, rank) => this.stateOf(rank));
    const deadlock = deadlockOfRanks(this.#setup, states);
    return absence ? { ...deadlock, detail: `${deadlock.detail}\n${absence.detail}` } : deadlock;
  }

  /** Where a rank stands, or nothing if it has finished. */
  stateOf(rank: number): RankState | undefined {
    const { stage, kind, line } = this.#inspector.rank(rank), { source } = this.#setup;
    if (stage === RankStage.Finished) return undefined;
    return {
      action: `${stage >= RankStage.FinalBarrier ? "the final " : ""}${ACTION_NAMES[kind]}`,
      line,
      place: source.placeOf(rank, line),
      awaited: this.#inspector.awaitedRequests(rank).map((request) => ({
        isSend: (request.flags & RequestFlag.Send) !== 0,
        peer: request.peer,
        tag: isOfCollective(request.context) ? undefined : request.tag,
        place: source.placeOf(rank, request.line),
      })),
    };
  }

  onFailure(send: number, failure: Failure): void {
    const { source, destination, sizeBytes, line } = this.#inspector.request(send);
    const place = formatPlace(this.#setup.source.placeOf(source, line));
    const words =
      `${sizeBytes} B from rank ${source} to rank ${destination} are lost, sent at ${place}`;
    this.onMessageFailed!(words, failure);
  }

  describeEvent(token: number): string {
    if (token === RUN_WOKEN_RANKS) {
      return `the woken ranks go on, ${this.#core.calls.wokenCountOf(this.#engine)} so far`;
    }
    if (token < 0) {
      return `rank ${~token} ends ${ACTIVITY_WORDS[this.#inspector.rank(~token).activity]}`;
    }
    const { source, destination, sizeBytes } = this.#inspector.request(token);
    return `${sizeBytes} B from rank ${source} reach rank ${destination}`;
  }

  // The rest is what the core calls.

  nextAction(rank: number): Supply {
    const action = this.#action, { source, live } = this.#setup;
    if (!source.next(rank, action)) return live?.pause(rank) ? Supply.NotYet : Supply.End;
    this.#checks.ledger?.note(rank, action);
    const { calls } = this.#core, chosen = this.#chosenBy(rank, action);
    if (chosen !== undefined) { for (const id of chosen) calls.choose(this.#engine, id); }
    calls.setAction(
      this.#engine,
      action.kind,
      action.line,
      action.amount,
      action.source,
      action.destination,
      action.tag,
      action.receiveTag,
      chosen === undefined ? action.naming : Naming.Chosen,
      action.requestId,
      action.context,
      action.sendCount,
      action.sendElementBytes,
      action.receiveCount,
      action.receiveElementBytes,
    );
    return Supply.Action;
  }

  planCollective(rank: number, isFinalBarrier: boolean): void {
    if (isFinalBarrier) return this.#planner.planFinalBarrier(rank);
    this.#checks.collectives.noteCall(rank, this.#action);
    this.#planner.plan(rank, this.#action);
  }

  planSequel(rank: number): void {
    this.#planner.planSequel(rank);
  }

  overheadSeconds(rank: number, overhead: Overhead, sizeBytes: number): number {
    return overheadSeconds(this.#overheads[rank]!, overhead, sizeBytes);
  }

  speedOf(rank: number): number {
    return this.#setup.speedOf(this.#setup.hosts[rank]!);
  }

  pickSender(count: number): number {
    return this.#setup.live!.pickSender!(count);
  }

  compute(host: number, flops: number, token: number): number {
    return this.#setup.machine.compute(host, flops, this.#listener, token);
  }

  transfer(source: number, destination: number, sizeBytes: number, token: number): number {
    return this.#setup.machine.transfer(source, destination, sizeBytes, this.#listener, token);
  }

  onOddMatch(send: number, receive: number): void {
    this.#checks.noteOddMatch(send, receive);
  }

  refuseRequestId(rank: number, requestId: number, isInUse: boolean): never {
    const fault = isInUse ? "is opened again before a wait has taken it" : "is not pending";
    throw new InputError(
      `Request ${requestId} of rank ${rank} ${fault}: the recording is damaged, record again`,
      this.#setup.source.placeOf(rank, this.#inspector.rank(rank).line),
    );
  }

  onLastAction(rank: number, line: number): void {
    this.#checks.noteLastAction(rank, line);
  }

  onFinish(rank: number): void {
    this.finishDates[rank] = this.#core.calls.now(this.#core.root);
    this.unfinishedCount--;
    this.#setup.onRankFinished?.(rank);
  }

  #features(): number {
    const { protocol, live } = this.#setup;
    return (live ? Feature.Live : 0) |
      (live?.pickSender ? Feature.Shuffled : 0) |
      (this.#overheads.some(hasAny) ? Feature.Overheads : 0) |
      (protocol.growsInjectedTimes ? Feature.GrowingPolls : 0) |
      (protocol.simulatesComputation ? Feature.Computation : 0) |
      (protocol.endsWithBarrier ? Feature.FinalBarrier : 0);
  }

  /** The ids of the requests that a wait or test is for, if it does not leave that to the core. */
  #chosenBy(rank: number, { kind, requests, spared }: Action): readonly number[] | undefined {
    const isForMany = kind === ActionKind.WaitAll || kind === ActionKind.WaitAny;
    if (spared === undefined || !isForMany) return requests;
    const sparedByName = Map.groupBy(spared, nameOf);
    return this.#inspector.pendingRequests(rank).reverse()
      .filter((request) => sparedByName.get(nameOf(request))?.pop() === undefined)
      .filter(({ flags }) => kind === ActionKind.WaitAll || (flags & RequestFlag.Spent) === 0)
      .map(({ id }) => id).reverse();
  }
}

function nameOf({ source, destination, tag }: RequestName): string {
  return `${source} ${destination} ${tag}`;
}
