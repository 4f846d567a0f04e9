/** All that one run of an MPI application is given. */

import type { DebugLog, Warn } from "../../base/mod.ts";
import type { Machine } from "../../models/mod.ts";
import type { Sanitizer } from "../../sanitizer/mod.ts";
import type { ActionSource } from "../action.ts";
import type { CollectiveChoice } from "../collectives/plan.ts";
import type { Protocol } from "../protocol.ts";
import type { Watcher } from "./watchers.ts";

/** Ranks that decide as they go. After giving its source an action, it calls `step` itself. */
export interface LiveProgram {
  /** The rank's call is over, and the source has no other. Returns false if it never will. */
  pause(rank: number): boolean;
  /** Chooses among so many senders for a receive from any. Without it, the oldest wins. */
  readonly pickSender?: (count: number) => number;
}

export interface ApplicationSetup {
  readonly machine: Machine;
  /** Closing it is left to the caller. */
  readonly source: ActionSource;
  /** The host of each rank. */
  readonly hosts: Int32Array;
  readonly protocol: Protocol;
  readonly collectives: CollectiveChoice;
  /** Makes every computation this many times as fast. */
  readonly cpuScale?: number;
  /** Flops per second of one core. A rank that polls keeps one busy. */
  speedOf(host: number): number;
  hostName(host: number): string;
  /** In a batch simulation. */
  readonly jobId?: string;
  readonly sanitizer: Sanitizer;
  readonly warn: Warn;
  readonly debugLog: DebugLog;
  readonly watchers?: readonly (Watcher | undefined)[];
  readonly live?: LiveProgram;
  /** May kill the application. */
  onRankFinished?(rank: number): void;
}
