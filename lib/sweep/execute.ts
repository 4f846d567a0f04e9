/** Executes runs of a folder as children of this process, and records how each ended. */

import { ownProgram, statusOf } from "../base/io/mod.ts";
import { roundFixed, shellWord, sleep } from "../base/mod.ts";
import type { Ending } from "./child.ts";
import { outputsOf, readFigures } from "./figures.ts";
import { changing, readRecord, writeRecord } from "./files.ts";
import { RUN_FILES, type SweepFolder } from "./folder.ts";
import { Inputs } from "./inputs.ts";
import { INTERRUPTED, MEMORY_LIMIT, OK, type Outcome, type Run } from "./model.ts";
import { isRunning, type Owner, ownerFor } from "./owner.ts";
import { commandWords } from "./plan.ts";
import { Workers } from "./workers.ts";

const STATUS_BY_CODE: Readonly<Record<number, string>> = {
  1: "failed",
  2: "bad input",
  3: "verdict",
  70: "crashed",
};
const LIMIT_REASONS: Readonly<Record<string, string>> = {
  "timeout": "The sweep stopped it at the limit that --timeout sets",
  [MEMORY_LIMIT]: "The sweep stopped it at the limit that --max-memory sets",
};
const CRASH_SIGNALS = ["SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP"];
const LONGEST_REASON = 200;
const LOG_HEAD_BYTES = 65536;

export interface Execution {
  /** How many runs at a time. */
  readonly jobs: number;
  /** Ends the live runs, as `interrupted`, and starts no more. */
  readonly stop: AbortSignal;
  /** Comes before the run's folder is touched. */
  beforeRun?(run: Run): void | Promise<void>;
  /** Comes once the outcome is in the folder. */
  afterRun?(run: Run, outcome: Outcome): void;
}

/** A run that fails is an outcome. If this throws, as on a full disk, no child is left. */
export async function executeRuns(
  folder: SweepFolder,
  runs: readonly Run[],
  execution: Execution,
): Promise<void> {
  const failure = new AbortController(), stop = AbortSignal.any([execution.stop, failure.signal]);
  const inputs = new Inputs(folder.plan.workingFolder);
  let next = 0;
  const work = async () => {
    await using workers = new Workers(folder.plan);
    while (next < runs.length && !stop.aborted) {
      const run = runs[next++]!;
      await execution.beforeRun?.(run);
      if (stop.aborted) return;
      const outcome = await attempt(folder, run, workers, inputs, stop, failure);
      if (outcome) execution.afterRun?.(run, outcome);
    }
  };
  const length = Math.min(execution.jobs, runs.length);
  await Promise.all(Array.from({ length }, () => work().catch((error) => failure.abort(error))));
  failure.signal.throwIfAborted();
}

/** Nothing if a later attempt has replaced this one meanwhile. */
async function attempt(
  folder: SweepFolder,
  run: Run,
  workers: Workers,
  inputs: Inputs,
  stop: AbortSignal,
  failure: AbortController,
): Promise<Outcome | undefined> {
  const { plan } = folder,
    path = folder.folderOf(run),
    processFile = `${path}/${RUN_FILES.process}`;
  await endOrphan(readRecord<Owner>(processFile));
  folder.clear(run);
  const outputs = outputsOf(plan.command, run);
  const words = commandWords(plan, { ...run, outputs }, path);
  changing(path, () => {
    Deno.mkdirSync(path, { recursive: true });
    const command = [...ownProgram(), ...words].map(shellWord).join(" ");
    const line = `cd ${shellWord(plan.workingFolder)} && ${command}\n`;
    Deno.writeTextFileSync(`${path}/${RUN_FILES.command}`, line, { createNew: true });
  });
  const child = await workers.start(run, words, path), owner = ownerFor(child.pid);
  try {
    writeRecord(processFile, owner);
  } catch (error) {
    failure.abort(error);
  }
  const ending = await child.wait(plan.limits, stop);
  const present = readRecord<Owner>(processFile);
  if (present?.pid !== owner.pid || present.host !== owner.host) return undefined;
  // Some of that memory may have been left by the worker's earlier runs.
  if (ending.stoppedAs === MEMORY_LIMIT && child.runCount > 1) {
    return attempt(folder, run, workers, inputs, stop, failure);
  }
  const outcome = {
    ...judge(folder, run, ending, inputs, stop.aborted),
    host: owner.host,
    wallSeconds: roundFixed(ending.wallSeconds, 3),
  };
  folder.record(run, outcome);
  return outcome;
}

/** Where there is no launcher, the runs of a killed sweep outlive it. */
async function endOrphan(owner: Partial<Owner> | undefined): Promise<void> {
  while (owner?.pid !== undefined && isRunning(owner)) {
    try {
      Deno.kill(owner.pid, "SIGKILL");
    } catch {
      return; // It has just ended, or is another user's.
    }
    await sleep(10);
  }
}

function judge(
  folder: SweepFolder,
  run: Run,
  { code, signal, stoppedAs }: Ending,
  inputs: Inputs,
  isStopping: boolean,
): Outcome {
  const { command, inputSets } = folder.plan, path = folder.folderOf(run);
  if (code !== 0) {
    if (stoppedAs !== undefined) return { status: stoppedAs, reason: LIMIT_REASONS[stoppedAs] };
    if (signal === null) {
      return { status: STATUS_BY_CODE[code] ?? `exit ${code}`, reason: firstComplaint(path) };
    }
    if (CRASH_SIGNALS.includes(signal)) return { status: `crashed (${signal})` };
    // Ctrl-C reaches the runs as soon as it reaches the sweep.
    return { status: isStopping || signal === "SIGINT" ? INTERRUPTED : `killed (${signal})` };
  }
  const changed = inputs.changedIn(inputSets[run.inputSet]!);
  if (changed !== undefined) {
    return { status: "input changed", reason: `${changed} has changed since the sweep began` };
  }
  const figures = changing(path, () => readFigures(command, run, path));
  if (figures) return { status: OK, figures };
  return { status: "no results", reason: "It ended with status 0 before it wrote its figures" };
}

function firstComplaint(folder: string): string | undefined {
  const path = `${folder}/${RUN_FILES.log}`, head = new Uint8Array(LOG_HEAD_BYTES);
  if (!statusOf(path)) return undefined;
  using log = changing(path, () => Deno.openSync(path));
  const lines = new TextDecoder().decode(head.subarray(0, log.readSync(head) ?? 0)).split("\n");
  const complaint = lines.find((line) => line !== "" && !line.includes(" warning: "));
  return complaint?.slice(0, LONGEST_REASON);
}
