/** Judges every built-in from its CSV files alone, with no code of the product. */

import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { DISTANT_MASTER, goodBatch, randomJobs, rowsOf, writeWorkload } from "./support.ts";

const HOST_COUNT = 8;
const PLANNERS = ["easy", "conservative", "easy-classic", "power-saver"];
/** Idle, and what full load adds. Then by the value of `new_pstate`: waking, going down, asleep. */
const IDLE_WATTS = 100, LOAD_WATTS = 100, WATTS = { "0": 100, "-1": 125, "-2": 100, "1": 10 };

function idsOf(text: string): number[] {
  return text.split(" ").flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}

function auditJobs(policy, jobs, rows): void {
  assertEquals(rows.map((row) => +row.job_id).sort((a, b) => a - b), jobs.map(({ id }) => id));
  for (const row of rows) {
    const { res, subtime, seconds, walltime = Infinity } = jobs[row.job_id];
    const isHopeless = res > HOST_COUNT || (PLANNERS.includes(policy) && walltime === Infinity);
    assertEquals(row.final_state === "REJECTED", isHopeless, `job ${row.job_id}`);
    if (isHopeless) continue;
    assertEquals(new Set(idsOf(row.allocated_resources)).size, res);
    assert(idsOf(row.allocated_resources).every((id) => id < HOST_COUNT));
    assert(+row.starting_time >= subtime);
    const ran = row.finish_time - row.starting_time, whole = Math.min(seconds, walltime);
    if (row.final_state === "COMPLETED_KILLED") assert(policy === "preempt" && ran < whole + 2e-6);
    else assertAlmostEquals(ran, whole, 2e-6);
  }
}

function auditHosts(started): void {
  for (let host = 0; host < HOST_COUNT; host++) {
    const tenants = started.filter((row) => idsOf(row.allocated_resources).includes(host))
      .sort((a, b) => a.starting_time - b.starting_time || a.finish_time - b.finish_time);
    for (let next = 1; next < tenants.length; next++) {
      assert(+tenants[next - 1].finish_time <= +tenants[next].starting_time, `host ${host}`);
    }
  }
}

/** Even jobs compute at full load, and odd ones only wait. */
function auditEnergy(folder, started, isDistant): void {
  const last = rowsOf(folder, "out_consumed_energy.csv").at(-1), end = +last.time;
  let joules = 0, mostLeftoverJoules = 0;
  for (const row of started) {
    const hostSeconds = (row.finish_time - row.starting_time) * row.requested_number_of_resources;
    const loadJoules = row.job_id % 2 === 0 ? hostSeconds * LOAD_WATTS : 0;
    assertAlmostEquals(+row.consumed_energy, hostSeconds * IDLE_WATTS + loadJoules, 0.01);
    joules += loadJoules;
    // A task that is past its walltime runs until its report arrives, within some 20 ms.
    if (isDistant && loadJoules > 0 && row.final_state === "COMPLETED_WALLTIME_REACHED") {
      mostLeftoverJoules += 0.02 * row.requested_number_of_resources * LOAD_WATTS;
    }
  }
  const changes = rowsOf(folder, "out_pstate_changes.csv");
  for (let host = 0; host < HOST_COUNT; host++) {
    const own = changes.filter((row) => idsOf(row.machine_id).includes(host));
    own.forEach(({ time, new_pstate }, at) => {
      joules += WATTS[new_pstate] * ((own[at + 1]?.time ?? end) - time);
    });
  }
  // A switch is listed once its hosts' messages have arrived, which takes as long.
  const toleranceJoules = 0.1 + (isDistant ? (changes.length - 1) * 5 : 0);
  assertAlmostEquals(
    +last.energy,
    joules + mostLeftoverJoules / 2,
    toleranceJoules + mostLeftoverJoules / 2,
  );
}

for (const policy of ["fcfs", "filler", "sequencer", "preempt", ...PLANNERS]) {
  testWithBinary(`${policy} gives no host out twice, and loses no job or joule`, async (test) => {
    for (let seed = 0; seed < 4; seed++) {
      await test.step(`seed ${seed}`, async () => {
        using folder = new TemporaryFolder();
        const jobs = randomJobs(new Random(seed), 150, HOST_COUNT), isDistant = seed % 2 === 1;
        writeWorkload(
          folder,
          jobs,
          ({ id, seconds }) =>
            id % 2 === 0
              ? { type: "parallel_homogeneous", cpu: seconds * 1e9, com: 0 }
              : { type: "delay", delay: seconds },
        );
        const machine = isDistant
          ? ["-p", folder.write("platform.xml", DISTANT_MASTER), "-m", "n8"]
          : ["--hosts", `${HOST_COUNT}`];
        const naps = policy === "power-saver" ? ["--scheduler-option", `sleep_delay=${seed}`] : [];
        await goodBatch(folder, ...machine, "-E", "--scheduler", policy, ...naps);
        const rows = rowsOf(folder, "out_jobs.csv");
        const started = rows.filter((row) => row.final_state !== "REJECTED");
        auditJobs(policy, jobs, rows);
        auditHosts(started);
        auditEnergy(folder, started, isDistant);
        const slept = +rowsOf(folder, "out_schedule.csv")[0].time_sleeping;
        assertEquals(slept > 0, policy === "power-saver");
      });
    }
  });
}
