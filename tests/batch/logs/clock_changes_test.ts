import { assertEquals } from "@std/assert";
import { describeLog } from "../../../lib/batch/logs/account.ts";
import { Random } from "../../support/random.ts";
import { jobsOf, read } from "./support.ts";

const HEADER = "JobID|Submit|Start|End|ElapsedRaw|NCPUS\n";

/** Each job is its three times of day and its minutes. Gives the submit dates and waits in minutes. */
function minutesOf(day, ...jobs) {
  const rows = jobs.map((job, at) =>
    [at + 1, ...job.slice(0, 3).map((time) => `${day}T${time}:00`), 60 * job[3], 1].join("|")
  );
  const log = read(HEADER + rows.join("\n"));
  return jobsOf(log).map(([, submit], at) => [submit / 60, log.rows[at].waitSeconds / 60]);
}

Deno.test("the hour that spring leaves out is taken off later dates", () => {
  const jobs = [["01:30", "01:30", "03:30", 60], ["03:10", "03:30", "04:00", 30]];
  assertEquals(minutesOf("2025-03-30", ...jobs), [[0, 0], [40, 20]]);
  // No clock changed on that day, so the first job was suspended.
  assertEquals(minutesOf("2025-06-10", ...jobs), [[0, 0], [100, 20]]);
});

Deno.test("the hour that autumn repeats is told apart by ids and by ends", () => {
  const jobs = [
    ["02:30", "02:30", "02:30", 60],
    ["02:50", "02:05", "02:15", 10],
    ["02:10", "02:30", "03:00", 30],
    ["03:10", "03:10", "03:20", 10],
  ];
  assertEquals(minutesOf("2025-10-26", ...jobs), [[0, 0], [20, 15], [40, 20], [100, 0]]);
});

Deno.test("a year in local time gives the jobs of the same year in seconds since 1970", () => {
  const zones = ["Europe/Paris", "Europe/London", "America/Chicago", "Australia/Lord_Howe", "UTC"];
  for (const [seed, zone] of zones.entries()) {
    const random = new Random(seed);
    let submit = Date.UTC(2025, 0, 1) / 1000;
    const jobs = Array.from({ length: 1500 }, () => {
      const start = (submit += random.integer(1, 40_000)) + random.integer(0, 9000);
      return [submit, start, start + random.integer(4000, 200_000)];
    });
    const local = (seconds) =>
      Temporal.Instant.fromEpochMilliseconds(1000 * seconds).toZonedDateTimeISO(zone)
        .toPlainDateTime();
    const [exact, found] = [String, local].map((write) =>
      read(
        HEADER +
          jobs.map((job, at) => [at + 1, ...job.map(write), job[2] - job[1], 1].join("|")).join(
            "\n",
          ),
      )
    );
    const factsOf = (log) => [jobsOf(log), log.rows.map((row) => row.waitSeconds)];
    assertEquals(factsOf(found), factsOf(exact), `${zone}, seed ${seed}`);
    assertEquals(describeLog(found).match(/clock change/g)?.length, zone === "UTC" ? undefined : 2);
  }
});
