/** Writes actions as a recording, in memory. `decode.ts` reads them back. */

import type { Place } from "../../base/mod.ts";
import { SITE_LIMIT } from "../../core/mod.ts";
import { type Action, ActionKind, ACTIONS } from "../action.ts";
import { type Group, runsOf } from "../group.ts";
import {
  type End,
  FORMAT_NAME,
  FORMAT_VERSION,
  type Head,
  type Manifest,
  MANIFEST_NAME,
  rankFileName,
  verbOf,
} from "./format.ts";

interface RankText {
  readonly lines: string[];
  /** By the rest of their `source` lines. */
  readonly sites: Map<string, number>;
  group: Group | undefined;
}

export class RecordingWriter {
  readonly #ranks: RankText[];
  readonly #defined = new WeakSet<Group>();

  constructor(rankCount: number) {
    this.#ranks = Array.from(
      { length: rankCount },
      () => ({ lines: [], sites: new Map(), group: undefined }),
    );
  }

  /** Peers and tags must be real ones, and a wait must name one request by its `requestId`. */
  write(rank: number, action: Action, place?: Place): void {
    const text = this.#ranks[rank]!, site = siteIn(text, place), { kind, group, amount } = action;
    const { sends, receives, isCollective, reduces } = ACTIONS[kind];
    const add = (...words: (string | number)[]) => text.lines.push(`${site} ${words.join(" ")}`);
    if ((sends || receives || isCollective || kind === ActionKind.Probe) && group !== text.group) {
      text.group = group;
      add("use", this.#idOf(group));
    }
    const made = kind === ActionKind.CommCreate ? [this.#idOf(action.made)] : [];
    const flops = reduces && amount > 0 ? [amount] : [];
    add([verbOf(kind), argumentsOf(action), made, flops].flat().join(" "));
  }

  /** The manifest comes last, so that a folder that lacks a file is never taken for a whole one. */
  *files(): Generator<[name: string, text: string]> {
    const ranks = this.#ranks.length, end: End = { unmodelled: [] };
    const manifest: Manifest = { format: FORMAT_NAME, version: FORMAT_VERSION, ranks };
    for (const [rank, { lines }] of this.#ranks.entries()) {
      const head: Head = { ...manifest, rank };
      const text = [JSON.stringify(head), ...lines, JSON.stringify(end), ""].join("\n");
      yield [rankFileName(rank), text];
    }
    yield [MANIFEST_NAME, `${JSON.stringify(manifest)}\n`];
  }

  /** A group is defined for all its members at once, so they all define theirs in one order. */
  #idOf(group: Group | undefined): number {
    if (group === undefined) return 0;
    if (!this.#defined.has(group)) {
      this.#defined.add(group);
      const line = `0 comm ${group.id} 0 ${runsOf(group.members).join(" ")}`;
      for (const member of group.members) this.#ranks[member]!.lines.push(line);
    }
    return group.id;
  }
}

function siteIn({ lines, sites }: RankText, place: Place | undefined): number {
  if (place?.line === undefined) return 0;
  const spelling = `${place.line} ${place.file.replace(/\p{Cc}/gu, "?")}`;
  if (!sites.has(spelling) && sites.size + 1 < SITE_LIMIT) {
    sites.set(spelling, sites.size + 1);
    lines.push(`${sites.size} source ${spelling}`);
  }
  return sites.get(spelling) ?? 0;
}

function argumentsOf(action: Action): number[] {
  const { kind, tag } = action, traits = ACTIONS[kind], { sends, receives } = traits;
  const words: number[] = [];
  if (kind === ActionKind.Compute || kind === ActionKind.Sleep) words.push(action.amount);
  if (kind === ActionKind.Probe) words.push(action.source, tag);
  if (sends) words.push(action.destination, tag, action.sendCount * action.sendElementBytes);
  if (receives) {
    const sizeBytes = action.receiveCount * action.receiveElementBytes;
    words.push(action.source, sends ? action.receiveTag : tag, sizeBytes);
  }
  if (traits.opensRequest || traits.completesRequests) words.push(action.requestId);
  return traits.isCollective
    ? words.concat(collectiveArguments(action, traits.blocking ?? kind))
    : words;
}

/** Both sides of a collective must have one element size. */
function collectiveArguments(action: Action, kind: ActionKind): number[] {
  const { root, sendCount, receiveCount, sendElementBytes, sendCounts, receiveCounts } = action;
  const block = (count: number) => [ACTIONS[kind].hasRoot ? root : 0, count, sendElementBytes];
  switch (kind) {
    case ActionKind.Barrier:
    case ActionKind.CommDup:
    case ActionKind.CommCreate:
      return [];
    case ActionKind.CommSplit:
      return [Math.max(action.color, -1), action.key];
    case ActionKind.NeighborExchange: {
      const { sources, destinations, sizesBytes } = action.neighbors!;
      const sends = destinations.flatMap((peer, index) => [peer, sizesBytes[index]!]);
      return [sources.length, ...sources, ...sends];
    }
    case ActionKind.Alltoallv:
      return [...block(0), ...sendCounts, ...receiveCounts];
    case ActionKind.Scatterv:
      return [...block(receiveCount), ...sendCounts];
    case ActionKind.ReduceScatter:
      return [...block(0), ...receiveCounts];
    default:
      return ACTIONS[kind].hasLists ? [...block(sendCount), ...receiveCounts] : block(sendCount);
  }
}
