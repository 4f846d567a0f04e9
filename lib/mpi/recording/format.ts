/** The names and words of a recording. `binary/recorder/` writes the same, from a real program. */

import { ActionKind, ACTIONS } from "../action.ts";

export const FORMAT_NAME = "prony-recording";
export const FORMAT_VERSION = 1;
export const MANIFEST_NAME = "trace.txt";

/** For the source or tag of a receive that the program freed before its message had come. */
export const ANY = -1;

export type Clock = "wall" | "cpu" | "none";

/** The manifest, and the start of the first line of each rank's file. */
export interface Manifest {
  readonly format: string;
  readonly version: number;
  readonly ranks: number;
}

/** The first line of a rank's file. A simulated program has only `rank`. */
export interface Head extends Manifest {
  readonly rank: number;
  readonly clock?: Clock;
  readonly host?: string;
  readonly job?: string;
  /** When the rank called `MPI_Init`, in milliseconds since 1970. */
  readonly began?: number;
}

/** The calls of one name that are not modelled. */
export interface Tally {
  readonly name: string;
  readonly count: number;
  readonly nanoseconds: number;
  /** Whether ranks may wait for each other in them. */
  readonly communicates: boolean;
}

/** The last line of a rank's file, without which it is incomplete. */
export interface End {
  readonly unmodelled: readonly Tally[];
  /** By the wall clock, from the end of `MPI_Init` to the start of `MPI_Finalize`. */
  readonly nanoseconds?: number;
  /** When the rank called `MPI_Finalize`, in milliseconds since 1970. */
  readonly ended?: number;
}

/** The words that are not simply the action's name in lower case. */
const OWN_VERBS: Partial<Record<ActionKind, string>> = {
  [ActionKind.FreeRequest]: "free",
  [ActionKind.NeighborExchange]: "neighbors",
  [ActionKind.IneighborExchange]: "ineighbors",
  [ActionKind.CommDup]: "dup",
  [ActionKind.CommIdup]: "idup",
  [ActionKind.CommCreate]: "create",
  [ActionKind.CommSplit]: "split",
};

export function verbOf(kind: ActionKind): string {
  return OWN_VERBS[kind] ?? ACTIONS[kind].name.toLowerCase();
}

export function rankFileName(rank: number): string {
  return `rank-${rank}.txt`;
}

/** The names, within the folder, of all the files of a recording. */
export function recordingFiles(rankCount: number): string[] {
  return [MANIFEST_NAME, ...Array.from({ length: rankCount }, (_, rank) => rankFileName(rank))];
}
