import { assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { BatchFolder, INPUTS } from "../cli/batch_support.ts";
import { runProny, testWithBinary } from "../support/prony.ts";
import { rowsOf } from "./schedulers/support.ts";

testWithBinary("a job of a log keeps its hosts at full power, also once converted", async () => {
  // One of two hosts draws 200 W for 1,000 s, and the other 100 W.
  using folder = new BatchFolder();
  folder.write("one.swf", "; MaxProcs: 2\n1 0 0 1000 1 -1 -1 1 2000 -1 1 1 1 1 1 1 -1 -1\n");
  await runProny(["convert", "one.swf", "-o", "one.json"], { cwd: folder.path });
  for (const workload of ["one.swf", "one.json"]) {
    await folder.succeed("--hosts", "2", "-w", workload, "--scheduler", "fcfs", "-E");
    assertEquals(folder.totals().consumed_joules, 300_000);
    const shares = rowsOf(folder, "out_energy_shares.csv").map(({ energy }) => +energy);
    assertEquals(shares, [200_000, 100_000, 300_000]);
  }
});

testWithBinary(
  "a busy delay shares a host's power with a task, and ends at the walltime",
  async () => {
    // Both hold the host for 10 s, at 100 W each. The delay then has its 200 W for 5 s.
    using folder = new BatchFolder();
    const job = { subtime: 0, res: 1 };
    const jobs = [{ ...job, id: 1, profile: "work" }, {
      ...job,
      id: 2,
      profile: "busy",
      walltime: 15,
    }];
    const profiles = {
      work: { type: "parallel_homogeneous", cpu: 1e10, com: 0 },
      busy: { type: "delay", delay: 20, busy: true },
    };
    folder.write("w.json", JSON.stringify({ nb_res: 1, jobs, profiles }));
    await folder.succeed("--hosts", "1", "-w", "w.json", "--no-sched", "-E");
    const shares = rowsOf(folder, "out_energy_shares.csv").map(({ energy }) => +energy);
    assertEquals(shares, [1000, 2000, 0, 3000]);
  },
);

testWithBinary("a task keeps within a fat pipe that a slower one also crosses", async () => {
  // 100 MB take 100 s at the pipe's 1 MB/s, and 100,000 s at the other route's 1 kB/s.
  using folder = new BatchFolder();
  const route = (src, dst, link) =>
    `<route src="${src}" dst="${dst}"><link_ctn id="${link}"/><link_ctn id="pipe"/></route>`;
  folder.write(
    "p.xml",
    `<platform version="4.1"><zone id="site" routing="Full">
      ${["master_host", ..."abcd"].map((id) => `<host id="${id}" speed="1Gf"/>`).join("")}
      <link id="pipe" bandwidth="1MBps" sharing_policy="FATPIPE"/>
      <link id="fast" bandwidth="1GBps"/><link id="slow" bandwidth="1kBps"/>
      ${route("a", "b", "fast")}${route("c", "d", "slow")}
    </zone></platform>`,
  );
  const jobs = [1, 2].map((id) => ({ id, subtime: 0, res: 2, profile: "p" }));
  const profiles = { p: { type: "parallel", cpu: [0, 0], com: [0, 1e8, 0, 0] } };
  folder.write("w.json", JSON.stringify({ nb_res: 4, jobs, profiles }));
  await folder.succeed(...INPUTS, "--scheduler", "fcfs");
  const [first, second] = rowsOf(folder, "out_jobs.csv").map((row) => +row.execution_time);
  assertAlmostEquals(first, 100, 1e-5);
  assertAlmostEquals(second, 100_000, 1e-5);
});

testWithBinary(
  "a policy that cannot schedule the jobs stops, and keeps earlier results",
  async () => {
    const bySlowdown = ["fcfs", "--scheduler-option", "queue_order=desc_slowdown"];
    for (
      const [jobs, scheduler, cause] of [
        [[{}], ["easy"], '"easy" would reject every job: it needs walltimes'],
        [[{}, { res: 3, walltime: 5 }], ["conservative"], "it needs walltimes"],
        [[{ res: 4 }, { res: 3 }], ["fcfs"], "the smallest asks for 3 hosts and the machine has 2"],
        [[{}, { walltime: 5 }], bySlowdown, "needs walltimes, and there is none for 1 job"],
      ]
    ) {
      using folder = new BatchFolder(jobs);
      folder.write("out_jobs.csv", "earlier");
      const { status, stderr } = await folder.run(...INPUTS, "-q", "--scheduler", ...scheduler);
      assertEquals([status, folder.read("out_jobs.csv")], [2, "earlier"]);
      assertStringIncludes(stderr, cause);
    }
  },
);
