/** The grammar of collectives. */

import { invariant } from "../../base/errors.ts";
import { type Action, ActionKind } from "../action.ts";
import type { Arguments } from "./arguments.ts";
import type { Tokenizer } from "./tokenizer.ts";

export function decodeCollective(tokens: Tokenizer, line: Arguments, action: Action): void {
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
      if (tokens.argumentCount === 3 && tokens.values[0] === 0) {
        return decodeBuffer(line, 1, action);
      }
      action.sendCount = line.count(0);
      action.receiveCount = line.count(1);
      return decodeTypes(line, 2, action.sendCount, action.receiveCount, action);
    case ActionKind.Gather:
    case ActionKind.Scatter:
      return decodeRootedBlocks(tokens, line, action);
    default:
      return decodeVectors(tokens, line, action);
  }
}

/** One count, the first argument, and one type for both directions. */
function decodeBuffer(line: Arguments, typeIndex: number, action: Action): void {
  action.sendCount = action.receiveCount = line.count(0);
  action.sendElementBytes = line.elementBytes(typeIndex, action.sendCount);
  action.receiveElementBytes = action.sendElementBytes;
}

function decodeRootedBlocks(tokens: Tokenizer, line: Arguments, action: Action): void {
  line.expect(2, 5, "SENDCOUNT RECVCOUNT [ROOT [SENDTYPE RECVTYPE]]");
  // A receive count of 0 is left out here too, and many programs pass it away from the root.
  if (tokens.argumentCount === 4 && line.isRank(1)) {
    action.root = line.root(1);
    return decodeBuffer(line, 2, action);
  }
  const sent = action.sendCount = line.count(0);
  const received = action.receiveCount = line.count(1);
  action.root = line.root(2);
  // The side that a rank does not use may hold MPI_DATATYPE_NULL, which needs no warning.
  const usesSendSide = (tokens.rank === action.root) === (action.kind === ActionKind.Scatter);
  decodeTypes(line, 3, usesSendSide ? sent : 0, usesSendSide ? 0 : received, action);
}

/** The counts only decide whether a type of unknown size is worth a warning. */
export function decodeTypes(
  line: Arguments,
  index: number,
  sentCount: number,
  receivedCount: number,
  action: Action,
): void {
  action.sendElementBytes = line.elementBytes(index, sentCount);
  action.receiveElementBytes = line.elementBytes(index + 1, receivedCount);
}

function decodeVectors(tokens: Tokenizer, line: Arguments, action: Action): void {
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
      const extra = tokens.argumentCount - ranks - 1;
      const hasTypes = (extra >= 0 && extra <= 2) || extra === ranks + 2;
      if (!hasTypes && extra !== ranks) {
        throw line.wrongNumber("SENDCOUNT RECVCOUNT* [SENDTYPE RECVTYPE] [OFFSET*]");
      }
      action.sendCount = line.count(0);
      const typeIndex = hasTypes ? ranks + 1 : tokens.argumentCount;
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
      return decodeReduceScatter(tokens, line, action);
  }
}

function decodeReduceScatter(tokens: Tokenizer, line: Arguments, action: Action): void {
  const ranks = action.receiveCounts.length;
  const last = tokens.argumentCount - 1;
  let zeros = 0;
  while (zeros < last && tokens.values[zeros] === 0) zeros++;
  if (zeros > 0 && zeros === last) {
    const cause = "This is how SimGrid records MPI_Reduce_scatter_block, without its sizes";
    const fix = "use MPI_Reduce_scatter and record again";
    if (last !== ranks && last !== ranks + 1) throw tokens.fault(`${cause}: ${fix}`);
    line.warnOnce(`${cause}. It is replayed as empty; if it was not, ${fix}`);
  }
  line.expect(ranks + 1, ranks + 2, "RECVCOUNT* FLOPS [TYPE]");
  action.amount = line.amount(ranks);
  const total = line.counts(0, action.receiveCounts);
  action.sendElementBytes = action.receiveElementBytes = line.elementBytes(ranks + 1, total);
}
