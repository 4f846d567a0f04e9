/** Takes the stacks of live processes on this host, native programs and simulations alike. */

import { InputError } from "../../base/mod.ts";
import { parsePronyFrame } from "../crashes/frame.ts";
import { askProgram, listPrograms, type LiveProgram } from "../programs.ts";
import { listRuns, type LiveRun } from "../runs.ts";
import { sampleStack } from "../stack.ts";
import { nameSites } from "./names.ts";
import { StackFileReader } from "./stack_file.ts";
import { type ProcessStacks, rankIn, type Site } from "./stacks.ts";

/** Those of every run of this user's, or only of that Slurm job. */
export function sampleHost(job?: string): Promise<ProcessStacks[]> {
  const isWanted = (itsJob: string | undefined) => job === undefined || itsJob === job;
  return sampleProcesses(
    listPrograms().filter(({ slurmJob }) => isWanted(slurmJob)),
    listRuns().filter(({ facts }) => isWanted(facts.get("job"))),
  );
}

/** All are asked at once, so that their stacks show one moment. */
export async function sampleProcesses(
  programs: readonly LiveProgram[],
  runs: readonly LiveRun[] = [],
): Promise<ProcessStacks[]> {
  const reader = new StackFileReader();
  const processes = await Promise.all([
    ...programs.map((program) => sampleProgram(program, reader)),
    ...runs.map(sampleRun),
  ]);
  await nameSites(processes, programs.map(({ pid }) => pid));
  return processes;
}

async function sampleProgram(
  program: LiveProgram,
  reader: StackFileReader,
): Promise<ProcessStacks> {
  const { host, pid, rank, slurmJob: job, name } = program;
  const without = (fault: string) => ({
    host,
    pid,
    rank: rankIn(rank),
    job,
    program: name,
    threads: [],
    fault,
  });
  const answer = await askProgram(program, "stacks");
  if ("fault" in answer) return without(answer.fault);
  // Its answer is a file in memory, which `ulimit -f` bounds like any other.
  if (!answer.text.endsWith("\nend\n")) return without("it had no room for its answer");
  return reader.read(answer.text, `${pid}`);
}

async function sampleRun({ host, pid, facts }: LiveRun): Promise<ProcessStacks> {
  const program = `prony ${facts.get("command")}`;
  const process = { host, pid, rank: rankIn(facts.get("rank")), job: facts.get("job"), program };
  try {
    const { frames } = await sampleStack(pid);
    if (frames === undefined) return { ...process, threads: [], fault: "it did not answer" };
    const sites = Array.from(frames.matchAll(/#\d+ (.*)/g), ([, line]) => scriptSite(line!)).flat();
    // One that waits for a timer, as at its brake, is in no function of the script's.
    if (sites.length === 0) sites.push({ calls: [{ name: "(waiting)" }] });
    return {
      ...process,
      threads: [{ id: pid, name: program, state: "running", isWhole: true, sites }],
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...process, threads: [], fault: "it has ended" };
  }
}

/** The runtime's own frames are left out. */
function scriptSite(line: string): Site[] {
  const { kind, name = "", place } = parsePronyFrame(line);
  return kind === "script" ? [{ calls: [{ name, place }] }] : [];
}
