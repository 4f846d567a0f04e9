/** From a launcher or a benchmark's output to a platform. */

import { dirname, resolve } from "@std/path";
import {
  checkOptions,
  countFrom,
  INPUT,
  InputError,
  type OptionTypes,
  PATH,
  SurroundingsError,
  TEXT,
} from "../base/mod.ts";
import { ownProgram, readInputText, refuseOverwriting, writeWholeFile } from "../base/io/mod.ts";
import type { Diagnostics } from "../diagnostics/mod.ts";
import { MAX_HOSTS } from "../platform/mod.ts";
import type { CalibrateOptions, CalibrateResult } from "./api.ts";
import { readFabric } from "./fabric.ts";
import { fitNetwork, secondsOf } from "./fit.ts";
import { type Facts, type Measurements, readMeasurements } from "./measurements.ts";
import { refuseDisturbed, worstErrorOf } from "./noise.ts";
import { platformText } from "./platform_text.ts";

export const CALIBRATE_TYPES: OptionTypes<CalibrateOptions> = {
  output: { ...PATH, isRequired: true },
  launcher: TEXT,
  mpi: PATH,
  from: INPUT,
  hosts: countFrom(1),
  topology: INPUT,
  oversubscription: countFrom(1),
  cores: countFrom(1),
};

export async function calibrate(
  options: CalibrateOptions,
  diagnostics: Pick<Diagnostics, "warn" | "claimOutput">,
): Promise<CalibrateResult> {
  checkOptions(options, CALIBRATE_TYPES);
  checkChoices(options);
  const { launcher, from, topology, oversubscription = 1 } = options, { warn } = diagnostics;
  // All that can be refused is, before the launcher waits for its nodes.
  const output = diagnostics.claimOutput(options.output);
  const fabric = options.hosts ?? readFabric(topology!, oversubscription, warn);
  refuseOverwriting(
    [from, ...typeof fabric === "number" ? [] : fabric.files],
    [output],
    "--output",
  );
  const place = { file: from ?? "--launcher" };
  const text = from === undefined
    ? await launch(launcher!, options.mpi)
    : readInputText(from, "benchmark's output");
  const measurements = readMeasurements(text, place.file), { timings, facts } = measurements;
  refuseDisturbed(measurements, place);
  const fit = fitNetwork(measurements, place), source = describe(measurements);
  const coreCount = options.cores ?? Math.max(1, Math.floor(facts.cpuCount ?? 1));
  const sizes = timings.map(({ sizeBytes, seconds }) => (
    { bytes: sizeBytes, measured: seconds, fitted: secondsOf(fit, sizeBytes) }
  ));
  const worstError = worstErrorOf(sizes, place), doubt = doubtOf(facts);
  writeWholeFile(output, "platform", [
    platformText({ source, doubt, fit, facts, coreCount, fabric }),
  ]);
  if (doubt !== undefined) warn(doubt);
  return {
    output,
    source,
    hosts: typeof fabric === "number" ? fabric : fabric.leafOf.size,
    cores: coreCount,
    latency: secondsOf(fit, 0),
    bandwidth: fit.bytesPerSecond,
    eagerBelowBytes: fit.eagerBelowBytes,
    sizes,
    worstError,
  };
}

function checkChoices(options: CalibrateOptions): void {
  const { launcher, mpi, from, hosts, topology, oversubscription } = options;
  const refuse = (isWrong: boolean, fix: string) => {
    if (isWrong) throw new InputError(fix);
  };
  refuse(
    (launcher === undefined) === (from === undefined) || launcher?.trim() === "",
    "Give either --launcher, such as 'srun -N 2 -n 2', or --from with a benchmark's output",
  );
  refuse(
    (hosts === undefined) === (topology === undefined),
    "Give either --hosts with the number of nodes, or --topology with Slurm's topology.conf",
  );
  refuse(hosts! > MAX_HOSTS, `--hosts takes ${MAX_HOSTS} at most`);
  refuse(mpi !== undefined && from !== undefined, "--mpi has no use with --from: remove it");
  refuse(
    oversubscription !== undefined && topology === undefined,
    "--oversubscription is that of the switches of --topology: add that, or remove it",
  );
}

/** Starts this same prony as the ranks, and gives what they print. */
async function launch(launcher: string, library: string | undefined): Promise<string> {
  const named = library?.includes("/") ? resolve(library) : library;
  const ranks = [...ownProgram(), "calibrate", "--ping-pong", ...named ? [`--mpi=${named}`] : []];
  // The ranks look for MPI beside the `mpiexec` of their PATH, which must be the launcher's.
  const program = launcher.trim().split(/\s/)[0]!, path = Deno.env.get("PATH") ?? "";
  const isPath = program.includes("/") && !program.includes("=");
  const { success, code, stdout } = await new Deno.Command("/bin/sh", {
    args: ["-c", `${launcher.trim()} "$@"`, "sh", ...ranks],
    env: { PATH: isPath ? `${resolve(dirname(program))}:${path}` : path },
    stdin: "null",
    stderr: "inherit",
  }).output();
  const text = new TextDecoder().decode(stdout);
  if (success) return text;
  throw new SurroundingsError(
    `${text}The launcher ended with status ${code}. It must start 2 ranks, ` +
      `on nodes that can run ${ranks[0]}`,
  );
}

function describe({ benchmark, facts: { library, firstHost, secondHost } }: Measurements): string {
  if (library === undefined) return benchmark;
  if (firstHost === undefined || secondHost === undefined) return `${benchmark}, under ${library}`;
  const where = firstHost === secondHost
    ? `within ${firstHost}`
    : `from ${firstHost} to ${secondHost}`;
  return `${benchmark} ${where}, under ${library}`;
}

function doubtOf({ firstHost, secondHost }: Facts): string | undefined {
  if (firstHost === undefined || firstHost !== secondHost) return undefined;
  return `Both ranks ran on ${firstHost}, so the platform's network is as fast as that host's ` +
    "memory: to measure a cluster's, start the ranks on two nodes";
}
