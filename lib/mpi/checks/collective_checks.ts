/** Compares the calls that the ranks of a communicator make for one collective. */

import type { Finding, Site } from "../../sanitizer/mod.ts";
import { type Action, ActionKind, ACTIONS } from "../action.ts";
import type { Group } from "../group.ts";
import type { ApplicationSetup } from "../engine/setup.ts";
import { collectiveMismatch, differenceInCalls } from "./misuse.ts";
import { siteOf } from "./sites.ts";

const NO_ROOT = -1;
/** A side that the rank does not use, or a datatype whose size was not recorded. */
const UNKNOWN = NaN;
/** Where all blocks have one size, calls that agree with two others agree with each other. */
const WITNESS_COUNT = 2;

/** One rank's call. Sizes are those of the block for each peer, or from each. */
class Call {
  rank = 0;
  /** Within the communicator, as the root and the blocks are numbered. */
  position = 0;
  line = 0;
  date = 0;
  kind = ActionKind.Barrier;
  root = NO_ROOT;
  sentBytes = UNKNOWN;
  receivedBytes = UNKNOWN;
  sentBlocks: Float64Array | undefined = undefined;
  receivedBlocks: Float64Array | undefined = undefined;

  get who(): string {
    return `rank ${this.rank}`;
  }

  get name(): string {
    return ACTIONS[this.kind].name + (this.root === NO_ROOT ? "" : ` with root ${this.root}`);
  }

  bytesTo(peer: Call): number {
    return this.sentBlocks?.[peer.position] ?? this.sentBytes;
  }

  bytesFrom(peer: Call): number {
    return this.receivedBlocks?.[peer.position] ?? this.receivedBytes;
  }

  /** Lists of counts are compared only if `readsLists`: that takes the square of the ranks. */
  read(action: Action, readsLists: boolean): void {
    const { sendCounts, receiveCounts } = action, isRoot = this.position === action.root;
    const kind = ACTIONS[action.kind].blocking ?? action.kind;
    const sendUnit = action.sendElementBytes || UNKNOWN;
    const receiveUnit = action.receiveElementBytes || UNKNOWN;
    const sent = action.sendCount * sendUnit, received = action.receiveCount * receiveUnit;
    this.kind = action.kind;
    this.line = action.line;
    this.root = ACTIONS[kind].hasRoot ? action.root : NO_ROOT;
    this.sentBlocks = this.receivedBlocks = undefined;
    this.sentBytes = this.receivedBytes = UNKNOWN;
    if (ACTIONS[kind].hasLists && !readsLists) return;
    switch (kind) {
      case ActionKind.Alltoall:
      case ActionKind.Allgather:
        this.sentBytes = sent;
        this.receivedBytes = received;
        return;
      case ActionKind.Gather:
      case ActionKind.Scatter:
        this.sentBytes = isRoot === (kind === ActionKind.Scatter) ? sent : received;
        this.receivedBytes = this.sentBytes;
        return;
      case ActionKind.Gatherv:
      case ActionKind.Allgatherv:
        this.sentBytes = sent;
        if (kind === ActionKind.Gatherv && !isRoot) return;
        this.receivedBlocks = inBytes(receiveCounts, receiveUnit);
        return;
      case ActionKind.Scatterv:
        this.receivedBytes = received;
        if (isRoot) this.sentBlocks = inBytes(sendCounts, sendUnit);
        return;
      case ActionKind.Alltoallv:
        this.sentBlocks = inBytes(sendCounts, sendUnit);
        this.receivedBlocks = inBytes(receiveCounts, receiveUnit);
        return;
      case ActionKind.ReduceScatter:
        this.sentBlocks = inBytes(receiveCounts, receiveUnit);
        this.receivedBytes = this.sentBlocks[this.position]!;
        return;
      default:
        if (kind !== ActionKind.Bcast && !ACTIONS[kind].reduces) return;
        this.sentBytes = this.receivedBytes = sent;
    }
  }
}

function inBytes(counts: Float64Array, elementBytes: number): Float64Array {
  return counts.map((count) => count * elementBytes);
}

/** False where either size is unknown. */
function sizesDiffer(sender: Call, receiver: Call): boolean {
  return Math.abs(sender.bytesTo(receiver) - receiver.bytesFrom(sender)) > 0;
}

interface Collective {
  /** The calls that later ones are compared with. The first call is one of them. */
  readonly witnesses: Call[];
  absentCount: number;
}

class Communicator {
  /** By position, how many collectives the rank has entered. */
  readonly counts: Float64Array;
  /** By their number, those that some rank has yet to enter. */
  readonly open = new Map<number, Collective>();

  constructor(size: number, readonly group?: Group) {
    this.counts = new Float64Array(size);
  }
}

export class CollectiveChecks {
  readonly #world: Communicator;
  /** A program may make and free them without end, so only those with an open call are held. */
  readonly #others = new WeakMap<Group, Communicator>();
  readonly #unsettled = new Set<Communicator>();
  readonly #isWanted: boolean;
  /** By rank, where and when it got past its last action. */
  readonly #ends = new Map<number, { readonly line: number; readonly date: number }>();
  /** Filled again for each call, unless it is kept as a witness. */
  #call = new Call();

  constructor(private readonly setup: ApplicationSetup) {
    this.#world = new Communicator(setup.hosts.length);
    this.#isWanted = setup.sanitizer.wants("collective-mismatch");
  }

  noteCall(rank: number, action: Action): void {
    if (!this.#isWanted) return;
    const { group } = action, communicator = this.#communicatorOf(group);
    const { counts, open } = communicator;
    const call = this.#call, { isThorough } = this.setup.sanitizer;
    call.rank = rank;
    call.position = group?.positionOf(rank) ?? rank;
    call.date = this.setup.machine.kernel.now;
    call.read(action, isThorough || this.setup.live !== undefined);
    const number = counts[call.position]!++;
    let collective = open.get(number);
    if (collective === undefined) {
      open.set(number, collective = { witnesses: [], absentCount: counts.length });
    }
    const { witnesses } = collective;
    for (let at = 0; at < witnesses.length; at++) this.#compare(call, witnesses[at]!, number);
    if (--collective.absentCount === 0) open.delete(number);
    else if (witnesses.length < WITNESS_COUNT || (isThorough && ACTIONS[call.kind].hasLists)) {
      witnesses.push(call);
      this.#call = new Call();
    }
    if (group === undefined) return;
    if (open.size > 0) this.#unsettled.add(communicator);
    else this.#unsettled.delete(communicator);
  }

  noteLastAction(rank: number, line: number): void {
    this.#ends.set(rank, { line, date: this.setup.machine.kernel.now });
  }

  /** Once nothing more can happen: a collective that a rank has finished without, if any. */
  absence(): Finding | undefined {
    for (const { counts, open, group } of [this.#world, ...this.#unsettled]) {
      if (open.size === 0) continue;
      for (const [position, number] of counts.entries()) {
        const rank = group?.members[position] ?? position;
        const end = this.#ends.get(rank), missed = open.get(number)?.witnesses[0];
        if (end === undefined || missed === undefined) continue;
        const what = "finishes without calling it";
        const difference = `${missed.who} calls ${missed.name}, but rank ${rank} ${what}`;
        const ending = siteOf(this.setup, { rank, ...end, action: "end" }, what);
        return collectiveMismatch(this.#explain(number, difference), this.#site(missed), ending);
      }
    }
    return undefined;
  }

  #communicatorOf(group: Group | undefined): Communicator {
    if (group === undefined) return this.#world;
    let known = this.#others.get(group);
    if (!known) this.#others.set(group, known = new Communicator(group.members.length, group));
    return known;
  }

  #compare(call: Call, earlier: Call, number: number): void {
    const isAlike = call.kind === earlier.kind && call.root === earlier.root;
    if (isAlike && !sizesDiffer(call, earlier) && !sizesDiffer(earlier, call)) return;
    const [sender, receiver] = sizesDiffer(earlier, call) ? [earlier, call] : [call, earlier];
    const difference = isAlike
      ? `in size: rank ${sender.rank} counts ${sender.bytesTo(receiver)} bytes where ` +
        `rank ${receiver.rank} counts ${receiver.bytesFrom(sender)}`
      : differenceInCalls(call.kind === earlier.kind ? "root" : "kind", call, earlier);
    const detail = this.#explain(number, `the calls differ ${difference}`);
    const previous = this.#site(earlier, "previously called");
    this.setup.sanitizer.report(collectiveMismatch(detail, this.#site(call), previous));
  }

  #explain(number: number, difference: string): string {
    const hint = this.setup.source.isLossless
      ? ""
      : ". A usual cause is a sub-communicator, which SimGrid does not record";
    return `In collective number ${number + 1}, ${difference}\n` +
      `This brings a deadlock or wrong times${hint}`;
  }

  #site({ rank, line, date, kind, name }: Call, verb = "calls"): Site {
    return siteOf(this.setup, { rank, line, date, action: ACTIONS[kind].name }, `${verb} ${name}`);
  }
}
