import type { IdSet } from "../../base/mod.ts";
import type { TrackedJob } from "../control/job.ts";

const isRunning = (job: TrackedJob): boolean => job.state === "RUNNING";

/** The jobs that each host is used by. One that has ended is dropped when the next comes. */
export class Occupants {
  readonly #jobsByHost: (readonly TrackedJob[] | undefined)[];

  constructor(hostCount: number) {
    this.#jobsByHost = new Array(hostCount).fill(undefined);
  }

  add(job: TrackedJob, hosts: IdSet): void {
    const jobsByHost = this.#jobsByHost, alone = [job];
    hosts.forEachRange((first, last) => {
      for (let id = first; id <= last; id++) {
        const others = jobsByHost[id];
        jobsByHost[id] = others?.some(isRunning) ? [...others.filter(isRunning), job] : alone;
      }
    });
  }

  /** The running jobs that use any of these hosts, each once. */
  of(hosts: IdSet): TrackedJob[] {
    const jobs = hosts.toArray().flatMap((id) => this.#jobsByHost[id] ?? []);
    return [...new Set(jobs)].filter(isRunning);
  }
}
