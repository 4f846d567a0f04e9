/** A collective, seen from one rank: a list of point-to-point steps. */

import { grown, int, newReals, Reals } from "../memory.ts";

/** The steps that post a request come before `WaitAll`. */
export const enum StepKind {
  /** Blocks, as the action of that name does. */
  Send,
  Recv,
  /** Posts, and leaves the request to a later wait step. */
  Isend,
  Irecv,
  /** Takes the collective's own pending requests as they finish. */
  WaitAll,
  /** Waits for the collective's own pending requests, in the order they were posted. */
  WaitInOrder,
  /** Waits for the oldest of the collective's own pending requests with that peer. */
  WaitForPeer,
  /** Has the host add the steps that depend on what other ranks have passed to the call. */
  PlanSequel,
}

export function isSend(kind: StepKind): boolean {
  return kind === StepKind.Send || kind === StepKind.Isend;
}

/** A step is two numbers: its peer above its kind, and then its size. */
const enum Step {
  KindBits = 3,
  KindMask = 7,
  Length = 2,
}

/** The steps of the collective that one rank is in, and how far it has come. */
export class StepList {
  context: int = 0;
  /** Keeps apart the messages of non-blocking collectives, of which several may be under way. */
  tag: int = 0;
  /** The arithmetic that follows the last step. */
  reductionFlops: number = 0;
  private values: Reals = newReals(0);
  private end: int = 0;
  private current: int = 0;

  get isOver(): boolean {
    return this.current === this.end;
  }

  get kind(): StepKind {
    return (this.values[this.current]! as int) & Step.KindMask;
  }

  get peer(): int {
    return (this.values[this.current]! as int) >> Step.KindBits;
  }

  get sizeBytes(): number {
    return this.values[this.current + 1]!;
  }

  advance(): void {
    this.current += Step.Length;
  }

  clear(context: int, tag: int, reductionFlops: number): void {
    this.context = context;
    this.tag = tag;
    this.reductionFlops = reductionFlops;
    this.current = 0;
    this.end = 0;
  }

  add(kind: StepKind, peer: int, sizeBytes: number): void {
    const end = this.end;
    if (end + Step.Length > this.values.length) this.values = grown(this.values, 2 * end + 14);
    this.values[end] = peer << Step.KindBits | kind;
    this.values[end + 1] = sizeBytes;
    this.end = end + Step.Length;
  }
}
