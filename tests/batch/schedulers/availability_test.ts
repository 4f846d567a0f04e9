import { assert, assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { BUILT_IN_NAMES } from "../../../lib/batch/schedulers/load.ts";
import { TemporaryFolder, testWithBinary } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { DISTANT_MASTER, goodBatch, randomJobs, rowsOf, writeWorkload } from "./support.ts";

function writeOutages(folder, outages: [hosts: string, from: number, to: number][]): string[] {
  const lines = outages.flatMap(([resources, from, to]) => [
    { type: "machine_unavailable", resources, timestamp: from },
    { type: "machine_available", resources, timestamp: to },
  ]).map((event) => JSON.stringify(event));
  return ["--events", folder.write("events.txt", lines.join("\n"))];
}

function starts(folder): string[] {
  return rowsOf(folder, "out_jobs.csv")
    .map((row) => `${row.job_id} at ${+row.starting_time} on ${row.allocated_resources}`).sort();
}

testWithBinary("jobs wait for an unavailable host or go round it", async () => {
  // Host 0 is away from 5 to 100. Job 1 needs both hosts, and job 2 fits on host 1 meanwhile.
  using folder = new TemporaryFolder();
  const sizes = [[0, 1], [20, 2], [30, 1]];
  writeWorkload(
    folder,
    sizes.map(([subtime, res], id) => ({ id, subtime, res, seconds: 10, walltime: 20 })),
  );
  const flags = ["--hosts", "2", ...writeOutages(folder, [["0", 5, 100]])];
  for (const policy of ["fcfs", "sequencer", "filler", "easy", "easy-classic", "conservative"]) {
    await goodBatch(folder, ...flags, "--scheduler", policy);
    const last = ["fcfs", "sequencer"].includes(policy) ? "2 at 110 on 0" : "2 at 30 on 1";
    assertEquals(starts(folder), ["0 at 0 on 0", "1 at 100 on 0-1", last], policy);
  }
});

testWithBinary("power-saver gives a job another host if its own goes while it wakes", async () => {
  // Both hosts sleep from 10. Waking takes 100 s: host 0 from 20, then host 1 from 50.
  using folder = new TemporaryFolder();
  writeWorkload(folder, [{ id: 0, subtime: 20, res: 1, seconds: 10, walltime: 20 }]);
  const events = writeOutages(folder, [["0", 50, 1000]]);
  await goodBatch(folder, "--hosts", "2", "-E", ...events, "--scheduler", "power-saver");
  assertEquals(starts(folder), ["0 at 150 on 1"]);
});

testWithBinary("a host that goes while the reply is on its way still takes the job", async () => {
  using folder = new TemporaryFolder();
  writeWorkload(folder, [{ id: 0, subtime: 0, res: 1, seconds: 10 }]);
  folder.write(
    "slow.ts",
    "export default (cluster) => ({ onSubmitted(job) { cluster.spend(2); cluster.start(job); } });",
  );
  const events = writeOutages(folder, [["0", 1, 50]]);
  await goodBatch(folder, "--hosts", "1", ...events, "--scheduler", "slow.ts");
  assertEquals(starts(folder), ["0 at 2 on 0"]);
});

for (const policy of BUILT_IN_NAMES) {
  testWithBinary(`${policy} ends every job and starts none on an unavailable host`, async () => {
    for (let seed = 0; seed < 4; seed++) {
      using folder = new TemporaryFolder();
      const random = new Random(seed), jobs = randomJobs(random, 120, 8);
      writeWorkload(folder, jobs);
      const outages = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((host) => {
        let date = 0;
        return [0, 1, 2, 3].map(() => [
          `${host}`,
          date += random.integer(1, 400),
          date += random.integer(1, 150),
        ]);
      });
      const machine = seed % 2 === 1
        ? ["-p", folder.write("platform.xml", DISTANT_MASTER), "-m", "n8"]
        : ["--hosts", "8"];
      const events = writeOutages(folder, outages);
      await goodBatch(folder, ...machine, ...events, "-E", "--scheduler", policy);
      const rows = rowsOf(folder, "out_jobs.csv");
      assertEquals(rows.length, jobs.length, `seed ${seed}`);
      for (const row of rows.filter((row) => row.final_state !== "REJECTED")) {
        // A reply is on its way for well under 0.05 s.
        const isAway = ([host, from, to]) =>
          IdSet.parse(row.allocated_resources).has(+host) &&
          from + 0.05 < +row.starting_time && +row.starting_time < to;
        assert(!outages.some(isAway), `seed ${seed}, job ${row.job_id}`);
      }
    }
  });
}
