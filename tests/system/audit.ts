import { assert, assertAlmostEquals } from "@std/assert";
import { WATTS, WATTS_OFF } from "./random_site.ts";

const ROUNDING = 1e-9;
/** Dates of up to some hundred seconds are no finer than this. */
const DATE_ROUNDING_SECONDS = 1e-12;

/** Keeps books of its own from the rates in force, at every step of the clock. */
export class Audit {
  joules = 0;
  /** By the meter of a job. */
  flopsByPayer = new Map();
  fullLinkCount = 0;
  /** The scheduler's ids of the hosts that are down. */
  downIds = new Set();
  /** How much of each running task is done, from 0 to 1. */
  #fractions = new Map();
  #date = 0;

  constructor(readonly world) {
    const { tasks, kernel } = world, solver = kernel.solvers[0](), fractions = this.#fractions;
    const [add, remove] = [solver.add.bind(solver), solver.remove.bind(solver)];
    const advance = tasks.advance.bind(tasks);
    let isAdvancing = false;
    solver.add = (task) => {
      fractions.set(task, 1 - task.fractionLeft);
      add(task);
    };
    solver.remove = (task) => {
      const done = fractions.get(task), slack = ROUNDING + task.rate * DATE_ROUNDING_SECONDS;
      if (isAdvancing) assertAlmostEquals(done, 1, slack, "a task ends when its work is done");
      else assert(done <= 1 + slack, "a task that is stopped has not done more than its work");
      fractions.delete(task);
      remove(task);
    };
    // The tasks become a model at their first, and so advance after this one.
    const step = () => this.#step();
    world.kernel.clock.addModel({ nextDate: Infinity, prepare() {}, advance: step, setBack() {} });
    tasks.advance = () => {
      isAdvancing = true;
      advance();
      isAdvancing = false;
    };
  }

  #step() {
    const { kernel, platform, resources, tasks } = this.world, seconds = kernel.now - this.#date;
    assert(seconds >= 0, "the clock does not go back");
    this.#date = kernel.now;
    const loads = new Map(), flopRates = new Map();
    const add = (map, key, amount) => map.set(key, (map.get(key) ?? 0) + amount);
    for (const task of this.#fractions.keys()) {
      add(this.#fractions, task, task.rate * seconds);
      task.resources.forEach((resource, use) => {
        const load = task.rate * task.amounts[use];
        if (!resource.isFatPipe) add(loads, resource, load);
        else assert(load <= resource.capacity * (1 + ROUNDING), `a load of ${load} on a fat pipe`);
        if (use >= task.executorCount) return;
        add(flopRates, resource.host, load);
        add(this.flopsByPayer, task.payer, load * seconds);
      });
    }
    for (const [{ capacity, host }, load] of loads) {
      assert(load <= capacity * (1 + ROUNDING), `a load of ${load} on a capacity of ${capacity}`);
      if (host === undefined && load >= capacity * (1 - ROUNDING)) this.fullLinkCount++;
    }
    for (const [id, host] of resources.platformHosts.entries()) {
      const pstate = tasks.pstateOf(host), { speeds, cores } = platform.hostKind(host);
      const [idle, least, full] = this.downIds.has(id) ? Array(3).fill(WATTS_OFF) : WATTS[pstate];
      // A profile may give a host more than its speed, but no more power.
      const use = Math.min(1, (flopRates.get(host) ?? 0) / (speeds[pstate] * cores));
      this.joules += seconds * (use > 0 ? least + use * (full - least) : idle);
    }
  }
}
