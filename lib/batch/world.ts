/** Builds the simulated machine. */

import type { DebugLog } from "../base/debug_log.ts";
import { InputError, invariant, type Warn } from "../base/errors.ts";
import { Energy } from "../models/energy/energy.ts";
import { wattageText } from "../models/energy/wattage.ts";
import { Kernel } from "../kernel/kernel.ts";
import { TaskMachine } from "../models/task/task_machine.ts";
import { readTaskSettings } from "../mpi/settings.ts";
import type { TraceHints } from "../mpi/trace/open.ts";
import { loadPlatform, parsePlatform } from "../platform/load.ts";
import type { Platform } from "../platform/platform.ts";
import { Sanitizer } from "../sanitizer/sanitizer.ts";
import { CountdownClock } from "./batsim4/clock.ts";
import { CountedEnds } from "./batsim4/counted_ends.ts";
import type { Resources } from "./messages.ts";
import { assignRoles, DEFAULT_MASTER, type RoleOptions } from "./resources.ts";
import type { World } from "./setup.ts";

/** Unlike a replay, a batch run keeps a state for every host. */
const MOST_HOSTS = 20_000_000;

interface WorldOptions extends RoleOptions {
  readonly platformFile?: string | undefined;
  /** Without a platform file: this many identical hosts. */
  readonly hostCount?: number | undefined;
  readonly energy: boolean;
  readonly repeatsCharge: boolean;
  /** The `KEY:VALUE` arguments of `--sg-cfg`. */
  readonly simgridSettings: readonly string[];
  readonly traceHints?: TraceHints;
  readonly sanitizer?: Sanitizer;
}

export function createWorld(options: WorldOptions, warn: Warn, debugLog: DebugLog): World {
  const { platformFile, hostCount = 0, repeatsCharge, sanitizer = new Sanitizer({ warn }) } =
    options;
  const isDescribed = platformFile !== undefined;
  const platform = isDescribed ? loadPlatform(platformFile, warn) : identicalHosts(hostCount, warn);
  if (isDescribed) checkHostCount(platform.hostCount, platformFile);
  const { precisionSeconds, workPrecision, tcpGammaBytes, protocol, collectives } =
    readTaskSettings(
      platform,
      options.simgridSettings,
      warn,
    );
  const order = isDescribed
    ? platform.hostsInNameOrder(platform.hostCount)
    : new Int32Array(platform.hostCount).map((_, host) => host);
  const resources = assignRoles(platform, order, options, warn);
  if (options.energy && isDescribed) requireWattage(platform, resources, platformFile);
  // With no Batsim run to agree with, equal dates are exact ties.
  const kernel = new Kernel(precisionSeconds, isDescribed ? CountdownClock : undefined);
  const energy = options.energy ? new Energy(kernel, platform, resources.platformHosts) : undefined;
  const tasks = new TaskMachine(
    kernel,
    platform,
    { repeatsCharge, tcpGammaBytes, workPrecision, Ends: isDescribed ? CountedEnds : undefined },
    energy,
  );
  return {
    kernel,
    platform,
    resources,
    tasks,
    energy,
    protocol,
    collectives,
    traceHints: options.traceHints,
    sanitizer,
    warn,
    debugLog,
  };
}

/** One flop in a transition state takes 10 s on the way down and 100 s on the way up. */
function identicalHosts(count: number, warn: Warn): Platform {
  invariant(Number.isInteger(count) && count > 0, "there is a platform file or a host count");
  checkHostCount(count, "--hosts");
  const text = `<platform version="4.1"><zone id="site" routing="Full">
    <cluster id="nodes" prefix="node" suffix="" radical="0-${count - 1}" router_id="switch"
        speed="1Gf,1f,0.1f,0.01f" bw="10Gbps" lat="0s">
      <prop id="wattage_per_state" value="100:100:200,10:10:10,100:100:100,125:125:125"/>
      <prop id="sleep_pstates" value="1:2:3"/>
    </cluster>
    <zone id="front" routing="Full"><host id="${DEFAULT_MASTER}" speed="1Gf"/></zone>
    <link id="control" bandwidth="10Gbps" latency="0s"/>
    <zoneRoute src="nodes" dst="front" gw_src="switch" gw_dst="${DEFAULT_MASTER}">
      <link_ctn id="control"/>
    </zoneRoute>
  </zone></platform>`;
  return parsePlatform(text.replaceAll("\n", " "), "--hosts", warn);
}

/** A host with no wattage draws nothing, so without any the run would report 0 J. */
function requireWattage(platform: Platform, resources: Resources, file: string): void {
  const hosts = resources.platformHosts.subarray(0, resources.computeCount);
  if (hosts.some((host) => wattageText(platform.hostKind(host)) !== undefined)) return;
  throw new InputError(
    'Cannot count energy: no compute host has the property "wattage_per_state". Give them one, ' +
      'such as <prop id="wattage_per_state" value="90:120:240"/>, or drop --energy',
    { file },
  );
}

function checkHostCount(count: number, file: string): void {
  if (count <= MOST_HOSTS) return;
  throw new InputError(`Cannot schedule jobs on ${count} hosts: the limit is ${MOST_HOSTS}`, {
    file,
  });
}
