import type { Activity, Kernel, Listener, ListenerId } from "../../kernel/mod.ts";
import type { Hardware } from "../timing.ts";

/**
 * The parallel task of a job that has reached its walltime. Batsim leaves it running until the
 * job's report has arrived, so until then it takes its share from the others.
 */
export class Leftover implements Listener {
  readonly #kernel: Kernel;
  readonly #listener: ListenerId;
  #task: Activity;

  constructor({ kernel, tasks }: Hardware, task: Activity) {
    this.#kernel = kernel;
    this.#listener = kernel.addListener(this);
    this.#task = task;
    kernel.redirect(task, this.#listener);
    tasks.stopBilling(task);
  }

  onEvent(): void {
    this.#task = 0;
  }

  describeEvent(): string {
    return "the task of a job that reached its walltime ends";
  }

  /** Stops the task, unless it has ended. Call it once. */
  stop(): void {
    if (this.#task !== 0) this.#kernel.cancel(this.#task);
    this.#kernel.removeListener(this.#listener);
  }
}
