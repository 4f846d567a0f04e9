import { List } from "../collections/list.ts";
import { EventQueue } from "../events/event_queue.ts";
import { ApplicationHost, ApplicationWatcher } from "../hosts.ts";
import { int } from "../memory.ts";
import { FlowMachine } from "../network/flow_machine.ts";
import { Rank } from "./rank.ts";
import { Requests } from "./request.ts";

/** The calls that can cost a rank time of their own. */
export const enum Overhead {
  Send,
  Isend,
  Receive,
}

/** What can be switched on for an application. */
export const enum Feature {
  /** Its actions come from a program, which knows its own requests, and not from a trace. */
  Live = 1,
  /** The host chooses the sender of a receive from any rank. Otherwise the oldest message wins. */
  Shuffled = 2,
  Overheads = 4,
  /** Each failed test or probe makes the next one longer. */
  GrowingPolls = 8,
  Computation = 16,
  FinalBarrier = 32,
}

/** The kinds of an application's flight records, counted from its first. */
export const enum Recorded {
  ReceiveFromAny,
  SendToNobody,
  Arrival,
  Finish,
  /** Each kind of action follows. */
  FirstAction,
}

/** What all parts of one application share. */
export class Setup {
  readonly ranks: List<Rank> = new List<Rank>();
  readonly requests: Requests = new Requests();
  /** Smaller messages leave as soon as they are sent. */
  eagerBelowBytes: number = 0;
  /** The sender of a smaller message does not wait for it to arrive. */
  detachedBelowBytes: number = 0;
  testSeconds: number = 0;
  probeSeconds: number = 0;

  /** @param machine None if the host's machine computes and transfers. */
  constructor(
    readonly queue: EventQueue,
    private readonly machine: FlowMachine | null,
    readonly listener: int,
    readonly host: ApplicationHost,
    readonly watcher: ApplicationWatcher | null,
    private readonly features: int,
    private readonly firstRecordKind: int,
  ) {}

  has(feature: Feature): boolean {
    return (this.features & feature) !== 0;
  }

  /** Starts a computation, and returns its handle. */
  compute(host: int, flops: number, token: int): int {
    const machine = this.machine;
    if (machine === null) return this.host.compute(host, flops, token);
    return machine.compute(host, flops, this.listener, token).handle;
  }

  /** Starts a message between two hosts, and returns its handle. */
  transfer(source: int, destination: int, sizeBytes: number, token: int): int {
    const machine = this.machine;
    if (machine === null) return this.host.transfer(source, destination, sizeBytes, token);
    return machine.transfer(source, destination, sizeBytes, this.listener, token).handle;
  }

  record(kind: int, rank: int, peer: int, amount: number, line: number): void {
    this.queue.ring.add(this.firstRecordKind + kind, rank, peer, amount, line);
  }
}
