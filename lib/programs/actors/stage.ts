/** What the actors of one run share, and the handles that stand for it in the user's code. */

import { ArgumentChecks } from "./arguments.ts";
import { Mailbox } from "./mailboxes.ts";
import { Mutexes } from "./mutexes.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Shows the user nothing of `state` but what a subclass offers. */
export class Handle<State extends object> {
  readonly #stage: Stage;
  readonly #state: State;

  constructor(stage: Stage, state: State) {
    this.#stage = stage;
    this.#state = state;
  }

  static stateOf<State extends object>(handle: Handle<State>): State {
    return handle.#state;
  }

  /** What is behind `value`, if it is a handle of this run. */
  static open(stage: Stage, value: unknown): object | undefined {
    return value instanceof Handle && value.#stage === stage ? value.#state : undefined;
  }
}

export class Stage {
  readonly checks: ArgumentChecks;
  readonly mutexes: Mutexes;
  readonly mailboxes = new Map<string, Mailbox>();

  constructor(readonly runtime: Runtime) {
    this.checks = new ArgumentChecks(runtime);
    this.mutexes = new Mutexes(runtime);
  }

  mailbox(call: string, name: string): Mailbox {
    let mailbox = this.mailboxes.get(name);
    if (mailbox === undefined) {
      mailbox = new Mailbox(this.checks.text(call, "the mailbox's name", name));
      this.mailboxes.set(name, mailbox);
    }
    return mailbox;
  }

  /** The state behind an argument, which must be a handle of that kind. */
  open<State>(
    call: string,
    expected: string,
    kind: abstract new (...args: never[]) => State,
    value: unknown,
  ): State {
    const state = Handle.open(this, value);
    return state instanceof kind ? state : this.checks.wrong(call, expected, value);
  }
}
