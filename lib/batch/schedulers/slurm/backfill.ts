/**
 * The backfill loop gives each job in turn its earliest start that leaves the earlier ones intact,
 * and starts it if that is now. Nothing of a plan outlives its pass, so only those starts count.
 * Each entry can only take room from later jobs, so the pass stops once none of them may start.
 */

import type { Partition } from "../../site/model.ts";
import type { BackfillLoop } from "../../site/parameters.ts";
import { passesCaps } from "./backfill_caps.ts";
import type { Request } from "./jobs.ts";
import { earnsReservation } from "./main_loop.ts";
import { excessOf, holdOf, type Pass, RESOURCES, STARTED } from "./pass.ts";

export class Backfill {
  readonly #pass: Pass;
  readonly #loop: BackfillLoop;
  /** The requests that the pass may reach. It may end sooner, since an array counts as several. */
  readonly #listed: Request[] = [];
  /** Whether a job that is not listed might be in a later pass. */
  #isCutShort = false;
  readonly #entryCounts = new Map<Partition, number>();
  #triedCount = 0;
  #startCount = 0;

  constructor(pass: Pass, loop: BackfillLoop) {
    this.#pass = pass;
    this.#loop = loop;
  }

  /** Returns whether a later pass might start a job even if no job came or went meanwhile. */
  run(): boolean {
    this.#list();
    const listed = this.#listed;
    let hopeful = this.#nextHopeful(0);
    const isAnyHopeful = hopeful < listed.length;
    for (let at = 0; hopeful < listed.length; at++) {
      const request = listed[at]!;
      let isBlocked = this.#tries(request);
      while (isBlocked && at === hopeful) {
        const outcome = this.#pass.tryToStart(request);
        if (outcome === RESOURCES) break;
        if (outcome === STARTED && ++this.#startCount >= this.#loop.maxStarts) return true;
        isBlocked = outcome === STARTED && this.#tries(request);
      }
      if (at === hopeful) hopeful = this.#nextHopeful(at + 1);
      if (isBlocked && hopeful < listed.length) this.#reserve(request);
      hopeful = this.#nextHopeful(hopeful);
    }
    return isAnyHopeful || this.#isCutShort;
  }

  #list(): void {
    const { now, context: { queue } } = this.#pass, listed = this.#listed;
    for (const request of queue.requests) {
      if (holdOf(request, now) !== undefined) continue;
      if (listed.length >= this.#loop.maxJobsTested) return void (this.#isCutShort = true);
      if (passesCaps(request.caps, listed)) listed.push(request);
      else this.#isCutShort = true;
    }
  }

  /** The first listed request, from a position on, that might start in the plan as it stands. */
  #nextHopeful(from: number): number {
    const pass = this.#pass, listed = this.#listed;
    for (let at = from; at < listed.length; at++) {
      const request = listed[at]!;
      const mayStart = pass.planFor(request).mayStartNow(request, pass.victimTestOf(request));
      if (mayStart && excessOf(request, pass.now) === undefined) return at;
    }
    return listed.length;
  }

  /** Counts the request's next task as tried, and says whether it may go on to look for nodes. */
  #tries(request: Request): boolean {
    const { now } = this.#pass;
    return request.tasks.length > 0 && holdOf(request, now) === undefined &&
      passesCaps(request.caps, this) && this.#triedCount++ < this.#loop.maxJobsTested &&
      excessOf(request, now) === undefined;
  }

  /** Gives entries to the request's first tasks, of which the very first has been tried. */
  #reserve(request: Request): void {
    const pass = this.#pass, loop = this.#loop, { tasks, array, qos, partition, seconds } = request;
    if (qos.flags.has("noreserve") || !earnsReservation(pass, request)) return;
    const room = array === undefined ? 1 : array.mostRunning - array.runningCount;
    const count = Math.min(tasks.length, loop.maxArrayReservations, room);
    const plan = pass.planFor(request), isVictim = pass.victimTestOf(request);
    for (let index = 0; index === 0 || (index < count && this.#tries(request)); index++) {
      const entryCount = this.#entryCounts.get(partition) ?? 0;
      if (entryCount >= loop.maxReservationsPerPartition) return;
      const slot = plan.earliest(request, isVictim);
      if (slot === undefined) return;
      const end = Math.max(slot.start + 1, this.#roundedDown(slot.start + seconds));
      plan.reserve(slot.picks, this.#roundedDown(slot.start), end);
      if (loop.maxReservationsPerPartition < Infinity) {
        this.#entryCounts.set(partition, entryCount + 1);
      }
    }
  }

  /** To `bf_resolution`, on the site's clock. */
  #roundedDown(date: number): number {
    const { calendarStart } = this.#pass.context.site;
    return date - (Math.floor(calendarStart) + date) % this.#loop.resolutionSeconds | 0;
  }
}
