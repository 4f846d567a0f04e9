/** What the input files make happen: submissions and external events. */

import { InputError } from "../../base/mod.ts";
import type { Outages } from "../failures/outages.ts";
import type { Scenario } from "../setup.ts";
import type { ExternalEvent, JobSpec } from "../workload/model.ts";
import type { Context } from "./context.ts";
import { Feed } from "./feed.ts";
import type { JobOwner } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { WorkflowFeed } from "./workflow_feed.ts";

export class Inputs {
  readonly workflows: readonly WorkflowFeed[];
  /** How many jobs the files hold. */
  readonly jobCount: number;
  /** How many jobs came after the last workflow and were left out. */
  droppedCount = 0;

  private readonly context: Context;
  private readonly scenario: Scenario;
  private openWorkloadCount: number;
  private openWorkflowCount: number;
  private openEventListCount: number;

  constructor(
    context: Context,
    scenario: Scenario,
    private readonly jobs: Jobs,
    private readonly outages: Outages,
  ) {
    const { world, mailbox, hosts } = this.context = context;
    const { workloads, workflows, eventLists, workflowJobLimit } = this.scenario = scenario;
    this.openWorkloadCount = workloads.length;
    this.openWorkflowCount = workflows.length;
    this.openEventListCount = eventLists.length;
    this.jobCount = workloads.reduce((sum, { jobs }) => sum + jobs.length, 0) +
      workflows.reduce((sum, { taskCount }) => sum + taskCount, 0);

    for (const workload of workloads) {
      new Feed<JobSpec>(world, mailbox, {
        items: workload.jobs,
        dateOf: workload.arrivalOf ?? ((job) => job.submitDate),
        begin: () => context.observer.workloadBegan(),
        take: (job) => this.submit(job, undefined),
        finish: () => this.finishJobs(1, 0),
      });
    }
    this.workflows = workflows.map((workflow) =>
      new WorkflowFeed(context, workflow, workflowJobLimit, {
        take: (job, owner) => this.submit(job, owner),
        finish: () => this.finishJobs(0, 1),
      })
    );
    for (const events of eventLists) {
      for (const event of events) {
        const fault = event.kind === "other" ? undefined : hosts.unknownAmong(event.hosts);
        if (fault) throw new InputError(`Cannot apply this event: ${fault}`, event.place);
      }
      new Feed<ExternalEvent>(world, mailbox, {
        items: events,
        dateOf: (event) => event.date,
        take: (event) => this.apply(event),
        finish: () => this.finishEvents(),
      });
    }
  }

  get isFinished(): boolean {
    return this.openWorkloadCount + this.openWorkflowCount + this.openEventListCount === 0;
  }

  /** Whether a job or an event is still to come, whatever the scheduler does. */
  get hasMoreToCome(): boolean {
    return this.openWorkloadCount + this.openEventListCount > 0 ||
      this.openWorkflowCount > this.workflows.filter(({ isWaiting }) => isWaiting).length;
  }

  private submit(job: JobSpec, owner: JobOwner | undefined): void {
    const { ignoresBeyondLastWorkflow, workflows } = this.scenario;
    if (ignoresBeyondLastWorkflow && workflows.length > 0 && this.openWorkflowCount === 0) {
      this.droppedCount++;
    } else this.jobs.submit(job, owner);
  }

  private finishJobs(workloadCount: number, workflowCount: number): void {
    const { world: { kernel, warn }, scheduler } = this.context;
    this.openWorkloadCount -= workloadCount;
    this.openWorkflowCount -= workflowCount;
    if (this.openWorkloadCount + this.openWorkflowCount > 0) return;
    scheduler.tell({ date: kernel.now, type: "no-more-jobs" });
    if (this.droppedCount > 0) {
      warn(`Jobs left out because they come after the last workflow: ${this.droppedCount}`);
    }
  }

  private apply(event: ExternalEvent): void {
    const { world: { kernel }, scheduler, livelock } = this.context;
    livelock.noteInput();
    if (event.kind === "other") {
      scheduler.tell({ date: kernel.now, type: "external", json: event.json });
    } else if (event.hosts.size > 0) this.outages.apply(event);
  }

  private finishEvents(): void {
    const { world: { kernel }, scheduler } = this.context;
    if (--this.openEventListCount === 0) {
      scheduler.tell({ date: kernel.now, type: "no-more-events" });
    }
  }
}
