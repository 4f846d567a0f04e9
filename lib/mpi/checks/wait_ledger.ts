/**
 * Finds the waits of a trace that no request can account for. A trace names a request only by its
 * two ends and its tag, and does not say which ones a `test`, `waitall` or `waitAny` completed. So
 * the one sure sign is a name that has had more waits than requests.
 */

import { Naming } from "../../core/mod.ts";
import { type Action, ActionKind, ACTIONS, ANY_SOURCE, ANY_TAG } from "../action.ts";
import type { ApplicationSetup } from "../engine/setup.ts";
import { requestReuse } from "./misuse.ts";
import { describeTransfer, siteOf, type Step } from "./sites.ts";

interface Account {
  unwaitedCount: number;
  lastPost: Step;
  lastWait: Step | undefined;
  /** In words, such as `send to rank 1 with tag 7`. */
  transfer: string;
}

/** The name of every request in the 2018 dialect, whose waits name none. */
const ANY_REQUEST = "";

export class WaitLedger {
  /** By rank, then by the name of a request. */
  readonly #accounts: Map<string, Account>[];
  readonly #ranksWithWildcards = new Set<number>();

  constructor(private readonly setup: ApplicationSetup) {
    this.#accounts = Array.from(setup.hosts, () => new Map());
  }

  note(rank: number, action: Action): void {
    const { kind } = action;
    if (kind === ActionKind.Isend || kind === ActionKind.Irecv) this.#notePost(rank, action);
    else if (kind === ActionKind.Wait || kind === ActionKind.Test) this.#noteUse(rank, action);
  }

  #notePost(rank: number, action: Action): void {
    const { tag } = action, isSend = action.kind === ActionKind.Isend;
    const peer = isSend ? action.destination : action.source;
    if (!isSend && (peer === ANY_SOURCE || tag === ANY_TAG)) this.#ranksWithWildcards.add(rank);
    const accounts = this.#accounts[rank]!, lastPost = this.#step(rank, action);
    const transfer = describeTransfer(isSend, peer, tag);
    for (const name of [ANY_REQUEST, isSend ? nameOf(rank, peer, tag) : nameOf(peer, rank, tag)]) {
      const unwaitedCount = (accounts.get(name)?.unwaitedCount ?? 0) + 1;
      accounts.set(name, { unwaitedCount, lastPost, lastWait: undefined, transfer });
    }
  }

  #noteUse(rank: number, action: Action): void {
    const { source, destination, tag } = action, takesNewest = action.naming === Naming.Newest;
    const name = takesNewest ? ANY_REQUEST : nameOf(source, destination, tag);
    const account = this.#accounts[rank]!.get(name), isWait = action.kind === ActionKind.Wait;
    if (account === undefined) return;
    if (account.unwaitedCount > 0) {
      if (!isWait) return;
      account.unwaitedCount--;
      account.lastWait = this.#step(rank, action);
      return;
    }
    // The wait for a receive from any rank may have been recorded with the sender that it got.
    const isExactReceive = !takesNewest && destination === rank && source !== ANY_SOURCE;
    if (isExactReceive && this.#ranksWithWildcards.has(rank)) return;
    const { setup } = this, { transfer, lastWait, lastPost } = account;
    setup.sanitizer.report(requestReuse(isWait, {
      detail: `Every request of rank ${rank} that this can name has been waited for already`,
      operation: siteOf(
        setup,
        this.#step(rank, action),
        `${isWait ? "waits again for" : "tests"} its request to ${transfer}`,
      ),
      earlier: [siteOf(setup, lastWait!, "previously waited for it")],
      created: siteOf(setup, lastPost, "created the request"),
    }));
  }

  #step(rank: number, { line, kind }: Action): Step {
    return { rank, line, date: this.setup.machine.kernel.now, action: ACTIONS[kind].name };
  }
}

function nameOf(source: number, destination: number, tag: number): string {
  return `${source} ${destination} ${tag}`;
}
