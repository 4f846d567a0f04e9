/** What a debugger sees of any simulation. */

import { briefSeconds, percent, plural, type Views } from "../base/mod.ts";
import type { Platform } from "../platform/mod.ts";
import type { Kernel } from "../kernel/mod.ts";
import { busiestLinks, type Flow } from "./traffic.ts";

interface Network {
  readonly kernel: Kernel;
  /** The present values, if they are not the platform's own. */
  readonly varying?: Platform;
  flows(): Flow[];
}

export function machineViews(machine: Network, platform: Platform): Views {
  return {
    events: () =>
      machine.kernel.pendingEvents().map(({ words, date, isEstimate }) => {
        const when = date === undefined
          ? "later"
          : `${isEstimate ? "about" : "at"} ${briefSeconds(date, 9)}`;
        return `${when}: ${words}`;
      }),
    flows: () =>
      machine.flows().sort((one, other) => other.bytesPerSecond - one.bytesPerSecond).map((flow) =>
        flow.endDate === undefined
          ? `in its latency, later: ${flow.event}`
          : `${rate(flow.bytesPerSecond)} until about ${briefSeconds(flow.endDate, 9)}: ` +
            flow.event
      ),
    links: () =>
      busiestLinks(machine.flows(), machine.varying ?? platform).map((
        { name, share, bytesPerSecond, flowCount },
      ) =>
        `${name}: ${percent(share)} full, ${rate(bytesPerSecond)} ` +
        `in ${plural(flowCount, "flow")}`
      ),
  };
}

function rate(bytesPerSecond: number): string {
  return `${Number((bytesPerSecond / 1e6).toPrecision(4))} MB/s`;
}
