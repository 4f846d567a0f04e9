/** Writes what the ranks did as a trace. It holds outcomes, so a replay decides nothing anew. */

import { join } from "@std/path";
import { writeWholeFiles } from "../../base/io/mod.ts";
import {
  Action,
  ActionKind,
  ACTIONS,
  DATATYPE_BYTES,
  definitionOf,
  type Group,
  selectionOf,
} from "../../mpi/mod.ts";
import type { Operation } from "./operation.ts";

/** Tags from here up are kept for the recording. */
export const TAG_LIMIT = 2 ** 30;
const BYTE_TYPE = 6;

interface Wait {
  readonly taken: readonly Operation[];
  readonly isForAll: boolean;
}

type Entry =
  | string
  | { readonly group: Group | undefined; readonly text: string }
  | { readonly name: string; readonly posted: Operation }
  | Wait;

export const RECORDING_LIST = "trace.txt";

/** The names, within the folder, of all that a recording writes. */
export function recordingFiles(rankCount: number): string[] {
  return [RECORDING_LIST, "hostfile", ...Array.from({ length: rankCount }, (_, r) => fileOf(r))];
}

function fileOf(rank: number): string {
  return `rank-${rank}.txt`;
}

/** A line may depend on what happens much later, so all are kept until the end. */
export class TraceWriter {
  readonly #entries: Entry[][];
  readonly #action: Action;
  /** The tags invented for sends that a `wait` could not name otherwise. */
  readonly #ownTags = new Map<Operation, number>();

  constructor(private readonly folder: string, private readonly hostNames: readonly string[]) {
    this.#entries = hostNames.map(() => []);
    this.#action = new Action(hostNames.length);
  }

  pass(rank: number, name: string, amount: number): void {
    if (amount > 0) this.#entries[rank]!.push(`${name} ${amount}`);
  }

  post(kind: ActionKind, posted: Operation): void {
    this.#entries[posted.rank]!.push({ name: ACTIONS[kind].name, posted });
  }

  wait(rank: number, operations: readonly Operation[], isForAll: boolean): void {
    const taken = operations.toSorted((one, other) => one.completion - other.completion);
    this.#entries[rank]!.push({ taken, isForAll });
  }

  collective(
    rank: number,
    kind: ActionKind,
    group: Group | undefined,
    fill: (action: Action) => void,
  ): void {
    const action = this.#action;
    action.kind = kind;
    action.use(group);
    fill(action);
    const text = [ACTIONS[action.kind].name, ...collectiveArguments(action)].join(" ");
    this.#entries[rank]!.push({ group, text });
  }

  write(): void {
    writeWholeFiles("recording", this.#files());
  }

  *#files(): Generator<[path: string, text: string]> {
    const file = (name: string, lines: readonly string[]): [string, string] => [
      join(this.folder, name),
      `${lines.join("\n")}\n`,
    ];
    const logs = this.#entries.map((entries) => this.#nameWaits(entries));
    for (const [rank, entries] of logs.entries()) {
      const lines = ["init", ...this.#lines(entries), "finalize"];
      yield file(fileOf(rank), lines.map((line) => `${rank} ${line}`));
    }
    yield file("hostfile", this.hostNames);
    yield file(RECORDING_LIST, logs.map((_, rank) => fileOf(rank)));
  }

  /**
   * A trace's `wait` takes the oldest request with a source, destination and tag. Where the program
   * took another, that message gets a tag of its own.
   */
  #nameWaits(entries: readonly Entry[]): Entry[] {
    const pending = new Map<Operation, Set<Operation>>(),
      byName = new Map<string, Set<Operation>>();
    const take = (operation: Operation): Operation[] => {
      if (!pending.has(operation)) return [];
      const { partner, send } = operation;
      // The two ends of a message to oneself have one name, so they are taken together.
      const isPair = partner !== undefined && pending.has(partner);
      if (isPair && operation.isDetached) return [];
      if (isPair || pending.get(operation)!.values().next().value !== operation) {
        this.#ownTags.set(send!, this.#ownTags.get(send!) ?? TAG_LIMIT + this.#ownTags.size);
      }
      return (isPair ? [operation, partner] : [operation]).filter(forget);
    };
    const forget = (operation: Operation) =>
      pending.get(operation)!.delete(operation) && pending.delete(operation);
    return entries.flatMap((entry): Entry[] => {
      if (typeof entry === "string" || "text" in entry) return [entry];
      if ("posted" in entry) {
        const { posted } = entry;
        if (!travels(posted)) return [];
        if (!posted.isImmediate) return [entry];
        const { rank, peer, tag } = posted.send!, name = `${rank} ${peer} ${tag}`;
        if (!byName.has(name)) byName.set(name, new Set());
        pending.set(posted, byName.get(name)!.add(posted));
        return [entry];
      }
      const taken = entry.taken.filter((operation) => pending.has(operation));
      if (!entry.isForAll || taken.length === 0 || taken.length < pending.size) {
        return [{ taken: taken.flatMap(take), isForAll: false }];
      }
      return [`waitall ${taken.filter(forget).length}`];
    });
  }

  *#lines(entries: readonly Entry[]): Generator<string> {
    const defined = new Set<Group>();
    let current: Group | undefined;
    for (const entry of entries) {
      if (typeof entry === "string") yield entry;
      else if ("taken" in entry) {
        for (const { send } of entry.taken) {
          yield `wait ${send!.rank} ${send!.peer} ${this.#tagOf(send!)}`;
        }
      } else {
        const { group } = "text" in entry ? entry : entry.posted;
        if (group !== undefined && !defined.has(group)) {
          defined.add(group);
          yield definitionOf(group);
        }
        if (group !== current) yield selectionOf(current = group);
        yield "text" in entry ? entry.text : this.#messageLine(entry.name, entry.posted);
      }
    }
  }

  #messageLine(name: string, posted: Operation): string {
    const send = posted.send!, peer = posted === send ? send.peer : send.rank;
    return `${name} ${peer} ${this.#tagOf(send)} ${send.sizeBytes} ${BYTE_TYPE}`;
  }

  #tagOf(send: Operation): number {
    return this.#ownTags.get(send) ?? send.tag;
  }
}

/** Whether to trace a message: not if its peer is `null`, or a replay would wait for ever. */
function travels({ partner, isDetached }: Operation): boolean {
  return partner !== undefined || isDetached;
}

function collectiveArguments(action: Action): number[] {
  const { sendCount, receiveCount, sendCounts, receiveCounts, root, amount } = action;
  const elementBytes = action.sendElementBytes;
  const type = elementBytes === 1 ? BYTE_TYPE : DATATYPE_BYTES.indexOf(elementBytes);
  const withTotal = (counts: Float64Array) => [counts.reduce((sum, n) => sum + n), ...counts];
  switch (action.kind) {
    case ActionKind.Barrier:
      return [];
    case ActionKind.Bcast:
      return [sendCount, root, type];
    case ActionKind.Reduce:
      return [sendCount, amount, root, type];
    case ActionKind.Alltoall:
    case ActionKind.Allgather:
      return [sendCount, receiveCount, type, type];
    case ActionKind.Gather:
    case ActionKind.Scatter:
      return [sendCount, receiveCount, root, type, type];
    case ActionKind.Gatherv:
      return [sendCount, ...receiveCounts, root, type, type];
    case ActionKind.Scatterv:
      return [...sendCounts, receiveCount, root, type, type];
    case ActionKind.Allgatherv:
      return [sendCount, ...receiveCounts, type, type];
    case ActionKind.Alltoallv:
      return [...withTotal(sendCounts), ...withTotal(receiveCounts), type, type];
    case ActionKind.ReduceScatter:
      return [...receiveCounts, amount, type];
    default:
      return [sendCount, amount, type];
  }
}
