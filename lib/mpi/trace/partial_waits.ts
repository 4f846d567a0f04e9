/**
 * Works out which requests a `waitall N` or `waitAny N` leaves out. N is the length of the program's
 * array, null requests included, so it only bounds how many were meant. But a request that a later
 * line names was still pending then, and so was not among them.
 */

import { Naming } from "../../core/mod.ts";
import { type Action, ActionKind, ACTIONS, EVERY_REQUEST, type RequestName } from "../action.ts";
import type { Assumptions } from "./assumptions.ts";
import { MAX_RANKS } from "./text.ts";

interface Post extends RequestName {
  readonly line: number;
  readonly isReceive: boolean;
  /** The last `wait` or `test` that names it, or 0. */
  namedAtLine: number;
  isWaitedFor: boolean;
}

interface Wait {
  readonly line: number;
  readonly isForAny: boolean;
  count: number;
  /** Since the wait before. */
  readonly posts: readonly Post[];
}

export interface WaitPlan {
  /** By the line of a wait that leaves some out. */
  readonly spared: Map<number, readonly RequestName[]>;
  /** By the line of a wait that has more requests to choose from than its count: how many. */
  readonly doubts: Map<number, number>;
  /** Of the first `irecv` that no line can have completed, if any. */
  unwaitedLine?: number;
}

/** Past so many pending requests, a search through them would cost more than a plan. */
const MOST_SEARCHED = 64;

/**
 * Whether each `waitall` has room for all that is pending, and no line names a request from before
 * one. That is usual, and far cheaper to find than a plan. When in doubt, it says no.
 */
export function leavesNothingOut(rank: number, actions: Iterable<Action>): boolean {
  const ends = new Float64Array(MOST_SEARCHED), tags = new Int32Array(MOST_SEARCHED);
  let count = 0;
  for (const { kind, source, destination, tag, requestCount, naming } of actions) {
    if (kind === ActionKind.Isend || kind === ActionKind.Irecv) {
      if (count === MOST_SEARCHED) return false;
      ends[count] = kind === ActionKind.Isend ? endsOf(rank, destination) : endsOf(source, rank);
      tags[count++] = tag;
    } else if (kind === ActionKind.Wait) {
      let at = count - 1;
      while (at >= 0 && (ends[at] !== endsOf(source, destination) || tags[at] !== tag)) at--;
      if (at < 0 || naming === Naming.Newest) return false;
      ends[at] = ends[--count]!;
      tags[at] = tags[count]!;
    } else if (kind === ActionKind.WaitAll && count <= requestCount) count = 0;
    else if (ACTIONS[kind].completesRequests) return false;
  }
  return count === 0;
}

/** One number for a source and a destination, either of which may be a special value below 0. */
function endsOf(source: number, destination: number): number {
  return source * 2 * MAX_RANKS + destination;
}

/** Reads all the actions of one rank. */
export function planWaits(
  rank: number,
  actions: Iterable<Action>,
  assumed: Assumptions["requests"],
  is2018: boolean,
): WaitPlan {
  const plan: WaitPlan = { spared: new Map(), doubts: new Map() };
  const { waits, lastPosts } = listWaits(rank, actions, is2018), pending = new Pending();
  waits.forEach((wait, at) => {
    pending.advanceTo(wait);
    if (pending.openCount > wait.count) {
      if (assumed === undefined) plan.doubts.set(wait.line, pending.openCount);
      else if (assumed !== "all") pending.setAside(pending.openCount - wait.count, assumed);
    }
    // A tested request may be complete, unless this wait has no room for it and the next one has.
    const sparesTested = pending.openCount >= wait.count && hasRoom(waits[at + 1]);
    const spared = pending.take(wait, sparesTested);
    if (spared.length > 0) plan.spared.set(wait.line, spared);
  });
  plan.unwaitedLine = lastPosts.find((post) => post.isReceive && !post.namedAtLine)?.line;
  return plan;
}

function hasRoom(wait: Wait | undefined): boolean {
  return wait !== undefined && wait.count > wait.posts.filter((post) => !post.namedAtLine).length;
}

/** A line that names a request is taken to mean the latest such, which leaves out the fewest. */
function listWaits(rank: number, actions: Iterable<Action>, is2018: boolean) {
  const waits: Wait[] = [], unwaited = new Map<string, Post[]>();
  const namesakesOf = ({ source, destination, tag }: RequestName) => {
    const name = is2018 ? "" : `${source} ${destination} ${tag}`;
    if (!unwaited.has(name)) unwaited.set(name, []);
    return unwaited.get(name)!;
  };
  let posts: Post[] = [], previousKind = ActionKind.Init;
  for (const action of actions) {
    const { kind, line, tag, requestCount: count } = action;
    if (kind === ActionKind.Isend || kind === ActionKind.Irecv) {
      const isReceive = kind === ActionKind.Irecv;
      const source = isReceive ? action.source : rank;
      const destination = isReceive ? rank : action.destination;
      const post = {
        source,
        destination,
        tag,
        line,
        isReceive,
        namedAtLine: 0,
        isWaitedFor: false,
      };
      posts.push(post);
      namesakesOf(post).push(post);
    } else if (kind === ActionKind.Wait) {
      const post = namesakesOf(action).pop();
      if (post) {
        post.namedAtLine = line;
        post.isWaitedFor = true;
      }
    } else if (kind === ActionKind.Test) {
      noteTest(namesakesOf(action), line, waits.at(-1)?.line ?? 0);
    } else if (kind === ActionKind.WaitAll || kind === ActionKind.WaitAny) {
      const isForAny = kind === ActionKind.WaitAny;
      if (!isForAny && count === EVERY_REQUEST) unwaited.clear();
      // With nothing between two waits for all, it does not matter which takes what.
      if (!isForAny && previousKind === kind) waits.at(-1)!.count += count;
      else waits.push({ line, isForAny, count, posts });
      posts = [];
    }
    previousKind = kind;
  }
  return { waits, lastPosts: posts };
}

/** The test may have completed any request of its name that was posted since the last wait. */
function noteTest(namesakes: readonly Post[], line: number, lastWaitLine: number): void {
  for (let at = namesakes.length - 1; at >= 0; at--) {
    namesakes[at]!.namedAtLine = line;
    const older = namesakes[at - 1];
    if (older === undefined || older.namedAtLine > 0 || older.line < lastWaitLine) return;
  }
}

/** The requests of one rank, from each wait for many to the next. */
class Pending {
  /** Those that a later line names. */
  #named: Post[] = [];
  /** Those that no line names, oldest first. Waits for any have taken `#takenCount` of them. */
  #open: Post[] = [];
  #takenCount = 0;
  /** Those that the user's assumption leaves for a later wait. */
  #aside: Post[] = [];
  /** Those that their last test may have completed. */
  #tested: Post[] = [];

  get openCount(): number {
    return this.#open.length - this.#takenCount;
  }

  advanceTo({ line, posts, isForAny }: Wait): void {
    if (this.#aside.length > 0 && (!isForAny || this.openCount === 0)) {
      this.#open = this.#open.concat(this.#aside).sort((one, other) => one.line - other.line);
      this.#aside = [];
    }
    const unsorted = this.#named.concat(posts);
    this.#named = [];
    for (const post of unsorted) {
      if (post.namedAtLine > line) this.#named.push(post);
      else if (post.namedAtLine === 0) this.#open.push(post);
      else if (!post.isWaitedFor) this.#tested.push(post);
    }
  }

  setAside(count: number, meant: "oldest" | "newest"): void {
    this.#aside = this.#aside.concat(this.#open.splice(meant === "oldest" ? -count : 0, count));
  }

  /** Returns what the wait leaves out. */
  take({ isForAny }: Wait, sparesTested: boolean): Post[] {
    const spared = this.#named.concat(this.#aside, sparesTested ? this.#tested : []);
    if (!isForAny && !sparesTested) this.#tested = [];
    if (!isForAny || ++this.#takenCount >= this.#open.length) {
      this.#open = [];
      this.#takenCount = 0;
    }
    return spared;
  }
}
