/** Groups of crashes as text. What came from a file cannot steer the terminal. */

import { plural } from "../../base/mod.ts";
import type { AnsweredStacks } from "../stacks/answers.ts";
import { formatTree } from "../stacks/format.ts";
import type { SkippedFile } from "./files.ts";
import type { CrashGroup, CrashGroups, FirstCrash } from "./groups.ts";
import { compressHosts, compressRanks } from "./host_list.ts";

const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const MIXED = "frames are left out: the lines of several processes are mixed, and cannot be told " +
  "apart (label them, as with srun --label)";
const EVENTS_SHOWN = 10;
const SKIPPED_SHOWN = 50;

export function formatCrashGroups({ groups, stacks, fileCount, skipped }: CrashGroups): string {
  const files = plural(fileCount, "file");
  const total = groups.length === 0
    ? `No crash report in ${files}.`
    : `${plural(groups.length, "group")} in ${files}.`;
  return [
    ...stacks ? stackLines(stacks) : [],
    ...groups.flatMap(groupLines),
    total,
    ...skippedLines(skipped),
  ]
    .map((line) => `${line.replace(UNPRINTABLE, "?")}\n`).join("");
}

export function crashGroupsAsJson(result: CrashGroups): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${
    JSON.stringify(result).replace(UNPRINTABLE, (found) => found.split("").map(escape).join(""))
  }\n`;
}

function stackLines(stacks: AnsweredStacks): string[] {
  const date = new Date(stacks.timeSeconds * 1000).toJSON();
  return `${formatTree(stacks)}They answer the request of ${date}.\n`.split("\n");
}

function groupLines(group: CrashGroup): string[] {
  const { count, hosts, ranks, frames, otherFrames, first } = group;
  const who = (count === 0 ? "A job" : plural(count, "process", "processes")) +
    (hosts.length > 0 ? ` on ${compressHosts(hosts)}` : "") +
    (hosts.length > 0 && group.hasUnknownHosts ? " and unknown hosts" : "") +
    (ranks.length > 0 ? ` (${ranks.length > 1 ? "ranks" : "rank"} ${compressRanks(ranks)})` : "");
  const fate = `${group.isFatal ? "died" : "had a fault"}${frames.length > 0 ? " here" : ""}`;
  const numbered = (stack: readonly string[]) =>
    stack.map((frame, depth) => `  #${depth} ${frame}`);
  return [
    `${who} ${fate}: ${group.cause}${group.isEarliest ? " [earliest]" : ""}`,
    ...numbered(frames),
    ...otherFrames ? ["  against:", ...numbered(otherFrames)] : [],
    ...group.isMixed ? [`  ${MIXED}`] : [],
    ...firstLines(first).map((line) => `  ${line}`),
    "",
  ];
}

function firstLines(first: FirstCrash): string[] {
  const { file, host, pid, rank, timeSeconds, message, lastEvents, rerun } = first;
  const facts = [
    host,
    rank !== undefined && `rank ${rank}`,
    pid !== undefined && `pid ${pid}`,
    timeSeconds !== undefined && `at ${new Date(timeSeconds * 1000).toISOString()}`,
    `in ${file}`,
  ];
  const details = [
    message,
    ...lastEvents?.slice(-EVENTS_SHOWN) ?? [],
    rerun && `rerun: ${rerun}`,
  ];
  return [
    `first: ${facts.filter(Boolean).join(", ")}`,
    ...details.filter(Boolean).map((line) => `  ${line}`),
  ];
}

/** The limit is for each reason, so that a folder of results does not hide a damaged report. */
function skippedLines(skipped: readonly SkippedFile[]): string[] {
  if (skipped.length === 0) return [];
  const byReason = Map.groupBy(skipped, ({ reason }) => reason);
  return [
    `Skipped, in whole or in part, ${plural(skipped.length, "file")}:`,
    ...[...byReason].flatMap(([reason, files]) => [
      ...files.slice(0, SKIPPED_SHOWN).map(({ file }) => `  ${file}: ${reason}`),
      ...files.length > SKIPPED_SHOWN
        ? [`  and ${files.length - SKIPPED_SHOWN} more like these, which --json names`]
        : [],
    ]),
  ];
}
