import { List } from "../collections/list.ts";
import { int } from "../memory.ts";
import { ActionKind } from "./action.ts";
import { Request, RequestList, Scope } from "./request.ts";
import { StepList } from "./steps.ts";

/** What a rank does once its current call is over. */
export const enum Stage {
  NextAction,
  /** The second half of `sendRecv`. */
  ReceiveAndWait,
  CollectiveSteps,
  /** What a non-blocking collective posts before it returns. */
  FirstRound,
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

/** What a rank spends a stretch of time on. */
export const enum RankActivity {
  Computing,
  Sleeping,
  /** Inside MPI: an overhead, or the delay of a test. */
  Overhead,
  Polling,
}

/** All that the core keeps about one rank. Each group of fields is written by one class. */
export class Rank {
  // By `Application`.
  stage: Stage = Stage.NextAction;
  /** Of its latest action. */
  kind: ActionKind = ActionKind.Init;
  line: number = 0;
  /** The receive that a `sendRecv` has yet to post. */
  unpostedReceive!: Request;
  steps: StepList = new StepList();

  // By `Calls` and `Completions`.
  phase: Phase = Phase.Outside;
  /** The request that the call is about. */
  subject!: Request;
  /** In a wait for all: of which scope, how many are incomplete, and when the overheads are paid. */
  awaitedScope: Scope = Scope.Program;
  incompleteCount: int = 0;
  paidDate: number = NaN;

  // By `PendingRequests`, in the order of posting.
  readonly callRequests: RequestList = new RequestList();
  readonly programRequests: RequestList = new RequestList();
  /** The oldest of the program's requests that is not indexed. All older ones are. */
  firstFresh: Request | null = null;
  /** How many of the program's requests are not spent, and how many are. */
  liveCount: int = 0;
  spentCount: int = 0;

  // By `RankScheduler`.
  /** The handle of the stretch of time that it is in, or 0. */
  stretch: int = 0;
  activity: RankActivity = RankActivity.Computing;
  nextWoken: Rank | null = null;
  startDate: number = NaN;
  /** Over the stretches that have ended. */
  computingSeconds: number = 0;
  sleepingSeconds: number = 0;

  // Seldom read.
  /** The requests of a wait or test that names them by their ids. */
  readonly chosen: List<Request> = new List<Request>();
  /** How many waits and tests found no request, because the replay took it earlier. */
  missedWaitCount: number = 0;

  constructor(readonly id: int, readonly host: int) {}

  /** The list of the scope `Call` or `Program`. */
  requestsOf(scope: Scope): RequestList {
    return scope === Scope.Call ? this.callRequests : this.programRequests;
  }
}
