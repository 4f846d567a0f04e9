/** Builds the simulated machine. */

import { type DebugLog, InputError, invariant, type Warn } from "../base/mod.ts";
import { Energy, TaskMachine, wattageText } from "../models/mod.ts";
import { Kernel } from "../kernel/mod.ts";
import { readTaskSettings } from "../mpi/mod.ts";
import {
  type CableKind,
  type HostKind,
  loadPlatform,
  type Platform,
  PlatformBuilder,
} from "../platform/mod.ts";
import { Sanitizer } from "../sanitizer/mod.ts";
import { Batsim4Timing } from "./batsim4/timing.ts";
import { Batsim5Timing } from "./batsim5/timing.ts";
import { ExactTiming } from "./exact_timing.ts";
import type { Resources } from "./messages.ts";
import type { BatchOptions } from "./options.ts";
import { assignRoles, DEFAULT_MASTER } from "./resources.ts";
import type { World } from "./setup.ts";
import type { SiteNode } from "./site/model.ts";
import type { TimingProfile } from "./timing.ts";

/** Unlike a replay, a batch run keeps a state for every host. */
const MOST_HOSTS = 20_000_000;

/** Without a `platform`, the machine has `hosts` identical hosts, or those `nodes` of a site. */
export function createWorld(
  options: BatchOptions,
  warn: Warn,
  debugLog: DebugLog,
  sanitizer = new Sanitizer({ warn }),
  nodes?: readonly SiteNode[],
): World {
  const { platform: platformFile, hosts: hostCount = 0, sgCfg = [], dialect, assume } = options;
  const isDescribed = platformFile !== undefined;
  const platform = isDescribed ? loadPlatform(platformFile, warn) : identicalHosts(hostCount, warn);
  if (isDescribed) checkHostCount(platform.hostCount, platformFile);
  const { precisionSeconds, workPrecision, tcpGammaBytes, protocol, collectives } =
    readTaskSettings(platform, sgCfg, warn);
  const order = isDescribed
    ? platform.hostsInNameOrder(platform.hostCount)
    : new Int32Array(platform.hostCount).map((_, host) => host);
  const resources: Resources = {
    ...assignRoles(platform, order, options, warn),
    ...nodes && { nameOf: (id) => nodes[id]!.name, capacityOf: (id) => nodes[id]! },
  };
  if (options.energy && isDescribed) requireWattage(platform, resources, platformFile);
  // With no Batsim run to agree with, equal dates are exact ties.
  const BatsimTiming = options.batsim === 5 ? Batsim5Timing : Batsim4Timing;
  const Timing: TimingProfile = isDescribed ? BatsimTiming : ExactTiming;
  const kernel = new Kernel(precisionSeconds, Timing.Clock);
  const energy = options.energy ? new Energy(kernel, platform, resources.platformHosts) : undefined;
  const repeatsCharge = !options.noRepeatedCharge;
  const varying = platform.vary();
  const tasks = new TaskMachine(
    kernel,
    varying ?? platform,
    { repeatsCharge, tcpGammaBytes, workPrecision, Ends: Timing.TaskEnds },
    energy,
  );
  const hardware = { kernel, resources, tasks, energy };
  return {
    ...hardware,
    platform,
    varying,
    timing: new Timing(hardware),
    protocol,
    collectives,
    traceHints: { dialect, assume },
    sanitizer,
    warn,
    debugLog,
  };
}

/** A flat cluster and a master. A host takes 10 s to go to sleep and 100 s to wake up. */
function identicalHosts(count: number, warn: Warn): Platform {
  invariant(Number.isInteger(count) && count > 0, "there is a platform file or a host count");
  checkHostCount(count, "--hosts");
  const place = { file: "--hosts", line: 1 }, builder = new PlatformBuilder(place, warn);
  const cable: CableKind = { bytesPerSecond: 1.25e9, latencySeconds: 0, sharing: "SHARED", place };
  const master: HostKind = {
    speeds: [1e9],
    cores: 1,
    initialPstate: 0,
    properties: new Map(),
    zoneProperties: new Map(),
    place,
  };
  const properties = new Map([
    ["wattage_per_state", "100:100:200,10:10:10,100:100:100,125:125:125"],
    ["sleep_pstates", "1:2:3"],
  ]);
  const site = builder.newZone({ name: "site", parent: builder.root, place }, "Full");
  const router = builder.addFlatCluster("nodes", site, {
    prefix: "node",
    hostCount: count,
    // The two transitions each last one flop.
    host: { ...master, speeds: [1e9, 1, 0.1, 0.01], properties, zoneProperties: properties },
    cable: { ...cable, sharing: "SPLITDUPLEX" },
  });
  const front = builder.newZone({ name: "front", parent: site, place }, "Full");
  const masterPoint = builder.addHost(DEFAULT_MASTER, front, master);
  builder.addZoneLink("control", site, [router, masterPoint], cable);
  builder.seal();
  return builder.build();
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
