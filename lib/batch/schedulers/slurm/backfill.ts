/**
 * The backfill loop gives each job in turn its earliest start that leaves the earlier ones intact,
 * and starts it if that is now. Nothing of a plan outlives its pass, so only those starts count.
 * An entry can only take room from later jobs, so it is put off until it may stand in the way of
 * one that could start. Most are never made.
 */

import type { Partition } from "../../site/model.ts";
import type { BackfillLoop } from "../../site/parameters.ts";
import { passesCaps } from "./backfill_caps.ts";
import type { Request } from "./jobs.ts";
import { earnsReservation } from "./main_loop.ts";
import { excessOf, holdOf, type Pass, RESOURCES, STARTED } from "./pass.ts";
import { periodAt } from "./reservations.ts";

export class Backfill {
  readonly #pass: Pass;
  readonly #loop: BackfillLoop;
  /** The position in the queue of the first request that has not had its turn. */
  #turn = 0;
  /** The requests that have earned an entry, in turn. Those from `#enteredCount` on lack it. */
  readonly #entitled: Request[] = [];
  #enteredCount = 0;
  /** For each of those: the longest limit of a job that it is known not to hold back. */
  readonly #harmlessSeconds: number[] = [];
  readonly #entryCounts = new Map<Partition, number>();
  #triedCount = 0;
  #startCount = 0;

  constructor(pass: Pass, loop: BackfillLoop) {
    this.#pass = pass;
    this.#loop = loop;
  }

  /** Returns whether a later pass might start a job even if no job came or went meanwhile. */
  run(): boolean {
    const { now, context: { queue: { requests } } } = this.#pass, { maxJobsTested } = this.#loop;
    let isAnyHopeful = false;
    for (let at = 0; at < requests.length; at++) {
      const request = requests[at]!;
      const isHopeful = this.#mayStart(request) && holdOf(request, now) === undefined &&
        excessOf(request, now) === undefined;
      // The rest of a long queue may be out of reach, which only counting can tell.
      if (!isHopeful && at - this.#turn < 2 * maxJobsTested) continue;
      for (; this.#turn < at; this.#turn++) {
        if (this.#tries(requests[this.#turn]!)) this.#entitle(requests[this.#turn]!);
        if (this.#triedCount >= maxJobsTested) return true;
      }
      if (!isHopeful) continue;
      isAnyHopeful = true;
      this.#turn++;
      this.#startTasks(request);
      if (this.#startCount >= this.#loop.maxStarts) break;
    }
    return isAnyHopeful;
  }

  /** Whether the plan, as far as it is made, leaves room for the request now. */
  #mayStart(request: Request): boolean {
    const pass = this.#pass, { booking } = request;
    if (booking !== undefined && periodAt(booking, pass.now) === undefined) return false;
    return pass.planFor(request).mayStartNow(request, pass.victimTestOf(request));
  }

  #startTasks(request: Request): void {
    while (this.#startCount < this.#loop.maxStarts && this.#tries(request)) {
      const outcome = this.#enterRivalsOf(request) ? this.#pass.tryToStart(request) : RESOURCES;
      if (outcome === RESOURCES) return this.#entitle(request);
      if (outcome !== STARTED) return;
      this.#startCount++;
    }
  }

  /** Counts the request's next task as tried, and says whether it may go on to look for nodes. */
  #tries(request: Request): boolean {
    const { now } = this.#pass;
    return request.tasks.length > 0 && holdOf(request, now) === undefined &&
      passesCaps(request.caps, now) && this.#triedCount++ < this.#loop.maxJobsTested &&
      excessOf(request, now) === undefined;
  }

  #entitle(request: Request): void {
    if (request.qos.flags.has("noreserve") || !earnsReservation(this.#pass, request)) return;
    this.#entitled.push(request);
    this.#harmlessSeconds.push(0);
    // How many tasks of an array count as tried depends on how many get entries.
    if (request.array !== undefined && request.tasks.length > 1) {
      this.#enterUpTo(this.#entitled.length);
    }
  }

  /** Makes the entries that may keep a job from starting now. Returns whether it still may. */
  #enterRivalsOf(hopeful: Request): boolean {
    const pass = this.#pass, plan = pass.planFor(hopeful), { seconds } = hopeful;
    const date = Math.floor(pass.now) + seconds + this.#loop.resolutionSeconds;
    if (!this.#mayStart(hopeful)) return false;
    for (let at = this.#enteredCount; at < this.#entitled.length; at++) {
      const rival = this.#entitled[at]!;
      if (this.#harmlessSeconds[at]! >= seconds || rival.booking !== hopeful.booking) continue;
      // The head of the queue nearly always is a rival, so asking would only cost a search more.
      if (at === 0 || plan.mayTakeFreeNodesBy(rival, date, pass.victimTestOf(rival))) {
        this.#enterUpTo(at + 1);
        if (!this.#mayStart(hopeful)) return false;
      } else this.#harmlessSeconds[at] = seconds;
    }
    return true;
  }

  #enterUpTo(count: number): void {
    while (this.#enteredCount < count) this.#enter(this.#entitled[this.#enteredCount++]!);
  }

  /** Gives entries to the request's first tasks, of which the very first has been tried. */
  #enter(request: Request): void {
    const pass = this.#pass, loop = this.#loop, { tasks, array, partition, seconds } = request;
    const room = array === undefined ? 1 : array.mostRunning - array.runningCount;
    const count = Math.min(tasks.length, loop.maxArrayReservations, room);
    const plan = pass.planFor(request), isVictim = pass.victimTestOf(request);
    const isCounted = loop.maxReservationsPerPartition < Infinity;
    for (let index = 0; index === 0 || (index < count && this.#tries(request)); index++) {
      const entryCount = isCounted ? this.#entryCounts.get(partition) ?? 0 : 0;
      if (entryCount >= loop.maxReservationsPerPartition) return;
      const slot = plan.earliest(request, isVictim);
      if (slot === undefined) return;
      const end = Math.max(slot.start + 1, this.#roundedDown(slot.start + seconds));
      plan.reserve(slot.picks, this.#roundedDown(slot.start), end);
      if (isCounted) this.#entryCounts.set(partition, entryCount + 1);
    }
  }

  /** To `bf_resolution`, on the site's clock. */
  #roundedDown(date: number): number {
    const { calendarStart } = this.#pass.context.site;
    return date - (Math.floor(calendarStart) + date) % this.#loop.resolutionSeconds | 0;
  }
}
