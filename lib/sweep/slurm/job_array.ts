/**
 * One job array, as `DIR/slurm/NAME/` keeps it. It is written before `sbatch` is called, so a sweep
 * that is killed at any moment leaves no job that the next one cannot find.
 */

import { ownProgram, statusOf } from "../../base/io/mod.ts";
import { InputError, shellWord } from "../../base/mod.ts";
import { changing, discard, readRecord, writeRecord } from "../files.ts";
import { SweepFolder } from "../folder.ts";
import type { Plan, Run } from "../model.ts";
import { type ArrayKey, submit } from "./client.ts";

const ARRAYS = "slurm";
/** Never changes, since nodes read it. It goes once every task is collected. */
const ORDER = "order.json";
const STATE = "state.json";
const SCRIPT = "task.sh";
const CANCELLED = "cancelled.json";

/** A log without this line is that of a task which never reached its end. */
export const LAST_WORDS = "prony: the task ended with status";

interface Order {
  readonly userId: number;
  readonly runsPerTask: number;
  /** With the array's runs alone. Its tasks keep to it even if the campaign changes. */
  readonly plan: Plan;
}

interface State {
  jobId?: string;
  cluster?: string | undefined;
  /** The tasks whose runs all have their outcomes. */
  collected: number[];
}

/** What a task says of itself. */
interface TaskProgress {
  readonly host: string;
  readonly endedCount: number;
}

export class JobArray implements ArrayKey {
  readonly path: string;
  readonly userId: number;
  /** The sweep's folder as the tasks see it. */
  readonly folder: SweepFolder;
  readonly taskCount: number;
  readonly #runsPerTask: number;
  readonly #state: State;

  /** Needs the sweep's lock. */
  static create(folder: SweepFolder, runs: readonly Run[], runsPerTask: number): JobArray {
    if (folder.path.includes("\\")) {
      throw new InputError("Slurm cannot write logs in a path with a backslash: name another", {
        file: folder.path,
      });
    }
    const name = `prony-${crypto.randomUUID().replaceAll("-", "").slice(0, 12)}`;
    const order = { userId: Deno.uid()!, runsPerTask, plan: { ...folder.plan, runs } };
    const array = new JobArray(folder.path, name, order);
    const words = [...ownProgram(), "sweep", `--output=${folder.path}`, `--task=${name}`];
    const script = [
      "#!/bin/bash",
      "# Outlive SIGTERM, or Slurm would kill the run before it has closed its files.",
      "trap : TERM",
      words.map(shellWord).join(" "),
      "status=$?",
      `echo "${LAST_WORDS} $status"`,
      "exit $status\n",
    ];
    changing(array.path, () => {
      Deno.mkdirSync(array.path, { recursive: true });
      Deno.writeTextFileSync(`${array.path}/${SCRIPT}`, script.join("\n"));
    });
    writeRecord(`${array.path}/${ORDER}`, order);
    return array;
  }

  /** Nothing once it is collected. */
  static open(sweepPath: string, name: string): JobArray | undefined {
    const order = readRecord<Order>(`${sweepPath}/${ARRAYS}/${name}/${ORDER}`);
    return order?.plan && new JobArray(sweepPath, name, order as Order);
  }

  /** Those that have tasks to collect. */
  static allIn(sweepPath: string): JobArray[] {
    const path = `${sweepPath}/${ARRAYS}`;
    const entries = statusOf(path) ? changing(path, () => [...Deno.readDirSync(path)]) : [];
    return entries.flatMap(({ name }) => JobArray.open(sweepPath, name) ?? []);
  }

  private constructor(sweepPath: string, readonly name: string, order: Order) {
    this.folder = new SweepFolder(sweepPath, order.plan);
    this.path = `${this.folder.path}/${ARRAYS}/${name}`;
    this.userId = order.userId;
    this.#runsPerTask = order.runsPerTask;
    this.taskCount = Math.ceil(order.plan.runs.length / order.runsPerTask);
    this.#state = { collected: [], ...readRecord<State>(`${this.path}/${STATE}`) };
  }

  /** Absent if the answer of `sbatch` never came. */
  get jobId(): string | undefined {
    return this.#state.jobId;
  }

  get cluster(): string | undefined {
    return this.#state.cluster;
  }

  /** Gives what Slurm said although it took the job. `sbatch` may retry only with `onRetry`. */
  async submit(
    options: readonly string[],
    tasksAtOnce: number | undefined,
    onRetry?: (words: string) => void,
  ): Promise<string> {
    const { jobId, cluster, warnings } = await submit(
      [
        // Requeued, a task would hide that its node was lost. Later options can undo this one.
        "--no-requeue",
        ...options,
        `--array=0-${this.taskCount - 1}${tasksAtOnce === undefined ? "" : `%${tasksAtOnce}`}`,
        `--job-name=${this.name}`,
        `--chdir=${this.path}`,
        // Slurm reads the whole path as a pattern, even the part that --chdir would supply.
        `--output=${this.path.replaceAll("%", "%%")}/%a.log`,
      ],
      `${this.path}/${SCRIPT}`,
      onRetry,
    );
    writeRecord(`${this.path}/${STATE}`, Object.assign(this.#state, { jobId, cluster }));
    return warnings;
  }

  runsOf(index: number): Run[] {
    return this.folder.plan.runs.slice(index * this.#runsPerTask, (index + 1) * this.#runsPerTask);
  }

  logOf(index: number): string {
    return `${this.path}/${index}.log`;
  }

  progressOf(index: number): Partial<TaskProgress> | undefined {
    return readRecord<TaskProgress>(`${this.path}/${index}.json`);
  }

  noteProgress(index: number, progress: TaskProgress): void {
    writeRecord(`${this.path}/${index}.json`, progress);
  }

  uncollectedTasks(): number[] {
    const collected = new Set(this.#state.collected);
    return [...Array(this.taskCount).keys()].filter((index) => !collected.has(index));
  }

  /** Needs the sweep's lock. */
  noteCollected(indexes: readonly number[]): void {
    this.#state.collected = this.#state.collected.concat(indexes);
    writeRecord(`${this.path}/${STATE}`, this.#state);
    if (this.uncollectedTasks().length === 0) discard(`${this.path}/${ORDER}`);
  }

  /** Tells a sweep that waits, perhaps on another host, to submit nothing more. */
  noteCancelled(): void {
    writeRecord(`${this.path}/${CANCELLED}`, {});
  }

  wasCancelled(): boolean {
    return readRecord(`${this.path}/${CANCELLED}`) !== undefined;
  }

  /** For one that Slurm has not taken. Should it start after all, it finds nothing to do. */
  withdraw(): void {
    discard(`${this.path}/${ORDER}`);
    discard(this.path);
  }
}
