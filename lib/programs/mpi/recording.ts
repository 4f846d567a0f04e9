/** Keeps what the ranks did, for `--record`. It holds outcomes, so a replay decides nothing anew. */

import { join } from "@std/path";
import type { Place } from "../../base/mod.ts";
import { writeWholeFiles } from "../../base/io/mod.ts";
import { Action, ActionKind, type Group, RecordingWriter } from "../../mpi/mod.ts";
import type { Moment } from "../../sanitizer/mod.ts";
import { placeOf } from "../runtime/faults.ts";
import type { Operation } from "./operation.ts";

export const HOSTFILE_NAME = "hostfile";

/** A rank, in the call that is being recorded. */
interface Caller {
  readonly number: number;
  /** The number of its call, which also serves as that of the request that the call opens. */
  readonly line: number;
  readonly moment: Moment | undefined;
}

interface Entry {
  readonly kind: ActionKind;
  readonly group?: Group;
  readonly requestId: number;
  /** The request that it posts or waits for. */
  readonly subject?: Operation;
  readonly place: Place | undefined;
  fill?(action: Action): void;
}

/** An action may depend on what happens much later, so all are kept until the end. */
export class Recording {
  /** By rank. */
  readonly #entries: Entry[][];

  /** @param keepsPlaces Whether every call has a stack. Those of the first few alone would mislead. */
  constructor(
    private readonly folder: string,
    private readonly hostNames: readonly string[],
    private readonly keepsPlaces: boolean,
  ) {
    this.#entries = hostNames.map(() => []);
  }

  pass(caller: Caller, kind: ActionKind.Compute | ActionKind.Sleep, amount: number): void {
    if (amount > 0) this.#add(caller, { kind, fill: (action) => action.amount = amount });
  }

  /** The time between two calls, which the rank spent waiting for other actors. */
  idle(rank: number, seconds: number): void {
    this.pass({ number: rank, line: 0, moment: undefined }, ActionKind.Sleep, seconds);
  }

  post(caller: Caller, kind: ActionKind, subject: Operation): void {
    const fill = (action: Action) => describeOutcome(subject, action);
    this.#add(caller, { kind, group: subject.group, subject, fill });
  }

  /** With a `null` peer on one side, it is a message that the rank starts and waits for. */
  exchange(caller: Caller, send: Operation, receive: Operation): void {
    if (!travels(send) || !travels(receive)) {
      this.post(caller, ActionKind.Isend, send);
      this.post(caller, ActionKind.Irecv, receive);
      return this.wait(caller, [send, receive]);
    }
    const fill = (action: Action) => {
      describeOutcome(receive, action);
      action.receiveTag = action.tag;
      describeOutcome(send, action);
    };
    this.#add(caller, { kind: ActionKind.SendRecv, group: send.group, fill });
  }

  /** Waits in the order of completion cost what one wait for all does. */
  wait(caller: Caller, operations: readonly Operation[]): void {
    for (const subject of operations.toSorted((one, other) => one.completion - other.completion)) {
      this.#add(caller, { kind: ActionKind.Wait, subject, requestId: subject.line });
    }
  }

  collective(
    caller: Caller,
    kind: ActionKind,
    group: Group | undefined,
    fill: Entry["fill"],
  ): void {
    this.#add(caller, { kind, group, fill });
  }

  write(): void {
    const rankCount = this.hostNames.length;
    const writer = new RecordingWriter(rankCount), action = new Action(rankCount);
    for (const [rank, entries] of this.#entries.entries()) {
      for (const { kind, group, requestId, subject, place, fill } of entries) {
        if (subject !== undefined && !travels(subject)) continue;
        action.kind = kind;
        action.requestId = requestId;
        action.use(group);
        fill?.(action);
        writer.write(rank, action, place);
      }
    }
    const files = [[HOSTFILE_NAME, `${this.hostNames.join("\n")}\n`] as const, ...writer.files()];
    writeWholeFiles("recording", files.map(([name, text]) => [join(this.folder, name), text]));
  }

  #add({ number, line, moment }: Caller, entry: Pick<Entry, "kind"> & Partial<Entry>): void {
    const place = this.keepsPlaces ? placeOf(moment?.frames) : undefined;
    this.#entries[number]!.push({ requestId: line, place, ...entry });
  }
}

/** Whether to record a request: not if its peer is `null`, or a replay would wait for ever. */
function travels({ kind, partner, isDetached }: Operation): boolean {
  return kind === "collective" || partner !== undefined || isDetached;
}

/** A receive is described by the message that it got. */
function describeOutcome(operation: Operation, action: Action): void {
  operation.describeIn(action);
  if (operation.kind === "send") return;
  const { rank, tag, sizeBytes } = operation.send!;
  action.source = rank;
  action.tag = tag;
  action.receiveCount = sizeBytes;
}
