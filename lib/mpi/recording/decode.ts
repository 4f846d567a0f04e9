/** Reads the arguments of an action's line. `writer.ts` writes them. */

import { type Action, ActionKind, ACTIONS, ANY_SOURCE, ANY_TAG, MAX_TAG } from "../action.ts";
import { ANY, verbOf } from "./format.ts";
import type { Line } from "./line.ts";

/** A recording has a wait for each request in their place. */
const ABSENT_KINDS = [ActionKind.Init, ActionKind.Test, ActionKind.WaitAll, ActionKind.WaitAny];

export function kindsByVerb(): Map<string, ActionKind> {
  const kinds = Object.keys(ACTIONS).map(Number).filter((kind) => !ABSENT_KINDS.includes(kind));
  return new Map(kinds.map((kind) => [verbOf(kind), kind]));
}

/** `action` has its kind and its group. The communicator that `create` names is left unread. */
export function decodeArguments(line: Line, action: Action, rankCount: number): void {
  const { sends, receives, isCollective, blocking, opensRequest, completesRequests } =
    ACTIONS[action.kind];
  action.amount = 0;
  action.sendElementBytes = action.receiveElementBytes = 1;
  if (sends) {
    action.destination = readPeer(line, action, rankCount, 0);
    action.tag = line.whole("tag", 0, MAX_TAG);
    action.sendCount = line.whole("size");
  }
  if (receives || action.kind === ActionKind.Probe) {
    const source = readPeer(line, action, rankCount, ANY), tag = line.whole("tag", ANY, MAX_TAG);
    action.source = source === ANY ? ANY_SOURCE : source;
    action.receiveTag = tag === ANY ? ANY_TAG : tag;
    if (!sends) action.tag = action.receiveTag;
    action.receiveCount = receives ? line.whole("size") : 0;
  }
  if (action.kind === ActionKind.Compute || action.kind === ActionKind.Sleep) {
    action.amount = line.amount("amount");
  }
  action.requestId = opensRequest || completesRequests ? line.whole("request", 1, MAX_TAG) : 0;
  if (isCollective) decodeCollective(line, action, blocking ?? action.kind, rankCount);
  if (ACTIONS[action.kind].reduces && !line.isOver) action.amount = line.amount("flops");
}

function readPeer(line: Line, { group }: Action, rankCount: number, least: number): number {
  const peer = line.whole("peer", least, rankCount - 1);
  if (peer === ANY || group === undefined || group.positionOf(peer) >= 0) return peer;
  throw line.fault(`Rank ${peer} is not in the communicator`);
}

function decodeCollective(line: Line, action: Action, kind: ActionKind, rankCount: number): void {
  action.root = 0;
  switch (kind) {
    case ActionKind.Barrier:
    case ActionKind.CommDup:
    case ActionKind.CommCreate:
      return;
    case ActionKind.CommSplit:
      action.color = line.whole("color", -1);
      action.key = line.whole("key", -Number.MAX_SAFE_INTEGER);
      return;
    case ActionKind.NeighborExchange:
      return decodeNeighbors(line, action, rankCount);
  }
  const { sendCounts, receiveCounts } = action;
  action.root = line.whole("root", 0, sendCounts.length - 1);
  action.sendCount = action.receiveCount = line.whole("count");
  action.sendElementBytes = action.receiveElementBytes = line.whole("element size");
  if (kind === ActionKind.Alltoallv) readCounts(line, sendCounts);
  if (!ACTIONS[kind].hasLists) return;
  const counts = kind === ActionKind.Scatterv ? sendCounts : receiveCounts;
  if (line.isOver && kind !== ActionKind.Alltoallv) counts.fill(action.sendCount);
  else readCounts(line, counts);
}

function readCounts(line: Line, counts: Float64Array): void {
  for (let peer = 0; peer < counts.length; peer++) counts[peer] = line.whole("count");
}

function decodeNeighbors(line: Line, action: Action, rankCount: number): void {
  const sources = [], destinations = [], sizesBytes = [];
  for (let left = line.whole("number of sources"); left > 0; left--) {
    sources.push(readPeer(line, action, rankCount, 0));
  }
  while (!line.isOver) {
    destinations.push(readPeer(line, action, rankCount, 0));
    sizesBytes.push(line.whole("size"));
  }
  action.neighbors = { sources, destinations, sizesBytes };
}
