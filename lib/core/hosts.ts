/**
 * What the core asks of the program round it. These are ambient classes, since the compiler turns
 * each method of one into an import. Arguments and results are numbers.
 */

import { int } from "./memory.ts";

/** The listeners that are not the core's own. */
export declare class EventHost {
  onEvent(listener: int, token: int): void;
  /** Throws, since the next date is too late for sums of dates to stay finite. */
  refuseDate(date: number): void;
}

/** A clock that stands in for the core's. It dates every activity, and says when each is due. */
export declare class ClockHost {
  /** Makes an activity due after `seconds`. */
  startTimer(activity: int, seconds: number): void;
  startTimerUntil(activity: int, date: number): void;
  /** Drops an activity that is not due yet. */
  cancel(activity: int): void;
  /** Moves to the next date, and makes due what ends then. Returns false if nothing ever will. */
  advance(): boolean;
}

/** The platform. Hosts and links are numbered from 0. */
export declare class PlatformHost {
  /** Writes a route's links into the table of hops, which it may enlarge, and returns their count. */
  route(source: int, destination: int): int;
  /** The latency of the latest route. */
  routeSeconds(): number;
  bandwidthOf(link: int): number;
  isFatPipe(link: int): boolean;
  /** Flops per second of one core: more than 0. */
  speedOf(host: int): number;
  coreCountOf(host: int): int;
}

/** Told what the flows do, for the debug file. */
export declare class FlowWatcher {
  onFlowStart(
    activity: int,
    source: int,
    destination: int,
    sizeBytes: number,
    drainDate: number,
  ): void;
  onFlowEnd(activity: int, isCancelled: boolean): void;
  onSolve(number: number, changeCount: number): void;
}

/** What one MPI application needs that is too rare, or too varied, to belong in the core. */
export declare class ApplicationHost {
  /** Sets the rank's next action, if it has one, and returns a `Supply`. */
  nextAction(rank: int): int;
  /** Adds the steps of the rank's collective: the action last set, or else the final barrier. */
  planCollective(rank: int, isFinalBarrier: boolean): void;
  /** Adds the steps that follow a `PlanSequel`. */
  planSequel(rank: int): void;
  /** What the call of that `Overhead` costs the rank. It is asked only if some rank has any. */
  overheadSeconds(rank: int, overhead: int, sizeBytes: number): number;
  /** Flops per second of one core of the rank's host. */
  speedOf(rank: int): number;
  /** Chooses among so many senders for a receive from any. It is asked only under a shuffle. */
  pickSender(count: int): int;
  /** On a machine that is not the core's: these start an activity of the application. */
  compute(host: int, flops: number, token: int): int;
  transfer(source: int, destination: int, sizeBytes: number, token: int): int;
  /** A receive has too little room for its message, or elements of another size. */
  onOddMatch(send: int, receive: int): void;
  /** Throws, since the rank opens a request with an id that is in use, or names one that is not. */
  refuseRequestId(rank: int, requestId: int, isInUse: boolean): void;
  onLastAction(rank: int, line: number): void;
  /** May kill the application. */
  onFinish(rank: int): void;
}

/** Told of every start and end in an application, in their order. Requests are known by their ids. */
export declare class ApplicationWatcher {
  /** The rank leaves its previous action, if any, for one of that `ActionKind`. */
  onEnter(rank: int, kind: int, line: number): void;
  /** What has just ended lets the rank go on, which it does at `onResume`. */
  onWake(rank: int): void;
  onResume(rank: int): void;
  onStretchStart(rank: int, rankActivity: int, flops: number): void;
  onStretchEnd(rank: int): void;
  /** Of a request that is no part of a collective. `sentBytes` is -1 if it sends nothing. */
  onOpen(request: int, rank: int, sentBytes: number): void;
  /** A `sendRecv` from the rank to itself, which opens no request. */
  onLocalExchange(rank: int, sentBytes: number): void;
  /** `line` is that of the sender's action, which may be a non-blocking collective that it has left. */
  onPost(send: int, sender: int, line: number): void;
  onMatch(send: int, receive: int, receiver: int): void;
  onTransferStart(send: int, receiver: int, sizeBytes: number): void;
  onTransferEnd(send: int): void;
  onComplete(request: int, isDetached: boolean): void;
  /** The call that received this message, outside a collective, returns. */
  onReceived(send: int, receiver: int): void;
  onFinish(rank: int): void;
}
