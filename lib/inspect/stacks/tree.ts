/** Merges the stacks of many processes into one tree. The result is what `--json` prints. */

import { compressHosts, compressRanks } from "../crashes/host_list.ts";
import { Folder } from "./fold.ts";
import type { ProcessStacks } from "./stacks.ts";

export interface StackNode {
  /** A program at the root, and below it a frame such as `solve at main.c:12` or `MPI_Recv`. */
  readonly frame: string;
  /** Of the processes that have a thread here. */
  readonly count: number;
  /** Such as `0-3,8`. */
  readonly ranks: string;
  /** Such as `n[01-04]`. */
  readonly hosts: string;
  /** Those that have no rank, and all of them if they are few. */
  readonly processes: readonly Pick<ProcessStacks, "host" | "pid" | "rank">[];
  /** What it calls, the fewest processes first. */
  readonly children: readonly StackNode[];
}

export interface StackTree {
  readonly count: number;
  readonly hosts: string;
  readonly programs: readonly StackNode[];
}

/** Up to this many are the odd ones, to which a user will want to attach. */
const MOST_NAMED_PROCESSES = 3;

class Branch {
  readonly members: ProcessStacks[] = [];
  readonly children = new Map<string, Branch>();

  enter(frame: string, process: ProcessStacks): Branch {
    let child = this.children.get(frame);
    if (!child) this.children.set(frame, child = new Branch());
    if (child.members.at(-1) !== process) child.members.push(process);
    return child;
  }
}

export function mergeStacks(processes: readonly ProcessStacks[]): StackTree {
  const root = new Branch(), folder = new Folder();
  const hasSeveralJobs = processes.some(({ job }) => job !== processes[0]!.job);
  const inOrder = processes.toSorted((a, b) => (a.rank ?? -1) - (b.rank ?? -1) || a.pid - b.pid);
  for (const process of inOrder) {
    const { program, job } = process;
    const trunk = root.enter(hasSeveralJobs && job ? `${program}, job ${job}` : program, process);
    for (const path of pathsOf(process, folder)) {
      path.reduce((branch, frame) => branch.enter(frame, process), trunk);
    }
  }
  const hosts = compressHosts(processes.map(({ host }) => host));
  return { count: processes.length, hosts, programs: nodesBelow(root) };
}

function pathsOf({ threads, fault, pid }: ProcessStacks, folder: Folder): string[][] {
  if (fault !== undefined) return [[`(no stack: ${fault})`]];
  return threads.map((thread) => {
    if (thread.sites.length === 0) return ["(no stack: a thread did not answer)"];
    const path = folder.fold(thread);
    return path.length === 0 && thread.id === pid ? ["(in libraries alone)"] : path;
  });
}

function nodesBelow(branch: Branch, parent?: StackNode): StackNode[] {
  return Array.from(branch.children, ([frame, child]) => {
    // Most frames have the very processes of their caller, and listing 10,000 takes time.
    const { count, ranks, hosts, processes } = parent?.count === child.members.length
      ? parent
      : summarise(child.members);
    const node = { frame, count, ranks, hosts, processes, children: [] as StackNode[] };
    node.children = nodesBelow(child, node);
    return node;
  }).sort((a, b) => a.count - b.count);
}

function summarise(members: readonly ProcessStacks[]): Omit<StackNode, "frame" | "children"> {
  const isFew = members.length <= MOST_NAMED_PROCESSES;
  return {
    count: members.length,
    ranks: compressRanks([...new Set(members.flatMap(({ rank }) => rank ?? []))]),
    hosts: compressHosts(members.map(({ host }) => host)),
    processes: members.filter(({ rank }) => isFew || rank === undefined)
      .map(({ host, pid, rank }) => ({ host, pid, rank })),
  };
}
