/** Starts, preempts and ends jobs, and keeps the nodes, the limits and the usage in step. */

import { isWithin } from "../../allocation/shared_hosts.ts";
import type { Tres } from "../../site/limits.ts";
import type { Job } from "../api.ts";
import type { Admission } from "./admission.ts";
import type { Context } from "./context.ts";
import type { Request, Run } from "./jobs.ts";
import type { Allotment } from "./nodes/allotment.ts";

export class Runs {
  readonly #context: Context;
  readonly #admission: Admission;
  /** By the id of their first attempt, in the order in which they were suspended. */
  readonly #suspended = new Map<string, Run>();

  constructor(context: Context, admission: Admission) {
    this.#context = context;
    this.#admission = admission;
  }

  /** Starts the first task of a request. */
  start(request: Request, { hosts, shares, parts }: Allotment, tres: Tres): Run {
    const { cluster, machine, dependencies, preemption, timers } = this.#context, { now } = cluster;
    const { partition, seconds } = request, task = request.tasks[0]!, start = Math.floor(now);
    const end = start + seconds, state = "running";
    const run: Run = {
      task,
      request,
      partition,
      hosts,
      shares,
      parts,
      tres,
      seconds,
      start,
      end,
      state,
    };
    this.#admission.dequeue(task);
    task.run = run;
    machine.add(run);
    if (preemption.modeOf(request) !== "off") {
      preemption.preemptable.add(run);
      const exemptSeconds = preemption.exemptSecondsOf(request);
      if (exemptSeconds > 0) timers.mark(start + exemptSeconds);
    }
    this.#launch(run);
    dependencies.noteStart(task.job, now);
    return run;
  }

  preempt(run: Run): void {
    if (run.state !== "running") return;
    const { cluster, site, machine, preemption, timers } = this.#context, { request, task } = run;
    const mode = preemption.modeOf(request),
      graceSeconds = preemption.claimantOf(request).graceSeconds;
    if (mode === "suspend") return this.#suspend(run);
    run.state = "doomed";
    const mayRequeue = task.job.submission.mayRequeue ?? site.parameters.requeuesJobs;
    const stop = () => {
      if (task.isOver) return;
      if (mode === "requeue" && mayRequeue) cluster.requeue(task.job);
      else cluster.kill(task.job);
    };
    if (graceSeconds === 0) return stop();
    timers.set(cluster.now + graceSeconds, stop);
    machine.moveEnd(run, Math.min(run.end, Math.ceil(cluster.now + graceSeconds)));
  }

  /** Whether a job is what is left of a suspended one, which then takes it. */
  adopts(job: Job): boolean {
    const run = job.attempt === 0 ? undefined : this.#suspended.get(job.firstId);
    if (run === undefined) return false;
    this.#admission.tasks.delete(run.task.job);
    this.#admission.tasks.set(run.task.job = job, run.task);
    return true;
  }

  end(job: Job): void {
    const task = this.#admission.tasks.get(job)!, run = task.run!;
    if (run.state !== "suspended") this.#count(run, -1);
    else if (job.isRequeued) return;
    else this.#suspended.delete(job.firstId);
    this.#context.machine.remove(run);
    this.#context.preemption.preemptable.delete(run);
    this.#admission.close(task);
  }

  /** Lets each suspended job go on whose cores and GPUs no running job has. */
  resume(): void {
    const { cluster, machine } = this.#context;
    for (const [id, run] of this.#suspended) {
      if (run.task.job.state !== "SUBMITTED" || !this.#hasRoom(run)) continue;
      this.#suspended.delete(id);
      run.state = "running";
      run.start = Math.floor(cluster.now);
      machine.moveEnd(run, run.start + run.seconds);
      this.#launch(run);
    }
  }

  #launch(run: Run): void {
    const { hosts, shares, task: { job } } = run;
    this.#count(run, 1);
    this.#context.cluster.start(job, hosts, shares && { shares });
  }

  /** A suspended job keeps its place on the nodes, so that only those that may preempt it get them. */
  #suspend(run: Run): void {
    const { cluster } = this.#context;
    this.#count(run, -1);
    run.state = "suspended";
    run.seconds = Math.max(1, run.end - Math.floor(cluster.now));
    this.#suspended.set(run.task.job.firstId, run);
    cluster.suspend(run.task.job);
  }

  #hasRoom({ hosts, shares }: Run): boolean {
    const { cluster } = this.#context;
    if (shares === undefined) return hosts.isSubsetOf(cluster.freeHosts);
    return hosts.toArray().every((id, at) => isWithin(shares[at]!, cluster.freeOn(id)));
  }

  #count(run: Run, sign: 1 | -1): void {
    const { now } = this.#context.cluster, { member, qos, quota, array } = run.request;
    if (array !== undefined) array.runningCount += sign;
    member.ownUsage.noteJob(now, run.tres.get("billing")! * qos.usageFactor, sign);
    for (const ceiling of quota.counting) ceiling.note(run, run.start, now, sign);
  }
}
