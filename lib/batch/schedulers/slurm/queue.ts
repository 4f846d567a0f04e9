/** The pairs of job and partition that may start, in the order in which both loops take them. */

import type { Partition } from "../../site/model.ts";
import type { Request, Task } from "./jobs.ts";
import type { Claimant } from "./preemption.ts";
import { type MultifactorPriority, sumOf } from "./priority/multifactor.ts";
import type { Booking } from "./reservations.ts";

/** What a job that lacks resources closes for the rest of a main pass. */
export type Lane = Partition | Booking;

export function laneOf({ booking, partition }: Request): Lane {
  return booking ?? partition;
}

export class Queue {
  /** One with no task stays until `tidy`, so that a pass can go through the list. */
  readonly requests: Request[] = [];
  /** How many requests each lane has, where it has any. */
  readonly lanes = new Map<Lane, number>();
  /** Likewise for each claimant. */
  readonly claimants = new Map<Claimant, number>();
  /** The shortest limit that a request has had. */
  shortestSeconds = Infinity;
  /** The date of the last refresh, as of which all ages count. */
  refreshDate = -Infinity;
  readonly #multifactor: MultifactorPriority | undefined;
  readonly #claimantOf: (request: Request) => Claimant;
  readonly #emptied: Request[] = [];

  constructor(
    multifactor: MultifactorPriority | undefined,
    claimantOf: (request: Request) => Claimant,
  ) {
    this.#claimantOf = claimantOf;
    this.#multifactor = multifactor;
  }

  add(task: Task): void {
    const { array } = task, [own] = task.requests, together = array?.requests[0];
    const isAlike = together !== undefined && together.tasks.length > 0 &&
      together.shape === own!.shape && together.seconds === own!.seconds &&
      together.qos === own!.qos && together.booking === own!.booking &&
      together.order === own!.order;
    if (isAlike) task.requests = array!.requests;
    else if (array !== undefined) array.requests = task.requests;
    task.requests[0]!.tasks.push(task);
    for (const request of isAlike ? [] : task.requests) {
      request.priority = this.#priorityOf(request);
      this.requests.splice(this.#placeOf(request), 0, request);
      this.#count(request, 1);
      this.shortestSeconds = Math.min(this.shortestSeconds, request.seconds);
    }
  }

  remove(task: Task): void {
    const { tasks } = task.requests[0]!;
    if (tasks[0] === task) tasks.shift();
    else tasks.splice(tasks.indexOf(task), 1);
    if (tasks.length === 0) this.#emptied.push(...task.requests);
  }

  /** Call it between two passes. */
  tidy(): void {
    for (let request; (request = this.#emptied.pop());) {
      this.requests.splice(this.requests.lastIndexOf(request, this.#placeOf(request)), 1);
      this.#count(request, -1);
    }
  }

  /** Works out fair share and every priority anew, as Slurm does each `PriorityCalcPeriod`. */
  refresh(date: number): void {
    this.tidy();
    this.refreshDate = date;
    this.#multifactor?.refreshFairShare(date);
    for (const request of this.requests) {
      if (request.laterTerms !== undefined) {
        request.basePriority = sumOf(request.terms = request.laterTerms);
        request.laterTerms = undefined;
      }
      request.priority = this.#priorityOf(request);
    }
    this.requests.sort(inTurn);
  }

  #count(request: Request, change: 1 | -1): void {
    addTo(this.lanes, laneOf(request), change);
    addTo(this.claimants, this.#claimantOf(request), change);
  }

  #priorityOf({ basePriority, member, tasks }: Request): number {
    const multifactor = this.#multifactor;
    if (multifactor === undefined) return basePriority;
    const age = multifactor.ageTerm(this.refreshDate - tasks[0]!.ageDate);
    return Math.max(1, Math.floor(age + multifactor.fairShareTerm(member) + basePriority));
  }

  /** The position after all the requests that do not come after this one. */
  #placeOf(request: Request): number {
    let low = 0;
    for (let high = this.requests.length; low < high;) {
      const middle = (low + high) >> 1;
      if (inTurn(this.requests[middle]!, request) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function addTo<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}

function inTurn(one: Request, other: Request): number {
  return other.rank - one.rank || other.priority - one.priority || one.order - other.order;
}
