/** What every collective algorithm is given: one rank's means to send, and the data to move. */

import type { CollectiveName } from "../../models/mod.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { StepKind, type Steps } from "./steps.ts";

/** Writes the steps of one rank in one collective. */
export type Algorithm = (self: Participant, data: Payload) => void;

/** The algorithms of one run. */
export interface CollectiveChoice {
  readonly algorithms: Readonly<Record<CollectiveName, Algorithm>>;
}

export class Payload {
  constructor(
    /** Elements in the message, or in one block where each rank has a block. */
    readonly count: number,
    readonly elementBytes: number,
    readonly root = 0,
    /** Elements in each rank's block, where blocks differ. */
    readonly counts: Float64Array | null = null,
    readonly sizeBytes = count * elementBytes,
  ) {}

  rootedAt(root: number): Payload {
    return new Payload(this.count, this.elementBytes, root);
  }

  /** The bytes of `width` consecutive blocks. Blocks are numbered round a ring. */
  blocksBytes(first: number, width: number): number {
    const counts = this.counts;
    if (counts === null) return width * this.sizeBytes;
    let total = 0;
    for (let block = first; block < first + width; block++) {
      total += counts[modulo(block, counts.length)]!;
    }
    return total * this.elementBytes;
  }
}

/** One rank in one collective. Peers are taken modulo the number of ranks. */
export class Participant {
  constructor(
    readonly choice: CollectiveChoice,
    readonly rank: number,
    readonly rankCount: number,
    private readonly steps: Steps,
    /** The host of each rank of the application. */
    private readonly hosts?: Int32Array,
    /** The application's ranks that take part, unless all do. */
    private readonly members?: Int32Array,
  ) {}

  /** Which ranks share a host. A barrier has none, nor has a stage that `among` made. */
  get layout(): Layout | undefined {
    return this.hosts && layoutOf(this.hosts, this.members);
  }

  /** This rank in a stage that only `ranks` run, of which it is the one at `index`. */
  among(ranks: readonly number[], index: number): Participant {
    return new Participant(this.choice, index, ranks.length, {
      add: (kind, peer, sizeBytes) => this.steps.add(kind, ranks[peer]!, sizeBytes),
    });
  }

  /** This rank's number when counting from `root`. */
  positionFrom(root: number): number {
    return modulo(this.rank - root, this.rankCount);
  }

  send(peer: number, sizeBytes: number): void {
    this.steps.add(StepKind.Send, modulo(peer, this.rankCount), sizeBytes);
  }

  recv(peer: number): void {
    this.steps.add(StepKind.Recv, modulo(peer, this.rankCount), 0);
  }

  isend(peer: number, sizeBytes: number): void {
    this.steps.add(StepKind.Isend, modulo(peer, this.rankCount), sizeBytes);
  }

  irecv(peer: number): void {
    this.steps.add(StepKind.Irecv, modulo(peer, this.rankCount), 0);
  }

  waitAll(): void {
    this.steps.add(StepKind.WaitAll, 0, 0);
  }

  waitInOrder(): void {
    this.steps.add(StepKind.WaitInOrder, 0, 0);
  }

  waitFor(peer: number): void {
    this.steps.add(StepKind.WaitForPeer, modulo(peer, this.rankCount), 0);
  }

  sendRecv(destination: number, source: number, sizeBytes: number): void {
    if (this.positionFrom(destination) === 0 && this.positionFrom(source) === 0) return;
    this.isend(destination, sizeBytes);
    this.irecv(source);
    this.waitAll();
  }

  /** One message, unless both ends are one rank. The other ranks do nothing. */
  pass(source: number, destination: number, sizeBytes: number): void {
    if (source === destination) return;
    if (this.rank === source) this.send(destination, sizeBytes);
    if (this.rank === destination) this.recv(source);
  }

  swap(peer: number, sizeBytes: number): void {
    this.sendRecv(peer, peer, sizeBytes);
  }
}

/** The remainder, never negative. */
function modulo(value: number, divisor: number): number {
  return value >= 0 && value < divisor ? value : ((value % divisor) + divisor) % divisor;
}
