/** Stacks as text. What came from a program or a file cannot steer the terminal. */

import { inertText, plural } from "../../base/mod.ts";
import { CUT_OFF } from "./fold.ts";
import { describeCall, hexadecimal, type ProcessStacks, type Site, type Thread } from "./stacks.ts";
import type { StackNode, StackTree } from "./tree.ts";

const MOST_RANGES_SHOWN = 16;

/** Every frame of every thread, innermost first. */
export function formatThreads({ host, pid, rank, program, threads }: ProcessStacks): string {
  const heading = `${host}.${rank ?? pid} stack of ${program}, pid ${pid}:`;
  return inertText([heading, ...threads.flatMap(threadLines), ""].join("\n"));
}

function threadLines({ id, name, state, sites, isWhole }: Thread): string[] {
  const frames = sites.flatMap(siteLines).map((line, depth) => `  #${depth} ${line}`);
  return [`thread ${id} (${name}), ${state}:`, ...frames, ...isWhole ? [] : [`  ${CUT_OFF}`]];
}

function siteLines({ code, calls, isProbable }: Site): string[] {
  const where = `${code!.module}(+${hexadecimal(code!.offset)})${isProbable ? " (probable)" : ""}`;
  return calls.length === 0 ? [where] : calls.map((call) => `${describeCall(call)} in ${where}`);
}

/** Outermost first. Frames that follow one another stand in one column. */
export function formatTree({ count, hosts, programs }: StackTree): string {
  const heading = `Stacks of ${plural(count, "process", "processes")} on ${hosts}:`;
  return inertText(
    [heading, ...programs.flatMap((node) => nodeLines(node, "", "")), ""].join("\n"),
  );
}

function nodeLines(node: StackNode, opening: string, indent: string): string[] {
  const { children } = node;
  const goesOn = children.length === 1 && children[0]!.count === node.count;
  const below = children.flatMap((child, index) => {
    if (goesOn) return nodeLines(child, indent, indent);
    const isLast = index === children.length - 1;
    return nodeLines(child, indent + (isLast ? "└─ " : "├─ "), indent + (isLast ? "   " : "│  "));
  });
  return [`${opening}${node.frame}  [${membersOf(node)}]`, ...below];
}

/** A lone process gets its host and pid at its innermost frame. */
function membersOf({ count, ranks, processes, children }: StackNode): string {
  const isLoneLeaf = count === 1 && children.length === 0;
  const pids = processes.filter(({ rank }) => isLoneLeaf || rank === undefined)
    .map(({ host, pid }) => `pid ${pid} on ${host}`);
  const words = [
    ...ranks === ""
      ? []
      : [`${/\D/.test(ranks) ? "ranks" : "rank"} ${abridged(ranks.split(","), ",")}`],
    ...pids.length === 0 ? [] : [abridged(pids, ", ")],
  ];
  return (count > 1 ? `${count}: ` : "") + words.join(", ");
}

function abridged(items: readonly string[], separator: string): string {
  const rest = items.length > MOST_RANGES_SHOWN ? ["…"] : [];
  return [...items.slice(0, MOST_RANGES_SHOWN), ...rest].join(separator);
}
