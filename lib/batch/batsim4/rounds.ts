/**
 * When, within one instant, Batsim does each thing.
 *
 * Jobs, submitters and the controller are actors of SimGrid. Those that wake at an instant run in
 * rounds: each goes as far as its next call to SimGrid, and the calls take effect once the round is
 * over. What takes more calls thus comes later. Rounds are counted from 0.
 */

import { Occasion } from "../control/mailbox.ts";
import type { Hardware } from "../timing.ts";

/** An actor that the controller makes first runs in the next round. */
const NEW_ACTOR_ROUNDS = 1;
/** The rounds in which a task gets its flops, bytes and hosts. Its walltime is set after them. */
export const TASK_ROUNDS = 3;
/** Reading all meters takes a round for each host. More than this many reorder nothing further. */
export const MOST_METER_ROUNDS = 8;

/** The round in which a sender turns to its message. Each then takes as long to send it. */
export const SENDING_ROUNDS: Readonly<Record<Occasion, number>> = {
  [Occasion.Due]: 0,
  // The host is first given its power state.
  [Occasion.Switch]: 1,
  // The controller first looks at its queue.
  [Occasion.Reply]: 1 + NEW_ACTOR_ROUNDS,
  // The jobs are first stopped.
  [Occasion.Kill]: NEW_ACTOR_ROUNDS + 1,
};

/** The round in which a job comes to its first step. It comes to the others in round 0. */
export function firstStepRound({ energy, resources }: Hardware): number {
  return NEW_ACTOR_ROUNDS +
    (energy === undefined ? 0 : Math.min(resources.platformHosts.length, MOST_METER_ROUNDS));
}
