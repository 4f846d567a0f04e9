/** Seeded profiles and failures for a random site, and the checks of what they do. */

import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { IdSet } from "../../lib/base/collections/id_set.ts";
import { loadPlatform } from "../../lib/platform/load.ts";
import { randomSeconds } from "./random_site.ts";

const TAKES_CHECKPOINTS = [
  "second",
  "fails",
  "matrix",
  "homogeneous",
  "total",
  "storage",
  "staging",
];

/** Adds profiles to the site's platform and checkpoints to its jobs. Gives the scenario's part. */
export function addFailures(random, folder, [master]) {
  const platform = loadPlatform(folder.file("platform.xml"), () => {});
  const hosts = Array.from({ length: platform.hostCount }, (_, host) => platform.hostName(host))
    .filter((name) => `${name}:master` !== master);
  const links = Array.from(
    { length: platform.linkCount - 1 },
    (_, at) => platform.linkName(at + 1),
  );
  const twoChanges = (first, second) => {
    const date = randomSeconds(random, 6);
    return `${date} ${first}\n${date + randomSeconds(random, 3)} ${second}\n`;
  };
  const looped = (low, high) =>
    `${twoChanges(random.magnitude(low, high), random.magnitude(low, high))}LOOPAFTER 1`;
  const profiles = [
    ["SPEED", hosts, 0.3, () => looped(0.3, 2)],
    ["HOST_AVAIL", hosts, 0.2, () => twoChanges(0, 1)],
    ["BANDWIDTH", links, 0.2, () => looped(5e7, 5e9)],
    ["LATENCY", links, 0.1, () => looped(1e-6, 1e-2)],
    ["LINK_AVAIL", links, 0.1, () => twoChanges(0, 1)],
  ];
  const tags = profiles.flatMap(([kind, names, share, write]) =>
    [...new Set(names)].filter(() => random.chance(share)).map((name) =>
      `<trace id="${kind} ${name}">${write()}</trace>` +
      `<trace_connect kind="${kind}" trace="${kind} ${name}" element="${name}"/>`
    )
  );
  folder.write(
    "platform.xml",
    folder.read("platform.xml").replace("</platform>", `${tags.join("")}$&`),
  );
  const workload = JSON.parse(folder.read("workload.json"));
  for (const job of workload.jobs.filter(({ profile }) => TAKES_CHECKPOINTS.includes(profile))) {
    job.checkpoint_interval = random.magnitude(0.05, 1);
  }
  folder.write("workload.json", JSON.stringify(workload));
  const repairSeconds = random.chance(0.3) ? 0 : randomSeconds(random, 3);
  return {
    failureLaw: {
      mtbfSeconds: random.magnitude(40, 200),
      repairSeconds,
      seed: random.integer(0, 99),
    },
    recovery: { requeues: random.chance(0.8), costSeconds: 0.02, restartSeconds: 0.01 },
  };
}

/** No job runs on a host that is down, and the figures are those of the rows. */
export function checkOutages(rows, outages, { failures, jobs }) {
  const started = rows.filter(({ starting_time }) => starting_time !== "");
  for (const { start_time, end_time, hosts } of outages) {
    for (const row of started) {
      if (IdSet.parse(hosts).isDisjointFrom(IdSet.parse(row.allocated_resources))) continue;
      // A job of no length is given 1e-5 s.
      const overlap = Math.min(row.finish_time, end_time || Infinity) -
        Math.max(row.starting_time, start_time);
      assert(overlap <= 1.1e-5, `${row.job_id} runs on ${hosts} after ${start_time} s`);
    }
  }
  assertEquals(failures.hostFailures, outages.length);
  const requeued = rows.filter(({ final_state }) => final_state === "REQUEUED");
  assertEquals(jobs.total, rows.length - requeued.length);
  assertEquals(rows.filter(({ job_id }) => job_id.includes("#")).length, requeued.length);
}

/** A job without checkpoints loses all its time, and one with them at most an interval and a cost. */
export function checkLosses(records, { failures }) {
  const hit = records.filter(({ interruption }) => interruption);
  let lostHostSeconds = 0;
  for (const { job, hosts, startDate, finishDate, interruption: { lostSeconds } } of hit) {
    const interval = job.recovery?.intervalSeconds;
    if (interval === undefined) assertEquals(lostSeconds, finishDate - startDate);
    else assert(lostSeconds <= Math.min(interval + 0.02, finishDate - startDate) + 1e-8);
    lostHostSeconds += hosts.size * lostSeconds;
  }
  assertEquals(failures.interruptions, hit.length);
  assertAlmostEquals(failures.lostHostSeconds, lostHostSeconds, 1e-9);
}
