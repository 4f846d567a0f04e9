import { assert, assertEquals, assertRejects } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { SchedulerAdapter } from "../../../lib/batch/schedulers/adapter.ts";
import { toSixDecimals } from "../../../lib/batch/schedulers/dates.ts";
import { loadScheduler } from "../../../lib/batch/schedulers/load.ts";
import { after, exactly, isBefore } from "../../../lib/batch/schedulers/policies/exact_date.ts";
import { Random } from "../../support/random.ts";
import slowPolicy, { ORDERS } from "./slow_policies.ts";
import { randomJobs } from "./support.ts";

/** Plays jobs to a scheduler, one request per date, and lists what becomes of them. */
function schedule(decider, hostCount, jobs): string[] {
  const resources = { computeCount: hostCount, storageCount: 0 };
  const specs = new Map(jobs.map(({ id, res, walltime = Infinity, ...rest }, serial) => [
    `w0!${id}`,
    {
      id: `w0!${id}`,
      hostCount: res,
      walltimeSeconds: walltime,
      submitDate: rest.subtime,
      serial,
      ...rest,
    },
  ]));
  decider.decide({
    now: 0,
    events: [{
      date: 0,
      type: "begins",
      workloads: [],
      resources,
      rules: {},
      round: toSixDecimals,
    }],
  });
  let due = [...specs.values()].map((job) => ({
    date: job.subtime,
    type: "submitted",
    job,
    serial: job.serial,
  }));
  const fates = [];
  while (due.length > 0) {
    const now = Math.min(...due.map(({ date }) => date));
    const { decisions } = decider.decide({ now, events: due.filter(({ date }) => date === now) });
    due = due.filter(({ date }) => date > now);
    for (const { type, jobId, hosts } of decisions) {
      fates.push(`${jobId} ${type === "execute" ? `at ${now} on ${hosts}` : type}`);
      if (type !== "execute") continue;
      const job = specs.get(jobId), date = now + Math.min(job.seconds, job.walltimeSeconds);
      due.push({ date, type: "completed", job, serial: job.serial, hosts, returnCode: 0 });
    }
  }
  return fates.sort();
}

for (const policy of ["fcfs", "filler", "sequencer", "easy", "conservative", "easy-classic"]) {
  Deno.test(`${policy} decides as its slow twin`, async () => {
    for (let seed = 0; seed < 40; seed++) {
      const random = new Random(seed), hostCount = random.pick([1, 5, 32, 33, 64, 70]);
      const jobs = randomJobs(random, 45, hostCount);
      const options = new Map([
        ["queue_order", random.chance(0.5) ? "fcfs" : random.pick(ORDERS)],
        ["rjms_delay", random.pick(["0", "0", "5"])],
      ]);
      if (options.get("queue_order").endsWith("slowdown")) {
        for (const job of jobs) job.walltime ??= job.seconds;
      }
      const twin = new SchedulerAdapter(slowPolicy, new Map([...options, ["policy", policy]]));
      const fates = schedule(await loadScheduler(policy, options), hostCount, jobs);
      assertEquals(fates.length, jobs.length, `seed ${seed}`);
      assertEquals(fates, schedule(twin, hostCount, jobs), `seed ${seed}`);
    }
  });
}

Deno.test("conservative moves a long queue of like jobs as its slow twin does", async () => {
  for (let seed = 0; seed < 4; seed++) {
    const random = new Random(seed),
      jobs = Array.from({ length: 70 }, (_, id) => ({
        id,
        subtime: id >> 3,
        res: random.pick([1, 1, 1, 1, 2, 4, 9]),
        seconds: random.integer(1, 300),
        walltime: random.pick([300, 300, 300, 40]),
      }));
    const twin = new SchedulerAdapter(slowPolicy, new Map([["policy", "conservative"]]));
    const fates = schedule(await loadScheduler("conservative", new Map()), 12, jobs);
    assertEquals(fates, schedule(twin, 12, jobs), `seed ${seed}`);
  }
});

Deno.test("conservative plans walltimes whose sum is past the largest number", async () => {
  const jobs = [0, 1, 2, 3].map((id) => ({
    id,
    subtime: id,
    res: 1,
    seconds: 10,
    walltime: 1.7e308,
  }));
  const fates = schedule(await loadScheduler("conservative", new Map()), 1, jobs);
  assertEquals(fates, jobs.map(({ id }) => `w0!${id} at ${10 * id} on 0`));
});

Deno.test("easy reserves hosts where easy-classic reserves a count", async () => {
  // Job 1 holds host 1 and job 2 hosts 2-3 until 10, and host 0 is free from 1. Job 3 needs three
  // hosts at 10: under easy these are 0-2, so the long job 4 waits. By count, one host is spare.
  const jobs = [[0, 1, 1], [0, 1, 10], [0, 2, 10], [2, 3, 5], [3, 1, 50]]
    .map(([subtime, res, seconds], id) => ({ id, subtime, res, seconds, walltime: seconds }));
  const lastTwo = async (name) => schedule(await loadScheduler(name, new Map()), 4, jobs).slice(3);
  assertEquals(await lastTwo("easy"), ["w0!3 at 10 on 0-2", "w0!4 at 10 on 3"]);
  assertEquals(await lastTwo("easy-classic"), ["w0!3 at 10 on 1-3", "w0!4 at 3 on 0"]);
});

Deno.test("the orders by slowdown rank by it, not by the time waited", async () => {
  // At 100, jobs 1 to 3 have waited 99, 50 and 10 s for walltimes of 200, 20 and 1 s. Their
  // slowdowns would be 1.495, 3.5 and 11. Bounded at 10 s, the last is 1.1, and 3.1 at 120.
  const jobs = [[0, 100], [1, 200], [50, 20], [90, 1]]
    .map(([subtime, seconds], id) => ({ id, subtime, res: 1, seconds, walltime: seconds }));
  const startDates = async (order) =>
    schedule(await loadScheduler("fcfs", new Map([["queue_order", order]])), 1, jobs)
      .map((fate) => +fate.split(" ")[2]);
  assertEquals(await startDates("desc_slowdown"), [0, 121, 101, 100]);
  assertEquals(await startDates("desc_bounded_slowdown"), [0, 121, 100, 120]);
});

Deno.test("a mistyped scheduler, option or value is refused with the nearest one", async () => {
  const refuses = (name, options, text) =>
    assertRejects(() => loadScheduler(name, new Map(Object.entries(options))), InputError, text);
  await refuses("easy_bf", {}, 'did you mean "easy"?');
  await refuses("easy", { rjms_dealy: "5" }, 'did you mean "rjms_delay"?');
  await refuses("easy", { sleep_delay: "5" }, 'has no option "sleep_delay"');
  await refuses("easy", { queue_order: "asc_siz" }, 'did you mean "asc_size"?');
  await refuses("easy", { rjms_delay: "-1" }, 'from 0 up, not "-1"');
  await refuses("power-saver", { sleep_delay: "" }, 'from 0 up, not ""');
});

Deno.test("dates are rounded as printf does, and added without rounding", () => {
  // 1/128 and 3/128 are exact ties, which go to the even digit.
  assertEquals([1 / 128, 3 / 128, 0.1 + 0.2, Infinity].map(toSixDecimals), [
    0.007812,
    0.023438,
    0.3,
    Infinity,
  ]);
  for (let count = 0; count < 5000; count++) {
    const nearTie = 1000.0000005 + count * 1e-6;
    assertEquals(toSixDecimals(nearTie), Number(nearTie.toFixed(6)));
  }
  // As binary fractions, 0.1 is a little above a tenth and 10.1 a little below its decimal value.
  assert(isBefore(after(exactly(10.1), 20), after(exactly(0.1), 30)));
});
