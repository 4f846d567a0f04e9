/** The calls by which a host makes an MPI application and feeds it. Requests are known by their ids. */

import { Core } from "../core.ts";
import { ApplicationHost, ApplicationWatcher } from "../hosts.ts";
import { int } from "../memory.ts";
import { Application } from "../mpi/application.ts";
import { Rank } from "../mpi/rank.ts";
import { RequestFlag } from "../mpi/request.ts";
import { Setup } from "../mpi/setup.ts";
import { PlainLines } from "../trace/plain_lines.ts";

/** It takes the events of `listener`, and runs on the core's machine if there is one. */
export function createApplication(
  core: Core,
  listener: int,
  host: ApplicationHost,
  watcher: ApplicationWatcher | null,
  features: int,
  firstRecordKind: int,
): Application {
  const application = new Application(
    new Setup(core.queue, core.machine, listener, host, watcher, features, firstRecordKind),
  );
  core.setApplication(listener, application);
  return application;
}

export function setProtocol(
  application: Application,
  eagerBelowBytes: number,
  detachedBelowBytes: number,
  testSeconds: number,
  probeSeconds: number,
): void {
  const setup = application.setup;
  setup.eagerBelowBytes = eagerBelowBytes;
  setup.detachedBelowBytes = detachedBelowBytes;
  setup.testSeconds = testSeconds;
  setup.probeSeconds = probeSeconds;
}

export function setCpuScale(application: Application, cpuScale: number): void {
  application.cpuScale = cpuScale;
}

/** Adds the next rank. Unless it starts at this instant, it waits for its first `step`. */
export function addRank(application: Application, host: int, starts: boolean): void {
  const ranks = application.setup.ranks, rank = new Rank(ranks.length, host);
  ranks.push(rank);
  if (starts) application.scheduler.wake(rank);
}

/** From now on the application reads those lines by itself. */
export function setPlainLines(application: Application, plainLines: PlainLines): void {
  application.plainLines = plainLines;
}

/** Runs a rank of a live program, which has decided on its next action. */
export function step(application: Application, rank: int): void {
  application.run(application.setup.ranks.at(rank));
}

/** The arguments are the fields of a `CoreAction`. */
export function setAction(
  application: Application,
  kind: int,
  line: number,
  amount: number,
  source: int,
  destination: int,
  tag: int,
  receiveTag: int,
  naming: int,
  requestId: int,
  context: int,
  sendCount: number,
  sendElementBytes: number,
  receiveCount: number,
  receiveElementBytes: number,
): void {
  const action = application.action;
  action.kind = kind;
  action.line = line;
  action.amount = amount;
  action.source = source;
  action.destination = destination;
  action.tag = tag;
  action.receiveTag = receiveTag;
  action.naming = naming;
  action.requestId = requestId;
  action.context = context;
  action.sendCount = sendCount;
  action.sendElementBytes = sendElementBytes;
  action.receiveCount = receiveCount;
  action.receiveElementBytes = receiveElementBytes;
}

/** Adds a request to those that its owner's next wait or test is for. */
export function choose(application: Application, id: int): void {
  const request = application.setup.requests.all.at(id);
  application.setup.ranks.at(request.owner).chosen.push(request);
}

/** Unlike a choice, a mark lasts until it is removed or the request is taken. */
export function mark(application: Application, id: int, isMarked: boolean): void {
  const request = application.setup.requests.all.at(id);
  if (isMarked) request.flags |= RequestFlag.Chosen;
  else request.flags &= ~RequestFlag.Chosen;
}

export function clearSteps(
  application: Application,
  rank: int,
  context: int,
  tag: int,
  reductionFlops: number,
): void {
  application.setup.ranks.at(rank).steps.clear(context, tag, reductionFlops);
}

export function addStep(
  application: Application,
  rank: int,
  kind: int,
  peer: int,
  sizeBytes: number,
): void {
  application.setup.ranks.at(rank).steps.add(kind, peer, sizeBytes);
}

/** Cancels all that is under way, even what was due at this instant. It is harmless when repeated. */
export function kill(core: Core, application: Application): void {
  const ranks = application.setup.ranks, requests = application.setup.requests.all;
  const scheduler = application.scheduler;
  for (let id = 0; id < ranks.length; id++) {
    cancelIfAny(core, ranks.at(id).stretch);
    ranks.at(id).stretch = 0;
  }
  cancelIfAny(core, scheduler.runEvent);
  scheduler.runEvent = 0;
  scheduler.firstWoken = null;
  for (let id = 0; id < requests.length; id++) {
    cancelIfAny(core, requests.at(id).activity);
    requests.at(id).activity = 0;
  }
}

/** Kills an application, and gives its listener's events back to the host. */
export function forgetApplication(core: Core, application: Application): void {
  kill(core, application);
  core.setApplication(application.setup.listener, null);
}

function cancelIfAny(core: Core, activity: int): void {
  if (activity !== 0) core.cancel(core.queue.activities.of(activity));
}
