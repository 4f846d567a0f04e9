/** Takes a rank through the steps of a collective. */

import { Calls } from "./calls.ts";
import { PendingRequests } from "./pending_requests.ts";
import { Rank } from "./rank.ts";
import { ANY_SIZE, RequestFlag, Requests, Scope } from "./request.ts";
import { StepKind } from "./steps.ts";

export class CollectiveSteps {
  constructor(
    private readonly requests: Requests,
    private readonly pending: PendingRequests,
    private readonly calls: Calls,
  ) {}

  /** Returns whether the rank has come to the end of its steps. If not, it is woken later. */
  run(rank: Rank): boolean {
    while (!rank.steps.isOver) if (!this.runStep(rank)) return false;
    return true;
  }

  private runStep(rank: Rank): boolean {
    const calls = this.calls, steps = rank.steps;
    const kind = steps.kind, peer = steps.peer, sizeBytes = steps.sizeBytes;
    // A wait in order stays the current step until it has taken every request.
    const oldest = rank.callRequests.first;
    if (kind === StepKind.WaitInOrder && oldest !== null) return calls.wait(rank, oldest);
    steps.advance();
    if (kind === StepKind.WaitInOrder) return true;
    if (kind === StepKind.WaitAll) return calls.waitAll(rank, Scope.Call);
    if (kind === StepKind.WaitForPeer) return calls.wait(rank, this.pending.findInCall(rank, peer));
    const isSend = kind === StepKind.Send || kind === StepKind.Isend;
    const request = isSend
      ? this.requests.open(RequestFlag.Send, steps.context, rank.id, peer, 0, sizeBytes)
      : this.requests.open(0, steps.context, peer, rank.id, 0, ANY_SIZE);
    request.scope = kind === StepKind.Send || kind === StepKind.Recv ? Scope.Blocking : Scope.Call;
    request.line = rank.line;
    return isSend ? calls.send(rank, request) : calls.receive(rank, request);
  }
}
