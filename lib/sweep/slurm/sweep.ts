/** `prony sweep --on slurm`, and the modes that come back to such a sweep. */

import { InputError, plural, shellWord } from "../../base/mod.ts";
import type { SlurmOptions, SweepOptions, SweepResult } from "../api.ts";
import { lockFolder, SweepFolder } from "../folder.ts";
import type { SweepLock } from "../lock.ts";
import { concluded, listRuns, writeResults } from "../results.ts";
import { cancel } from "./client.ts";
import { JobArray } from "./job_array.ts";
import { Session } from "./session.ts";
import { Submitter } from "./submitter.ts";
import { type LiveTask, surveyTasks } from "./survey.ts";
import { formatCounts, formatSummary } from "../summary.ts";
import type { Supervisor } from "../supervisor.ts";

type Action = NonNullable<SweepOptions["action"]>;

/** Submits what is missing, and waits unless told not to. */
export async function sweepOnSlurm(
  folder: SweepFolder,
  lock: SweepLock,
  { sbatch = [], pack = 1, detach, tasksAtOnce }: SlurmOptions & { tasksAtOnce?: number },
  { warn, say, quoteSlurm, watch }: Supervisor,
): Promise<SweepResult> {
  const session = new Session(folder);
  let isWaiting = false;
  const submitter = new Submitter(folder, {
    options: sbatch,
    runsPerTask: pack,
    tasksAtOnce,
    say: quoteSlurm,
    onSubmitted({ jobId, taskCount, folder: { plan } }) {
      const size = `${plural(plan.runs.length, "run")} in ${plural(taskCount, "task")}`;
      if (!isWaiting) say(`Submitted job ${jobId}: ${size}\n`);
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
  if (session.live.length > 0) say(`Submitted earlier:\n${formatTasks(session.live)}`);
  try {
    await session.submit(submitter);
  } finally {
    write();
  }
  if (session.live.length > 0) {
    say(
      (detach ? "" : "Waiting. The tasks go on after Ctrl-C or a logout. ") +
        `To come back: ${commandFor(folder, "status")}, --collect or --cancel\n`,
    );
    if (detach) return detached(session);
    isWaiting = true;
    await watch(session, ({ stop }) => session.follow(submitter, { stop, warn, onEnded: write }));
  }
  return await conclude(session);
}

function detached(session: Session): SweepResult {
  const { folder, backlog: { length } } = session;
  const failure = `${plural(length, "run")} cannot be submitted until queued tasks end: ` +
    "repeat this command later, or leave out --detach";
  const runs = listRuns(folder.plan, session.outcomes(), folder);
  return { runs, summary: "", ...length > 0 && { failure } };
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

export async function returnToTasks(
  action: Action,
  path: string,
  { say }: Supervisor,
): Promise<SweepResult> {
  const folder = SweepFolder.open(path);
  if (action === "status") return await statusOf(folder);
  if (action === "cancel") return await cancelTasks(folder, say);
  using _lock = lockFolder(path);
  return await conclude(await collected(path));
}

/** It takes no lock, so it works beside a sweep that waits. */
async function statusOf(folder: SweepFolder): Promise<SweepResult> {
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
  const summary = `${formatTasks(live)}${formatCounts(folder, outcomes)}\n`;
  return { runs: listRuns(folder.plan, outcomes), summary };
}

async function cancelTasks(folder: SweepFolder, say: Supervisor["say"]): Promise<SweepResult> {
  const { live } = await surveyTasks(JobArray.allIn(folder.path));
  for (const array of new Set(live.map(({ array }) => array))) {
    array.noteCancelled();
    await cancel(array);
  }
  say(`Cancelled ${plural(live.length, "task")}\n`);
  using lock = lockIfFree(folder.shownPath);
  if (lock === undefined) return { runs: listRuns(folder.plan, folder.outcomes()), summary: "" };
  const session = await collected(folder.shownPath), outcomes = session.outcomes();
  const runs = listRuns(session.folder.plan, outcomes, session.folder);
  return { runs, summary: `${formatCounts(session.folder, outcomes)}\n` };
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

async function conclude(session: Session): Promise<SweepResult> {
  const { folder, live } = session, outcomes = session.outcomes();
  const summary = formatTasks(live) + await formatSummary(folder, outcomes);
  const advice = live.length > 0
    ? `Slurm still has ${plural(live.length, "task")}`
    : "sweeping the campaign again tries only those";
  return concluded(folder, outcomes, summary, `are not ok: ${advice}`);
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

function commandFor({ shownPath }: SweepFolder, action: Action): string {
  return `prony sweep -o ${shellWord(shownPath)} --${action}`;
}
