import type { ActionKind } from "../action.ts";

/** Writes what the ranks do in one format, at the kernel's current date. */
export interface TimelineWriter {
  /** The rank leaves its previous action, if any, for this one. */
  enter(rank: number, kind: ActionKind): void;
  /** The rank starts to send a message, outside a collective. Returns a name for it. */
  startLink(rank: number, sizeBytes: number): number;
  /** The call that received that message returns. */
  endLink(rank: number, link: number): void;
  finish(rank: number): void;
  close(): void;
}
