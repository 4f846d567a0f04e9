/** Gives the core the steps that a rank takes in a collective. */

import {
  COLLECTIVE_CONTEXT,
  type CoreApplication,
  type SimulationCore,
  StepKind,
} from "../../core/mod.ts";
import { type Action, ActionKind, ACTIONS, MAX_TAG, type Neighbors } from "../action.ts";
import { answerSplit, askForSplit, NAME } from "../collectives/communicators.ts";
import { Participant } from "../collectives/participant.ts";
import { planBarrier, planCollective } from "../collectives/plan.ts";
import type { Steps } from "../collectives/steps.ts";
import type { Group } from "../group.ts";
import type { ApplicationSetup } from "./setup.ts";
import { type Split, Splits } from "./splits.ts";

export class CollectivePlanner implements Steps {
  #rank = 0;
  #members: Int32Array | undefined = undefined;
  /** By group and then by position, how many non-blocking collectives a rank has begun. */
  readonly #begunCounts = new WeakMap<object, Float64Array>();
  readonly #splits = new Splits();
  /** By rank, the split that it is in, until its sequel is planned. */
  readonly #unfinished = new Map<number, Split>();

  constructor(
    private readonly setup: ApplicationSetup,
    private readonly core: SimulationCore,
    private readonly engine: CoreApplication,
  ) {}

  plan(rank: number, action: Action): void {
    const { collectives, protocol, hosts } = this.setup, { kind, group } = action;
    const position = group?.positionOf(rank) ?? rank, rankCount = this.#sizeOf(group);
    const { reduces, blocking } = ACTIONS[kind];
    const tag = blocking === undefined ? 0 : this.#nextTag(group, position, rankCount);
    this.#begin(rank, group, tag, reduces ? action.amount : 0);
    switch (blocking ?? kind) {
      case ActionKind.NeighborExchange:
        return this.#exchange(action.neighbors!);
      case ActionKind.CommCreate:
        return action.made && this.#name(action.made);
      case ActionKind.CommSplit:
        return this.#beginSplit(action);
      case ActionKind.Barrier:
      case ActionKind.CommDup:
        break;
      default:
        if (!protocol.barrierBeforeCollectives || blocking !== undefined) break;
        planBarrier(collectives, position, rankCount, this);
    }
    planCollective(collectives, action, position, rankCount, this, hosts);
  }

  /** The rest of a split. Every wish has been made by the time a rank needs it. */
  planSequel(rank: number): void {
    const split = this.#unfinished.get(rank)!;
    this.#unfinished.delete(rank);
    this.#rank = rank;
    const self = this.#participantIn(split.parent), made = split.madeFor(self.rank);
    if (self.rank === 0) answerSplit(self, split.parts);
    if (made !== undefined) this.#name(made);
  }

  planFinalBarrier(rank: number): void {
    this.#begin(rank, undefined, 0, 0);
    planBarrier(this.setup.collectives, rank, this.setup.hosts.length, this);
  }

  /** An algorithm numbers its peers within the group, and the core within the application. */
  add(kind: StepKind, peer: number, sizeBytes: number): void {
    this.core.calls.addStep(
      this.engine,
      this.#rank,
      kind,
      this.#members?.[peer] ?? peer,
      sizeBytes,
    );
  }

  #begin(rank: number, group: Group | undefined, tag: number, reductionFlops: number): void {
    this.#rank = rank;
    this.#members = group?.members;
    const context = (group?.context ?? 0) + COLLECTIVE_CONTEXT;
    this.core.calls.clearSteps(this.engine, rank, context, tag, reductionFlops);
  }

  #sizeOf(group: Group | undefined): number {
    return group?.members.length ?? this.setup.hosts.length;
  }

  /** All ranks begin them in one order, so they agree on it. Blocking collectives have the tag 0. */
  #nextTag(group: Group | undefined, position: number, rankCount: number): number {
    const key = group ?? this.setup.hosts;
    const counts = this.#begunCounts.getOrInsertComputed(key, () => new Float64Array(rankCount));
    return 1 + counts[position]!++ % MAX_TAG;
  }

  /** Later steps number their peers within `group`, but stay in the context of the call. */
  #participantIn(group: Group | undefined): Participant {
    const { collectives, hosts } = this.setup, members = this.#members = group?.members;
    const position = group?.positionOf(this.#rank) ?? this.#rank;
    return new Participant(collectives, position, this.#sizeOf(group), this, hosts, members);
  }

  #exchange({ sources, destinations, sizesBytes }: Neighbors): void {
    const self = this.#participantIn(undefined);
    for (const source of sources) self.irecv(source);
    destinations.forEach((destination, at) => self.isend(destination, sizesBytes[at]!));
    self.waitAll();
  }

  #name(made: Group): void {
    if (made.members.length === 1) return;
    this.setup.collectives.algorithms.bcast(this.#participantIn(made), NAME);
  }

  #beginSplit({ group, color, key }: Action): void {
    const self = this.#participantIn(group), wish = { color, key };
    const split = this.#splits.enter(group, self.rankCount, self.rank, wish);
    askForSplit(self, wish);
    if (self.rank > 0 && color < 0) return;
    this.#unfinished.set(this.#rank, split);
    this.add(StepKind.PlanSequel, 0, 0);
  }
}
