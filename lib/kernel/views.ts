/** What a debugger sees of any simulation. */

import type { Views } from "../base/views.ts";
import type { Platform } from "../platform/platform.ts";
import type { Kernel } from "./kernel.ts";
import { busiestLinks, type Flow } from "./traffic.ts";

interface Network {
  readonly kernel: Kernel;
  flows(): Flow[];
}

export function machineViews(machine: Network, platform: Platform): Views {
  return {
    events: () =>
      machine.kernel.pendingEvents().map(({ words, date, isEstimate }) => {
        const when = date === undefined
          ? "later"
          : `${isEstimate ? "about" : "at"} ${short(date)} s`;
        return `${when}: ${words}`;
      }),
    flows: () =>
      machine.flows().sort((one, other) => other.bytesPerSecond - one.bytesPerSecond).map((flow) =>
        flow.endDate === undefined
          ? `in its latency, later: ${flow.event}`
          : `${rate(flow.bytesPerSecond)} until about ${short(flow.endDate)} s: ${flow.event}`
      ),
    links: () =>
      busiestLinks(machine.flows(), platform).map(({ name, share, bytesPerSecond, flowCount }) =>
        `${name}: ${(100 * share).toFixed(1)}% full, ${rate(bytesPerSecond)} ` +
        `in ${flowCount} ${flowCount === 1 ? "flow" : "flows"}`
      ),
  };
}

function short(seconds: number): number {
  return Number(seconds.toFixed(9));
}

function rate(bytesPerSecond: number): string {
  return `${Number((bytesPerSecond / 1e6).toPrecision(4))} MB/s`;
}
