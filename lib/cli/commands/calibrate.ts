/** `prony calibrate` */

import {
  inertText,
  InputError,
  labelledLines,
  percent,
  plural,
  scaled,
  shortTime,
  table,
} from "../../base/mod.ts";
import { readFlags, requiredValue } from "../../base/flags/mod.ts";
import {
  calibrate,
  CALIBRATE_TYPES,
  type CalibrateResult,
  formatMeasurements,
  runPingPong,
} from "../../calibration/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

export const command: Command = {
  usage: "(--launcher COMMAND | --from FILE) (--hosts N | --topology FILE) -o PLATFORM",
  description: "Times a ping-pong between two nodes with your site's MPI, fits a model to it, " +
    "and writes a platform on which a replay needs no other setting. It needs no compiler.",
  example: "prony calibrate --launcher 'srun -N 2 -n 2' --hosts 512 -o site.xml",
  simulates: false,
  options: [
    { name: "output", short: "o", value: "PLATFORM", output: {}, help: "the platform to write" },
    {
      name: "launcher",
      value: "COMMAND",
      help: "starts ranks on two nodes, like 'srun -N 2 -n 2'",
    },
    { name: "mpi", value: "LIBRARY", help: "the ranks' libmpi.so (default: that of mpiexec)" },
    { name: "from", value: "FILE", help: "read the output of osu_latency, IMB or --ping-pong" },
    { name: "hosts", value: "N", help: "how many hosts the platform has, on one switch" },
    { name: "topology", value: "FILE", help: "take nodes and switches from Slurm's topology.conf" },
    { name: "oversubscription", value: "N", help: "a leaf's uplink is N to 1 (default: 1)" },
    { name: "cores", value: "N", help: "of each host (default: the measured node's CPUs, or 1)" },
    { name: "ping-pong", help: "be one of the ranks, and print the times for --from" },
    { name: "json", help: "print the fit as JSON, in seconds and bytes" },
  ],
  async run(args, diagnostics) {
    const [operand] = args.operands, { mpi, ...others } = readFlags(args, CALIBRATE_TYPES);
    if (operand !== undefined) {
      throw new InputError(`Unexpected "${operand}": put the whole launcher in quotes`);
    }
    if (args.has("ping-pong")) {
      if (Object.keys(others).length > 0 || args.has("json")) {
        throw new InputError("--ping-pong takes only --mpi: save what it prints, for --from");
      }
      const measurements = runPingPong(mpi);
      return measurements && writeStdout(formatMeasurements(measurements));
    }
    const output = requiredValue(args, "output", "PLATFORM");
    const result = await calibrate({ ...others, mpi, output }, diagnostics);
    if (output === "/dev/stdout") return;
    writeStdout(args.has("json") ? `${JSON.stringify(result)}\n` : formatResult(result));
  },
};

function formatResult(result: CalibrateResult): string {
  const rows = result.sizes.map(({ bytes, measured, fitted }) => {
    const error = percent(Math.abs(fitted / measured - 1));
    const sign = error === percent(0) ? " " : fitted < measured ? "-" : "+";
    return [`${bytes}`, shortTime(measured), shortTime(fitted), sign + error];
  });
  return table([["bytes", "measured", "fitted", "error"], ...rows], "") + "\n" + labelledLines([
    ["measured", inertText(result.source)],
    ["latency", shortTime(result.latency)],
    ["bandwidth", scaled(result.bandwidth, "B/s")],
    ["eager below", `${result.eagerBelowBytes} B`],
    ["worst error", percent(result.worstError)],
    [
      "platform",
      `${result.output}, ${plural(result.hosts, "host")} of ${plural(result.cores, "core")}`,
    ],
  ], 13);
}
