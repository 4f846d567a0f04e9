/** The merged stacks of `prony stack` and the groups of `prony crashes`, as a report's trees. */

import { plural } from "../base/mod.ts";
import {
  compressHosts,
  compressRanks,
  type CrashGroup,
  type CrashGroups,
  type StackNode,
  type StackTree,
} from "../inspect/mod.ts";
import type { Tree, TreeNode } from "./model.ts";
import { pageOf, writePage } from "./report.ts";

const FLAG = "--html";
const MOST_NAMED = 10;

/** `fault` says why some processes are missing, if they are. */
export function writeStackPage(stacks: StackTree, path: string, fault?: string): void {
  writePage(pageOf({ trees: [treeOfStacks(stacks, fault)] }), path, [], FLAG);
}

/** `inputs` are the paths that were searched. */
export function writeCrashPage(
  crashes: CrashGroups,
  path: string,
  inputs: readonly string[],
): void {
  const { groups, stacks } = crashes;
  const trees = [
    ...stacks ? [treeOfStacks(stacks)] : [],
    ...stacks && groups.length === 0 ? [] : [treeOfCrashes(crashes)],
  ];
  writePage(pageOf({ trees }), path, [...inputs, ...groups.flatMap(({ files }) => files)], FLAG);
}

function treeOfStacks({ count, hosts, programs }: StackTree, fault?: string): Tree {
  return {
    kind: "Stacks",
    name: `Stacks of ${plural(count, "process", "processes")} on ${hosts}`,
    isPartial: fault !== undefined,
    notes: fault === undefined ? [] : [fault],
    roots: programs.map(nodeOfStack),
  };
}

function nodeOfStack({ frame, count, ranks, hosts, processes, children }: StackNode): TreeNode {
  const pids = processes.map(({ host, pid }) => `${pid} on ${host}`).join(", ");
  const facts = known({ Ranks: ranks, Hosts: hosts, Pids: pids });
  return { frame, count, facts, children: children.map(nodeOfStack) };
}

function treeOfCrashes({ groups, fileCount, skipped }: CrashGroups): Tree {
  const reasons = [...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) => {
    const names = files.slice(0, MOST_NAMED).map(({ file }) => file).join(", ");
    const rest = files.length > MOST_NAMED ? ", …" : "";
    return `Skipped ${plural(files.length, "file")} (${names}${rest}): ${reason}.`;
  });
  return {
    kind: "Crashes",
    name: `Crashes: ${plural(groups.length, "group")} in ${plural(fileCount, "file")}`,
    isPartial: false,
    notes: reasons,
    roots: groups.map(nodeOfGroup),
  };
}

/** The cause, and below it the frames from the outermost in. */
function nodeOfGroup(group: CrashGroup): TreeNode {
  const { cause, count, frames, first: { file, timeSeconds, message, lastEvents, rerun } } = group;
  const members = known({ Ranks: compressRanks(group.ranks), Hosts: compressHosts(group.hosts) });
  const date = timeSeconds === undefined ? "" : `, at ${new Date(timeSeconds * 1000).toJSON()}`;
  const facts = known({
    "Outcome": group.isFatal ? "" : "went on after the fault",
    "Frames": group.isMixed ? "left out, since the lines of several processes are mixed" : "",
    "Against": group.otherFrames?.join("\n"),
    [group.isEarliest ? "Earliest of all" : "First"]: file + date,
    "Message": message,
    "Last events": lastEvents?.slice(-MOST_NAMED).join("\n"),
    "Rerun": rerun,
  });
  const children = frames.reduce<TreeNode[]>(
    (children, frame) => [{ frame, count, facts: members, children }],
    [],
  );
  return { frame: cause, count, facts: [...members, ...facts], children };
}

function known(facts: Record<string, string | undefined>): TreeNode["facts"] {
  return Object.entries(facts).flatMap(([label, value]) => value ? [[label, value] as const] : []);
}
