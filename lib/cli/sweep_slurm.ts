/** `prony sweep --on slurm`, and the modes that come back to such a sweep. */

import { InputError, SurroundingsError } from "../base/errors.ts";
import { shellWord } from "../base/text/shell.ts";
import { plural } from "../base/text/wording.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import { writeStderr } from "../diagnostics/writing.ts";
import { lockFolder, SweepFolder } from "../sweep/folder.ts";
import type { SweepLock } from "../sweep/lock.ts";
import { writeResults } from "../sweep/results.ts";
import { cancel } from "../sweep/slurm/client.ts";
import { JobArray } from "../sweep/slurm/job_array.ts";
import { Session } from "../sweep/slurm/session.ts";
import { Submitter } from "../sweep/slurm/submitter.ts";
import { type LiveTask, surveyTasks } from "../sweep/slurm/survey.ts";
import { executeTask } from "../sweep/slurm/task.ts";
import { formatCounts, formatSummary } from "../sweep/summary.ts";
import type { Arguments } from "./command.ts";
import { writeStdout } from "./format/output.ts";
import type { SlurmMode, SlurmSettings } from "./options/slurm.ts";
import { watching } from "./sweep_watch.ts";
import { requiredValue } from "./options/values.ts";

/** Submits what is missing, and waits unless told not to. It throws unless all is well. */
export async function sweepOnSlurm(
  folder: SweepFolder,
  lock: SweepLock,
  settings: SlurmSettings,
  diagnostics: Diagnostics,
): Promise<void> {
  const session = new Session(folder);
  let isWaiting = false;
  const submitter = new Submitter(folder, {
    ...settings,
    say: (words) => writeStderr(`${words}\n`),
    onSubmitted({ jobId, taskCount, folder: { plan } }) {
      const size = `${plural(plan.runs.length, "run")} in ${plural(taskCount, "task")}`;
      if (!isWaiting) writeStdout(`Submitted job ${jobId}: ${size}\n`);
    },
  });
  const write = () => {
    lock.confirm();
    writeResults(folder, session.outcomes());
  };
  // First of all, so that no row of a changed input still says "ok".
  write();
  await session.catchUp();
  session.wantMissing();
  if (session.live.length > 0) writeStdout(`Submitted earlier:\n${formatTasks(session.live)}`);
  try {
    await session.submit(submitter);
  } finally {
    write();
  }
  if (session.live.length > 0) {
    writeStdout(
      (settings.detaches ? "" : "Waiting. The tasks go on after Ctrl-C or a logout. ") +
        `To come back: ${commandFor(folder, "status")}, --collect or --cancel\n`,
    );
    if (settings.detaches) return requireEmptyBacklog(session);
    isWaiting = true;
    await watching(
      diagnostics,
      session,
      ({ stop }) => session.follow(submitter, { stop, warn: diagnostics.warn, onEnded: write }),
    );
  }
  await conclude(session);
}

function requireEmptyBacklog({ backlog }: Session): void {
  if (backlog.length === 0) return;
  throw new SurroundingsError(
    `${plural(backlog.length, "run")} cannot be submitted until queued tasks end: ` +
      "repeat this command later, or leave out --detach",
  );
}

/** Before a local sweep, whose runs would share their folders with those of live tasks. */
export async function requireNoTasks(folder: SweepFolder): Promise<void> {
  const session = new Session(folder);
  await session.catchUp();
  if (session.live.length === 0) return;
  throw new InputError(
    `Slurm still has ${plural(session.live.length, "task")} of this sweep: add --on slurm to ` +
      `wait, or call ${commandFor(folder, "cancel")}`,
    { file: folder.shownPath },
  );
}

export async function runSlurmMode(
  mode: SlurmMode,
  args: Arguments,
  diagnostics: Diagnostics,
): Promise<void> {
  const path = requiredValue(args, "output", "DIR");
  if (mode === "task") return await runTask(path, args.value("task")!, diagnostics);
  const folder = SweepFolder.open(path);
  if (mode === "status") return await showStatus(folder);
  if (mode === "cancel") return await cancelTasks(folder);
  using _lock = lockFolder(path);
  await conclude(await collected(path));
}

async function runTask(path: string, name: string, diagnostics: Diagnostics): Promise<void> {
  const index = Deno.env.get("SLURM_ARRAY_TASK_ID");
  if (index === undefined) {
    throw new InputError("--task is for the tasks of a job array: submit them with --on slurm");
  }
  const state = { describe: () => `task ${index} of ${name}` };
  await watching(diagnostics, state, ({ stop }) => executeTask(path, name, Number(index), stop));
}

/** It takes no lock, so it works beside a sweep that waits. */
async function showStatus(folder: SweepFolder): Promise<void> {
  const { live, ended } = await surveyTasks(JobArray.allIn(folder.path));
  const outcomes = folder.outcomes();
  for (const { verdicts } of ended) {
    for (const { run, outcome } of verdicts) outcomes.set(run.id, outcome);
  }
  for (const { array, index, runs } of live) {
    const endedCount = array.progressOf(index)?.endedCount;
    runs.slice(endedCount ?? 0).forEach(({ id }, at) => {
      outcomes.set(id, { status: endedCount !== undefined && at === 0 ? "running" : "queued" });
    });
  }
  writeStdout(`${formatTasks(live)}${formatCounts(folder, outcomes)}\n`);
}

async function cancelTasks(folder: SweepFolder): Promise<void> {
  const { live } = await surveyTasks(JobArray.allIn(folder.path));
  for (const array of new Set(live.map(({ array }) => array))) {
    array.noteCancelled();
    await cancel(array);
  }
  writeStdout(`Cancelled ${plural(live.length, "task")}\n`);
  using lock = lockIfFree(folder.shownPath);
  if (lock === undefined) return;
  const session = await collected(folder.shownPath);
  writeStdout(`${formatCounts(session.folder, session.outcomes())}\n`);
}

/** A sweep that holds the lock collects for itself. */
function lockIfFree(path: string): SweepLock | undefined {
  try {
    return lockFolder(path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

/** Needs the lock, under which the plan is read. */
async function collected(path: string): Promise<Session> {
  const session = new Session(SweepFolder.open(path));
  await session.catchUp();
  writeResults(session.folder, session.outcomes());
  return session;
}

async function conclude(session: Session): Promise<void> {
  const { folder, live } = session, outcomes = session.outcomes();
  writeStdout(formatTasks(live) + await formatSummary(folder, outcomes));
  const { length } = folder.runsToDo(outcomes);
  if (length === 0) return;
  const advice = live.length > 0
    ? `Slurm still has ${plural(live.length, "task")}`
    : "sweeping the campaign again tries only those";
  throw new SurroundingsError(`${length} of ${folder.plan.runs.length} are not ok: ${advice}`);
}

/** A line for each array, such as `job 81: 2 running, 7 pending (Priority)`. */
function formatTasks(live: readonly LiveTask[]): string {
  const wordsFor = ({ state, reason }: LiveTask) =>
    state.toLowerCase() + (state === "PENDING" && reason !== "None" ? ` (${reason})` : "");
  return [...Map.groupBy(live, ({ array }) => array)].map(([{ jobId, name }, tasks]) => {
    const counts = [...Map.groupBy(tasks, wordsFor)]
      .map(([words, { length }]) => `${plural(length, "task")} ${words}`);
    return `job ${jobId ?? name}: ${counts.join(", ")}\n`;
  }).join("");
}

function commandFor({ shownPath }: SweepFolder, mode: SlurmMode): string {
  return `prony sweep -o ${shellWord(shownPath)} --${mode}`;
}
