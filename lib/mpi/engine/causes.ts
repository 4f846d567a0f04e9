import type { ActionKind } from "../action.ts";
import type { Request } from "./requests.ts";

/** What a rank spends a stretch of time on. */
export const enum RankActivity {
  Computing,
  Sleeping,
  /** Inside MPI: an overhead, or the delay of a test. */
  Overhead,
  Polling,
}

/** Told of every start and end in their order, which shows what led to what. It changes nothing. */
export interface CauseWatcher {
  enter(rank: number, kind: ActionKind, line: number): void;
  /** What has just ended lets the rank go on, which it does at `resume`. */
  wake(rank: number): void;
  resume(rank: number): void;
  /** The rank that last resumed is done. */
  finish(): void;
  beginStretch(rank: number, rankActivity: RankActivity, flops: number): void;
  endStretch(rank: number): void;
  post(send: Request, sender: number): void;
  match(send: Request, receiver: number): void;
  beginTransfer(send: Request, receiver: number, sizeBytes: number): void;
  endTransfer(send: Request): void;
}
