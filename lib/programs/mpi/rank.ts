/** One rank: it hands the program's call to the engine, and wakes the program when that is over. */

import {
  type Action,
  ActionKind,
  ACTIONS,
  type Application,
  immediateOf,
  Naming,
  NO_RANK,
} from "../../mpi/mod.ts";
import { captureStack, type Frames, type Moment } from "../../sanitizer/mod.ts";
import { Handle, type Stage } from "../actors/stage.ts";
import { never } from "../runtime/runtime.ts";
import type { Strand, Wait } from "../runtime/strand.ts";
import type { Reason } from "../runtime/reason.ts";
import type { Message } from "./api.ts";
import type { Call } from "./call.ts";
import { Candidates } from "./candidates.ts";
import type { Part } from "./collectives.ts";
import { labelMismatch, reuse } from "./findings.ts";
import { CollectiveOperation, Operation } from "./operation.ts";
import type { Round, Rounds } from "./rounds.ts";
import type { Recording } from "./recording.ts";

const MOST_NAMED = 2;

/** What the ranks of one `sim.mpi` share. */
interface World {
  readonly stage: Stage;
  readonly application: Application;
  readonly recording: Recording | undefined;
  readonly ranks: readonly Rank[];
  readonly openRounds: Set<Round>;
  newRounds(members: Int32Array): Rounds;
  step(rank: number, isLast: boolean): void;
  forgetIfSettled(operation: Operation): void;
}

export class Rank implements Reason {
  strand!: Strand;
  /** Numbers the calls, as lines do the actions of a trace. */
  line = 0;
  /** Of the latest call. */
  moment!: Moment;
  /** Of the latest `waitAny`. */
  candidates: Candidates | undefined = undefined;
  #call: Call | undefined = undefined;
  #wait: Wait | undefined = undefined;
  #isHandedOver = false;
  #openedCount = 0;
  #returnDate = 0;

  constructor(readonly world: World, readonly number: number) {}

  get call(): string {
    return this.#call!.name;
  }

  get isInCall(): boolean {
    return this.#call !== undefined;
  }

  pass(kind: ActionKind.Compute | ActionKind.Sleep, amount: number): Promise<void> {
    return this.make({
      name: ACTIONS[kind].name,
      kind,
      fill: (action) => action.amount = amount,
      conclude: () => this.world.recording?.pass(this, kind, amount),
    });
  }

  post<Result>(kind: ActionKind, operation: Operation, result: () => Result): Promise<Result> {
    operation.isImmediate = ACTIONS[kind].opensRequest;
    return this.make({
      name: ACTIONS[kind].name.toLowerCase(),
      kind,
      group: operation.group,
      operations: [operation],
      fill: (action) => operation.describeIn(action),
      conclude: () => {
        this.world.recording?.post(this, kind, operation);
        if (!operation.isImmediate) this.#take(operation);
        return result();
      },
    });
  }

  exchange(send: Operation, receive: Operation): Promise<Message> {
    // The engine copies these in no time, and opens no request.
    const isLocal = send.peer === this.number && receive.peer === this.number;
    return this.make({
      name: "sendRecv",
      kind: ActionKind.SendRecv,
      group: send.group,
      operations: [receive, send],
      fill(action) {
        receive.describeIn(action);
        action.receiveTag = action.tag;
        send.describeIn(action);
      },
      conclude: () => {
        if (isLocal) send.pairWith(receive);
        else {
          this.world.recording?.exchange(this, send, receive);
          this.#take(send);
          this.#take(receive);
        }
        return receive.message();
      },
    });
  }

  wait(request: unknown): Promise<Message> {
    const operation = this.#own("wait", request);
    return this.make(this.#waiting("wait", ActionKind.Wait, [operation], (live) => {
      this.#takeAll(live);
      return operation.message();
    }));
  }

  waitAll(requests: unknown): Promise<Message[]> {
    const list = this.#listOf("waitAll", requests);
    const operations = Array.from(list, (it) => this.#own("waitAll", it));
    return this.make(this.#waiting("waitAll", ActionKind.WaitAll, operations, (live) => {
      this.#takeAll(live);
      return operations.map((operation) => operation.message());
    }));
  }

  waitAny(requests: unknown): Promise<Message & { index: number }> {
    const name = "waitAny", list = this.#listOf(name, requests);
    if (list.length === 0) this.world.stage.checks.wrong(name, "at least one request", requests);
    const candidates = this.candidates ??= new Candidates(this.world.application);
    // The list of a call that is under way must stay as it is, and this one is about to be refused.
    if (!this.isInCall) candidates.update(list, (request) => this.#own(name, request));
    const { items, liveCount } = candidates;
    if (liveCount < items.length) this.#reportReuse(name, items);
    return this.make({
      name,
      kind: liveCount > 0 ? ActionKind.WaitAny : ActionKind.WaitAll,
      operations: items,
      fill(action) {
        const first = candidates.firstDone();
        if (first === undefined && liveCount > 0) action.naming = Naming.Marked;
        else action.requests = first ? [first.request!] : [];
      },
      conclude: () => {
        const first = candidates.firstDone();
        if (first !== undefined) this.#takeAll([first]);
        const index = first === undefined ? 0 : items.indexOf(first);
        return { ...items[index]!.message(), index };
      },
    });
  }

  test(request: unknown): Promise<Message | undefined> {
    const operation = this.#own("test", request);
    const seconds = this.world.application.testSeconds;
    return this.make(this.#waiting("test", ActionKind.Test, [operation], (live) => {
      if (live.length > 0) this.world.recording?.pass(this, ActionKind.Sleep, seconds);
      if (operation.completion === 0) return undefined;
      this.#takeAll(live);
      return operation.message();
    }));
  }

  takePart<Result>(rounds: Rounds, part: Part<Result>): Promise<Result> {
    const round = rounds.next(rounds.positionOf(this.number));
    return this.make({ ...this.#partIn(rounds, part, () => part.result(round)), round });
  }

  /** Starts the non-blocking twin of a part. `result` makes the call's result of its operation. */
  startPart<Result>(
    rounds: Rounds,
    part: Part<unknown>,
    result: (started: Operation) => Result,
  ): Promise<Result> {
    const kind = immediateOf(part.kind), name = part.name ?? ACTIONS[kind].name;
    const round = rounds.next(rounds.positionOf(this.number));
    const started = new CollectiveOperation(rounds.group, this.number, name, round, part.result);
    const call = this.#partIn(rounds, { ...part, kind }, () => result(started));
    return this.make({ ...call, operations: [started] });
  }

  /** After the program's function has returned. */
  finalize(): Promise<void> | undefined {
    // A call that it never awaited is the runtime's to report.
    if (this.strand.waits.length > 0) return undefined;
    return this.make({ name: "finalize", kind: undefined, conclude() {} });
  }

  make<Result>(call: Call<Result>): Promise<Result> {
    const { world, strand } = this, { runtime } = world.stage;
    if (!runtime.enter(strand, call.name)) return never();
    if (this.#call !== undefined) {
      runtime.refuse(
        `${call.name} is called while ${this.#call.name} is under way: write "await" before each ` +
          "call of a rank. To overlap messages, use isend and irecv",
      );
    }
    world.recording?.idle(this.number, runtime.kernel.now - this.#returnDate);
    this.#call = call;
    const wait = this.#wait = runtime.block<unknown>(strand, this);
    this.line++;
    this.moment = runtime.momentOf(strand, wait.frames);
    this.#isHandedOver = false;
    this.#openedCount = 0;
    call.start?.();
    world.step(this.number, call.kind === undefined);
    return wait.promise as Promise<Result>;
  }

  /** For the engine: the action of the present call, once. */
  next(action: Action): boolean {
    const call = this.#call;
    if (call?.kind === undefined || this.#isHandedOver) return false;
    this.#isHandedOver = true;
    action.kind = call.kind;
    action.line = this.line;
    action.requests = undefined;
    action.use(call.group);
    call.fill?.(action);
    return true;
  }

  /** For the engine, which has opened a request for it: the call's next operation. */
  open(): Operation {
    const operation = this.#call!.operations![this.#openedCount++]!;
    operation.strandId = this.strand.id;
    operation.line = this.line;
    operation.posting = this.moment;
    return operation;
  }

  /** For the engine, which has run out of actions. False if the rank is at its end. */
  pause(): boolean {
    if (this.#call !== undefined && this.#call.kind === undefined) return false;
    this.conclude();
    return true;
  }

  conclude(): void {
    const call = this.#call, { runtime } = this.world.stage;
    if (call === undefined) return;
    this.#returnDate = runtime.kernel.now;
    let result: unknown;
    try {
      result = call.conclude();
    } catch (error) {
      // A reduction has failed. The stack is that of the code that awaits it.
      const message = error instanceof Error ? error.message : String(error);
      this.#call = undefined;
      return runtime.wakeWithError(this.#wait!, () => new Error(message, { cause: error }));
    }
    this.#call = undefined;
    runtime.wake(this.#wait!, result);
  }

  /** Those of a call that are not kept with `--sanitize` can still be had while it runs. */
  framesNow(): Frames | undefined {
    const isRunning = this.world.stage.runtime.turns.current === this.strand;
    return this.moment?.frames ?? (isRunning ? captureStack() : undefined);
  }

  describe(): string {
    // A reason is also asked for after its call is over, if nobody awaited that.
    const call = this.#call;
    if (call === undefined) return "a call of MPI";
    const peers = this.waitsFor().map((id) => this.world.stage.runtime.strands[id]!);
    const gone = peers.find(({ finishDate }) => finishDate >= 0);
    const wishes = this.#awaited().map((operation) => `to ${operation.describe()}`);
    if (call.round && peers.length > 0) wishes.push(`for ${(gone ?? peers[0]!).who} to call it`);
    if (wishes.length > MOST_NAMED) {
      wishes.splice(MOST_NAMED, Infinity, `for ${wishes.length - MOST_NAMED} more`);
    }
    const fate = gone ? `, but ${gone.who} has finished` : "";
    return wishes.length > 0 ? `${call.name}, ${wishes.join(", and ")}${fate}` : call.name;
  }

  waitsFor(): readonly number[] {
    const peers = this.#call?.round?.someAbsent() ??
      this.#awaited().flatMap((it) => it.awaitedRanks);
    return peers.map((peer) => this.world.ranks[peer]!.strand.id);
  }

  explanation() {
    return this.#awaited().filter(({ isImmediate }) => isImmediate).slice(0, MOST_NAMED)
      .map((operation) => operation.creation());
  }

  cancel(): void {
    this.#call = undefined;
  }

  #awaited(): Operation[] {
    return (this.#call?.operations ?? [])
      .filter(({ completion, peer }) => completion === 0 && peer !== NO_RANK);
  }

  #partIn<Result>(rounds: Rounds, part: Part<unknown>, result: () => Result): Call<Result> {
    const { world } = this,
      { kind, name = ACTIONS[kind].name, label = name } = part,
      { group } = rounds;
    const position = rounds.positionOf(this.number), round = rounds.next(position);
    const fill = (action: Action) => {
      action.root = part.root ?? 0;
      action.amount = part.flops ?? 0;
      action.sendElementBytes = action.receiveElementBytes = part.elementBytes ?? 1;
      part.count(action, round);
    };
    return {
      name,
      kind,
      group,
      start: () => {
        const { moment } = this;
        const first = round.first ??= { kind, label, moment };
        // Other differences are the engine's to find.
        if (first.kind === kind && first.label !== label) {
          world.stage.runtime.report(labelMismatch(label, moment, first.label, first.moment));
        }
        rounds.enter(position, part.value, part.sizesBytes, this.line, moment.frames);
        world.openRounds.add(round);
      },
      fill,
      conclude: () => {
        if (round.absentCount === 0) world.openRounds.delete(round);
        world.recording?.collective(this, kind, group, fill);
        return result();
      },
    };
  }

  /** `conclude` gets those that were still to complete: all, unless a finding is suppressed. */
  #waiting<Result>(
    name: string,
    kind: ActionKind,
    operations: readonly Operation[],
    conclude: (live: readonly Operation[]) => Result,
  ): Call<Result> {
    const live = this.#reportReuse(name, operations);
    return {
      name,
      kind: live.length > 0 ? kind : ActionKind.WaitAll,
      operations: live,
      fill: (action) => action.requests = live.map(({ request }) => request!),
      conclude: () => conclude(live),
    };
  }

  /** Reports those that are taken already or listed again, and returns the others. */
  #reportReuse(name: string, operations: readonly Operation[]): Operation[] {
    const { runtime } = this.world.stage, distinct = new Set<Operation>();
    for (const operation of operations) {
      if (operation.taking !== undefined || distinct.has(operation)) {
        runtime.report(reuse(operation, name, runtime.momentOf(this.strand, captureStack())));
      } else distinct.add(operation);
    }
    return [...distinct];
  }

  #listOf(name: string, requests: unknown): readonly unknown[] {
    if (Array.isArray(requests)) return requests;
    return this.world.stage.checks.wrong(name, "an array of requests", requests);
  }

  #own(name: string, request: unknown): Operation {
    const operation = Handle.open(this.world.stage, request);
    if (operation instanceof Operation && operation.strandId === this.strand.id) return operation;
    return this.world.stage.checks.wrong(name, "what this rank's isend or irecv gives", request);
  }

  #takeAll(operations: readonly Operation[]): void {
    this.world.recording?.wait(this, operations);
    for (const operation of operations) this.#take(operation);
  }

  #take(operation: Operation): void {
    operation.taking = { call: this.call, moment: this.moment };
    this.candidates?.forget(operation);
    this.world.forgetIfSettled(operation);
  }
}
