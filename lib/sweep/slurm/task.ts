/** What an array task does on its node. */

import { InputError, SurroundingsError } from "../../base/mod.ts";
import { executeRuns } from "../execute.ts";
import { OK } from "../model.ts";
import type { Supervisor } from "../supervisor.ts";
import { JobArray } from "./job_array.ts";

/**
 * Does in turn the runs of the task of the array `name` that Slurm has started this process for. It
 * fails if any of them does, for Slurm's records and mail.
 */
export async function executeTask(
  path: string,
  name: string,
  { watch }: Supervisor,
): Promise<void> {
  const taskId = Deno.env.get("SLURM_ARRAY_TASK_ID"), index = Number(taskId);
  if (taskId === undefined) {
    throw new InputError("--task is for the tasks of a job array: submit them with --on slurm");
  }
  const array = JobArray.open(path, name);
  if (!array?.uncollectedTasks().includes(index)) {
    throw new SurroundingsError(`${path}: The sweep no longer waits for ${name}, task ${index}`);
  }
  const { folder } = array, runs = array.runsOf(index), host = Deno.hostname();
  let failedCount = 0;
  await watch({ describe: () => `task ${index} of ${name}` }, async ({ stop }) => {
    array.noteProgress(index, { host, endedCount: 0 });
    for (const [at, run] of runs.entries()) {
      if (stop.aborted) return;
      // A requeued task starts again from the top.
      if (folder.outcomeOf(run)?.status !== OK) await executeRuns(folder, [run], { jobs: 1, stop });
      if (folder.outcomeOf(run)?.status !== OK) failedCount++;
      array.noteProgress(index, { host, endedCount: at + 1 });
    }
  });
  if (failedCount === 0) return;
  throw new SurroundingsError(`${failedCount} of this task's ${runs.length} runs failed`);
}
