/** One message on an otherwise idle platform, timed by the very engine that replays traces. */

import { NO_DEBUG_LOG } from "../../base/debug_log.ts";
import type { Warn } from "../../base/errors.ts";
import { FlowMachine } from "../../models/flow/flow_machine.ts";
import { Kernel } from "../../kernel/kernel.ts";
import { LoneTransfer } from "../../models/flow/lone_transfer.ts";
import type { Platform } from "../../platform/platform.ts";
import { Route } from "../../platform/route.ts";
import { Sanitizer } from "../../sanitizer/sanitizer.ts";
import { ActionKind, type ActionSource } from "../action.ts";
import { Application } from "../engine/application.ts";
import { ENVELOPE_BYTES } from "../engine/point_to_point.ts";
import type { Settings } from "../settings.ts";
import { CriticalPath } from "./critical_path.ts";

export interface Message {
  readonly source: number;
  readonly destination: number;
  readonly sizeBytes: number;
}

/** What `prony route --json` prints. Times are in seconds, and rates in bytes per second. */
export type MessageReport = ReturnType<typeof describeMessage>;

export function describeMessage(
  platform: Platform,
  settings: Settings,
  message: Message,
  warn: Warn,
) {
  const { source, destination, sizeBytes } = message;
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
    ...timeMessage(platform, settings, message, warn),
  };
}

function timeMessage(platform: Platform, settings: Settings, message: Message, warn: Warn) {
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
    causes,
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
