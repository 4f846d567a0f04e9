/** Times collectives in a live program under SimGrid, which runs some that its replay crashes on. */

import type { CollectiveName } from "../../lib/models/settings/keys.ts";
import { assertEquals } from "@std/assert";
import { fromFileUrl } from "@std/path";
import { replay } from "../../lib/mod.ts";
import { run } from "../support/process.ts";
import type { TemporaryFolder } from "../support/prony.ts";
import { worstDifference } from "./comparison.ts";
import { traceText } from "./random_trace.ts";

export interface Call {
  readonly name: CollectiveName;
  /** Elements in the message, or in every block. */
  readonly count: number;
  readonly elementBytes: 1 | 8;
  readonly root: number;
}

export const PLATFORM = `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-1023" speed="1Gf" bw="10Gbps" lat="5us"
    loopback_bw="40Gbps" loopback_lat="1us"/>
</platform>`;

function traceLine({ name, count, elementBytes, root }: Call, rankCount: number): string {
  const type = elementBytes === 1 ? 2 : 0, counts = Array(rankCount).fill(count).join(" ");
  const blocks = `${count * rankCount} ${counts}`;
  return {
    allgather: `allgather ${count} ${count} ${type} ${type}`,
    allgatherv: `allgatherv ${count} ${counts} ${type} ${type}`,
    allreduce: `allreduce ${count} 0 ${type}`,
    alltoall: `alltoall ${count} ${count} ${type} ${type}`,
    alltoallv: `alltoallv ${blocks} ${blocks} ${type} ${type}`,
    barrier: "barrier",
    bcast: `bcast ${count} ${root} ${type}`,
    gather: `gather ${count} ${count} ${root} ${type} ${type}`,
    reduce: `reduce ${count} 0 ${root} ${type}`,
    reduce_scatter: `reducescatter ${counts} 0 ${type}`,
    scatter: `scatter ${count} ${count} ${root} ${type} ${type}`,
  }[name];
}

/** Builds one of the C programs beside this file in the folder. */
export async function buildProgram(folder: TemporaryFolder, name = "collectives"): Promise<string> {
  const source = fromFileUrl(new URL(`${name}.c`, import.meta.url));
  const program = folder.write(name, "");
  const { status, stderr } = await run(["smpicc", "-o", program, source, "-lm"]);
  assertEquals(status, 0, stderr);
  return program;
}

/** Runs a command under SimGrid. Gives the numbers of each line it prints, and options for a replay. */
export async function runLive(
  folder: TemporaryFolder,
  command: readonly string[],
  hosts: readonly number[],
  settings: readonly string[],
) {
  // At the default precision, two messages one byte apart may or may not end together.
  const cfg = [...settings, "surf/precision:1e-12"];
  const platform = folder.write("platform.xml", PLATFORM);
  const hostfile = folder.write("hosts", hosts.map((host) => `n${host}\n`).join(""));
  const { status, stdout, stderr } = await run([
    ...["smpirun", "-quiet", "-no-privatize", "-platform", platform, "-hostfile", hostfile],
    ...[...cfg, "network/optim:Full", "smpi/simulate-computation:no", "smpi/wtime:0"]
      .map((key) => `--cfg=${key}`),
    ...command,
  ]);
  assertEquals(status, 0, `SimGrid fails with ${cfg} on hosts ${hosts}: ${stderr.slice(-2000)}`);
  const rows = stdout.trim().split("\n").map((line) => line.split(" ").map(Number));
  return { rows, platform, hostfile, cfg };
}

/** Describes each call that some rank leaves at another date than in SimGrid. */
export async function disagreements(
  folder: TemporaryFolder,
  program: string,
  hosts: readonly number[],
  settings: readonly string[],
  calls: readonly Call[],
): Promise<string[]> {
  const words = calls.flatMap(({ name, count, elementBytes, root }) =>
    [name, count, elementBytes, root].map(String)
  );
  const { rows, platform, hostfile, cfg } = await runLive(
    folder,
    [program, ...words],
    hosts,
    settings,
  );
  assertEquals(rows.length, calls.length * hosts.length, `SimGrid stops early with ${cfg}`);
  const theirs = calls.map(() => hosts.map(() => ({ finish: NaN })));
  for (const [index, rank, seconds] of rows) theirs[index!]![rank!]!.finish = seconds!;
  return calls.flatMap((call, index) => {
    const phase = hosts.map(() => [traceLine(call, hosts.length)]);
    const trace = folder.write("trace", traceText([phase], hosts.length));
    const ours = replay({ platform, hostfile, trace, cfg, onWarning() {} }).ranks;
    const detail = worstDifference(ours, theirs[index]!);
    return detail ? `${settings}, hosts ${hosts}, ${JSON.stringify(call)}: ${detail}` : [];
  });
}
