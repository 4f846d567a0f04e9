/** Where the submitted runs of a folder stand, from one look at Slurm's queue. */

import { statusOf, unlessItFails } from "../../base/io/mod.ts";
import { RUN_FILES } from "../folder.ts";
import { OK, type Outcome, type Run } from "../model.ts";
import { listTasks, type QueueRow } from "./client.ts";
import { fateOf, hasEnded } from "./fate.ts";
import type { JobArray } from "./job_array.ts";

export interface ArrayTask {
  readonly array: JobArray;
  readonly index: number;
  readonly runs: readonly Run[];
}

export interface LiveTask extends ArrayTask {
  /** As `squeue` names it. */
  readonly state: string;
  readonly reason: string;
}

/** An outcome that a run could not record itself. */
interface Verdict {
  readonly run: Run;
  readonly outcome: Outcome;
  /** Whether its folder, if it has one, is that of an earlier attempt. */
  readonly isUntouched: boolean;
}

interface EndedTask extends ArrayTask {
  readonly verdicts: readonly Verdict[];
}

interface Survey {
  readonly live: LiveTask[];
  readonly ended: EndedTask[];
  /** Written by a sweep that died before Slurm had them. */
  readonly neverSubmitted: JobArray[];
}

/** It writes nothing. If Slurm does not answer it throws, and takes no task for gone. */
export async function surveyTasks(arrays: readonly JobArray[]): Promise<Survey> {
  const survey: Survey = { live: [], ended: [], neverSubmitted: [] };
  const rowsByName = Map.groupBy(await listTasks(arrays), ({ name }) => name);
  for (const array of arrays) {
    [array.folder.path, `${array.folder.path}/runs`, array.path].forEach(refresh);
    const rows = new Map(rowsByName.get(array.name)?.map((row) => [row.index, row]));
    const indexes = array.uncollectedTasks();
    const isKnown = array.jobId !== undefined || rows.size > 0 ||
      indexes.some((index) => statusOf(array.logOf(index)));
    if (!isKnown) survey.neverSubmitted.push(array);
    for (const index of isKnown ? indexes : []) {
      const task = { array, index, runs: array.runsOf(index) };
      // Tasks that are cancelled together before they start share one row.
      const rest = rows.get(undefined);
      const isOfRest = rest !== undefined && !(hasEnded(rest) && statusOf(array.logOf(index)));
      const row = rows.get(index) ?? (isOfRest ? rest : undefined);
      if (row && !hasEnded(row)) {
        survey.live.push({ ...task, state: row.state, reason: row.reason });
      } else survey.ended.push({ ...task, verdicts: judge(task, row) });
    }
  }
  return survey;
}

/** NFS may hide another host's new files for a minute, unless their folder is opened again. */
function refresh(folder: string): void {
  // It fails if no task has made the folder yet.
  unlessItFails(() => Deno.openSync(folder).close());
}

function judge({ array, index, runs }: ArrayTask, row: QueueRow | undefined): Verdict[] {
  const { folder } = array, { host, endedCount = 0 } = array.progressOf(index) ?? {};
  const log = array.logOf(index), hasStarted = host !== undefined || statusOf(log) !== undefined;
  const { status, reason, symptoms } = fateOf(row, log, hasStarted);
  return runs.flatMap((run, at): Verdict[] => {
    refresh(folder.folderOf(run));
    const own = folder.outcomeOf(run), outcome = { status, reason, host };
    if (own?.status === OK) return [];
    if (at >= endedCount) {
      // An attempt begins by removing the last one's outcome.
      const isUntouched = statusOf(`${folder.folderOf(run)}/${RUN_FILES.outcome}`) !== undefined;
      return [{ run, outcome, isUntouched }];
    }
    if (own === undefined || !symptoms.includes(own.status)) return [];
    return [{ run, outcome: { ...outcome, wallSeconds: own.wallSeconds }, isUntouched: false }];
  });
}

/** Records what the survey has found, which needs the sweep's lock. */
export function collect({ ended, neverSubmitted }: Survey): void {
  for (const array of neverSubmitted) array.withdraw();
  for (const [array, tasks] of Map.groupBy(ended, (task) => task.array)) {
    for (const { run, outcome, isUntouched } of tasks.flatMap(({ verdicts }) => verdicts)) {
      if (isUntouched) array.folder.clear(run);
      array.folder.record(run, outcome);
    }
    array.noteCollected(tasks.map(({ index }) => index));
  }
}
