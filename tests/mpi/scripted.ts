/** Runs ranks whose actions are given as objects, including those that SimGrid's traces lack. */

import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { FlowMachine } from "../../lib/models/flow/flow_machine.ts";
import type { Action } from "../../lib/mpi/action.ts";
import { Application } from "../../lib/mpi/engine/application.ts";
import { readMpiSettings } from "../../lib/mpi/settings.ts";
import { loadPlatform } from "../../lib/platform/load.ts";
import { Sanitizer, SanitizerError } from "../../lib/sanitizer/mod.ts";

export type Step = Partial<Action>;

const DEFAULTS: Step = { sendElementBytes: 1, receiveElementBytes: 1, tag: 0, root: 0, amount: 0 };

/** When each rank finishes, with rank n on host n. A warning is thrown, like a deadlock. */
export function finishesOf(path: string, ranks: readonly Step[][], cfg: string[] = []): number[] {
  const warn = (message: string) => {
    throw new Error(message);
  };
  const platform = loadPlatform(path, warn);
  const { network, protocol, collectives, precisionSeconds } = readMpiSettings(platform, cfg, warn);
  const kernel = new Kernel(precisionSeconds), lines = ranks.map(() => 0);
  const application = new Application({
    ...{ protocol, collectives, warn },
    machine: new FlowMachine(kernel, platform, network, NO_DEBUG_LOG),
    source: {
      rankCount: ranks.length,
      isLossless: true,
      next(rank, action) {
        const step = ranks[rank]![lines[rank]!++];
        if (step === undefined) return false;
        const { sendCounts = [], receiveCounts = [], group, ...fields } = step;
        action.use(group);
        action.sendCounts.set(sendCounts);
        action.receiveCounts.set(receiveCounts);
        Object.assign(action, DEFAULTS, fields, { line: lines[rank] });
        return true;
      },
      placeOf: (rank, line) => ({ file: `rank-${rank}`, line }),
      close() {},
    },
    hosts: Int32Array.from(ranks.keys()),
    speedOf: () => 1,
    hostName: String,
    sanitizer: new Sanitizer({ warn }),
    debugLog: NO_DEBUG_LOG,
  });
  kernel.run();
  application.warnOfUnreceived();
  const verdict = application.verdict();
  if (verdict !== undefined) throw new SanitizerError([verdict]);
  return [...application.finishDates];
}
