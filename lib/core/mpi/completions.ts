/** What the completion of a request does to the rank that waits for it, and what taking it costs. */

import { List } from "../collections/list.ts";
import { PendingRequests } from "./pending_requests.ts";
import { Phase, Rank, RankActivity } from "./rank.ts";
import { RankScheduler } from "./rank_scheduler.ts";
import { Request, RequestFlag, Scope } from "./request.ts";
import { Feature, Overhead, Setup } from "./setup.ts";

export class Completions {
  /** The complete requests that no wait takes, until `Background` has seen to them. */
  readonly unattended: List<Request> = new List<Request>();

  constructor(
    private readonly setup: Setup,
    private readonly pending: PendingRequests,
    private readonly scheduler: RankScheduler,
  ) {}

  /** It may release the message of a receive, but not the request. */
  complete(request: Request): void {
    const setup = this.setup, watcher = setup.watcher, rank = setup.ranks.at(request.owner);
    request.flags |= RequestFlag.Complete;
    if (watcher !== null) watcher.onComplete(request.id, request.has(RequestFlag.Detached));
    // Now, while it is in the processor's cache. Only an overhead or a watcher would read it later.
    else if (!setup.has(Feature.Overheads)) setup.requests.releaseMessage(request);
    if (request.scope === Scope.Program) this.pending.noteComplete(request);
    else if (request.scope > Scope.Program) return this.unattended.push(request);
    if (rank.phase === Phase.AwaitAll) {
      if (request.scope !== rank.awaitedScope) return;
      const now = setup.queue.now, owedSeconds = this.takingSeconds(rank, request);
      rank.paidDate = (rank.paidDate > now ? rank.paidDate : now) + owedSeconds;
      if (--rank.incompleteCount === 0) this.endWaitAll(rank);
    } else if (awaits(rank, request)) {
      rank.phase = Phase.TakeOne;
      rank.subject = request;
      if (!this.payToTake(rank, request)) this.scheduler.wake(rank);
    }
  }

  /** What the rank owes for taking a complete request. Each sleep lasts the precision at least. */
  takingSeconds(rank: Rank, request: Request): number {
    const setup = this.setup;
    if (!setup.has(Feature.Overheads)) return 0;
    if (request.has(RequestFlag.Collective)) return request.owedSeconds;
    const message = request.message;
    if (message === null || !message.has(RequestFlag.Detached)) return 0;
    if (request.has(RequestFlag.Spent)) return 0;
    const seconds = setup.host.overheadSeconds(rank.id, Overhead.Receive, message.sizeBytes);
    return seconds > 0 ? Math.max(seconds, setup.queue.precisionSeconds) : 0;
  }

  /** Returns whether there is anything to pay, in which case the rank is woken afterwards. */
  payToTake(rank: Rank, request: Request): boolean {
    const seconds = this.takingSeconds(rank, request);
    if (seconds > 0) this.scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return seconds > 0;
  }

  /** Wakes a rank whose requests are all complete, once it has paid for them. */
  endWaitAll(rank: Rank): void {
    const seconds = rank.paidDate - this.setup.queue.now;
    rank.phase = Phase.TakeAll;
    if (seconds > 0) this.scheduler.sleep(rank, seconds, RankActivity.Overhead);
    else this.scheduler.wake(rank);
  }
}

/** Whether the rank is blocked in a wait that this one request ends. */
function awaits(rank: Rank, request: Request): boolean {
  const phase = rank.phase;
  if (phase === Phase.AwaitOne) return rank.subject === request;
  return phase === Phase.AwaitAny ||
    (phase === Phase.AwaitChosen && request.has(RequestFlag.Chosen));
}
