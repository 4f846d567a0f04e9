/** All that one run of an MPI application is given. */

import type { DebugLog } from "../base/debug_log.ts";
import type { Warn } from "../base/errors.ts";
import type { Machine } from "../kernel/machine.ts";
import type { ActionKind, ActionSource } from "./action.ts";
import type { CollectiveChoice } from "./collectives/plan.ts";
import type { Protocol } from "./protocol.ts";

/** The contexts of a trace, which has one communicator. */
export const enum Context {
  Program,
  Collectives,
}

/** Told what the ranks do, at the kernel's current date. */
export interface Observer {
  /** The rank leaves its previous action, if any, for this one. */
  enter(rank: number, kind: ActionKind): void;
  /** The rank starts to send a message, outside a collective. Returns a name for it. */
  startLink(rank: number): number;
  /** The call that received that message returns. */
  endLink(rank: number, link: number): void;
  finish(rank: number): void;
}

export interface ApplicationSetup {
  readonly machine: Machine;
  /** Closing it is left to the caller. */
  readonly source: ActionSource;
  /** The host of each rank. */
  readonly hosts: Int32Array;
  readonly protocol: Protocol;
  readonly collectives: CollectiveChoice;
  /** Flops per second of one core. A rank that polls keeps one busy. */
  speedOf(host: number): number;
  readonly warn: Warn;
  readonly debugLog: DebugLog;
  readonly observer?: Observer;
  /** May kill the application. */
  onRankFinished?(rank: number): void;
}
