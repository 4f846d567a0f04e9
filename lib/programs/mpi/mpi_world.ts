/** The ranks of one `sim.mpi`, as a source of actions for the replay engine. */

import {
  type DebugLog,
  formatSeconds,
  type Place,
  VerdictError,
  type Warn,
} from "../../base/mod.ts";
import { describeFailure, type Failure } from "../../kernel/mod.ts";
import {
  type Action,
  ActionKind,
  type ActionSource,
  Application,
  Group,
  type LiveProgram,
  type MpiSettings,
  type Timeline,
  type Watcher,
} from "../../mpi/mod.ts";
import { initialSpeedOf } from "../../platform/mod.ts";
import type { Frames } from "../../sanitizer/mod.ts";
import { placeOf } from "../runtime/faults.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Stage } from "../actors/stage.ts";
import { reportLeftovers } from "./findings.ts";
import type { Operation } from "./operation.ts";
import type { Recording } from "./recording.ts";
import { type Round, Rounds } from "./rounds.ts";
import { Rank } from "./rank.ts";

interface WorldSetup {
  readonly stage: Stage;
  readonly settings: MpiSettings;
  readonly hosts: Int32Array;
  readonly warn: Warn;
  readonly debugLog: DebugLog;
  readonly timeline: Timeline | undefined;
  readonly recording: Recording | undefined;
}

export class MpiWorld implements ActionSource, LiveProgram, Watcher {
  readonly rankCount: number;
  readonly isLossless = true;
  readonly stage: Stage;
  readonly runtime: Runtime;
  readonly recording: Recording | undefined;
  readonly ranks: readonly Rank[];
  readonly application: Application;
  readonly pickSender: LiveProgram["pickSender"];
  /** Those that some rank has yet to enter. A report may need their stacks. */
  readonly openRounds = new Set<Round>();

  /** By the id of a request. Those of collectives have none. */
  readonly #operations = new Map<number, Operation>();
  /** Those that are not taken, or not received. */
  readonly #unsettled = new Set<Operation>();
  #actingRank = 0;
  #completionCount = 0;
  #groupCount = 0;
  /** Whether the program has read the failure of a rank. */
  isFailureHandled = false;
  #isKilled = false;

  constructor(private readonly setup: WorldSetup) {
    const { stage, settings: { protocol, collectives }, hosts, warn, debugLog, timeline } = setup;
    const { machine, platform, sanitizer, shuffle } = this.runtime = stage.runtime;
    this.stage = stage;
    this.rankCount = hosts.length;
    this.recording = setup.recording;
    this.ranks = Array.from(hosts, (_, rank) => new Rank(this, rank));
    this.pickSender = shuffle && ((count) => shuffle.below(count));
    this.application = new Application({
      machine,
      source: this,
      live: this,
      hosts,
      protocol,
      collectives,
      speedOf: (host) => initialSpeedOf(platform.hostKind(host)),
      hostName: (host) => platform.hostName(host),
      sanitizer,
      warn,
      debugLog,
      watchers: [timeline, this],
      onRankFinished: (rank) => this.ranks[rank]!.conclude(),
    });
    this.application.onMessageFailed = (_, failure) => this.kill(failure);
  }

  newRounds(members: Int32Array): Rounds {
    return new Rounds(new Group(++this.#groupCount, members), members.length);
  }

  /** Lets the engine begin the call that the rank has just made. */
  step(rank: number, isLast: boolean): void {
    if (isLast) this.draw(rank, ActionKind.Finalize);
    try {
      this.application.step(rank);
    } catch (error) {
      this.runtime.fail(error);
    }
  }

  /** Puts on the timeline what the engine does not see. */
  draw(rank: number, kind: ActionKind): void {
    this.setup.timeline?.onEnter(rank, kind);
  }

  forgetIfSettled(operation: Operation): void {
    if (operation.taking && !operation.isUnreceived) this.#unsettled.delete(operation);
  }

  /** As under `mpirun`, no rank outlives one that is killed, or a message that is lost. */
  kill(failure: Failure | undefined): void {
    if (this.#isKilled) return;
    this.#isKilled = true;
    this.application.kill();
    for (const { strand } of this.ranks) this.runtime.kill(strand, failure);
  }

  /** As `mpirun` does, a run fails with its ranks, unless the program has asked what killed them. */
  requireFailureHandled(): void {
    const victim = this.ranks.find(({ strand }) => strand.failure !== undefined)?.strand;
    if (victim === undefined || this.isFailureHandled) return;
    throw new VerdictError(
      `Failure at ${formatSeconds(victim.finishDate)}: ${
        describeFailure(victim.failure!)
      }, which ` +
        `kills the ranks of sim.mpi. To go on without them, join a rank and read its "failure"`,
    );
  }

  /** Once every actor has finished. */
  conclude(): void {
    if (this.#isKilled) {
      if (this.recording) this.setup.warn("Nothing is recorded, since the ranks were killed");
      return;
    }
    const verdict = this.application.verdict();
    if (verdict !== undefined) this.runtime.report(verdict);
    reportLeftovers(this.runtime, [...this.#unsettled]);
    this.recording?.write();
  }

  next(rank: number, action: Action): boolean {
    this.#actingRank = rank;
    return this.ranks[rank]!.next(action);
  }

  pause(rank: number): boolean {
    return this.ranks[rank]!.pause();
  }

  /** Only reports and debug lines ask, so it may search. */
  framesOf(rank: number, line: number): Frames {
    const owner = this.ranks[rank]!;
    if (line === owner.line) return owner.framesNow() ?? [];
    const operation = this.#unsettled.values().find((it) => it.rank === rank && it.line === line);
    return operation?.posting?.frames ??
      this.openRounds.values().map((round) => round.framesOf(rank, line)).find(Boolean) ?? [];
  }

  placeOf(rank: number, line: number): Place {
    return placeOf(this.framesOf(rank, line)) ?? { file: `call ${line} of rank ${rank}` };
  }

  close(): void {
    this.setup.timeline?.close();
  }

  onOpen(request: number): void {
    const operation = this.ranks[this.#actingRank]!.open();
    operation.request = request;
    this.#operations.set(request, operation);
    this.#unsettled.add(operation);
  }

  onMatch(sendRequest: number, receiveRequest: number): void {
    const send = this.#operations.get(sendRequest);
    if (send === undefined) return;
    send.pairWith(this.#operations.get(receiveRequest)!);
    if (send.completion > 0) this.#operations.delete(sendRequest);
    this.forgetIfSettled(send);
  }

  onComplete(request: number, isDetached: boolean): void {
    const operation = this.#operations.get(request);
    if (operation === undefined) return;
    operation.completion = ++this.#completionCount;
    operation.isDetached = Boolean(isDetached);
    this.ranks[operation.rank]!.candidates?.noteComplete(operation);
    // The request may be reused from now on, unless a message still waits in it.
    if (!operation.isUnreceived) this.#operations.delete(request);
  }
}
