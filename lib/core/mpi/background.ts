/** What goes on while a rank does other things: non-blocking collectives, and freed requests. */

import { KeyedQueues, QueueNode } from "../collections/keyed_queues.ts";
import { List } from "../collections/list.ts";
import { openStep } from "./collective_steps.ts";
import { Completions } from "./completions.ts";
import { PointToPoint } from "./point_to_point.ts";
import { Rank, RankActivity } from "./rank.ts";
import { RankScheduler } from "./rank_scheduler.ts";
import { Request, RequestFlag, RequestList, Scope } from "./request.ts";
import { Feature, Overhead, Setup } from "./setup.ts";
import { isSend, StepKind, StepList } from "./steps.ts";

/** How far one rank has come in one non-blocking collective. */
class Progress {
  node!: QueueNode<Progress>;
  /** What the rank waits for. */
  request!: Request;
  /** The steps after the first round. */
  steps: StepList = new StepList();
  /** The incomplete sends and receives of the current round. */
  readonly parts: RequestList = new RequestList();
  /** Whether the rank is still in the call, and whether it has paid for its next send there. */
  isInCall: boolean = false;
  hasPaid: boolean = false;
}

/**
 * A non-blocking collective runs in rounds: no send or receive blocks, and any wait ends a round.
 * The rank posts the first round, at the cost of as many `isend`s. Each later one posts itself.
 */
export class Background {
  /** By owner, context and tag, which a collective's request shares with its parts. */
  private readonly underWay: KeyedQueues<Progress> = new KeyedQueues<Progress>();
  private readonly unused: List<Progress> = new List<Progress>();

  constructor(
    private readonly setup: Setup,
    private readonly scheduler: RankScheduler,
    private readonly completions: Completions,
    private readonly pointToPoint: PointToPoint,
  ) {}

  /** Opens the request of the collective whose steps the rank has just been given. */
  open(rank: Rank): Request {
    const context = rank.steps.context, tag = rank.steps.tag, id = rank.id;
    const progress = this.unused.length === 0 ? newProgress() : this.unused.pop();
    progress.request = this.setup.requests.open(RequestFlag.Collective, context, id, id, tag, 0);
    progress.isInCall = true;
    this.underWay.push(progress.node, id, context, tag, 0);
    return progress.request;
  }

  /** Returns whether the call is over. If not, the rank is woken later, and calls this again. */
  postFirstRound(rank: Rank): boolean {
    const steps = rank.steps;
    const progress = this.underWay.first(rank.id, steps.context, steps.tag, 0)!.item;
    while (!steps.isOver && steps.kind < StepKind.WaitAll) {
      progress.hasPaid = !progress.hasPaid && this.payForStep(rank);
      if (progress.hasPaid) break;
      this.post(progress, steps);
    }
    const isOver = !progress.hasPaid;
    if (isOver) {
      rank.steps = progress.steps;
      progress.steps = steps;
      progress.isInCall = false;
      this.advance(progress);
    }
    this.attend();
    return isOver;
  }

  /** Releases the complete requests that no wait takes, and posts what was waiting for them. */
  attend(): void {
    const unattended = this.completions.unattended, requests = this.setup.requests;
    while (unattended.length !== 0) {
      const request = unattended.pop();
      if (request.scope === Scope.Freed) {
        requests.release(request);
        continue;
      }
      const progress = this.progressOf(request), owner = this.setup.ranks.at(request.owner);
      progress.request.owe(this.completions.takingSeconds(owner, request));
      progress.parts.remove(request);
      requests.release(request);
      if (!progress.isInCall) this.advance(progress);
    }
  }

  /** What the incomplete request of a collective is waiting for. */
  partsOf(request: Request): RequestList {
    return this.progressOf(request).parts;
  }

  private progressOf(request: Request): Progress {
    return this.underWay.first(request.owner, request.context, request.tag, 0)!.item;
  }

  /** Returns whether the rank's current step costs anything, in which case it is woken afterwards. */
  private payForStep(rank: Rank): boolean {
    const setup = this.setup, steps = rank.steps;
    if (!setup.has(Feature.Overheads) || !isSend(steps.kind)) return false;
    const seconds = setup.host.overheadSeconds(rank.id, Overhead.Isend, steps.sizeBytes);
    if (seconds > 0) this.scheduler.sleep(rank, seconds, RankActivity.Overhead);
    return seconds > 0;
  }

  private advance(progress: Progress): void {
    const steps = progress.steps;
    while (!steps.isOver) {
      if (steps.kind < StepKind.WaitAll) this.post(progress, steps);
      else if (progress.parts.first === null) steps.advance();
      else return;
    }
    if (progress.parts.first !== null) return;
    this.underWay.remove(progress.node);
    this.unused.push(progress);
    this.completions.complete(progress.request);
  }

  private post(progress: Progress, steps: StepList): void {
    const part = openStep(
      this.setup.requests,
      steps,
      progress.request.owner,
      progress.request.line,
    );
    part.scope = Scope.Background;
    progress.parts.push(part);
    if (part.has(RequestFlag.Send)) this.pointToPoint.postSend(part);
    else this.pointToPoint.postReceive(part);
  }
}

function newProgress(): Progress {
  const progress = new Progress();
  progress.node = new QueueNode<Progress>(progress);
  return progress;
}
