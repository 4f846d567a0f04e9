/** `prony route` */

import {
  formatSeconds,
  InputError,
  plural,
  rounded,
  scaled,
  shortTime,
  table,
} from "../../base/mod.ts";
import { DEFAULT_BYTES, explainRoute, type RouteResult } from "../../mpi/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";
import { requiredValue, wholeNumber } from "../../base/flags/mod.ts";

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
  run(args, diagnostics) {
    const platform = requiredValue(args, "platform", "PLATFORM"), { operands } = args;
    const bytes = wholeNumber(args, "bytes", 0), [source = "", destination = ""] = operands;
    if (operands.length !== 2) {
      throw new InputError(`Expected two hosts, but found ${operands.length}: name SRC and DST`);
    }
    const options = { platform, source, destination, bytes, cfg: args.values("cfg") };
    const report = explainRoute(options, diagnostics);
    writeStdout(args.has("json") ? `${JSON.stringify(report)}\n` : formatReport(report));
  },
};

function formatReport(report: RouteResult): string {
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

function describeBottleneck({ bottleneck }: RouteResult): string {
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
