/** Submits the tasks of a workflow as their parents complete. */

import type { Listener, ListenerId } from "../../kernel/mod.ts";
import { workflowJob } from "../workload/dynamic.ts";
import type { JobSpec, Workflow, WorkflowTask } from "../workload/model.ts";
import type { Context } from "./context.ts";
import type { JobOwner, TrackedJob } from "./job.ts";
import type { Sender } from "./mailbox.ts";

interface WorkflowReceiver {
  take(job: JobSpec, owner: JobOwner): void;
  finish(): void;
}

type Content = JobSpec | "hello" | "goodbye";

export class WorkflowFeed implements Listener, Sender<Content>, JobOwner {
  readonly workflow: Workflow;
  submittedCount = 0;

  readonly #context: Context;
  readonly #jobLimit: number;
  readonly #receiver: WorkflowReceiver;
  readonly #listener: ListenerId;
  /** Every task that has become ready. The first `submittedCount` have been sent. */
  readonly #ready: WorkflowTask[];
  readonly #unfinished = new Map<JobSpec, WorkflowTask>();
  readonly #completedParents = new Map<WorkflowTask, number>();
  #state: "early" | "busy" | "waiting" | "finished" = "early";

  constructor(context: Context, workflow: Workflow, jobLimit: number, receiver: WorkflowReceiver) {
    this.workflow = workflow;
    this.#context = context;
    this.#jobLimit = jobLimit;
    this.#receiver = receiver;
    this.#listener = context.world.kernel.addListener(this);
    this.#ready = [...workflow.roots];
    context.mailbox.send(this, "hello");
  }

  /** Whether only the end of one of its jobs can make the workflow go on. */
  get isWaiting(): boolean {
    return this.#state === "waiting";
  }

  deliver(content: Content): void {
    if (typeof content !== "string") this.#receiver.take(content, this);
    else if (content === "goodbye") this.#receiver.finish();
  }

  resume(): void {
    const { kernel } = this.#context.world, { startDate } = this.workflow;
    if (this.#state === "early" && startDate > kernel.now) kernel.at(startDate, this.#listener, 0);
    else if (this.#state !== "finished") this.onEvent();
  }

  /** Sends the workflow's next message, if there is one. */
  onEvent(): void {
    const { world: { kernel, warn }, mailbox } = this.#context;
    const task = this.#ready[this.submittedCount];
    if (task !== undefined && this.#unfinished.size < this.#jobLimit) {
      const job = workflowJob(this.workflow, task, this.submittedCount++, kernel.now);
      this.#unfinished.set(job, task);
      this.#state = "busy";
      mailbox.send(this, job);
    } else if (this.#unfinished.size > 0) this.#state = "waiting";
    else {
      const { taskCount, workload } = this.workflow, leftCount = taskCount - this.submittedCount;
      if (leftCount > 0) {
        warn(
          `Workflow ${workload.name} ends with ${leftCount} of its ${taskCount} tasks never ` +
            `submitted: they depend on jobs that were rejected`,
        );
      }
      this.#state = "finished";
      mailbox.send(this, "goodbye");
    }
  }

  describeEvent(): string {
    return `workflow ${this.workflow.workload.name} goes on`;
  }

  jobClosed({ job: attempt, state }: TrackedJob): void {
    const job = attempt.earlier?.first ?? attempt;
    const { children } = this.#unfinished.get(job)!;
    this.#unfinished.delete(job);
    for (const child of state === "REJECTED" ? [] : children) {
      const count = (this.#completedParents.get(child) ?? 0) + 1;
      this.#completedParents.set(child, count);
      if (count === child.parentCount) this.#ready.push(child);
    }
    if (this.#state !== "waiting") return;
    this.#state = "busy";
    this.#context.world.kernel.post(this.#listener, 0);
  }
}
