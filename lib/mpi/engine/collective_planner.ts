/** Gives the core the steps that a rank takes in a collective. */

import {
  COLLECTIVE_CONTEXT,
  type CoreApplication,
  type SimulationCore,
  type StepKind,
} from "../../core/mod.ts";
import { type Action, ActionKind, ACTIONS } from "../action.ts";
import { planBarrier, planCollective } from "../collectives/plan.ts";
import type { Steps } from "../collectives/steps.ts";
import type { Group } from "../group.ts";
import type { ApplicationSetup } from "./setup.ts";

export class CollectivePlanner implements Steps {
  #rank = 0;
  #members: Int32Array | undefined = undefined;

  constructor(
    private readonly setup: ApplicationSetup,
    private readonly core: SimulationCore,
    private readonly engine: CoreApplication,
  ) {}

  plan(rank: number, action: Action): void {
    const { collectives, protocol, hosts } = this.setup, { kind, group } = action;
    const position = group?.positionOf(rank) ?? rank,
      rankCount = group?.members.length ?? hosts.length;
    this.#begin(rank, group, ACTIONS[kind].reduces ? action.amount : 0);
    if (protocol.barrierBeforeCollectives && kind !== ActionKind.Barrier) {
      planBarrier(collectives, position, rankCount, this);
    }
    planCollective(collectives, action, position, rankCount, this, hosts);
  }

  planFinalBarrier(rank: number): void {
    this.#begin(rank, undefined, 0);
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

  #begin(rank: number, group: Group | undefined, reductionFlops: number): void {
    this.#rank = rank;
    this.#members = group?.members;
    const context = (group?.context ?? 0) + COLLECTIVE_CONTEXT;
    this.core.calls.clearSteps(this.engine, rank, context, reductionFlops);
  }
}
