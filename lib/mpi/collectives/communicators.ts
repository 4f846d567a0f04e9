/**
 * The messages by which SimGrid makes a communicator. Its first rank broadcasts its number. In a
 * split, the parent's first rank has gathered every wish before, and answered each color in turn.
 */

import { gatherAtOnce } from "./gather_scatter.ts";
import { type Participant, Payload } from "./participant.ts";

/** The number of a new communicator: an `int`. */
export const NAME: Payload = new Payload(1, 4);
/** A color and a key. */
const WISH = new Payload(2, 4);
/** The address of a group. */
const ANSWER_BYTES = 8;

/** What a rank asks of a split. With a negative color it joins no communicator. */
export interface Wish {
  readonly color: number;
  readonly key: number;
}

/** The members of each communicator that a split makes, as positions in `wishes`. */
export function divide(wishes: readonly (Wish | undefined)[]): number[][] {
  const byColor = Map.groupBy(wishes.keys(), (position) => wishes[position]?.color ?? -1);
  return [...byColor].filter(([color]) => color >= 0).map(([, positions]) =>
    positions.sort((one, other) => wishes[one]!.key - wishes[other]!.key)
  );
}

export function askForSplit(self: Participant, { color }: Wish): void {
  gatherAtOnce(self, WISH);
  if (self.rank > 0 && color >= 0) self.recv(0);
}

/** For the first rank, once it has every wish. */
export function answerSplit(self: Participant, parts: readonly (readonly number[])[]): void {
  for (const positions of parts) {
    for (const position of positions) if (position > 0) self.isend(position, ANSWER_BYTES);
    self.waitAll();
  }
}
