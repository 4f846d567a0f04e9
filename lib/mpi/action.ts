/** What a rank does next, whoever tells it: a trace, with nothing of its spelling left, or a program. */

import type { Place } from "../base/mod.ts";
import { ActionKind, CoreAction, type CoreInstance, type PlainLines } from "../core/mod.ts";
import type { Frames } from "../sanitizer/mod.ts";
import type { Group } from "./group.ts";

export { ActionKind, ANY_SOURCE, ANY_TAG, Naming, NO_RANK } from "../core/mod.ts";
export const MAX_TAG = 2 ** 31 - 1;
/** The count of a `waitall` or `waitAny` that gives none. No rank has as many pending. */
export const EVERY_REQUEST = 2 ** 29;

const NO_TRAITS = {
  /** The action sends one point-to-point message, to its `destination`. */
  sends: false,
  /** The action receives one point-to-point message, from its `source`. */
  receives: false,
  /** The action returns at once, and leaves a request to a later one. */
  opensRequest: false,
  /** The action is a wait or a test, or frees a request. */
  completesRequests: false,
  isCollective: false,
  hasRoot: false,
  /** The collective has a count for each rank, in `sendCounts` or `receiveCounts`. */
  hasLists: false,
  /** The collective combines values, which costs `amount` flops. */
  reduces: false,
};

/** What all actions of one kind have in common. */
export interface ActionProperties extends Readonly<typeof NO_TRAITS> {
  /** The spelling in a trace, a timeline or a report. */
  readonly name: string;
  /** Of a non-blocking collective: its blocking twin, whose fields it has. */
  readonly blocking: ActionKind | undefined;
}

function row(name: string, ...traits: (keyof typeof NO_TRAITS)[]): ActionProperties {
  const properties = { name, blocking: undefined, ...NO_TRAITS };
  for (const trait of traits) properties[trait] = true;
  return properties;
}

const BASIC_ACTIONS = {
  [ActionKind.Init]: row("init"),
  [ActionKind.Finalize]: row("finalize"),
  [ActionKind.Compute]: row("compute"),
  [ActionKind.Sleep]: row("sleep"),
  [ActionKind.Send]: row("send", "sends"),
  [ActionKind.SynchronousSend]: row("Ssend", "sends"),
  [ActionKind.Isend]: row("isend", "sends", "opensRequest"),
  [ActionKind.Recv]: row("recv", "receives"),
  [ActionKind.Irecv]: row("irecv", "receives", "opensRequest"),
  [ActionKind.SendRecv]: row("sendRecv", "sends", "receives"),
  [ActionKind.Wait]: row("wait", "completesRequests"),
  [ActionKind.Test]: row("test", "completesRequests"),
  [ActionKind.WaitAll]: row("waitall", "completesRequests"),
  [ActionKind.WaitAny]: row("waitAny", "completesRequests"),
  [ActionKind.Barrier]: row("barrier", "isCollective"),
  [ActionKind.Bcast]: row("bcast", "isCollective", "hasRoot"),
  [ActionKind.Reduce]: row("reduce", "isCollective", "hasRoot", "reduces"),
  [ActionKind.Allreduce]: row("allreduce", "isCollective", "reduces"),
  [ActionKind.Scan]: row("scan", "isCollective", "reduces"),
  [ActionKind.Exscan]: row("exscan", "isCollective", "reduces"),
  [ActionKind.Alltoall]: row("alltoall", "isCollective"),
  [ActionKind.Alltoallv]: row("alltoallv", "isCollective", "hasLists"),
  [ActionKind.Allgather]: row("allgather", "isCollective"),
  [ActionKind.Allgatherv]: row("allgatherv", "isCollective", "hasLists"),
  [ActionKind.Gather]: row("gather", "isCollective", "hasRoot"),
  [ActionKind.Gatherv]: row("gatherv", "isCollective", "hasRoot", "hasLists"),
  [ActionKind.Scatter]: row("scatter", "isCollective", "hasRoot"),
  [ActionKind.Scatterv]: row("scatterv", "isCollective", "hasRoot", "hasLists"),
  [ActionKind.ReduceScatter]: row("reducescatter", "isCollective", "hasLists", "reduces"),
  [ActionKind.BufferedSend]: row("bsend", "sends"),
  [ActionKind.SynchronousIsend]: row("issend", "sends", "opensRequest"),
  [ActionKind.BufferedIsend]: row("ibsend", "sends", "opensRequest"),
  [ActionKind.Probe]: row("probe"),
  [ActionKind.FreeRequest]: row("request_free", "completesRequests"),
  [ActionKind.NeighborExchange]: row("neighbor_exchange", "isCollective"),
  [ActionKind.CommDup]: row("comm_dup", "isCollective"),
  [ActionKind.CommCreate]: row("comm_create", "isCollective"),
  [ActionKind.CommSplit]: row("comm_split", "isCollective"),
};

function nonBlocking(blocking: keyof typeof BASIC_ACTIONS, name?: string): ActionProperties {
  const twin = BASIC_ACTIONS[blocking];
  return { ...twin, name: name ?? `i${twin.name}`, opensRequest: true, blocking };
}

/** The properties of each kind of action. Classify actions by this table, not by enum order. */
export const ACTIONS: Readonly<Record<ActionKind, ActionProperties>> = {
  ...BASIC_ACTIONS,
  [ActionKind.Ibarrier]: nonBlocking(ActionKind.Barrier),
  [ActionKind.Ibcast]: nonBlocking(ActionKind.Bcast),
  [ActionKind.Ireduce]: nonBlocking(ActionKind.Reduce),
  [ActionKind.Iallreduce]: nonBlocking(ActionKind.Allreduce),
  [ActionKind.Iscan]: nonBlocking(ActionKind.Scan),
  [ActionKind.Iexscan]: nonBlocking(ActionKind.Exscan),
  [ActionKind.Ialltoall]: nonBlocking(ActionKind.Alltoall),
  [ActionKind.Ialltoallv]: nonBlocking(ActionKind.Alltoallv),
  [ActionKind.Iallgather]: nonBlocking(ActionKind.Allgather),
  [ActionKind.Iallgatherv]: nonBlocking(ActionKind.Allgatherv),
  [ActionKind.Igather]: nonBlocking(ActionKind.Gather),
  [ActionKind.Igatherv]: nonBlocking(ActionKind.Gatherv),
  [ActionKind.Iscatter]: nonBlocking(ActionKind.Scatter),
  [ActionKind.Iscatterv]: nonBlocking(ActionKind.Scatterv),
  [ActionKind.IreduceScatter]: nonBlocking(ActionKind.ReduceScatter),
  [ActionKind.IneighborExchange]: nonBlocking(ActionKind.NeighborExchange),
  [ActionKind.CommIdup]: nonBlocking(ActionKind.CommDup, "comm_idup"),
};

const BLOCKING_TWINS = Object.values(ACTIONS).map(({ blocking }) => blocking);

/** The non-blocking twin of a collective that has one. */
export function immediateOf(kind: ActionKind): ActionKind {
  return BLOCKING_TWINS.indexOf(kind);
}

/** The name of each action, indexed by `ActionKind`. */
export const ACTION_NAMES: readonly string[] = Object.values(ACTIONS).map(({ name }) => name);

/** All that a trace says to tell one request of a rank from another. */
export interface RequestName {
  readonly source: number;
  readonly destination: number;
  readonly tag: number;
}

/** Whom a rank exchanges with in a neighborhood collective, as ranks of the application. */
export interface Neighbors {
  readonly sources: readonly number[];
  readonly destinations: readonly number[];
  /** For each destination. */
  readonly sizesBytes: readonly number[];
}

/** One action. The record is reused, and only the fields that its kind has are meaningful. */
export class Action extends CoreAction {
  /** Of a trace's `waitall` and `waitAny`: how many requests the program passed, null ones too. */
  requestCount = EVERY_REQUEST;
  /** What these two leave out: for each entry, the newest pending request of that name. */
  spared: readonly RequestName[] | undefined = undefined;
  /** A program's waits and tests name their very requests, by the core's ids. */
  requests: readonly number[] | undefined = undefined;
  /** None for all ranks. Peers stay ranks of the application; roots and counts are the group's. */
  group: Group | undefined = undefined;
  root = 0;
  /** Elements for each rank, in `scatterv` and `alltoallv`. */
  sendCounts: Float64Array;
  /** Elements from each rank, in `gatherv`, `allgatherv`, `alltoallv` and `reducescatter`. */
  receiveCounts: Float64Array;
  neighbors: Neighbors | undefined = undefined;
  /** What `comm_create` gives the rank, if it is a member. `group` is the parent. */
  made: Group | undefined = undefined;
  /** Of `comm_split`. A rank whose color is negative joins no communicator. */
  color = 0;
  key = 0;

  readonly #rankCount: number;

  constructor(rankCount: number) {
    super();
    this.#rankCount = rankCount;
    this.sendCounts = new Float64Array(rankCount);
    this.receiveCounts = new Float64Array(rankCount);
  }

  use(group: Group | undefined): void {
    this.group = group;
    this.context = group?.context ?? 0;
    const size = group?.members.length ?? this.#rankCount;
    if (size === this.sendCounts.length) return;
    this.sendCounts = new Float64Array(this.sendCounts.buffer, 0, size);
    this.receiveCounts = new Float64Array(this.receiveCounts.buffer, 0, size);
  }
}

/** The actions of every rank of one application, each rank's in order. */
export interface ActionSource {
  readonly rankCount: number;
  /** Whether it knows each request and communicator, unlike a trace that SimGrid has recorded. */
  readonly isLossless?: boolean;
  /** Fills `action` with the rank's next one, whose ranks are in range. False after its last. */
  next(rank: number, action: Action): boolean;
  /**
   * The source's reader of plain lines, if it has one in that core. The core asks it first for each
   * action, and `next` gets only the lines that it leaves.
   */
  plainLinesFor?(instance: CoreInstance): PlainLines | undefined;
  placeOf(rank: number, line: number): Place;
  /** For a report, where there is more to show than the place. */
  framesOf?(rank: number, line: number): Frames;
  close(): void;
}
