import type { Activity } from "../../kernel/mod.ts";
import { ActionKind } from "../action.ts";
import { RankActivity } from "./causes.ts";
import { type Request, RequestList, Scope } from "./requests.ts";
import type { StepList } from "./step_list.ts";

/** What a rank does once its current call is over. */
export const enum Stage {
  NextAction,
  /** The second half of `sendRecv`. */
  ReceiveAndWait,
  CollectiveSteps,
  /** Past its last action and the wait for what that left pending. */
  FinalBarrier,
  FinalBarrierSteps,
  Finished,
}

/** What a rank is blocked on, or else what it does when it next runs. */
export const enum Phase {
  Outside,
  AwaitOne,
  AwaitAll,
  AwaitAny,
  AwaitChosen,
  PostSend,
  TakeOne,
  TakeAll,
  LookAfterTest,
  TakeTested,
  LookAfterPoll,
}

/** All that the engine keeps about one rank. Each group of fields is written by one class. */
export class Rank {
  readonly id: number;
  readonly host: number;

  // By `Application`.
  stage: Stage = Stage.NextAction;
  /** Of its latest action. */
  kind: ActionKind = ActionKind.Init;
  line = 0;
  /** The receive that a `sendRecv` has yet to post. */
  unpostedReceive: Request | undefined = undefined;
  reductionFlops = NaN;
  steps: StepList | undefined = undefined;

  // By `Calls`.
  phase: Phase = Phase.Outside;
  /** The request that the call is about. */
  subject: Request | undefined = undefined;
  /** In a wait for all: of which scope, how many are incomplete, and when the overheads are paid. */
  awaitedScope: Scope = Scope.Program;
  incompleteCount = 0;
  paidDate = NaN;
  /** In a wait for any of some requests. */
  chosen: readonly Request[] | undefined = undefined;

  // By `PendingRequests`, in the order of posting.
  readonly callRequests: RequestList = new RequestList();
  readonly programRequests: RequestList = new RequestList();
  /** The oldest of the program's requests that is not indexed. All older ones are. */
  firstFresh: Request | undefined = undefined;
  /** Of the program's requests that are not spent. */
  liveCount = 0;

  // By `RankScheduler`.
  activity: Activity = 0;
  rankActivity: RankActivity = RankActivity.Computing;
  startDate = NaN;
  /** Over the stretches that have ended. */
  computingSeconds = 0;
  sleepingSeconds = 0;
  nextWoken: Rank | undefined = undefined;

  constructor(id: number, host: number) {
    this.id = id;
    this.host = host;
  }
}
