import { assertEquals } from "@std/assert";
import { columnsOf, EndedJobs } from "../../lib/base/batch_figures.ts";

const MACHINE = { computeHosts: 2, busySeconds: 55, consumedJoules: null };

Deno.test("every time and slowdown is over the jobs that ran", () => {
  const jobs = new EndedJobs();
  jobs.addStarted("COMPLETED_SUCCESSFULLY", 10, 10, 50); // Waits 0 s and runs 40 s.
  jobs.addStarted("COMPLETED_WALLTIME_REACHED", 10, 50, 55); // Waits 40 s and runs 5 s.
  jobs.addStarted("COMPLETED_FAILED", 35, 55, 65); // Waits 20 s and runs 10 s.
  jobs.addUnstarted("REJECTED");
  jobs.addUnstarted("COMPLETED_KILLED");
  assertEquals(jobs.figures(MACHINE), {
    jobs: { total: 5, succeeded: 1, failed: 1, reachedWalltime: 1, killed: 1, rejected: 1, ran: 3 },
    computeHosts: 2,
    makespanSeconds: 65,
    spanSeconds: 55,
    waitSeconds: { mean: 20, median: 20, p95: 40, max: 40 },
    turnaroundSeconds: { mean: 115 / 3, median: 40, p95: 45, max: 45 },
    slowdown: { mean: 13 / 3, median: 3, p95: 9, max: 9 },
    boundedSlowdown: { mean: 8.5 / 3, median: 3, p95: 4.5, max: 4.5 },
    utilisation: 0.5,
    consumedJoules: null,
  });
});

Deno.test("a job that takes no time has a bounded slowdown only, at any date", () => {
  for (const date of [0, 123456789.123456]) {
    for (const instant of [0, 1e-5, 1e-3]) {
      const jobs = new EndedJobs();
      jobs.addStarted("COMPLETED_SUCCESSFULLY", date, date + 100, date + 200);
      jobs.addStarted("COMPLETED_SUCCESSFULLY", date + instant, date + 200, date + 200 + instant);
      const { mean_slowdown, max_slowdown, mean_bounded_slowdown } = columnsOf(
        jobs.figures(MACHINE),
      );
      assertEquals([mean_slowdown, max_slowdown, mean_bounded_slowdown], [2, 2, 11]);
    }
  }
});

Deno.test("where no job ran there is no wait, rather than one of 0 s", () => {
  const jobs = new EndedJobs();
  jobs.addUnstarted("REJECTED");
  assertEquals(columnsOf(jobs.figures({ ...MACHINE, busySeconds: 0 })), {
    makespan: 0,
    nb_jobs: 1,
    nb_jobs_success: 0,
    nb_jobs_killed: 0,
    nb_jobs_rejected: 1,
    nb_jobs_ran: 0,
  });
});
