import { Batsim4Timing } from "../batsim4/timing.ts";

/** Batsim 5 keeps the clock and the mailbox of version 4. It differs in the messages that it sends. */
export class Batsim5Timing extends Batsim4Timing {
  readonly lingers = true;
  readonly endsRanksSilently = true;
}
