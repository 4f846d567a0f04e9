/** What a sweep says when it ends. */

import { join } from "@std/path";
import { statusOf } from "../base/best_effort.ts";
import { plural } from "../base/wording.ts";
import { isCrashFile } from "../inspect/crashes/files.ts";
import { formatCrashGroups } from "../inspect/crashes/format.ts";
import { groupCrashes } from "../inspect/crashes/groups.ts";
import { compressHosts, sortHosts } from "../inspect/crashes/host_list.ts";
import { RECORDING_SUFFIX } from "../inspect/recording.ts";
import { filesBelow } from "./files.ts";
import { RESULTS, RUN_FILES, type SweepFolder } from "./folder.ts";
import { INTERRUPTED, OK, type Outcome, PENDING, type Run } from "./model.ts";
import { describeParameters } from "./plan.ts";

const RUNS_SHOWN = 5;

type Outcomes = ReadonlyMap<string, Outcome>;

/** Such as `6 runs: 5 ok, 1 timeout`. */
export function formatCounts({ plan: { runs } }: SweepFolder, outcomes: Outcomes): string {
  const counts = [...Map.groupBy(runs, ({ id }) => outcomes.get(id)?.status ?? PENDING)]
    .sort(([one], [other]) => Number(other === OK) - Number(one === OK))
    .map(([status, { length }]) => `${length} ${status}`);
  return `${plural(runs.length, "run")}: ${counts.join(", ")}`;
}

/** The failures by kind, the crashes by place and host, then the counts. */
export async function formatSummary(folder: SweepFolder, outcomes: Outcomes): Promise<string> {
  const failed = folder.plan.runs
    .filter(({ id }) => ![OK, INTERRUPTED, PENDING].includes(outcomes.get(id)?.status ?? PENDING));
  const failures = [...Map.groupBy(failed, ({ id }) => outcomes.get(id)!.status)]
    .flatMap(([status, runs]) => failureLines(folder, status, runs, outcomes))
    .map((line) => `${line.replace(/\p{Cc}/gu, "?")}\n`).join("");
  const remains = failed.flatMap((run) => remainsOf(shownFolder(folder, run)));
  const crashes = remains.length > 0 ? `${formatCrashGroups(await groupCrashes(remains))}\n` : "";
  return `${failures}${crashes}${formatCounts(folder, outcomes)}\n` +
    `The results are in ${join(folder.shownPath, RESULTS)}\n`;
}

function failureLines(folder: SweepFolder, status: string, runs: Run[], outcomes: Outcomes) {
  const hosts = sortHosts(runs.flatMap(({ id }) => outcomes.get(id)!.host ?? []));
  const where = hosts.length > 0 ? ` on ${compressHosts(hosts)}` : "";
  const shown = runs.slice(0, RUNS_SHOWN).flatMap((run) => {
    const path = shownFolder(folder, run), log = join(path, RUN_FILES.log);
    const { reason } = outcomes.get(run.id)!;
    const line = `  ${statusOf(log) ? log : path}  ${describeParameters(folder.plan, run)}`
      .trimEnd();
    return reason === undefined ? [line] : [line, `    ${reason}`];
  });
  const rest = runs.length > RUNS_SHOWN ? [`  and ${runs.length - RUNS_SHOWN} more`] : [];
  return [`${status}: ${plural(runs.length, "run")}${where}`, ...shown, ...rest, ""];
}

function shownFolder({ shownPath }: SweepFolder, { id }: Run): string {
  return join(shownPath, "runs", id);
}

function remainsOf(path: string): string[] {
  return (statusOf(path) ? filesBelow(path) : [])
    .filter((name) => isCrashFile(name) || name.endsWith(RECORDING_SUFFIX))
    .map((name) => join(path, name));
}
