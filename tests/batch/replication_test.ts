/** What `--seed` and `--resample` do to a run. */

import { assert, assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { batch } from "../../lib/mod.ts";
import { resampled } from "../../lib/batch/replication/resampling.ts";
import { buildWorkload } from "../../lib/batch/workload/build.ts";
import { throwFault } from "../../lib/batch/workload/fields.ts";
import { simulate } from "./slurm/support.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const DAY = 86_400, WEEK = 7 * DAY;
const SEEDS = Array.from({ length: 30 }, (_, at) => at + 1);

/** Each job is `[subtime, res, seconds]`, with any further fields. */
function workloadOf(jobs) {
  return {
    nb_res: 4,
    jobs: jobs.map(([subtime, res, seconds, more], at) => (
      { id: at + 1, subtime, res, walltime: seconds + 1, profile: `${seconds}`, ...more }
    )),
    profiles: Object.fromEntries(jobs.map(([, , delay]) => [delay, { type: "delay", delay }])),
  };
}

async function startsOf(jobs, options) {
  const { jobResults } = await batch({
    workloads: [workloadOf(jobs)],
    jobResults: true,
    ...options,
  });
  return jobResults.toSorted((one, other) => one.id.localeCompare(other.id))
    .map(({ start }) => Math.round(start)).join();
}

async function outcomesOf(jobs, options) {
  const outcomes = new Set();
  for (const seed of SEEDS) outcomes.add(await startsOf(jobs, { ...options, seed }));
  return [...outcomes].sort();
}

Deno.test("seeds give every order of the jobs of one date, under each policy", async () => {
  const jobs = [[5, 1, 10], [5, 1, 10], [5, 1, 10], [6, 1, 10]];
  const orders = ["15,25,5", "15,5,25", "25,15,5", "25,5,15", "5,15,25", "5,25,15"];
  for (const scheduler of ["fcfs", "easy", "conservative"]) {
    const options = { hosts: 1, scheduler };
    assertEquals(await startsOf(jobs, options), "5,15,25,35");
    assertEquals(await outcomesOf(jobs, options), orders.map((order) => `${order},35`));
  }
});

Deno.test("a seed decides whether an end comes before a submission of its date", async () => {
  // At 100, job 3 takes the host only if it is there when job 1 ends. Otherwise job 2 does.
  const jobs = [[1, 1, 99], [2, 1, 50], [100, 1, 10]];
  const policy = { scheduler: "filler", schedulerOptions: { queue_order: "asc_walltime" } };
  const platform = inProject("fixtures/examples/batch-cluster.xml");
  for (const machine of [{ hosts: 1 }, { platform, mmax: 1 }]) {
    const outcomes = await outcomesOf(jobs, { ...policy, ...machine });
    // On the platform, the report of the end takes longer than any lag.
    assertEquals(outcomes, machine.hosts ? ["1,100,150", "1,110,100"] : ["1,110,100"]);
  }
});

Deno.test("no seed lets a job run before one of its date that it depends on", async () => {
  const jobs = [
    { id: 1 },
    { id: 2, options: "--dependency=afterok:1" },
    ...["3_0", "3_1"].map((id) => ({ id, options: "--array=0-1 --dependency=afterok:2" })),
    { id: 5, options: "--dependency=afterok:3" },
    { id: 6, options: "--dependency=singleton" },
  ];
  // Each runs for 100 s, and the main pass comes half a second after the end that frees it.
  const expected = { 1: 0.5, 2: 101, "3_0": 201.5, "3_1": 201.5, 5: 302, 6: 402.5 };
  for (const seed of [0, ...SEEDS.slice(0, 8)]) {
    assertEquals((await simulate({ jobs }, { seed })).starts, expected, `seed ${seed}`);
  }
});

Deno.test("a seed moves no printed date of a run that has no tie", async () => {
  using folder = new TemporaryFolder();
  const workloads = [workloadOf([[0, 2, 10.5], [3, 2, 4], [4.25, 1, 7]])];
  for (const seed of [0, 1]) {
    await batch({ workloads, hosts: 2, scheduler: "easy", seed, export: folder.file(`${seed}`) });
  }
  assertEquals(folder.read("1_jobs.csv"), folder.read("0_jobs.csv"));
});

/** Over `weekCount` weeks and a half, in week w user u submits jobs of u + 1 hosts and w + 1 s. */
function logOf(weekCount, more = () => ({})) {
  const jobs = [];
  for (let week = 0; week <= weekCount; week++) {
    for (const day of week < weekCount ? [0, 3, 5] : [0, 3]) {
      for (const user of [0, 1, 2]) {
        const subtime = 1000 + week * WEEK + day * DAY;
        jobs.push([subtime, user + 1, week + 1, {
          user: `u${user}`,
          ...more(jobs.length, subtime),
        }]);
      }
    }
  }
  return workloadOf(jobs);
}

function draw(fields, seed) {
  const origin = { name: "w0", file: "/log", report: throwFault, warn: throwFault };
  const workload = buildWorkload(fields, origin);
  // Only a site's log has dependencies.
  for (const job of workload.jobs) job.submission.dependency = job.json.dependency;
  return resampled([workload], seed, throwFault)[0].jobs;
}

Deno.test("each user's week is one whole week of theirs, and each is as likely", () => {
  const counts = [0, 0, 0, 0];
  let togetherCount = 0;
  for (let seed = 1; seed <= 200; seed++) {
    const jobs = draw(logOf(4), seed), weekOf = (job) => Math.floor((job.submitDate - 1000) / WEEK);
    assertEquals(new Set(jobs.map(({ id }) => id)).size, 3 * (4 * 3 + 2));
    assert(jobs.every((job, at) => at === 0 || jobs[at - 1].submitDate <= job.submitDate));
    for (const [week, ofWeek] of Map.groupBy(jobs, weekOf)) {
      const drawn = [...Map.groupBy(ofWeek, (job) => job.submission.user).values()].map((own) => {
        const days = own.map(({ submitDate }) => (submitDate - 1000 - week * WEEK) / DAY);
        assertEquals(days, week < 4 ? [0, 3, 5] : [0, 3]);
        assertEquals(
          new Set(own.map(({ profile, hostCount }) => `${profile.name} ${hostCount}`)).size,
          1,
        );
        return own[0].profile.seconds - 1;
      });
      if (week === 4) continue;
      for (const source of drawn) counts[source]++;
      if (drawn[0] === drawn[1]) togetherCount++;
    }
  }
  // 2,400 draws of four weeks, and 800 pairs of users. The bounds are four standard deviations.
  assertEquals(counts.length, 4);
  for (const count of counts) assertAlmostEquals(count, 600, 85);
  assertAlmostEquals(togetherCount, 200, 49);
});

Deno.test("jobs from long before a dump's window do not thin its weeks out", () => {
  const window = Array.from({ length: 3 * 168 }, (_, hour) => [10 * WEEK + hour * 3600, 1, 60]);
  const early = [[0, 1, 60], ...Array(500).fill([4 * WEEK, 1, 60])];
  const jobs = [...early, ...window].map((job, at) => [...job, { user: `u${at % 3}` }]);
  for (const seed of SEEDS.slice(0, 5)) {
    // The window's three weeks are alike, so any draw gives the same dates.
    const dates = draw(workloadOf(jobs), seed).map(({ submitDate }) => submitDate);
    assertEquals(dates, jobs.map(([date]) => date));
  }
});

Deno.test("a resampled job depends on the copy of its own week", () => {
  const after = (at) => at % 9 >= 3 ? { dependency: `afterok:${at - 2}+5,singleton` } : {};
  const jobs = draw(logOf(3, after), 1), byId = new Map(jobs.map((job) => [job.shortId, job]));
  const dependents = jobs.filter(({ submission }) => submission.dependency);
  assertEquals(dependents.length, 3 * (3 * 2 + 1));
  for (const { submission, submitDate } of dependents) {
    const parent = byId.get(/^afterok:(\d+)\+5,singleton$/.exec(submission.dependency)[1]);
    assertEquals(parent.submission.user, submission.user);
    assert([2 * DAY, 3 * DAY].includes(submitDate - parent.submitDate));
  }
});

Deno.test("one seed resamples a log to the same bytes, and a short log is refused", async () => {
  using folder = new TemporaryFolder();
  const rows = logOf(3).jobs.map(({ id, subtime, res, profile, user }) =>
    `${id} ${subtime} 7 ${profile} ${res} -1 -1 ${res} 60 -1 1 ${
      Number(user[1]) + 1
    } 1 -1 -1 -1 -1 -1\n`
  );
  const options = {
    workloads: [folder.write("a.swf", rows.join(""))],
    hosts: 4,
    scheduler: "easy",
  };
  const jobsOf = async (seed) => {
    await batch({ ...options, seed, resample: true, export: folder.file("out") });
    return folder.read("out_jobs.csv");
  };
  assertEquals(await jobsOf(5), await jobsOf(5));
  assert(await jobsOf(5) !== await jobsOf(6));
  assert(!folder.list().includes("out_log_waits.csv"));
  const short = { ...options, workloads: [logOf(1)], resample: true };
  await assertRejects(() => batch(short), Error, "span under 2 weeks");
});
