/** One message on an otherwise idle platform, timed by the very engine that replays traces. */

import {
  checkOptions,
  countFrom,
  INPUT,
  InputError,
  NO_DEBUG_LOG,
  type OptionTypes,
  TEXT,
  TEXTS,
  type Warn,
} from "../../base/mod.ts";
import { ENVELOPE_BYTES } from "../../core/mod.ts";
import { FlowMachine, LoneTransfer } from "../../models/mod.ts";
import { Kernel } from "../../kernel/mod.ts";
import { loadPlatform, type Platform, Route } from "../../platform/mod.ts";
import { Sanitizer } from "../../sanitizer/mod.ts";
import { ActionKind, type ActionSource } from "../action.ts";
import { Application } from "../engine/application.ts";
import { type MpiSettings, readMpiSettings } from "../settings.ts";
import { CriticalPath } from "./critical_path.ts";

export const DEFAULT_BYTES = 1_000_000;

/** The message that `route` explains. */
export interface RouteOptions {
  /** A SimGrid platform in XML. */
  readonly platform: string;
  /** The name of the host that sends. */
  readonly source: string;
  /** The name of the host that receives. */
  readonly destination: string;
  /** The size of the message. By default, a million bytes. */
  readonly bytes?: number;
  /** Settings as `KEY:VALUE`. They win over those of the platform. */
  readonly cfg?: readonly string[];
}

export const ROUTE_TYPES: OptionTypes<RouteOptions> = {
  platform: { ...INPUT, isRequired: true },
  source: { ...TEXT, isRequired: true },
  destination: { ...TEXT, isRequired: true },
  bytes: countFrom(0),
  cfg: TEXTS,
};

/** What `prony route --json` prints. Times are in seconds, and rates in bytes per second. */
export interface RouteResult {
  readonly source: string;
  readonly destination: string;
  readonly bytes: number;
  readonly envelopeBytes: number;
  readonly links: { name: string; bandwidth: number; latency: number; isFatPipe: boolean }[];
  readonly routeLatency: number;
  /** What limits the rate, if anything does. Its `link` is null for the TCP window. */
  readonly bottleneck: { link: string | null; weight: number; rate: number } | null;
  readonly latencyFactor: number;
  readonly bandwidthFactor: number;
  readonly latency: number;
  readonly transfer: number;
  readonly overhead: number;
  /** The sum of `latency`, `transfer` and `overhead`. */
  readonly time: number;
}

interface Message {
  readonly source: number;
  readonly destination: number;
  readonly sizeBytes: number;
}

export function explainRoute(options: RouteOptions, { warn }: { warn: Warn }): RouteResult {
  checkOptions(options, ROUTE_TYPES);
  const { bytes: sizeBytes = DEFAULT_BYTES, cfg = [] } = options;
  const platform = loadPlatform(options.platform, warn);
  const settings = readMpiSettings(platform, cfg, warn);
  const source = hostNamed(options.source, platform);
  const destination = hostNamed(options.destination, platform);
  const lone = new LoneTransfer(platform, settings.network), route = new Route();
  platform.route(source, destination, route);
  const limit = lone.bottleneck(source, destination);
  lone.select(source, destination, sizeBytes + ENVELOPE_BYTES);
  return {
    source: platform.hostName(source),
    destination: platform.hostName(destination),
    bytes: sizeBytes,
    envelopeBytes: ENVELOPE_BYTES,
    links: Array.from(route.links.subarray(0, route.length), (link) => ({
      name: platform.linkName(link),
      bandwidth: platform.linkBandwidth(link),
      latency: platform.linkLatency(link),
      isFatPipe: platform.isFatPipe(link),
    })),
    routeLatency: route.latencySeconds,
    bottleneck: limit === undefined ? null : {
      link: limit.link === undefined ? null : platform.linkName(limit.link),
      weight: limit.weight,
      rate: limit.bytesPerSecond,
    },
    latencyFactor: lone.latencyFactor,
    bandwidthFactor: lone.bandwidthFactor,
    ...timeMessage(platform, settings, { source, destination, sizeBytes }, warn),
  };
}

function hostNamed(name: string, platform: Platform): number {
  const host = platform.findHost(name);
  if (host >= 0) return host;
  throw new InputError(`No host is named "${name}"${platform.suggestHost(name)}`, platform);
}

function timeMessage(platform: Platform, settings: MpiSettings, message: Message, warn: Warn) {
  const kernel = new Kernel(settings.precisionSeconds), source = sendAndReceive(message.sizeBytes);
  const hosts = Int32Array.of(message.source, message.destination);
  const causes = new CriticalPath(kernel, platform, settings.network, hosts);
  const application = new Application({
    machine: new FlowMachine(kernel, platform, settings.network, NO_DEBUG_LOG),
    source,
    hosts,
    protocol: { ...settings.protocol, endsWithBarrier: false },
    collectives: settings.collectives,
    speedOf: () => 0, // Neither rank polls.
    hostName: (host) => platform.hostName(host),
    sanitizer: new Sanitizer({ warn }),
    warn,
    debugLog: NO_DEBUG_LOG,
    watchers: [causes],
  });
  kernel.run();
  const { latency, transfer, overhead } = causes.explain(source).parts;
  return { latency, transfer, overhead, time: Math.max(...application.finishDates) };
}

function sendAndReceive(sizeBytes: number): ActionSource {
  const hasActed = [false, false];
  return {
    rankCount: 2,
    next(rank, action) {
      if (hasActed[rank]) return false;
      action.kind = rank === 0 ? ActionKind.Send : ActionKind.Recv;
      action.source = action.destination = 1 - rank;
      action.sendCount = action.receiveCount = sizeBytes;
      action.sendElementBytes = action.receiveElementBytes = 1;
      return hasActed[rank] = true;
    },
    placeOf: () => ({ file: "--bytes" }),
    close() {},
  };
}
