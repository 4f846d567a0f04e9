/** Says who waits for whom. */

import { formatPlace, type Place } from "../base/errors.ts";
import { ANY_SOURCE, ANY_TAG } from "./action.ts";

interface AwaitedRequest {
  readonly isSend: boolean;
  readonly peer: number;
  /** None inside a collective. */
  readonly tag: number | undefined;
  /** Where it was posted. */
  readonly place: Place;
}

export interface RankState {
  readonly action: string;
  readonly place: Place;
  readonly awaited: readonly AwaitedRequest[];
}

/** By rank. A rank that has finished has none. */
type RankStates = readonly (RankState | undefined)[];

// Limits that keep a report on a million ranks to one screen.
const MOST_GROUPS = 8;
const MOST_EXAMPLES = 3;
const MOST_REQUESTS = 2;
const MOST_LISTED = 8;

export function deadlockReport(date: number, states: RankStates): string {
  const stuckCount = states.filter((state) => state !== undefined).length;
  const cycle = findCycle(states).map(String);
  const shownCycle = cycle.length > MOST_LISTED
    ? [...cycle.slice(0, MOST_LISTED / 2), "...", cycle.at(-1)]
    : cycle;
  return [
    `Deadlock at ${date.toFixed(9)} s: ${stuckCount} of ${states.length} ranks can never finish`,
    ...describeRanks(states),
    ...cycle.length > 0 ? [`  cycle of ranks: ${[...shownCycle, cycle[0]].join(" -> ")}`] : [],
  ].join("\n");
}

/** What a rank of a live run is doing, to follow its name. */
export function describeRank(rank: number, states: RankStates): string {
  const state = states[rank];
  if (state === undefined) return "has finished";
  if (!state.place.line) return "has not begun";
  const wishes = listWishes(state, states);
  return `is in ${state.action} at ${formatPlace(state.place)}${wishes && `, and ${wishes}`}`;
}

/** Empty if the rank waits for no message. */
function listWishes({ place, awaited }: RankState, states: RankStates): string {
  const wishes = awaited.slice(0, MOST_REQUESTS).map((request) => {
    const origin = request.place.line === place.line
      ? ""
      : ` (posted at ${formatPlace(request.place)})`;
    return describeRequest(request, states) + origin;
  });
  if (awaited.length > MOST_REQUESTS) wishes.push(`for ${awaited.length - MOST_REQUESTS} more`);
  return wishes.length > 0 ? `waits ${wishes.join(", and ")}` : "";
}

/** The unfinished ranks, with those alike grouped. Small groups come first: they are the cause. */
function describeRanks(states: RankStates): string[] {
  const groups = new Map<string, number[]>();
  states.forEach((state, rank) => {
    if (state === undefined) return;
    const first = state.awaited[0];
    const key = [state.action, first?.isSend, first && hasFinished(first.peer, states)].join();
    const ranks = groups.get(key);
    if (ranks === undefined) groups.set(key, [rank]);
    else ranks.push(rank);
  });
  const sorted = [...groups.values()].sort((one, other) => one.length - other.length);
  const lines = sorted.slice(0, MOST_GROUPS).flatMap((ranks) => describeGroup(ranks, states));
  const others = sorted.slice(MOST_GROUPS).flat().sort((one, other) => one - other);
  if (others.length > 0) lines.push(`  ${formatRanks(others)} in other actions`);
  return lines;
}

function describeGroup(ranks: readonly number[], states: RankStates): string[] {
  const lines = [`  ${formatRanks(ranks)} in ${states[ranks[0]!]!.action}:`];
  for (const rank of ranks.slice(0, MOST_EXAMPLES)) {
    const state = states[rank]!;
    const doing = listWishes(state, states) ||
      "would take infinite time: check the amount and the host's speed";
    lines.push(`    ${formatPlace(state.place)}: rank ${rank} ${doing}`);
  }
  if (ranks.length > MOST_EXAMPLES) {
    lines.push(`    and ${ranks.length - MOST_EXAMPLES} more alike`);
  }
  return lines;
}

function describeRequest({ isSend, peer, tag }: AwaitedRequest, states: RankStates): string {
  const who = peer === ANY_SOURCE ? "any rank" : `rank ${peer}`;
  const what = tag === undefined ? "" : tag === ANY_TAG ? " with any tag" : ` with tag ${tag}`;
  const fate = hasFinished(peer, states) ? `, but rank ${peer} has finished` : "";
  return `to ${isSend ? "send to" : "receive from"} ${who}${what}${fate}`;
}

function hasFinished(peer: number, states: RankStates): boolean {
  return peer >= 0 && states[peer] === undefined;
}

/** Ascending ranks as `ranks 0-3, 7`. */
function formatRanks(ranks: readonly number[]): string {
  if (ranks.length === 1) return `rank ${ranks[0]}`;
  const ranges: string[] = [];
  for (let first = 0, last = 0; first < ranks.length; first = ++last) {
    if (ranges.length === MOST_LISTED) return `${ranks.length} ranks (${ranges.join(", ")}, ...)`;
    while (ranks[last + 1] === ranks[last]! + 1) last++;
    ranges.push(first === last ? `${ranks[first]}` : `${ranks[first]}-${ranks[last]}`);
  }
  return `ranks ${ranges.join(", ")}`;
}

/** Follows each rank to the first unfinished one that it waits for. Empty if no walk comes round. */
function findCycle(states: RankStates): number[] {
  const walkOf = new Int32Array(states.length).fill(-1);
  for (let start = 0; start < states.length; start++) {
    const path: number[] = [];
    let rank: number | undefined = start;
    while (rank !== undefined && walkOf[rank] === -1) {
      walkOf[rank] = start;
      path.push(rank);
      rank = states[rank]?.awaited.find(({ peer }) => states[peer] !== undefined)?.peer;
    }
    if (rank !== undefined && walkOf[rank] === start) return path.slice(path.indexOf(rank));
  }
  return [];
}
