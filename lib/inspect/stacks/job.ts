/** Takes the stacks on every node of a Slurm job, through one more step of that job. */

import { ownProgram, unlessItFails } from "../../base/io/mod.ts";
import { InputError } from "../../base/mod.ts";
import { callSlurm, SlurmRefusal } from "../slurm.ts";
import { nameSites } from "./names.ts";
import { type ProcessStacks, type Site, sitesOf } from "./stacks.ts";

/** srun keeps the lines of tasks apart only up to a thousand bytes. */
const PIECE = /[^]{1,200}/gu;
const LABELLED_PIECE = /^ *(\d+): stacks (.*)$/gm;
/** Inside a job, these would shape the step like the caller's own. */
const STEP_VARIABLE = /^(SQUEUE_|SRUN_|SLURM_(?!CONF|JWT$|CLUSTERS$))/;
const PATIENCE_SECONDS = 60;

/** A host's share of a job. Its threads give their sites by position. */
interface Share {
  readonly sites: Site[];
  readonly processes: ProcessStacks<number>[];
}

export interface JobStacks {
  readonly processes: ProcessStacks[];
  /** Set if some nodes did not answer. */
  readonly fault: string | undefined;
}

/** `id` is as squeue takes it, so it may name an array or one of its tasks. */
export async function sampleJob(id: string): Promise<JobStacks> {
  if (!/^\d+([_+]\d+)?$/.test(id)) {
    throw new InputError(`Cannot read "${id}" as a job id: "squeue --me" lists yours`);
  }
  const words = ["--noheader", "--states=RUNNING", `--user=${Deno.uid()}`, `--jobs=${id}`];
  const { stdout } = await callSlurm("squeue", [...words, "--format=%A %D %N"], {
    without: STEP_VARIABLE,
  });
  const rows = [...stdout.matchAll(/^(\d+) (\d+) (\S+)$/gm)];
  if (rows.length === 0) {
    throw new InputError(`No job ${id} of yours is running: "squeue --me" lists yours`);
  }
  const parts = await Promise.all(
    rows.map(([, job, count, nodes]) => sampleNodes(job!, Number(count), nodes!)),
  );
  // Several of Slurm's nodes may be one host.
  const processes = [
    ...new Map(parts.flatMap((part) => part.processes).map((it) => [`${it.host} ${it.pid}`, it]))
      .values(),
  ];
  // Compute nodes often lack addr2line.
  await nameSites(processes);
  return { processes, fault: parts.flatMap(({ fault }) => fault ?? []).join("\n") || undefined };
}

async function sampleNodes(job: string, nodeCount: number, nodes: string): Promise<JobStacks> {
  const { stdout, words } = await callSlurm("srun", [
    ...[`--jobid=${job}`, "--overlap", `--nodes=${nodeCount}`, `--ntasks=${nodeCount}`],
    ...["--ntasks-per-node=1", "--cpus-per-task=1", "--cpu-bind=none", "--gres=none", "--mpi=none"],
    ...["--job-name=prony-stack", "--export=ALL", "--chdir=/", "--label", "--kill-on-bad-exit=0"],
    `--wait=${PATIENCE_SECONDS}`,
    `--immediate=${PATIENCE_SECONDS}`,
    ...[...ownProgram(), "stack", "--share-of", job],
  ], { without: STEP_VARIABLE }).catch((error) => {
    if (error instanceof SlurmRefusal && error.stdout !== "") return error;
    throw error;
  });
  const byTask = Map.groupBy(stdout.matchAll(LABELLED_PIECE), ([, task]) => task);
  const shares = Array.from(byTask.values(), (pieces) => pieces.map((piece) => piece[2]).join(""))
    .flatMap((text) => unlessItFails(() => [decodeShare(text)]) ?? []);
  const silentCount = nodeCount - shares.length;
  const fault = `No stacks came from ${silentCount} of the nodes ${nodes} of job ${job}:\n${words}`;
  return { processes: shares.flat(), fault: silentCount > 0 ? fault.trimEnd() : undefined };
}

/** What each task of the step prints. */
export function encodeShare(processes: readonly ProcessStacks[]): string {
  const sites = [...sitesOf(processes)], positions = new Map(sites.map((site, at) => [site, at]));
  const share: Share = { sites, processes: withSites(processes, (site) => positions.get(site)!) };
  return JSON.stringify(share).replace(PIECE, "stacks $&\n");
}

function decodeShare(text: string): ProcessStacks[] {
  const { sites, processes }: Share = JSON.parse(text);
  return withSites(processes, (position) => sites[position]!);
}

function withSites<From, To>(
  processes: readonly ProcessStacks<From>[],
  convert: (site: From) => To,
): ProcessStacks<To>[] {
  return processes.map((process) => ({
    ...process,
    threads: process.threads.map((thread) => ({ ...thread, sites: thread.sites.map(convert) })),
  }));
}
