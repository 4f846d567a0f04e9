/** A job's way from its submission into the queue, and out of the scheduler at its end. */

import type { Job } from "../api.ts";
import type { Context } from "./context.ts";
import { arrayIdOf } from "./dependencies.ts";
import type { JobArray, Task } from "./jobs.ts";
import { enter, leave } from "./limits/gate.ts";
import { Requests } from "./requests.ts";

/** The reason of a job that its owner gave up. */
export const CANCELLED = "Cancelled";
/** Slurm holds a requeued job back until the credential of its last run has expired. */
const REQUEUE_DELAY_SECONDS = 120;

export class Admission {
  /** The jobs that have not ended. */
  readonly tasks = new Map<Job, Task>();
  readonly #context: Context;
  readonly #requests: Requests;
  readonly #onRejected: (job: Job, reason: string) => void;
  readonly #arrays = new Map<string, JobArray>();
  /** The jobs that were killed and requeued, unlike those that submit their own next part. */
  readonly #killedIds = new Set<string>();
  #submittedCount = 0;

  constructor(context: Context, onRejected: (job: Job, reason: string) => void) {
    this.#context = context;
    this.#requests = new Requests(context);
    this.#onRejected = onRejected;
  }

  submit(job: Job): Task {
    const { cluster, dependencies, timers } = this.#context, order = this.#submittedCount++;
    const task: Task = {
      job,
      order,
      array: this.#joinArray(job, order),
      requests: [],
      hold: "None",
      isOver: false,
      isCounted: false,
      ageDate: Infinity,
      mostLeaves: job.submission.switches?.count ?? Infinity,
      run: undefined,
    };
    this.tasks.set(job, task);
    if (job.attempt === 0) dependencies.noteSubmission(job);
    const requests = this.#requests.of(task, cluster.now);
    if (typeof requests === "string") this.reject(task, requests);
    else task.requests = requests;
    const { cancelDate } = job.submission;
    if (cancelDate !== undefined) timers.set(cancelDate, () => this.reject(task, CANCELLED));
    this.#awaitRoom(task);
    return task;
  }

  /** Gives up a job, unless it has started or ended. */
  reject(task: Task, reason: string): void {
    if (task.isOver || task.run !== undefined) return;
    const { cluster, dependencies } = this.#context, { job } = task;
    if (task.hold === undefined) this.dequeue(task);
    cluster.setMetadata(job, reason);
    cluster.reject(job);
    this.#onRejected(job, reason);
    dependencies.noteStart(job, cluster.now);
    this.close(task);
  }

  dequeue(task: Task): void {
    this.#context.queue.remove(task);
    task.hold = "None";
    if (task.ageDate < Infinity) leave(task.requests[0]!.quota.accruing);
  }

  /** Forgets a job that has ended, or whose next attempt is to come. */
  close(task: Task): void {
    const { job, array } = task;
    task.isOver = true;
    this.tasks.delete(job);
    if (array !== undefined && --array.taskCount === 0) this.#arrays.delete(array.id);
    if (task.isCounted) leave(task.requests[0]!.quota.submitted);
    if (job.isRequeued && job.state === "COMPLETED_KILLED") this.#killedIds.add(job.firstId);
    if (!job.isRequeued) {
      this.#context.dependencies.noteEnd(job, job.state === "COMPLETED_SUCCESSFULLY");
    }
  }

  #joinArray({ firstId, submission }: Job, order: number): JobArray | undefined {
    const id = arrayIdOf(firstId), mostRunning = submission.arrayLimit || Infinity;
    if (id === undefined) return undefined;
    const array = this.#arrays
      .getOrInsert(id, { id, order, mostRunning, runningCount: 0, taskCount: 0, requests: [] });
    array.taskCount++;
    return array;
  }

  /** Slurm refuses a job beyond `MaxSubmitJobs`. Its owner is taken to submit it once there is room. */
  #awaitRoom(task: Task): void {
    if (task.isOver) return;
    const full = enter(task.requests[0]!.quota.submitted, () => this.#awaitRoom(task));
    if (full !== undefined) return void (task.hold = full.reason);
    task.isCounted = true;
    const { job } = task, { dependency, beginDate = 0 } = job.submission;
    if (job.attempt > 0) {
      const delaySeconds = this.#killedIds.delete(job.firstId) ? REQUEUE_DELAY_SECONDS : 0;
      return this.#awaitDate(task, job.submitDate + delaySeconds);
    }
    if (dependency === undefined) return this.#awaitDate(task, beginDate);
    task.hold = "Dependency";
    this.#context.dependencies.follow(job, dependency, (date) => {
      const { cluster, timers } = this.#context;
      // By a timer, so that no pass sees the queue change, and no chain of jobs fills the stack.
      if (date < Infinity) timers.set(date, () => this.#awaitDate(task, beginDate));
      else timers.set(cluster.now, () => this.reject(task, "DependencyNeverSatisfied"));
    });
  }

  #awaitDate(task: Task, beginDate: number): void {
    this.#at(beginDate, task, "BeginTime", () => {
      const { cluster, timers } = this.#context, { booking } = task.requests.at(-1)!;
      const start = booking?.find(({ end }) => end > cluster.now)?.start ?? 0;
      this.#at(start, task, "Reservation", () => {
        this.#enqueue(task);
        // Slurm would hold a job for ever once its reservation is over. Here it becomes like any other.
        if (booking !== undefined) {
          timers.set(booking.at(-1)!.end, () => this.#renew(task, Infinity));
        }
        const { waitSeconds = Infinity } = task.job.submission.switches ?? {};
        if (waitSeconds === Infinity) return;
        timers.set(cluster.now + waitSeconds, () => {
          task.mostLeaves = Infinity;
          this.#renew(task, cluster.now);
        });
      });
    });
  }

  /** Goes on at that date, and holds the job for `reason` until then. */
  #at(date: number, task: Task, reason: string, goOn: () => void): void {
    if (task.isOver) return;
    if (date <= this.#context.cluster.now) return goOn();
    task.hold = reason;
    this.#context.timers.set(date, () => task.isOver || goOn());
  }

  #enqueue(task: Task): void {
    const { cluster, queue, site } = this.#context;
    const agesAlways = site.parameters.priority?.flags.has("ACCRUE_ALWAYS");
    const age = () => {
      if (task.hold !== undefined || task.ageDate < Infinity) return;
      if (enter(task.requests[0]!.quota.accruing, age) !== undefined) return;
      task.ageDate = agesAlways ? task.job.submitDate : cluster.now;
    };
    task.hold = undefined;
    age();
    queue.add(task);
  }

  /** Gives a job that waits in the queue the requests that it would have if submitted at that date. */
  #renew(task: Task, date: number): void {
    if (task.hold !== undefined) return;
    this.#context.queue.remove(task);
    const requests = this.#requests.of(task, date);
    if (typeof requests !== "string") task.requests = requests;
    this.#enqueue(task);
  }
}
