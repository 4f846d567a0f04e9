/** Takes a rank through the steps of a collective. */

import { int } from "../memory.ts";
import { Calls } from "./calls.ts";
import { PendingRequests } from "./pending_requests.ts";
import { Rank } from "./rank.ts";
import { ANY_SIZE, Request, RequestFlag, Requests, Scope } from "./request.ts";
import { Setup } from "./setup.ts";
import { isSend, StepKind, StepList } from "./steps.ts";

export class CollectiveSteps {
  constructor(
    private readonly setup: Setup,
    private readonly pending: PendingRequests,
    private readonly calls: Calls,
  ) {}

  /** Returns whether the rank has come to the end of its steps. If not, it is woken later. */
  run(rank: Rank): boolean {
    while (!rank.steps.isOver) if (!this.runStep(rank)) return false;
    return true;
  }

  private runStep(rank: Rank): boolean {
    const calls = this.calls, steps = rank.steps, kind = steps.kind;
    if (kind < StepKind.WaitAll) {
      const request = openStep(this.setup.requests, steps, rank.id, rank.line);
      request.scope = kind < StepKind.Isend ? Scope.Blocking : Scope.Call;
      return isSend(kind) ? calls.send(rank, request) : calls.receive(rank, request);
    }
    // A wait in order stays the current step until it has taken every request.
    const oldest = rank.callRequests.first, peer = steps.peer;
    if (kind === StepKind.WaitInOrder && oldest !== null) return calls.wait(rank, oldest);
    steps.advance();
    if (kind === StepKind.WaitAll) return calls.waitAll(rank, Scope.Call);
    if (kind === StepKind.WaitForPeer) return calls.wait(rank, this.pending.findInCall(rank, peer));
    if (kind === StepKind.PlanSequel) this.setup.host.planSequel(rank.id);
    return true;
  }
}

/** Opens the request of the current step, which is a send or a receive, and moves past it. */
export function openStep(requests: Requests, steps: StepList, rank: int, line: number): Request {
  const context = steps.context, peer = steps.peer, tag = steps.tag;
  const request = isSend(steps.kind)
    ? requests.open(RequestFlag.Send, context, rank, peer, tag, steps.sizeBytes)
    : requests.open(0, context, peer, rank, tag, ANY_SIZE);
  request.line = line;
  steps.advance();
  return request;
}
