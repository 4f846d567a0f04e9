import type { Frames } from "../../sanitizer/mod.ts";
import { LinkedQueue } from "./linked_queue.ts";
import type { Wait } from "./wait.ts";

/** What a strand is started with. */
export interface StrandSetup {
  readonly name: string;
  readonly host: number;
  /** How reports call it. By default `actor "NAME"`. */
  readonly who?: string;
  readonly isDaemon?: boolean;
  /** The user's function, given its handle. */
  body(strand: Strand): unknown;
  /** Called as it ends or is killed, before those who join it are woken. */
  onEnd?(strand: Strand): void;
}

export const enum Phase {
  Alive,
  /** The strand's function has returned, in a turn that is not over yet. */
  Returned,
  /** Killed, with its last turn still to come. */
  Doomed,
  /** The strand is in its last turn, where its `finally` blocks run. */
  Unwinding,
  Finished,
}

/** One thread of the user's code, as the runtime sees it: an actor, or a rank. */
export class Strand {
  readonly name: string;
  readonly host: number;
  readonly who: string;
  readonly isDaemon: boolean;
  phase = Phase.Alive;
  wasKilled = false;
  finishDate = NaN;
  result: unknown = undefined;
  /** The waits whose results are not delivered yet. There are several under `Promise.all`. */
  readonly waits = new LinkedQueue<Wait>();
  /** The waits that nobody awaited in the turn that made them. Some may have been since. */
  unawaited: Wait[] | undefined = undefined;
  joiners: LinkedQueue<Wait> | undefined = undefined;
  onEnd: StrandSetup["onEnd"];
  onBlock: (() => void) | undefined = undefined;
  /** Called at the very moment of a kill, once its waits are given up. */
  onKill: (() => void) | undefined = undefined;
  /** How many of its calls could not block for ever, such as `compute`. */
  sureCallCount = 0;

  constructor(
    readonly id: number,
    setup: StrandSetup,
    readonly hostName: string,
    readonly startDate: number,
    /** Where the strand was spawned, unless it is one of very many. */
    readonly origin: Frames | undefined,
  ) {
    this.name = setup.name;
    this.host = setup.host;
    this.who = setup.who ?? `actor ${JSON.stringify(setup.name)}`;
    this.isDaemon = setup.isDaemon ?? false;
    this.onEnd = setup.onEnd;
  }
}
