/** The grammar of collectives. */

import { invariant } from "../../base/mod.ts";
import { type Action, ActionKind } from "../action.ts";
import type { Arguments } from "./arguments.ts";
import { DATATYPE_BYTES } from "./datatypes.ts";

export function decodeCollective(line: Arguments, action: Action): void {
  action.root = 0;
  action.amount = 0;
  switch (action.kind) {
    case ActionKind.Barrier:
      return line.expect(0, 0, "");
    case ActionKind.Bcast:
      line.expect(1, 3, "COUNT [ROOT [TYPE]]");
      action.root = line.root(1);
      return decodeBuffer(line, 2, action);
    case ActionKind.Reduce:
      line.expect(2, 4, "COUNT FLOPS [ROOT [TYPE]]");
      action.amount = line.amount(1);
      action.root = line.root(2);
      return decodeBuffer(line, 3, action);
    case ActionKind.Allreduce:
    case ActionKind.Scan:
    case ActionKind.Exscan:
      line.expect(2, 3, "COUNT FLOPS [TYPE]");
      action.amount = line.amount(1);
      return decodeBuffer(line, 2, action);
    case ActionKind.Alltoall:
    case ActionKind.Allgather:
      line.expect(2, 4, "SENDCOUNT RECVCOUNT [SENDTYPE RECVTYPE]");
      // SimGrid leaves a receive count of 0 out of the line that it records.
      if (line.tokens.argumentCount === 3 && line.tokens.values[0] === 0) {
        return decodeBuffer(line, 1, action);
      }
      action.sendCount = line.count(0);
      action.receiveCount = line.count(1);
      return decodeTypes(line, 2, action.sendCount, action.receiveCount, action);
    case ActionKind.Gather:
    case ActionKind.Scatter:
      return decodeRootedBlocks(line, action);
    default:
      return decodeVectors(line, action);
  }
}

/** One count, the first argument, and one type for both directions. */
function decodeBuffer(line: Arguments, typeIndex: number, action: Action): void {
  action.sendCount = action.receiveCount = line.count(0);
  action.sendElementBytes = line.elementBytes(typeIndex, action.sendCount);
  action.receiveElementBytes = action.sendElementBytes;
}

function decodeRootedBlocks(line: Arguments, action: Action): void {
  line.expect(2, 5, "SENDCOUNT RECVCOUNT [ROOT [SENDTYPE RECVTYPE]]");
  // A receive count of 0 is left out here too, and many programs pass it away from the root.
  if (line.tokens.argumentCount === 4 && line.isRank(1)) {
    action.root = line.root(1);
    return decodeBuffer(line, 2, action);
  }
  const sent = action.sendCount = line.count(0);
  const received = action.receiveCount = line.count(1);
  action.root = line.root(2);
  // The side that a rank does not use may hold MPI_DATATYPE_NULL, which is written as -1 too.
  const isRoot = positionOf(line, action) === action.root;
  const gathers = action.kind === ActionKind.Gather;
  decodeTypes(line, 3, isRoot || gathers ? sent : 0, isRoot || !gathers ? received : 0, action);
}

function positionOf({ tokens: { rank } }: Arguments, { group }: Action): number {
  return group?.positionOf(rank) ?? rank;
}

/** Each count is that of all the elements that travel on its side, or any other above 0. */
function decodeTypes(
  line: Arguments,
  index: number,
  sentCount: number,
  receivedCount: number,
  action: Action,
): void {
  const isSendDerived = line.isDerived(index), isReceiveDerived = line.isDerived(index + 1);
  // What a rank sends to itself it also receives, so a known type tells the size of a derived one.
  const ratio = isSendDerived !== isReceiveDerived && sentCount > 0 && receivedCount > 0
    ? receivedPerSent(action, positionOf(line, action))
    : NaN;
  const tells = ratio > 0 && ratio < Infinity;
  const sentBytes = line.elementBytes(index, tells ? 0 : sentCount);
  const receivedBytes = line.elementBytes(index + 1, tells ? 0 : receivedCount);
  action.sendElementBytes = tells && isSendDerived ? Math.round(receivedBytes * ratio) : sentBytes;
  action.receiveElementBytes = tells && isReceiveDerived
    ? Math.round(sentBytes / ratio)
    : receivedBytes;
}

/** The ratio of the two counts of a rank's block for itself. */
function receivedPerSent(action: Action, position: number): number {
  const { kind, sendCounts, receiveCounts } = action, listsBoth = kind === ActionKind.Alltoallv;
  const listsReceived = listsBoth || kind === ActionKind.Gatherv || kind === ActionKind.Allgatherv;
  return (listsReceived ? receiveCounts[position]! : action.receiveCount) /
    (listsBoth || kind === ActionKind.Scatterv ? sendCounts[position]! : action.sendCount);
}

function decodeVectors(line: Arguments, action: Action): void {
  const { sendCounts, receiveCounts } = action;
  const ranks = sendCounts.length;
  action.sendCount = action.receiveCount = 0;
  switch (action.kind) {
    case ActionKind.Gatherv:
      line.expect(ranks + 1, ranks + 4, "SENDCOUNT RECVCOUNT* [ROOT [SENDTYPE RECVTYPE]]");
      action.sendCount = line.count(0);
      action.root = line.root(ranks + 1);
      return decodeTypes(line, ranks + 2, action.sendCount, line.counts(1, receiveCounts), action);
    case ActionKind.Scatterv:
      line.expect(ranks + 1, ranks + 4, "SENDCOUNT* RECVCOUNT [ROOT [SENDTYPE RECVTYPE]]");
      action.receiveCount = line.count(ranks);
      action.root = line.root(ranks + 1);
      return decodeTypes(line, ranks + 2, line.counts(0, sendCounts), action.receiveCount, action);
    case ActionKind.Allgatherv: {
      const extra = line.tokens.argumentCount - ranks - 1;
      const hasTypes = (extra >= 0 && extra <= 2) || extra === ranks + 2;
      if (!hasTypes && extra !== ranks) {
        throw line.wrongNumber("SENDCOUNT RECVCOUNT* [SENDTYPE RECVTYPE] [OFFSET*]");
      }
      action.sendCount = line.count(0);
      const typeIndex = hasTypes ? ranks + 1 : line.tokens.argumentCount;
      return decodeTypes(line, typeIndex, action.sendCount, line.counts(1, receiveCounts), action);
    }
    case ActionKind.Alltoallv: {
      const usage = "SENDTOTAL SENDCOUNT* RECVTOTAL RECVCOUNT* [SENDTYPE RECVTYPE]";
      line.expect(2 * ranks + 2, 2 * ranks + 4, usage);
      action.sendCount = line.count(0);
      action.receiveCount = line.count(ranks + 1);
      const sent = line.counts(1, sendCounts);
      return decodeTypes(line, 2 * ranks + 2, sent, line.counts(ranks + 2, receiveCounts), action);
    }
    default:
      invariant(action.kind === ActionKind.ReduceScatter, "every collective has a grammar");
      return decodeReduceScatter(line, action);
  }
}

/** SimGrid records `MPI_Reduce_scatter_block` as one zero for each element of a block, and a type. */
function isScatterOfBlocks(line: Arguments): boolean {
  const last = line.tokens.argumentCount - 1, ranks = line.memberCount;
  let zeros = 0;
  while (zeros < last && line.tokens.values[zeros] === 0) zeros++;
  if (zeros === 0 || zeros < last || line.tokens.values[last]! >= DATATYPE_BYTES.length) {
    return false;
  }
  if (zeros !== ranks && zeros !== ranks + 1) return true;
  const { zeroScatter } = line.assumptions;
  if (zeroScatter !== undefined) return zeroScatter === "block";
  throw line.tokens.fault(
    `This is an empty "reducescatter", or how SimGrid records MPI_Reduce_scatter_block of ${zeros} ` +
      "elements: give --assume reducescatter:empty or reducescatter:block",
  );
}

function decodeReduceScatter(line: Arguments, action: Action): void {
  const ranks = action.receiveCounts.length;
  if (isScatterOfBlocks(line)) {
    const count = line.tokens.argumentCount - 1;
    action.receiveCounts.fill(count);
    action.sendElementBytes = action.receiveElementBytes = line.elementBytes(count, count);
    return;
  }
  line.expect(ranks + 1, ranks + 2, "RECVCOUNT* FLOPS [TYPE]");
  action.amount = line.amount(ranks);
  const total = line.counts(0, action.receiveCounts);
  action.sendElementBytes = action.receiveElementBytes = line.elementBytes(ranks + 1, total);
}
