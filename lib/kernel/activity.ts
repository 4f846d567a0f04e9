import { Handle } from "../core/mod.ts";

/** A positive handle, valid until the activity's event fires or it is cancelled. */
export type Activity = number;

/** A small number that no other unfinished activity has, for tables by activity. */
export function indexOf(activity: Activity): number {
  return activity >> Handle.GenerationBits;
}
