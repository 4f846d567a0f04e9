import { Naming } from "../../core/mod.ts";
import { type Action, ActionKind, EVERY_REQUEST, NO_RANK } from "../action.ts";
import { Arguments } from "./arguments.ts";
import type { Assumptions } from "./assumptions.ts";
import { decodeCollective } from "./collective_lines.ts";
import { type DialectJudge, Sign, signOf } from "./dialect.ts";
import { GroupLines } from "./groups.ts";
import { DEFINE_GROUP, KIND_OF_NAME, USE_GROUP } from "./names.ts";
import type { Tokenizer } from "./tokenizer.ts";

/** The receive count of a message whose size the program found by probing. */
const PROBED = -1;

/** The sender's size alone decides the time of a message. */
function timedCountOf({ destination, sendCount }: Action): number {
  return destination === NO_RANK ? 0 : sendCount;
}

/** Turns the line last read into an action, whichever its dialect. */
export class Decoder {
  readonly #line: Arguments;
  /** Absent until a line speaks of a communicator. */
  #groups: GroupLines | undefined = undefined;

  constructor(
    private readonly tokens: Tokenizer,
    private readonly judge: DialectJudge,
    rankCount: number,
    assumptions: Assumptions,
  ) {
    this.#line = new Arguments(tokens, judge, rankCount, assumptions);
  }

  /** Whether the dialect is known to be the current one, and no communicator is in play. */
  get takesMessagesAsWritten(): boolean {
    return this.#groups === undefined && this.judge.sign === Sign.Current;
  }

  /** Whether a line so far has spoken of a communicator. */
  get hasGroups(): boolean {
    return this.#groups !== undefined;
  }

  /** Returns whether the line is an action. */
  decode(action: Action): boolean {
    const { name, argumentCount, values, line } = this.tokens;
    action.line = line;
    // A recorded computation is mostly a fraction, and so no plain line.
    if (argumentCount === 1 && name === ActionKind.Compute && values[0]! >= 0) {
      action.kind = name;
      action.amount = values[0]!;
      return true;
    }
    if (name === DEFINE_GROUP || name === USE_GROUP) {
      this.#groups ??= new GroupLines(this.#line);
    }
    if (this.#groups?.absorb(action)) return false;
    this.#decodeAny(action);
    this.#groups?.checkPeers(action);
    return true;
  }

  #decodeAny(action: Action): void {
    const tokens = this.tokens;
    const line = this.#line;
    const sign = signOf(tokens.name, tokens.argumentCount);
    if (sign !== Sign.None && sign !== this.judge.sign) this.judge.hear(sign, tokens);
    const kind: ActionKind = action.kind = KIND_OF_NAME[tokens.name]!;
    switch (kind) {
      case ActionKind.Compute:
      case ActionKind.Sleep:
        line.expect(1, 1, kind === ActionKind.Compute ? "FLOPS" : "SECONDS");
        action.amount = line.amount(0);
        return;
      case ActionKind.Send:
      case ActionKind.SynchronousSend:
      case ActionKind.Isend:
        return this.#decodeSend(action);
      case ActionKind.Recv:
      case ActionKind.Irecv:
        return this.#decodeReceive(action);
      case ActionKind.SendRecv:
        return this.#decodeExchange(action);
      case ActionKind.Wait:
      case ActionKind.Test:
        return this.#decodeRequest(action);
      case ActionKind.WaitAll:
      case ActionKind.WaitAny:
        line.expect(0, 1, "[REQUESTS]");
        action.requestCount = tokens.argumentCount > 0
          ? Math.min(line.count(0), EVERY_REQUEST)
          : EVERY_REQUEST;
        return;
      case ActionKind.Init:
        line.expect(0, 1, "[1]");
        line.defaultElementBytes = tokens.argumentCount > 0 ? 8 : 1;
        return;
      case ActionKind.Finalize:
        return line.expect(0, 0, "");
      default:
        return decodeCollective(line, action);
    }
  }

  /** Reads the tag of a send or receive, and returns the index of its count. */
  #decodeTag(action: Action, allowsAny: boolean): number {
    if (this.judge.is2018()) {
      this.#line.expect(2, 3, "PEER COUNT [TYPE] in the 2018 dialect");
      action.tag = 0;
      return 1;
    }
    this.#line.expect(3, 4, "PEER TAG COUNT [TYPE]");
    action.tag = this.#line.tag(1, allowsAny);
    return 2;
  }

  #decodeSend(action: Action): void {
    const line = this.#line;
    const countIndex = this.#decodeTag(action, false);
    action.sendCount = line.count(countIndex);
    action.destination = line.destination(0);
    action.sendElementBytes = line.elementBytes(countIndex + 1, timedCountOf(action));
  }

  #decodeReceive(action: Action): void {
    const line = this.#line;
    const countIndex = this.#decodeTag(action, true);
    const written = this.tokens.values[countIndex]!;
    const isProbed = written <= -1 || (written === 0 && this.judge.is2018());
    action.receiveCount = isProbed ? PROBED : line.count(countIndex);
    action.source = line.source(0);
    action.receiveElementBytes = line.elementBytes(countIndex + 1, 0);
  }

  #decodeExchange(action: Action): void {
    const line = this.#line;
    line.expect(4, 6, "SENDCOUNT DESTINATION RECVCOUNT SOURCE [SENDTYPE RECVTYPE]");
    action.sendCount = line.count(0);
    action.destination = line.destination(1);
    action.receiveCount = line.count(2);
    action.source = line.source(3);
    action.tag = action.receiveTag = 0;
    action.sendElementBytes = line.elementBytes(4, timedCountOf(action));
    action.receiveElementBytes = line.elementBytes(5, 0);
  }

  #decodeRequest(action: Action): void {
    const line = this.#line;
    action.naming = this.judge.is2018() ? Naming.Newest : Naming.ByEnvelope;
    if (action.naming === Naming.Newest) return line.expect(0, 0, "alone in the 2018 dialect");
    line.expect(3, 3, "SOURCE DESTINATION TAG");
    action.source = line.source(0);
    action.destination = line.destination(1);
    action.tag = line.tag(2, true);
  }
}
