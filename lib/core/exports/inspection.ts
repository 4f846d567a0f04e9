/** The calls by which a host looks into an MPI application, for results and reports. */

import { Core } from "../core.ts";
import { int } from "../memory.ts";
import { Application } from "../mpi/application.ts";
import { Phase } from "../mpi/rank.ts";
import { Request, RequestFlag, RequestList, Scope } from "../mpi/request.ts";

/** How long the next test of any rank will take. */
export function testSecondsOf(application: Application): number {
  return application.calls.testSeconds;
}

export function wokenCountOf(application: Application): int {
  let count = 0;
  for (let rank = application.scheduler.firstWoken; rank !== null; rank = rank!.nextWoken) count++;
  return count;
}

/** One row, with the fields of a `RankRow`. */
export function listRank(core: Core, application: Application, id: int): int {
  const rank = application.setup.ranks.at(id);
  core.answerLength = 0;
  core.addToAnswer(rank.stage);
  core.addToAnswer(rank.kind);
  core.addToAnswer(rank.line);
  core.addToAnswer(rank.activity);
  core.addToAnswer(rank.computingSeconds);
  core.addToAnswer(rank.sleepingSeconds);
  core.addToAnswer(rank.missedWaitCount);
  return core.answerLength;
}

/** Like all that follow, it gives a row for each request, with the fields of a `RequestRow`. */
export function listRequest(core: Core, application: Application, id: int): int {
  core.answerLength = 0;
  addRequest(core, application.setup.requests.all.at(id));
  return core.answerLength;
}

/** The requests that have all of these flags, oldest first. */
export function listRequestsWith(core: Core, application: Application, flags: int): int {
  const requests = application.setup.requests.select(flags);
  core.answerLength = 0;
  for (let index = 0; index < requests.length; index++) addRequest(core, requests.at(index));
  requests.dispose();
  return core.answerLength;
}

/** The requests that a rank's later actions may wait for, in the order of posting. */
export function listPendingRequests(core: Core, application: Application, rank: int): int {
  core.answerLength = 0;
  addRequests(core, application.setup.ranks.at(rank).programRequests);
  return core.answerLength;
}

/** The incomplete sends and receives that a rank is blocked on. */
export function listAwaitedRequests(core: Core, application: Application, id: int): int {
  const rank = application.setup.ranks.at(id), phase = rank.phase;
  core.answerLength = 0;
  if (phase === Phase.AwaitOne || phase === Phase.LookAfterPoll) {
    addAwaited(core, application, rank.subject);
  } else if (phase === Phase.AwaitAll || phase === Phase.AwaitAny || phase === Phase.AwaitChosen) {
    const list = rank.requestsOf(phase === Phase.AwaitAll ? rank.awaitedScope : Scope.Program);
    for (let request = list.first; request !== null; request = request!.next) {
      if (phase === Phase.AwaitChosen && !request.has(RequestFlag.Chosen)) continue;
      if (!request.has(RequestFlag.Complete)) addAwaited(core, application, request);
    }
  }
  return core.answerLength;
}

function addAwaited(core: Core, application: Application, request: Request): void {
  if (!request.has(RequestFlag.Collective)) addRequest(core, request);
  else addRequests(core, application.background.partsOf(request));
}

function addRequests(core: Core, list: RequestList): void {
  for (let request = list.first; request !== null; request = request!.next) {
    addRequest(core, request);
  }
}

function addRequest(core: Core, request: Request): void {
  core.addToAnswer(request.id);
  core.addToAnswer(request.flags);
  core.addToAnswer(request.owner);
  core.addToAnswer(request.peer);
  core.addToAnswer(request.source);
  core.addToAnswer(request.destination);
  core.addToAnswer(request.tag);
  core.addToAnswer(request.context);
  core.addToAnswer(request.sizeBytes);
  core.addToAnswer(request.elementBytes);
  core.addToAnswer(request.line);
  core.addToAnswer(request.date);
}
