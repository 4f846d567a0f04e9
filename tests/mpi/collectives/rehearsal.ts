/** Plans a collective on every rank and plays the steps with no clock, every send a rendezvous. */

import { assert, assertEquals } from "@std/assert";
import { Action } from "../../../lib/mpi/action.ts";
import { chooseCollectives } from "../../../lib/mpi/collectives/catalogue.ts";
import { planCollective } from "../../../lib/mpi/collectives/plan.ts";
import { StepKind } from "../../../lib/mpi/collectives/steps.ts";
import type { Group } from "../../../lib/mpi/group.ts";

export interface Step {
  readonly kind: StepKind;
  readonly peer: number;
  readonly sizeBytes: number;
}

export interface Call {
  readonly kind: Action["kind"];
  readonly rankCount: number;
  /** Elements in the message, or in each rank's block. */
  readonly count: number | readonly number[];
  readonly root?: number;
  readonly elementBytes?: number;
  /** The host of each rank of the application. By default each has its own. */
  readonly hosts?: readonly number[];
  readonly group?: Group;
}

/** The steps of every rank, with one algorithm for all collectives that have it by that name. */
export function planAll(
  names: Record<string, string>,
  call: Call,
): Step[][] {
  const { kind, rankCount, count, root = 0, elementBytes = 1 } = call;
  const choice = chooseCollectives((collective) => names[collective] ?? "default");
  const counts = typeof count === "number" ? Array(rankCount).fill(count) : count;
  const action = new Action(rankCount);
  Object.assign(action, { kind, root, group: call.group });
  const hosts = Int32Array.from(call.hosts ?? counts.keys());
  action.sendElementBytes = action.receiveElementBytes = elementBytes;
  action.sendCounts.set(counts);
  action.receiveCounts.set(counts);
  return counts.map((own, rank) => {
    const steps: Step[] = [];
    action.sendCount = action.receiveCount = own;
    const add = (kind: StepKind, peer: number, sizeBytes: number) => {
      steps.push({ kind, peer, sizeBytes });
    };
    planCollective(choice, action, rank, rankCount, { add }, hosts);
    return steps;
  });
}

/** One rank's steps in short: `send 1:8, irecv 2, waitall`. */
export function spell(steps: readonly Step[]): string {
  const names = ["send", "recv", "isend", "irecv", "waitall", "wait in order", "wait"];
  return steps.map(({ kind, peer, sizeBytes }) => {
    if (kind === StepKind.WaitAll || kind === StepKind.WaitInOrder) return names[kind];
    return `${names[kind]} ${peer}${isSend(kind) ? `:${sizeBytes}` : ""}`;
  }).join(", ").replace(/isend (\d+:\d+), irecv (\d+), waitall/g, "to $1 from $2");
}

function isSend(kind: StepKind): boolean {
  return kind === StepKind.Send || kind === StepKind.Isend;
}

interface Request {
  readonly step: Step;
  /** The ranks that the sender had heard of, as bits. */
  news: bigint;
  isMatched: boolean;
}

/** What a rank has heard, directly or not, once the collective is over. */
export interface Learnt {
  /** One bit per rank. */
  news: bigint;
  receivedBytes: number;
}

/** Fails on a deadlock, a bad step, or a request that is left over. */
export function rehearse(plans: readonly (readonly Step[])[], label: string): Learnt[] {
  const learnt = plans.map((_, rank) => ({ news: 1n << BigInt(rank), receivedBytes: 0 }));
  const unmatched = new Map<number, Request[]>();

  function post(rank: number, step: Step): Request {
    const sends = isSend(step.kind);
    assert(step.peer in plans && Number.isInteger(step.sizeBytes) && step.sizeBytes >= 0, label);
    const request = { step, news: learnt[rank]!.news, isMatched: false };
    const pair = sends ? rank * plans.length + step.peer : step.peer * plans.length + rank;
    const queue = unmatched.get(pair) ?? [];
    unmatched.set(pair, queue);
    if (queue.length === 0 || isSend(queue[0]!.step.kind) === sends) {
      queue.push(request);
      return request;
    }
    const other = queue.shift()!;
    const [send, receive] = sends ? [request, other] : [other, request];
    send.isMatched = receive.isMatched = true;
    receive.news = send.news;
    learnt[send.step.peer]!.receivedBytes += send.step.sizeBytes;
    return request;
  }

  /** Yields whenever the rank is blocked: true if it has moved since it last was. */
  function* play(rank: number): Generator<boolean> {
    const pending: Request[] = [];
    for (const step of plans[rank]!) {
      let awaited: Request[] = [];
      if (step.kind === StepKind.Isend || step.kind === StepKind.Irecv) {
        pending.push(post(rank, step));
      } else if (step.kind === StepKind.Send || step.kind === StepKind.Recv) {
        awaited = [post(rank, step)];
      } else if (step.kind === StepKind.WaitForPeer) {
        const index = pending.findIndex((request) => request.step.peer === step.peer);
        assert(index >= 0, `${label}: rank ${rank} waits for nothing`);
        awaited = pending.splice(index, 1);
      } else awaited = pending.splice(0);
      for (const request of awaited) {
        for (let hasMoved = true; !request.isMatched; hasMoved = false) yield hasMoved;
        learnt[rank]!.news |= request.news;
      }
    }
    assertEquals(pending, [], `${label}: rank ${rank} leaves requests pending`);
  }

  let running = plans.map((_, rank) => play(rank));
  while (running.length > 0) {
    const turns = running.map((rank) => rank.next());
    assert(turns.some(({ done, value }) => done || value), `${label}: deadlock`);
    running = running.filter((_, index) => !turns[index]!.done);
  }
  return learnt;
}
