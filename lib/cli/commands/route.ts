/** `prony route` */

import { InputError } from "../../base/errors.ts";
import { formatSeconds, plural, table } from "../../base/text/wording.ts";
import { describeMessage, type MessageReport } from "../../mpi/explain/one_message.ts";
import { readSettings } from "../../mpi/settings.ts";
import { loadPlatform } from "../../platform/load.ts";
import type { Platform } from "../../platform/platform.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { rounded, scaled, shortTime } from "../../base/text/quantities.ts";
import { requiredValue, wholeNumber } from "../options/values.ts";

const DEFAULT_BYTES = 1_000_000;

export const command: Command = {
  usage: "-p PLATFORM [OPTIONS] SRC DST",
  description: "Shows the links, the bottleneck, the factors and the time of one MPI message " +
    "from host SRC to host DST, with nothing else on the network. It is the time of a replay.",
  example: "prony route -p cluster.xml n0 n9 --bytes 65536",
  simulates: false,
  options: [
    { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
    { name: "bytes", value: "N", help: `the size of the message (default: ${DEFAULT_BYTES})` },
    { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
    { name: "json", help: "print the same as JSON, in seconds and bytes per second" },
  ],
  run(args, { warn }) {
    const file = requiredValue(args, "platform", "PLATFORM"), { operands } = args;
    const sizeBytes = wholeNumber(args, "bytes", 0) ?? DEFAULT_BYTES;
    if (operands.length !== 2) {
      throw new InputError(`Expected two hosts, but found ${operands.length}: name SRC and DST`);
    }
    const platform = loadPlatform(file, warn);
    const settings = readSettings(platform, args.values("cfg"), warn);
    const source = hostNamed(operands[0]!, platform);
    const destination = hostNamed(operands[1]!, platform);
    const report = describeMessage(platform, settings, { source, destination, sizeBytes }, warn);
    writeStdout(args.has("json") ? `${JSON.stringify(report)}\n` : formatReport(report));
  },
};

function hostNamed(name: string, platform: Platform): number {
  const host = platform.findHost(name);
  if (host >= 0) return host;
  throw new InputError(`No host is named "${name}"${platform.suggestHost(name)}`, platform);
}

function formatReport(report: MessageReport): string {
  const { links, bottleneck, latencyFactor, bandwidthFactor, bytes, envelopeBytes } = report;
  const rows = [
    ["bottleneck", describeBottleneck(report)],
    [
      "latency",
      `${shortTime(report.latency)} = ${shortTime(report.routeLatency)} ` +
      `x latency factor ${rounded(latencyFactor, 6)}`,
    ],
  ];
  if (bottleneck) {
    rows.push([
      "transfer",
      `${shortTime(report.transfer)} = (${bytes} B + ${envelopeBytes} B of envelope) / ` +
      `(${scaled(bottleneck.rate, "B/s")} x bandwidth factor ${rounded(bandwidthFactor, 6)})`,
    ]);
  }
  if (report.overhead > 0) {
    rows.push(["overhead", `${shortTime(report.overhead)} in the send and the receive`]);
  }
  rows.push(["time", `${formatSeconds(report.time)} (${shortTime(report.time)})`]);
  const hops = links.map(({ name, bandwidth, latency, isFatPipe }) => [
    name,
    scaled(bandwidth, "B/s"),
    shortTime(latency),
    isFatPipe ? "fat pipe" : "shared",
  ]);
  return `${report.source} to ${report.destination}, ${bytes} B over ` +
    `${plural(links.length, "link")}\n${table(hops)}${table(rows, "")}`;
}

function describeBottleneck({ bottleneck }: MessageReport): string {
  if (bottleneck === null) return "none, so the size does not matter";
  const { link, weight } = bottleneck, rate = scaled(bottleneck.rate, "B/s");
  if (link === null) return `the TCP window, ${rate} = network/TCP-gamma / twice the latency`;
  if (weight === 1) return `${link}, ${rate}`;
  const crossings = Math.floor(weight);
  const reasons = [
    ...crossings > 1 ? [`the message crosses it ${crossings} times`] : [],
    ...weight > crossings ? [`acknowledgements cross it${crossings > 0 ? " too" : ""}`] : [],
  ];
  return `${link}, ${rate} = its bandwidth / ${rounded(weight)}, as ${reasons.join(" and ")}`;
}
