/** Groups the crashes of a job by where they happened. The result is what `--json` prints. */

import type { AnsweredStacks } from "../stacks/answers.ts";
import { withoutCopies } from "./copies.ts";
import { type Crash, SIGKILL, SIGTERM } from "./crash.ts";
import { oneForEachDeath } from "./deaths.ts";
import { readCrashes, type SkippedFile } from "./files.ts";
import { describeFrame } from "./frame.ts";
import { sortHosts } from "./host_list.ts";
import { withSlurmCauses } from "./slurm_causes.ts";
import { nameFrames } from "./symbols.ts";
import { stackKey, topFrames } from "./top_frames.ts";

/** The process of a group that reported first. What its report does not tell is left out. */
export type FirstCrash = Pick<
  Crash,
  "file" | "host" | "pid" | "rank" | "timeSeconds" | "message" | "lastEvents" | "rerun"
>;

export interface CrashGroup {
  /** Of processes. It is 0 where Slurm ended a job and the log names none of them. */
  readonly count: number;
  readonly hosts: readonly string[];
  readonly signal: number | null;
  /** The top frames of the first process, innermost first. */
  readonly frames: readonly string[];
  /** Those of the other access of a race. */
  readonly otherFrames?: readonly string[];
  readonly cause: string;
  /** Whether some report names no host, as those in a shared log do not. */
  readonly hasUnknownHosts: boolean;
  /** Whether frames are left out, since the lines of several processes could not be told apart. */
  readonly isMixed: boolean;
  /** False for a finding after which the process went on. */
  readonly isFatal: boolean;
  readonly ranks: readonly number[];
  readonly files: readonly string[];
  readonly first: FirstCrash;
  /** Whether `first` is the earliest of all groups. */
  readonly isEarliest: boolean;
}

export interface CrashGroups {
  /** The largest first. */
  readonly groups: readonly CrashGroup[];
  /** Of live ranks that answered a request file, if any did. */
  readonly stacks?: AnsweredStacks;
  readonly fileCount: number;
  readonly skipped: readonly SkippedFile[];
}

/** Reads files and folders as `readCrashes` does. Throws only for a path that does not exist. */
export async function groupCrashes(paths: readonly string[]): Promise<CrashGroups> {
  const { crashes, answers, skipped, fileCount } = readCrashes(paths);
  const distinct = withSlurmCauses(oneForEachDeath(withoutCopies(crashes)))
    .sort((a, b) => secondsOf(a) - secondsOf(b) || Number(isKilled(a)) - Number(isKilled(b)));
  await nameFrames(distinct);
  const groups = Array.from(Map.groupBy(distinct, groupKey).values(), summarise);
  groups.sort((a, b) => b.count - a.count);
  const { stacks, outdated } = await answers.merge();
  for (const file of outdated) skipped.push({ file, reason: "answers an earlier request" });
  return { groups, ...stacks && { stacks }, fileCount, skipped };
}

function secondsOf({ timeSeconds, fileSeconds }: Crash): number {
  return timeSeconds ?? fileSeconds;
}

/** A launcher kills the other processes after the first has died. */
function isKilled({ signal }: Crash): boolean {
  return signal === SIGKILL || signal === SIGTERM;
}

function groupKey(crash: Crash): string {
  const { writer, signal, cause, rerun, message, isMixed, frames, otherFrames = [] } = crash;
  // A killed run has no frames. The ranks of one job differ only in the numbers of their commands.
  const command = writer === "recorder" ? rerun?.replace(/\d+/g, "") : "";
  // Which access of a race comes second is a matter of chance.
  const stacks = [stackKey(frames), stackKey(otherFrames)].sort();
  const complaint = writer === "glibc" && frames.length === 0 ? message : "";
  const fate = isKilled(crash) ? cause : signal ?? cause;
  return [fate, command, complaint, isMixed === true, ...stacks].join("\0");
}

/** `members` are in the order of time, and so are the groups by their first. */
function summarise(members: readonly Crash[], index: number): CrashGroup {
  const { signal, cause, frames, otherFrames, isSurvived, ...first } = members[0]!;
  const { file, host, pid, timeSeconds, message, lastEvents, rerun } = first;
  const rank = first.isRankLoose ? undefined : first.rank;
  const processes = members.filter(({ isWholeJob }) => !isWholeJob).map((crash) =>
    crash.isSurvived && crash.pid !== undefined ? `${crash.file} ${crash.rank} ${crash.pid}` : crash
  );
  return {
    count: new Set(processes).size,
    hosts: sortHosts(members.flatMap(({ host }) => host ?? [])),
    signal: signal ?? null,
    frames: topFrames(frames).map(describeFrame),
    otherFrames: otherFrames && topFrames(otherFrames).map(describeFrame),
    cause,
    hasUnknownHosts: members.some(({ host }) => host === undefined),
    isMixed: first.isMixed === true,
    isFatal: !isSurvived,
    ranks: [...new Set(members.flatMap(({ rank }) => rank ?? []))].sort((a, b) => a - b),
    files: [...new Set(members.map(({ file }) => file))],
    first: { file, host, pid, rank, timeSeconds, message, lastEvents, rerun },
    isEarliest: index === 0,
  };
}
