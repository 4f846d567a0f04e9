/**
 * Whatever begins does so at the instant when something else ends, and points to that as its cause.
 * The chain behind the last rank to finish is the critical path. The others become garbage.
 */

import { RankActivity } from "../../core/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import { LoneTransfer, type NetworkModel } from "../../models/mod.ts";
import { initialSpeedOf, type Platform } from "../../platform/mod.ts";
import { ActionKind, ACTIONS, type ActionSource } from "../action.ts";
import type { Watcher } from "../engine/watchers.ts";
import { addParts, type Explanation, noParts, type Parts, type PathStep } from "./explanation.ts";
import { LinkTotals } from "./link_totals.ts";

/** A delay below this share of the date is an error of rounding, and not contention. */
const ROUNDING = 1e-13;
const NO_RECEIVER = -1;

/** A stretch of a rank's time, or a message on the network. It starts when its cause ends. */
class Span {
  endDate = 0;
  /** None for a message. */
  rankActivity: RankActivity | undefined = undefined;
  receiver = NO_RECEIVER;
  latencySeconds = 0;
  /** Of a computation or a message's bytes, with nothing else under way. */
  aloneSeconds = 0;

  constructor(
    public cause: Span | undefined,
    readonly rank: number,
    readonly kind: ActionKind,
    readonly line: number,
  ) {}

  get startDate(): number {
    return this.cause?.endDate ?? 0;
  }

  parts(): Parts {
    const parts = noParts(), { rankActivity } = this, seconds = this.endDate - this.startDate;
    if (rankActivity === RankActivity.Sleeping) parts.sleep = seconds;
    else if (rankActivity === RankActivity.Overhead || rankActivity === RankActivity.Polling) {
      parts.overhead = seconds;
    } else {
      parts.latency = Math.min(this.latencySeconds, seconds);
      const delay = seconds - parts.latency - this.aloneSeconds;
      if (delay > ROUNDING * this.endDate) parts.contention = delay;
      parts[rankActivity === undefined ? "transfer" : "compute"] = seconds - parts.latency -
        parts.contention;
    }
    return parts;
  }
}

export class CriticalPath implements Watcher {
  readonly #lone: LoneTransfer;
  readonly #links: LinkTotals;
  readonly #kinds: Uint8Array;
  readonly #lines: Float64Array;
  /** By rank: the stretch that it is in, or else what last woke it. */
  readonly #byRank: (Span | undefined)[];
  /** By a request's id. Until a message leaves, its cause is that of its send. */
  readonly #messages: (Span | undefined)[] = [];
  /** The cause of whatever begins now. */
  #current: Span | undefined = undefined;
  #last: Span | undefined = undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly platform: Platform,
    network: NetworkModel,
    private readonly hosts: Int32Array,
  ) {
    this.#lone = new LoneTransfer(platform, network);
    this.#links = new LinkTotals(platform, this.#lone);
    this.#kinds = new Uint8Array(hosts.length);
    this.#lines = new Float64Array(hosts.length);
    this.#byRank = new Array(hosts.length).fill(undefined);
  }

  onEnter(rank: number, kind: ActionKind, line: number): void {
    this.#kinds[rank] = kind;
    this.#lines[rank] = line;
  }

  onWake(rank: number): void {
    this.#byRank[rank] = this.#current;
  }

  onResume(rank: number): void {
    this.#current = this.#byRank[rank];
  }

  onFinish(): void {
    this.#last = this.#current;
  }

  onStretchStart(rank: number, rankActivity: RankActivity, flops: number): void {
    const span = new Span(this.#current, rank, this.#kinds[rank]!, this.#lines[rank]!);
    this.#byRank[rank] = span;
    span.rankActivity = rankActivity;
    if (rankActivity !== RankActivity.Computing) return;
    span.aloneSeconds = flops / initialSpeedOf(this.platform.hostKind(this.hosts[rank]!));
  }

  onStretchEnd(rank: number): void {
    this.#end(this.#byRank[rank]!);
  }

  /** A later round of a non-blocking collective is set off by a message of the one before. */
  onPost(send: number, sender: number, line: number): void {
    const cause = this.#current;
    const kind = line === this.#lines[sender] ? this.#kinds[sender]! : cause!.kind;
    this.#messages[send] = new Span(cause, sender, kind, line);
  }

  /** A rank that polled until this send was posted has been waiting for the sender. */
  onMatch(send: number, _receive: number, receiver: number): void {
    const poll = this.#current, posting = this.#messages[send]?.cause;
    if (poll?.rankActivity !== RankActivity.Polling || poll.rank !== receiver) return;
    if (
      posting !== undefined && posting.endDate > poll.startDate && posting.endDate < poll.endDate
    ) {
      poll.cause = posting;
    }
  }

  onTransferStart(send: number, receiver: number, sizeBytes: number): void {
    const span = this.#messages[send]!, lone = this.#lone;
    lone.select(this.hosts[span.rank]!, this.hosts[receiver]!, sizeBytes);
    this.#links.add(sizeBytes);
    span.cause = this.#current;
    span.receiver = receiver;
    span.latencySeconds = lone.latencySeconds;
    span.aloneSeconds = lone.drainSeconds;
  }

  onTransferEnd(send: number): void {
    this.#end(this.#messages[send]!);
  }

  /** Once every rank has finished. */
  explain(source: Pick<ActionSource, "placeOf">): Explanation {
    const steps: PathStep[] = [];
    for (let span = this.#last; span !== undefined; span = span.cause) {
      const { rank, line, startDate: start, endDate: end } = span, later = steps.at(-1);
      if (end === start) continue;
      const to = span.receiver === NO_RECEIVER ? undefined : span.receiver;
      const action = ACTIONS[span.kind].name, place = source.placeOf(rank, line);
      if (
        later?.rank === rank && later.line === place.line && later.file === place.file &&
        later.to === to && later.action === action
      ) {
        addParts(later, span.parts());
        later.start = start;
      } else {
        steps.push({
          rank,
          to,
          action,
          file: place.file,
          line: place.line ?? line,
          start,
          end,
          ...span.parts(),
        });
      }
    }
    steps.reverse();
    return {
      parts: steps.reduce(addParts, noParts()),
      criticalPath: steps,
      busiestLinks: this.#links.busiest(this.kernel.now),
    };
  }

  #end(span: Span): void {
    span.endDate = this.kernel.now;
    this.#current = span;
  }
}
