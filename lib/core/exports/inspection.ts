/** The calls by which a host looks into an MPI application, for results and reports. */

import { Core } from "../core.ts";
import { int } from "../memory.ts";
import { Application } from "../mpi/application.ts";
import { Phase, Rank } from "../mpi/rank.ts";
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
  addRequestsWithout(core, application.setup.ranks.at(rank).programRequests, 0);
  return core.answerLength;
}

/** The incomplete requests that a rank is blocked on. */
export function listAwaitedRequests(core: Core, application: Application, rank: int): int {
  core.answerLength = 0;
  addAwaited(core, application.setup.ranks.at(rank));
  return core.answerLength;
}

function addAwaited(core: Core, rank: Rank): void {
  const phase = rank.phase;
  if (phase === Phase.AwaitOne || phase === Phase.LookAfterPoll) addRequest(core, rank.subject);
  else if (phase === Phase.AwaitChosen) {
    for (let request = rank.programRequests.first; request !== null; request = request!.next) {
      if (request.has(RequestFlag.Chosen)) addRequest(core, request);
    }
  } else if (phase === Phase.AwaitAll || phase === Phase.AwaitAny) {
    const scope = phase === Phase.AwaitAll ? rank.awaitedScope : Scope.Program;
    addRequestsWithout(core, rank.requestsOf(scope), RequestFlag.Complete);
  }
}

function addRequestsWithout(core: Core, list: RequestList, flags: int): void {
  for (let request = list.first; request !== null; request = request!.next) {
    if (!request.has(flags)) addRequest(core, request);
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
