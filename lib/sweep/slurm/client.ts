/** What a campaign asks of Slurm. None of it needs accounting. */

import { callSlurm, SlurmRefusal } from "../../inspect/mod.ts";

/** Those would hide our tasks, spare some from `scancel`, or change how `sbatch` answers. */
const MEDDLING_VARIABLE = /^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|ERROR)$)/;
/** What `sbatch` says before it sleeps and offers the job again, which it does for two minutes. */
const RETRYING = /retrying/i;
const DEFAULT_MAX_ARRAY_SIZE = 1001;

/** What finds an array again. Its name is ours, so it is known even if its id never reached us. */
export interface ArrayKey {
  readonly name: string;
  readonly userId: number;
  /** Set if Slurm sent it to another cluster than the default one. */
  readonly cluster?: string;
}

export interface QueueRow {
  readonly name: string;
  /** Absent in a row that stands for all the tasks that never left the queue. */
  readonly index?: number;
  readonly state: string;
  readonly reason: string;
}

function call(program: string, args: string[], listen?: (words: string) => boolean) {
  return callSlurm(program, args, { without: MEDDLING_VARIABLE, listen });
}

/** The most tasks that the site allows in one array, or Slurm's default if it does not tell. */
export async function largestArray(): Promise<number> {
  const { stdout } = await call("scontrol", ["show", "config"]).catch(() => ({ stdout: "" }));
  const size = /^MaxArraySize\s*=\s*(\d+)/m.exec(stdout)?.[1] ?? DEFAULT_MAX_ARRAY_SIZE;
  const tasks = /^SchedulerParameters\s*=.*\bmax_array_tasks=(\d+)/m.exec(stdout)?.[1] ?? size;
  return Math.min(Number(size), Number(tasks));
}

/**
 * `warnings` is what Slurm said although it took the job. If `sbatch` begins to retry, `onRetry` is
 * given its words. Without one, that counts as a refusal.
 */
export async function submit(
  options: readonly string[],
  scriptPath: string,
  onRetry?: (words: string) => void,
): Promise<{ jobId: string; cluster?: string; warnings: string }> {
  let shownLength = 0;
  const { stdout, words } = await call("sbatch", [...options, "--parsable", scriptPath], (said) => {
    if (!RETRYING.test(said) || !said.endsWith("\n")) return false;
    onRetry?.(said.slice(shownLength).trim());
    shownLength = said.length;
    return onRetry === undefined;
  });
  // A site's wrapper may print lines of its own.
  const answer = [...stdout.matchAll(/^(\d+)(?:;(\S+))?$/gm)].at(-1);
  if (!answer) throw new SlurmRefusal("sbatch", `It gave no job id.\n${stdout}${words}`.trim());
  return { jobId: answer[1]!, cluster: answer[2], warnings: words.slice(shownLength) };
}

/** The tasks that Slurm still remembers, in one call for each cluster. */
export async function listTasks(arrays: readonly ArrayKey[]): Promise<QueueRow[]> {
  const rows: QueueRow[] = [];
  for (const [cluster, group] of Map.groupBy(arrays, (array) => array.cluster)) {
    // By name, since --jobs fails on an id that Slurm has forgotten.
    const { stdout } = await call("squeue", [
      ...clusterOption(cluster),
      "--noheader",
      "--all",
      "--array",
      "--states=all",
      `--user=${[...new Set(group.map(({ userId }) => userId))].join(",")}`,
      `--name=${group.map(({ name }) => name).join(",")}`,
      "--format=%j|%K|%T|%r",
    ]);
    for (const [, name, index, state, reason] of stdout.matchAll(/^(.+?)\|(.+?)\|(\w+)\|(.*)$/gm)) {
      const number = /^\d+$/.test(index!) ? Number(index) : undefined;
      rows.push({ name: name!, index: number, state: state!, reason: reason! });
    }
  }
  return rows;
}

export async function cancel({ name, userId, cluster }: ArrayKey): Promise<void> {
  await call("scancel", [
    ...clusterOption(cluster),
    "--quiet",
    `--user=${userId}`,
    `--name=${name}`,
  ]);
}

function clusterOption(cluster: string | undefined): string[] {
  return cluster === undefined ? [] : [`--clusters=${cluster}`];
}
