/** What is on the network at one moment. None of this is on the path of a run. */

import type { Platform } from "../platform/mod.ts";

/** A message, or the traffic of a parallel task. */
export interface Flow {
  /** What its end will mean to whoever waits for it. */
  readonly event: string;
  /** 0 while it waits out its latency. For a task, on the link that it loads most. */
  readonly bytesPerSecond: number;
  /** At the present rates, if it has one. */
  readonly endDate: number | undefined;
  /** What it takes from each shared link. Fat pipes are not shared. */
  readonly bytesPerSecondByLink: ReadonlyMap<number, number>;
}

interface LinkLoad {
  readonly name: string;
  readonly bytesPerSecond: number;
  /** Of the link's bandwidth, from 0 to 1. */
  readonly share: number;
  readonly flowCount: number;
}

/** The links that carry something, the fullest first, and among those the most crowded. */
export function busiestLinks(flows: readonly Flow[], platform: Platform): LinkLoad[] {
  const loads = new Map<number, { bytesPerSecond: number; flowCount: number }>();
  for (const flow of flows.filter(({ bytesPerSecond }) => bytesPerSecond > 0)) {
    for (const [link, bytesPerSecond] of flow.bytesPerSecondByLink) {
      const load = loads.get(link) ?? { bytesPerSecond: 0, flowCount: 0 };
      loads.set(link, load);
      load.bytesPerSecond += bytesPerSecond;
      load.flowCount++;
    }
  }
  // Full links differ in their last bits.
  const rounded = ({ share }: LinkLoad) => Math.round(1e6 * share);
  return Array.from(loads, ([link, load]) => ({
    ...load,
    name: platform.linkName(link),
    share: load.bytesPerSecond / platform.linkBandwidth(link),
  })).sort((one, other) => rounded(other) - rounded(one) || other.flowCount - one.flowCount);
}
