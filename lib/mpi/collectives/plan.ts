/** Turns one rank's part in a collective into point-to-point steps. */

import { invariant } from "../../base/mod.ts";
import { type Action, ActionKind, ACTIONS } from "../action.ts";
import { allgatherAtOnce } from "./allgather.ts";
import { alltoallLinear, alltoallvAscending } from "./alltoall.ts";
import { barrierLinear } from "./barrier.ts";
import { NAME } from "./communicators.ts";
import { gatherAtOnce, scatterAtOnce } from "./gather_scatter.ts";
import { type CollectiveChoice, Participant, Payload } from "./participant.ts";
import { scanLinear } from "./reduce.ts";
import { reduceScatterAtOnce } from "./reduce_scatter.ts";
import type { Steps } from "./steps.ts";

export type { CollectiveChoice };

/** Non-blocking collectives ignore the selector. All but the barrier take one round, as in SimGrid. */
const NON_BLOCKING: CollectiveChoice = {
  algorithms: {
    allgather: allgatherAtOnce,
    allgatherv: allgatherAtOnce,
    allreduce: allgatherAtOnce,
    alltoall: alltoallLinear,
    alltoallv: alltoallvAscending,
    barrier: barrierLinear,
    bcast: scatterAtOnce,
    gather: gatherAtOnce,
    reduce: gatherAtOnce,
    reduce_scatter: reduceScatterAtOnce,
    scatter: scatterAtOnce,
  },
};

export function planBarrier(
  choice: CollectiveChoice,
  rank: number,
  rankCount: number,
  steps: Steps,
): void {
  if (rankCount === 1) return;
  choice.algorithms.barrier(new Participant(choice, rank, rankCount, steps), new Payload(0, 0));
}

/** `hosts` has the host of each rank of the application, and must never change. */
export function planCollective(
  chosen: CollectiveChoice,
  action: Action,
  rank: number,
  rankCount: number,
  steps: Steps,
  hosts: Int32Array,
): void {
  // Only an alltoall may send a message to the rank itself.
  if (rankCount === 1 && action.kind !== ActionKind.Alltoall) return;
  const { blocking } = ACTIONS[action.kind],
    choice = blocking === undefined ? chosen : NON_BLOCKING;
  const self = new Participant(choice, rank, rankCount, steps, hosts, action.group?.members);
  const { algorithms } = choice;
  const { root } = action;
  switch (blocking ?? action.kind) {
    case ActionKind.Barrier:
      return planBarrier(choice, rank, rankCount, steps);
    case ActionKind.Bcast:
      return algorithms.bcast(self, sent(action, root));
    case ActionKind.Reduce:
      return algorithms.reduce(self, sent(action, root));
    case ActionKind.Allreduce:
      return algorithms.allreduce(self, sent(action, 0));
    case ActionKind.Scan:
    case ActionKind.Exscan:
      return scanLinear(self, sent(action, 0));
    case ActionKind.Alltoall:
      return algorithms.alltoall(self, sent(action, 0));
    case ActionKind.Alltoallv:
      return algorithms.alltoallv(self, sentBlocks(action, 0));
    case ActionKind.Allgather:
      return algorithms.allgather(self, sent(action, 0));
    case ActionKind.Allgatherv:
      return algorithms.allgatherv(
        self,
        receivedBlocks(action, action.sendCount * action.sendElementBytes),
      );
    // MPI ignores the side of a gather or scatter that a rank does not use, so it may hold anything.
    case ActionKind.Gather:
      return algorithms.gather(self, rank === root ? received(action) : sent(action, root));
    case ActionKind.Scatter:
      return algorithms.scatter(self, rank === root ? sent(action, root) : received(action));
    case ActionKind.Gatherv:
      return gatherAtOnce(self, sent(action, root));
    case ActionKind.Scatterv:
      return scatterAtOnce(self, sentBlocks(action, root));
    case ActionKind.ReduceScatter:
      return algorithms.reduce_scatter(self, receivedBlocks(action));
    case ActionKind.CommDup:
      return algorithms.bcast(self, NAME);
    default:
      invariant(false, "only collectives are planned");
  }
}

function sent({ sendCount, sendElementBytes }: Action, root: number): Payload {
  return new Payload(sendCount, sendElementBytes, root);
}

function received({ receiveCount, receiveElementBytes, root }: Action): Payload {
  return new Payload(receiveCount, receiveElementBytes, root);
}

function sentBlocks({ sendCounts, sendElementBytes }: Action, root: number): Payload {
  return new Payload(0, sendElementBytes, root, sendCounts);
}

/** The count is that of all blocks together, and so is the size unless one is given. */
function receivedBlocks({ receiveCounts, receiveElementBytes }: Action, sizeBytes?: number) {
  let total = 0;
  for (let rank = 0; rank < receiveCounts.length; rank++) total += receiveCounts[rank]!;
  return new Payload(total, receiveElementBytes, 0, receiveCounts, sizeBytes);
}
