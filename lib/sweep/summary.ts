/** What a sweep says when it ends. */

import { join } from "@std/path";
import { filesBelow, statusOf } from "../base/io/mod.ts";
import { plural } from "../base/mod.ts";
import {
  compressHosts,
  formatCrashGroups,
  groupCrashes,
  isCrashFile,
  RECORDING_SUFFIX,
  sortHosts,
} from "../inspect/mod.ts";
import { describeOtherVersions } from "./versions.ts";
import { DIFFERENCES, INTERVALS, RESULTS, RUN_FILES, type SweepFolder } from "./folder.ts";
import { unvariedCombinations } from "./intervals.ts";
import { INTERRUPTED, OK, type Outcomes, PENDING, type Run } from "./model.ts";
import { describeParameters } from "./plan.ts";

const RUNS_SHOWN = 5;
/** Why seeds may change nothing, and what would make them count. */
const UNVARIED_CAUSES = {
  batch: "no tie or failure bears on them. To vary the workload, add --resample",
  replay: "the files that the seeds name give the same times",
  run: "no random number or order of ties bears on them",
};
/** The statuses whose cause only the run's remains can tell. A limit or Slurm names its own. */
const DIED = /^(crashed|killed|exit )/;

/** Such as `6 runs: 5 ok, 1 timeout`. */
export function formatCounts({ plan: { runs } }: SweepFolder, outcomes: Outcomes): string {
  const counts = [...Map.groupBy(runs, ({ id }) => outcomes.get(id)?.status ?? PENDING)]
    .sort(([one], [other]) => Number(other === OK) - Number(one === OK))
    .map(([status, { length }]) => `${length} ${status}`);
  return `${plural(runs.length, "run")}: ${counts.join(", ")}`;
}

/** The failures by kind, the runs that rejected jobs, the crashes by place, then the counts. */
export async function formatSummary(folder: SweepFolder, outcomes: Outcomes): Promise<string> {
  const failed = folder.plan.runs
    .filter(({ id }) => ![OK, INTERRUPTED, PENDING].includes(outcomes.get(id)?.status ?? PENDING));
  const failures = [...Map.groupBy(failed, ({ id }) => outcomes.get(id)!.status)]
    .flatMap(([status, runs]) => failureLines(folder, status, runs, outcomes))
    .concat(
      rejectionLines(folder, outcomes),
      unvariedLines(folder, outcomes),
      describeOtherVersions(outcomes) ?? [],
    )
    .map((line) => `${line.replace(/\p{Cc}/gu, "?")}\n`).join("");
  const remains = failed.flatMap((run) => {
    const hasDied = DIED.test(outcomes.get(run.id)!.status);
    return filesOf(folder, run).filter((it) => isCrashFile(it) || (hasDied && isRecording(it)))
      .map((name) => join(shownFolder(folder, run), name));
  });
  const crashes = remains.length > 0 ? `${formatCrashGroups(await groupCrashes(remains))}\n` : "";
  const tables = folder.plan.replications ? `, ${INTERVALS} and ${DIFFERENCES}` : "";
  return `${failures}${crashes}${formatCounts(folder, outcomes)}\n` +
    `The results are in ${join(folder.shownPath, RESULTS)}${tables}\n`;
}

function failureLines(folder: SweepFolder, status: string, runs: Run[], outcomes: Outcomes) {
  const hosts = sortHosts(runs.flatMap(({ id }) => outcomes.get(id)!.host ?? []));
  const where = hosts.length > 0 ? ` on ${compressHosts(hosts)}` : "";
  return listed(`${status}: ${plural(runs.length, "run")}${where}`, runs, (run) => {
    const path = shownFolder(folder, run), log = join(path, RUN_FILES.log);
    const { reason } = outcomes.get(run.id)!;
    const recording = DIED.test(status) ? undefined : filesOf(folder, run).find(isRecording);
    return [
      `  ${statusOf(log) ? log : path}  ${describeParameters(folder.plan, run.parameters)}`
        .trimEnd(),
      ...reason === undefined ? [] : [`    ${reason}`],
      ...recording === undefined ? [] : [`    Its last events are in ${join(path, recording)}`],
    ];
  });
}

/** A run that rejects its widest jobs has short waits, and would pass for the better one. */
function rejectionLines({ plan }: SweepFolder, outcomes: Outcomes): string[] {
  const figuresOf = ({ id }: Run) => outcomes.get(id)?.figures ?? {};
  const runs = plan.runs.filter((run) => (figuresOf(run).nb_jobs_rejected ?? 0) > 0);
  if (runs.length === 0) return [];
  const heading = "rejected jobs, which count in no time or slowdown:";
  return listed(`${plural(runs.length, "run")} ${heading}`, runs, (run) => {
    const { nb_jobs_rejected: rejected, nb_jobs: total } = figuresOf(run);
    return [`  ${rejected} of ${total}  ${describeParameters(plan, run.parameters)}`.trimEnd()];
  });
}

function unvariedLines({ plan }: SweepFolder, outcomes: Outcomes): string[] {
  if (plan.replications === undefined) return [];
  const unvaried = unvariedCombinations(plan, plan.runs.map(({ id }) => outcomes.get(id)?.figures));
  if (unvaried.length === 0) return [];
  const heading = `${plural(unvaried.length, "combination")} had the same times with every seed, ` +
    `and so no interval: ${UNVARIED_CAUSES[plan.command]}`;
  return listed(
    heading,
    unvaried,
    (it) => it.length > 0 ? [`  ${describeParameters(plan, it)}`] : [],
  );
}

function listed<Item>(heading: string, items: Item[], describe: (it: Item) => string[]): string[] {
  const rest = items.length > RUNS_SHOWN ? [`  and ${items.length - RUNS_SHOWN} more`] : [];
  return [heading, ...items.slice(0, RUNS_SHOWN).flatMap(describe), ...rest, ""];
}

function shownFolder({ shownPath }: SweepFolder, { id }: Run): string {
  return join(shownPath, "runs", id);
}

function filesOf(folder: SweepFolder, run: Run): string[] {
  return statusOf(folder.folderOf(run)) ? filesBelow(folder.folderOf(run)) : [];
}

function isRecording(name: string): boolean {
  return name.endsWith(RECORDING_SUFFIX);
}
