/** Writes a fitted network as a SimGrid platform, with comments on where each number comes from. */

import { inertText, rounded } from "../base/mod.ts";
import { ENVELOPE_BYTES } from "../core/mod.ts";
import type { NetworkFit, Segment } from "./fit.ts";
import type { Facts } from "./measurements.ts";
import type { Fabric } from "./fabric.ts";

/** Any would do, since a recording holds seconds and `smpi/host-speed` is the same. */
const SPEED = "1Gf";
/** Of a cable between two switches. A ping-pong cannot tell it, and InfiniBand's is about this. */
const HOP_SECONDS = 1e-7;
/** SimGrid's default for a host's link to itself. */
const LOCAL_BYTES_PER_SECOND = 1e10;
/** A line of a comment, which ends neither within a word nor just before the closing mark. */
const COMMENT_LINE = /\S.{0,86}(?= (?!-->)|$)|\S+/g;

export interface PlatformPlan {
  /** What was measured, in words. */
  readonly source: string;
  /** Why the measurements may not be the site's, as a sentence. */
  readonly doubt: string | undefined;
  readonly fit: NetworkFit;
  readonly facts: Facts;
  readonly coreCount: number;
  /** Or how many hosts share one switch. */
  readonly fabric: Fabric | number;
}

/** A link's latency and bandwidth, before the factors of a message's size. */
interface Way {
  readonly seconds: number;
  readonly bytesPerSecond: number;
}

interface LocalWay extends Way {
  /** Where its numbers come from, for a comment. */
  readonly origin: string;
}

export function platformText(plan: PlatformPlan): string {
  const { source, fit, facts, fabric } = plan, remote = remoteWayOf(fit);
  const local = localWayOf(fit, facts);
  const lines = [
    '<?xml version="1.0"?>',
    '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
    ...comment(`Written by prony calibrate, from ${source}.`),
    ...plan.doubt ? comment(`Warning: ${plan.doubt}.`) : [],
    '<platform version="4.1">',
    ...indented(["<config>", ...indented(settingsOf(plan, remote, local)), "</config>"]),
    ...indented(comment(
      "A message crosses the links of two hosts, so each has half the latency. " +
        "Ranks take the hosts in turn, unless a hostfile places them.",
    )),
    ...indented(
      typeof fabric === "number"
        ? [...comment(local.origin), clusterOf(plan, fabric, remote, local)]
        : zoneOf(plan, fabric, remote),
    ),
    "</platform>",
  ];
  return `${lines.join("\n")}\n`;
}

function isEager({ aboveBytes }: Segment, fit: NetworkFit): boolean {
  return Math.max(0, aboveBytes + 1 - ENVELOPE_BYTES) < fit.eagerBelowBytes;
}

/** The part of a segment's fixed time that the network takes. */
function latencyOf(segment: Segment, fit: NetworkFit): number {
  const busySeconds = isEager(segment, fit) ? fit.sendSeconds + fit.receiveSeconds : 0;
  return Math.max(0, segment.seconds - busySeconds);
}

/** As `BYTES:SECONDS:SECONDS_PER_BYTE`, where sizes have no envelope. */
function isendRowOf(segment: Segment, fit: NetworkFit): string {
  const { aboveBytes, seconds, secondsPerByte, exchangeShare } = segment;
  const fixedSeconds = exchangeShare * (seconds + ENVELOPE_BYTES * secondsPerByte) +
    (isEager(segment, fit) ? fit.sendSeconds : 0);
  const boundary = Math.max(0, aboveBytes - ENVELOPE_BYTES);
  return `${boundary}:${number(fixedSeconds)}:${number(exchangeShare * secondsPerByte)}`;
}

function remoteWayOf(fit: NetworkFit): Way {
  // The factors need a latency to multiply.
  const seconds = Math.max(1e-9, latencyOf(fit.segments[0]!, fit));
  return { seconds, bytesPerSecond: fit.bytesPerSecond };
}

function localWayOf(fit: NetworkFit, facts: Facts): LocalWay {
  const { firstHost, secondHost, localSeconds, localBytesPerSecond } = facts;
  const role = "The loopback is the way between two ranks of one host.";
  if (firstHost !== undefined && firstHost === secondHost) {
    return { ...remoteWayOf(fit), origin: `${role} The ping-pong took it.` };
  }
  if (localSeconds === undefined || !localBytesPerSecond) {
    const origin = `${role} It is a guess: to measure it, start two ranks on each node.`;
    const bytesPerSecond = Math.max(LOCAL_BYTES_PER_SECOND, fit.bytesPerSecond);
    return { seconds: 0, bytesPerSecond, origin };
  }
  // The overheads and the factors apply within a host too.
  return {
    seconds: Math.max(0, localSeconds - fit.sendSeconds - fit.receiveSeconds),
    bytesPerSecond: localBytesPerSecond / bandwidthFactorOf(fit.segments.at(-1)!, fit),
    origin: `${role} It was measured for an empty and a large message.`,
  };
}

function bandwidthFactorOf({ secondsPerByte }: Segment, fit: NetworkFit): number {
  return 1 / secondsPerByte / fit.bytesPerSecond;
}

function settingsOf({ fit, facts, fabric }: PlatformPlan, remote: Way, local: LocalWay): string[] {
  const factors = (factorOf: (segment: Segment) => number) =>
    fit.segments.map((it) => `${it.aboveBytes}:${number(factorOf(it))}`).join(";");
  const props = (why: string, values: Record<string, string | number>) => [
    ...comment(why),
    ...Object.entries(values).map(([id, value]) => tag("prop", { id, value })),
  ];
  const { sendSeconds, receiveSeconds, eagerBelowBytes } = fit, { library } = facts;
  return [
    ...props(
      "The fit, as BYTES:FACTOR for the messages above each size, with their envelope of " +
        `${ENVELOPE_BYTES} bytes. The factors multiply a route's latency and its bandwidth.`,
      {
        "smpi/lat-factor": factors((segment) => latencyOf(segment, fit) / remote.seconds),
        "smpi/bw-factor": factors((segment) => bandwidthFactorOf(segment, fit)),
      },
    ),
    ...props(
      "A recording replays as fast as it computed on a host of this speed, and twice as fast on " +
        "one of twice this speed.",
      { "smpi/host-speed": SPEED },
    ),
    ...props("The measured times already hold what these would add for TCP.", {
      "network/TCP-gamma": 0,
      "network/crosstraffic": 0,
      "network/weight-S": 0,
    }),
    ...props(
      "A smaller message leaves at once, and its sender goes on. " +
        (facts.eagerBelowBytes === undefined
          ? "The size is a guess from the times: write your MPI's eager limit if you know it."
          : "The size was measured."),
      {
        "smpi/async-small-thresh": eagerBelowBytes,
        "smpi/send-is-detached-thresh": eagerBelowBytes,
      },
    ),
    ...facts.sendSeconds === undefined ? [] : props(
      "The seconds of such a message's time that its sender and its receiver spend in MPI. A " +
        "non-blocking send of any size also pays for what an exchange takes beyond one message.",
      {
        "smpi/os": `0:${number(sendSeconds)}:0`,
        "smpi/or": `0:${number(receiveSeconds)}:0`,
        "smpi/ois": fit.segments.map((segment) => isendRowOf(segment, fit)).join(";"),
      },
    ),
    ...props("A poll was not measured. It is taken to last as long as an empty message.", {
      "smpi/test": number(fit.segments[0]!.seconds),
      "smpi/iprobe": number(fit.segments[0]!.seconds),
    }),
    ...props(
      library === undefined
        ? 'The algorithms of collectives. The MPI is not known: write "mpich" for one of that family.'
        : "The algorithms of collectives are those of the measured MPI's family.",
      { "smpi/coll-selector": /MPICH|MVAPICH|Intel/.test(library ?? "") ? "mpich" : "ompi" },
    ),
    ...typeof fabric === "number" ? [] : props(local.origin, {
      "network/loopback-lat": number(local.seconds),
      "network/loopback-bw": number(local.bytesPerSecond),
    }),
  ];
}

function clusterOf(
  { coreCount }: PlatformPlan,
  hostCount: number,
  remote: Way,
  local: Way,
): string {
  return tag("cluster", {
    ...{ id: "site", prefix: "node-", suffix: "", radical: `0-${hostCount - 1}` },
    ...{ speed: SPEED, core: coreCount },
    ...{ bw: rate(remote.bytesPerSecond), lat: time(remote.seconds / 2) },
    ...{ loopback_bw: rate(local.bytesPerSecond), loopback_lat: time(local.seconds) },
  });
}

function zoneOf({ coreCount }: PlatformPlan, fabric: Fabric, remote: Way): string[] {
  const cables = [
    ...Array.from(fabric.leafOf, ([lower, upper]) => (
      { id: lower, lower, upper, width: 1, seconds: remote.seconds / 2 }
    )),
    ...fabric.uplinks.map((it) => ({ ...it, id: `${it.lower}/${it.upper}`, seconds: HOP_SECONDS })),
  ];
  const members = [
    ...fabric.leafOf.keys().map((id) => tag("host", { id, speed: SPEED, core: coreCount })),
    ...fabric.switches.map((id) => tag("router", { id })),
    ...cables.map(({ id, width, seconds }) =>
      tag("link", {
        ...{ id, bandwidth: rate(width * remote.bytesPerSecond), latency: time(seconds) },
        sharing_policy: "SPLITDUPLEX",
      })
    ),
    ...cables.map(({ id, lower, upper }) =>
      tag("route", { src: lower, dst: upper }, tag("link_ctn", { id, direction: "UP" }))
    ),
  ];
  return [
    ...comment(
      "The nodes and switches of topology.conf. The cables between switches were not measured. " +
        `Each adds ${time(HOP_SECONDS)}, and carries all the nodes below it at 1/` +
        `${fabric.oversubscription} of their rate. It stands for every parallel way up.`,
    ),
    '<zone id="site" routing="DijkstraCache">',
    ...indented(members),
    "</zone>",
  ];
}

const number = (value: number) => `${rounded(value, 6)}`;
const rate = (bytesPerSecond: number) => `${number(bytesPerSecond / 1e9)}GBps`;
const time = (seconds: number) => `${number(seconds * 1e6)}us`;
const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`);

function tag(name: string, attributes: Record<string, string | number>, content?: string): string {
  const escaped = (value: string | number) =>
    inertText(`${value}`).replace(/[&<>"]/g, (it) => `&#${it.charCodeAt(0)};`);
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  return `<${name}${pairs.join("")}${content === undefined ? "/>" : `>${content}</${name}>`}`;
}

/** XML allows no `--` inside one. */
function comment(text: string): string[] {
  const words = `<!-- ${inertText(text).replace(/-(?=-)/g, "- ")} -->`;
  return words.match(COMMENT_LINE)!.map((line, at) => at === 0 ? line : `     ${line}`);
}
