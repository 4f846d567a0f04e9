/** What `prony check` does with a platform, a hostfile and a trace. */

import {
  InputError,
  type OnFault,
  plural,
  scaled,
  shortTime,
  survives,
  type Warn,
} from "../base/mod.ts";
import { Census, openTrace, readMpiSettings, readTaskSettings } from "../mpi/mod.ts";
import {
  type HostKind,
  loadPlatform,
  placeRanks,
  type Platform,
  readHostfile,
  Route,
} from "../platform/mod.ts";
import type { CheckOptions } from "./api.ts";
import type { FaultList } from "./faults.ts";

/** One file that is being checked, and what the files before it have told. */
export interface Checking {
  readonly path: string;
  readonly faults: FaultList;
  readonly warn: Warn;
  readonly options: CheckOptions;
  /** Adds a line to the description of the file. */
  describe(label: string, text: string): void;
  /** Known when just one is given, and it has no fault. */
  readonly platform: Platform | undefined;
  readonly listedHosts: Int32Array | undefined;
}

const KINDS_SHOWN = 5;

export function checkPlatform({ path, faults, warn, describe }: Checking): Platform | undefined {
  const platform = loadPlatform(path, warn, faults.add);
  checkSettings(platform, warn, faults.add);
  if (faults.count > 0) return undefined;
  const countsByKind = new Map<HostKind, number>(), countsByWords = new Map<string, number>();
  for (let host = 0; host < platform.hostCount; host++) {
    const kind = platform.hostKind(host);
    countsByKind.set(kind, (countsByKind.get(kind) ?? 0) + 1);
  }
  for (const [{ cores, speeds, initialPstate }, count] of countsByKind) {
    const words = `${plural(cores, "core")} at ${scaled(speeds[initialPstate]!, "flop/s")}` +
      (speeds.length > 1 ? `, ${speeds.length} power states` : "");
    countsByWords.set(words, (countsByWords.get(words) ?? 0) + count);
  }
  describe("hosts", `${platform.hostCount}, such as ${platform.hostName(0)}`);
  const kinds = [...countsByWords].sort(([, one], [, other]) => other - one);
  for (const [words, count] of kinds.slice(0, KINDS_SHOWN)) describe("", `${count} with ${words}`);
  if (kinds.length > KINDS_SHOWN) {
    describe("", `and ${plural(kinds.length - KINDS_SHOWN, "other kind")}`);
  }
  // The first link is the loopback that every platform gets.
  describe("links", `${platform.linkCount - 1}, counting each direction of a split-duplex one`);
  for (const { key, value } of platform.settings) describe("setting", `${key}:${value}`);
  return platform;
}

/** They need only suit one of `replay` and `batch`. */
function checkSettings(platform: Platform, warn: Warn, onFault: OnFault): void {
  const suits = (read: typeof readMpiSettings | typeof readTaskSettings) =>
    survives(() => read(platform, [], () => {}), () => {});
  const read = !suits(readMpiSettings) && suits(readTaskSettings)
    ? readTaskSettings
    : readMpiSettings;
  survives(() => read(platform, [], warn), onFault);
}

export function checkHostfile(checking: Checking): Int32Array | undefined {
  const { path, faults, platform, describe } = checking;
  if (platform === undefined) {
    throw new InputError(
      "Cannot check a hostfile by itself: name one platform too, which must have no fault",
      { file: path },
    );
  }
  const hosts = readHostfile(path, platform, faults.add);
  if (faults.count > 0) return undefined;
  describe("entries", `${hosts.length} on ${plural(new Set(hosts).size, "host")}`);
  return hosts;
}

export function checkTrace(checking: Checking, isMerged: boolean): void {
  const { path, faults, warn, describe, platform, options: { dialect, assume } } = checking;
  const trace = openTrace(path, { dialect, assume, warn, isMerged, onFault: faults.add });
  try {
    const census = new Census(trace), { realRun } = trace;
    // A line that was left out would make its partner look unmatched.
    if (faults.count > 0) return;
    describe("ranks", `${trace.rankCount}`);
    if (realRun) describe("wall time", `${shortTime(realRun.wallTime)}, --clock ${realRun.clock}`);
    if (!trace.isLossless) describe("dialect", trace.dialect);
    describe(
      "actions",
      `${census.actionCount}, of which ${census.collectiveCount} are collectives`,
    );
    describe("computation", realRun ? shortTime(census.flops / 1e9) : scaled(census.flops, "flop"));
    describe(
      "messages",
      `${census.messageCount} outside collectives, ${scaled(census.sentBytes, "B")}`,
    );
    for (const note of trace.notes) describe("note", note);
    census.reportUnmatched(faults.add);
    if (platform) checkPlacement(checking, platform, trace.rankCount, census);
  } finally {
    trace.close();
  }
}

function checkPlacement(
  { listedHosts, faults, describe }: Checking,
  platform: Platform,
  rankCount: number,
  census: Census,
): void {
  const hosts = placeRanks(rankCount, platform, listedHosts), route = new Route();
  const ranksByHost = Map.groupBy(hosts, (host) => host);
  const crowded = [...ranksByHost].filter(([host, { length }]) =>
    length > platform.hostKind(host).cores
  );
  describe(
    "placement",
    `${plural(ranksByHost.size, "host")} of ${platform.file}` +
      (crowded.length > 0 ? `, ${crowded.length} with more ranks than cores` : ""),
  );
  for (const [source, destination] of census.pairs()) {
    survives(() => platform.route(hosts[source]!, hosts[destination]!, route), faults.add);
  }
}
