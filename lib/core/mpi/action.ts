/** What a rank does next, whoever tells it: a trace, with nothing of its spelling left, or a program. */

import { int } from "../memory.ts";

export const ANY_SOURCE: int = -555;
export const ANY_TAG: int = -444;
/** `MPI_PROC_NULL`: a send to it is over at once. */
export const NO_RANK: int = -333;

/** The MPI calls and local steps that a rank can make. */
export const enum ActionKind {
  Init,
  Finalize,
  Compute,
  Sleep,
  Send,
  SynchronousSend,
  Isend,
  Recv,
  Irecv,
  SendRecv,
  Wait,
  Test,
  WaitAll,
  WaitAny,
  Barrier,
  Bcast,
  Reduce,
  Allreduce,
  Scan,
  Exscan,
  Alltoall,
  Alltoallv,
  Allgather,
  Allgatherv,
  Gather,
  Gatherv,
  Scatter,
  Scatterv,
  ReduceScatter,
  // SimGrid's traces have none of the rest.
  BufferedSend,
  SynchronousIsend,
  BufferedIsend,
  Probe,
  FreeRequest,
  NeighborExchange,
  CommDup,
  CommCreate,
  CommSplit,
  // The non-blocking collectives come last.
  Ibarrier,
  Ibcast,
  Ireduce,
  Iallreduce,
  Iscan,
  Iexscan,
  Ialltoall,
  Ialltoallv,
  Iallgather,
  Iallgatherv,
  Igather,
  Igatherv,
  Iscatter,
  Iscatterv,
  IreduceScatter,
  IneighborExchange,
  CommIdup,
}

/** How a wait or a test with no `requestId` says which requests it is for. */
export const enum Naming {
  /** A `wait` or `test` gives their source, destination and tag. The others take any. */
  ByEnvelope,
  /** A `wait` or `test` takes the rank's newest. */
  Newest,
  /** They were chosen one by one, by their ids. */
  Chosen,
  /** A `waitAny` is for those that its host keeps marked, none of which is complete. */
  Marked,
}

/** The answer to a rank that asks for its next action. */
export const enum Supply {
  Action,
  /** A program has not decided yet. It steps the rank when it has. */
  NotYet,
  End,
}

/** The part of an action that the core reads. Only the fields that its kind has are meaningful. */
export class CoreAction {
  kind: ActionKind = ActionKind.Init;
  /** With the rank, what says where the action stands. */
  line: number = 0;
  /** Flops of `compute` and of reductions, or seconds of `sleep`. */
  amount: number = 0;
  /** Of receives, `sendRecv`, `wait` and `test`. It may be `ANY_SOURCE`. */
  source: int = 0;
  /** Of sends, `sendRecv`, `wait` and `test`. It may be `NO_RANK`. */
  destination: int = 0;
  /** It may be `ANY_TAG` in a receive, `wait` or `test`. */
  tag: int = 0;
  /** Of `sendRecv`, whose `tag` is that of its send. */
  receiveTag: int = 0;
  naming: Naming = Naming.ByEnvelope;
  /**
   * The rank's own number for the request that the action opens, waits for or frees. No other of
   * its pending requests has it. It is 0 throughout a source that does not number its requests.
   */
  requestId: int = 0;
  /** That of the action's communicator. */
  context: int = 0;
  /** Elements sent; in a collective, those of one block. Also the count of `bcast` and reductions. */
  sendCount: number = 0;
  sendElementBytes: number = 0;
  /** Elements received. Negative in a `recv` or `irecv` whose size the program found by probing. */
  receiveCount: number = 0;
  receiveElementBytes: number = 0;
}

/** Only messages of one context match. A communicator has two: an even one, and this one above it. */
export const COLLECTIVE_CONTEXT: int = 1;

export function isOfCollective(context: int): boolean {
  return (context & COLLECTIVE_CONTEXT) !== 0;
}
