/** Says who waits for whom. */

import { formatPlace, type Place } from "../../base/mod.ts";
import { deadlockFinding, type Finding, type Waiter } from "../../sanitizer/mod.ts";
import type { ApplicationSetup } from "../engine/setup.ts";
import { describeTransfer, siteOf } from "./sites.ts";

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
  /** As the source numbers it. */
  readonly line: number;
  readonly place: Place;
  readonly awaited: readonly AwaitedRequest[];
}

/** By rank. A rank that has finished has none. */
type RankStates = readonly (RankState | undefined)[];

const MOST_REQUESTS = 2;

/** At least one rank has not finished. */
export function deadlockOfRanks(setup: ApplicationSetup, states: RankStates): Finding {
  const date = setup.machine.kernel.now;
  const waiters = states.flatMap((state, rank): Waiter[] => {
    if (state === undefined) return [];
    const { action, line, awaited } = state, first = awaited[0];
    const isForsaken = first !== undefined && hasFinished(first.peer, states);
    const what = () =>
      listWishes(state, states) ||
      "would take infinite time: check the amount and the host's speed";
    return [{
      id: rank,
      name: String(rank),
      doing: `in ${action}${isForsaken ? ", waiting for a rank that has finished" : ""}`,
      waitsFor: awaited.map(({ peer }) => peer),
      sites: () => [siteOf(setup, { rank, line, date, action }, what())],
    }];
  });
  const finding = deadlockFinding({ date, noun: "rank", totalCount: states.length, waiters });
  const losses = setup.source.isLossless
    ? []
    : states.flatMap((state) => state ? lossesBehind(state, states) : []);
  const doubts = [...new Set(losses)].map((loss) =>
    `If this is a recording, the cause may be ${loss}`
  );
  return { ...finding, detail: [finding.detail, ...doubts].join("\n") };
}

/** What SimGrid's recording of a correct program loses, that could leave a rank in this state. */
function lossesBehind({ action, awaited }: RankState, states: RankStates): string[] {
  const isWait = action.includes("wait");
  return awaited.flatMap(({ peer, tag }) => {
    if (tag === undefined) return ["a collective on a sub-communicator, which is not recorded"];
    const isExchange = action === "sendRecv";
    return [
      isWait && "MPI_Cancel, which is not recorded: delete the request and its wait",
      isWait && peer < 0 && "MPI_Irecv from MPI_PROC_NULL, which is recorded as from any source",
      isExchange && "the tags of MPI_Sendrecv, which are not recorded",
      (isExchange || hasFinished(peer, states)) &&
      "MPI_Sendrecv with MPI_PROC_NULL on one side, which is not recorded",
    ].filter((loss) => loss !== false);
  });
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

function describeRequest({ isSend, peer, tag }: AwaitedRequest, states: RankStates): string {
  const fate = hasFinished(peer, states) ? `, but rank ${peer} has finished` : "";
  return `to ${describeTransfer(isSend, peer, tag)}${fate}`;
}

function hasFinished(peer: number, states: RankStates): boolean {
  return peer >= 0 && states[peer] === undefined;
}
