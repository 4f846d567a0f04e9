import { edgesOf, grown, IdSet } from "../../base/mod.ts";
import type { FinalState } from "../messages.ts";
import type { JobSpec } from "../workload/model.ts";
import { COMPLETED_STATES, TrackedJob } from "./job.ts";

const STATES: readonly FinalState[] = [...COMPLETED_STATES, "REJECTED"];

/** On average, the hosts of a job lie in fewer than six ranges. */
const USUAL_EDGE_COUNT = 12;

const enum Field {
  State,
  IsDynamic,
  Arrival,
  Start,
  Finish,
  KillRequest,
  EdgeCount,
  /** How many fields there are. The edges of the job's host ranges come after them. */
  Size,
}

/**
 * Closed jobs, as plain numbers. Only a late decision or a report asks for one again, and as objects
 * they would be most of what the garbage collector has to move.
 */
export class Archive {
  private numbers: Float64Array;
  private end = 0;

  /** Room that is never used costs no memory, whereas growing copies it all. */
  constructor(jobCount: number) {
    this.numbers = new Float64Array(jobCount * (Field.Size + USUAL_EDGE_COUNT));
  }

  /** Stores a closed job, less what only the result files needed, and returns its position. */
  add(job: TrackedJob): number {
    const edges = edgesOf(job.hosts), at = this.end, end = at + Field.Size + edges.length;
    if (end > this.numbers.length) this.numbers = grown(this.numbers, 2 * end);
    const { numbers } = this;
    numbers[at + Field.State] = STATES.indexOf(job.state as FinalState);
    numbers[at + Field.IsDynamic] = job.isDynamic ? 1 : 0;
    numbers[at + Field.Arrival] = job.arrivalDate;
    numbers[at + Field.Start] = job.startDate;
    numbers[at + Field.Finish] = job.finishDate;
    numbers[at + Field.KillRequest] = job.killRequestDate;
    numbers[at + Field.EdgeCount] = edges.length;
    for (let edge = 0; edge < edges.length; edge++) numbers[at + Field.Size + edge] = edges[edge]!;
    this.end = end;
    return at;
  }

  restore(at: number, spec: JobSpec, serial: number): TrackedJob {
    const job = new TrackedJob(spec, serial), numbers = this.numbers.subarray(at);
    job.state = STATES[numbers[Field.State]!]!;
    job.isDynamic = numbers[Field.IsDynamic] === 1;
    job.arrivalDate = numbers[Field.Arrival]!;
    job.startDate = numbers[Field.Start]!;
    job.finishDate = numbers[Field.Finish]!;
    job.killRequestDate = numbers[Field.KillRequest]!;
    job.hosts = IdSet.fromRanges(
      Array.from({ length: numbers[Field.EdgeCount]! / 2 }, (_, range) => {
        const edge = Field.Size + 2 * range;
        return [numbers[edge]! | 0, numbers[edge + 1]! - 1 | 0];
      }),
    );
    return job;
  }
}
