/** One rank's handle on a communicator: it turns the program's calls into the engine's actions. */

import { ActionKind, ANY_SOURCE, ANY_TAG, MAX_TAG, NO_RANK } from "../../mpi/mod.ts";
import { Handle } from "../actors/stage.ts";
import type { Communicator, Message, MpiRequest, ReceiveOptions, SendOptions } from "./api.ts";
import { CallChecks, MAX_BYTES } from "./arguments.ts";
import type { Part } from "./collectives.ts";
import { AllCollectives } from "./non_blocking.ts";
import { Operation } from "./operation.ts";
import type { Rank } from "./rank.ts";
import type { Rounds } from "./rounds.ts";
import { division, duplication } from "./subgroups.ts";
import { copyOf } from "./values.ts";

type Peer = number | null;

class RequestHandle<Value> extends Handle<Operation> implements MpiRequest<Value> {
  readonly kind: MpiRequest["kind"] = Handle.stateOf(this).kind;
}

export class RankCommunicator extends AllCollectives implements Communicator {
  readonly #owner: Rank;
  readonly #rounds: Rounds;

  constructor(owner: Rank, rounds: Rounds) {
    super(rounds.positionOf(owner.number), rounds.size);
    this.#owner = owner;
    this.#rounds = rounds;
  }

  send(destination: Peer, value: unknown, options?: SendOptions): Promise<void> {
    const send = this.#sending(this.#sendChecks("send", options), destination, value, options);
    return this.#owner.post(ActionKind.Send, send, () => {});
  }

  ssend(destination: Peer, value: unknown, options?: SendOptions): Promise<void> {
    const send = this.#sending(this.#sendChecks("ssend", options), destination, value, options);
    return this.#owner.post(ActionKind.SynchronousSend, send, () => {});
  }

  isend(destination: Peer, value: unknown, options?: SendOptions) {
    const send = this.#sending(this.#sendChecks("isend", options), destination, value, options);
    return this.#owner.post(ActionKind.Isend, send, () => this.#handle<undefined>(send));
  }

  recv<Value>(source: Peer | "any", options?: ReceiveOptions): Promise<Message<Value>> {
    const receive = this.#receiving(this.#receiveChecks("recv", options), source, options);
    return this.#owner.post(ActionKind.Recv, receive, () => receive.message() as Message<Value>);
  }

  irecv<Value>(source: Peer | "any", options?: ReceiveOptions): Promise<MpiRequest<Value>> {
    const receive = this.#receiving(this.#receiveChecks("irecv", options), source, options);
    return this.#owner.post(ActionKind.Irecv, receive, () => this.#handle<Value>(receive));
  }

  sendRecv<Value>(
    destination: Peer,
    value: Value,
    source: Peer | "any",
    options?: SendOptions & Pick<ReceiveOptions, "maxBytes">,
  ): Promise<Message<Value>> {
    const check = this.checksFor("sendRecv").options(options, "tag", "bytes", "maxBytes");
    const send = this.#sending(check, destination, value, options);
    const receive = this.#receiving(check, source, options);
    return this.#owner.exchange(send, receive) as Promise<Message<Value>>;
  }

  wait<Value>(request: MpiRequest<Value>) {
    return this.#owner.wait(request) as Promise<Message<Value>>;
  }

  waitAll<Value>(requests: readonly MpiRequest<Value>[]) {
    return this.#owner.waitAll(requests) as Promise<Message<Value>[]>;
  }

  waitAny<Value>(requests: readonly MpiRequest<Value>[]) {
    return this.#owner.waitAny(requests) as Promise<Message<Value> & { index: number }>;
  }

  test<Value>(request: MpiRequest<Value>) {
    return this.#owner.test(request) as Promise<Message<Value> | undefined>;
  }

  split(color: number, key?: number): Promise<Communicator>;
  split(color: Peer, key?: number): Promise<Communicator | undefined>;
  split(color: Peer, key = 0): Promise<Communicator | undefined> {
    const check = this.checksFor("split"), most = Number.MAX_SAFE_INTEGER;
    if (color !== null) check.whole("the color", color, 0, most);
    const wish = { color: color ?? -1, key: check.whole("the key", key, -most, most) };
    return this.takePart(division(this.#owner, this.#rounds, wish, (made) => this.#on(made)));
  }

  dup(): Promise<Communicator> {
    return this.takePart(duplication(this.#owner, this.#rounds, (made) => this.#on(made)));
  }

  protected takePart<Result>(part: Part<Result>): Promise<Result> {
    return this.#owner.takePart(this.#rounds, part);
  }

  protected startPart<Result>(part: Part<Result>): Promise<MpiRequest<Result>> {
    return this.#owner.startPart(this.#rounds, part, (started) => this.#handle<Result>(started));
  }

  protected checksFor(call: string): CallChecks {
    return new CallChecks(this.#owner.world.stage.checks, call);
  }

  #on(rounds: Rounds): Communicator {
    return new RankCommunicator(this.#owner, rounds);
  }

  #handle<Value>(operation: Operation): MpiRequest<Value> {
    return new RequestHandle(this.#owner.world.stage, operation);
  }

  #sendChecks(call: string, options: unknown): CallChecks {
    return this.checksFor(call).options(options, "tag", "bytes");
  }

  #receiveChecks(call: string, options: unknown): CallChecks {
    return this.checksFor(call).options(options, "tag", "maxBytes");
  }

  #sending(
    check: CallChecks,
    destination: Peer,
    value: unknown,
    { tag = 0, bytes }: SendOptions = {},
  ): Operation {
    const peer = this.#peerOf(check, "the destination", destination),
      sizeBytes = check.bytes(value, bytes);
    check.whole("the tag", tag, 0, MAX_TAG);
    const { group } = this.#rounds;
    return new Operation("send", group, this.#owner.number, peer, tag, sizeBytes, copyOf(value));
  }

  #receiving(
    check: CallChecks,
    source: Peer | "any",
    { tag = 0, maxBytes }: ReceiveOptions = {},
  ): Operation {
    return new Operation(
      "receive",
      this.#rounds.group,
      this.#owner.number,
      source === "any" ? ANY_SOURCE : this.#peerOf(check, "the source", source),
      tag === "any" ? ANY_TAG : check.whole("the tag", tag, 0, MAX_TAG),
      check.bytes(undefined, maxBytes ?? MAX_BYTES),
    );
  }

  #peerOf(check: CallChecks, role: string, peer: Peer): number {
    if (peer === null) return NO_RANK;
    check.whole(role, peer, 0, this.size - 1);
    return this.#rounds.group?.members[peer] ?? peer;
  }
}
