import { assertAlmostEquals, assertEquals } from "@std/assert";
import { TemporaryFolder } from "../../support/prony.ts";
import { sacct, simulate, TWO_NODES } from "../site/support.ts";
import { back, failed } from "./support.ts";

/** Two jobs of 50 s, with 1 and 2 of a node's 4 CPUs. The nodes are down from 20 to 30 s. */
async function simulateFailure(conf, options = {}) {
  using folder = new TemporaryFolder();
  const lines = [failed(20, "0-1"), back(30, "0-1")].map((event) => JSON.stringify(event));
  const log = sacct(
    { ElapsedRaw: 50, SubmitLine: "sbatch --mem 10 a.sh" },
    { ElapsedRaw: 50, ReqCPUS: 2, SubmitLine: "sbatch --mem 10 -c 2 --no-requeue b.sh" },
  );
  return await simulate(
    { "slurm.conf": conf + TWO_NODES, "sacct.txt": log },
    { events: [folder.write("events", lines.join("\n"))], ...options },
  );
}

Deno.test("a site's jobs are requeued after a failure if Slurm would, or with --requeue", async () => {
  const attempts = async (...args) => Object.keys((await simulateFailure(...args)).runs).sort();
  assertEquals(await attempts(""), ["1", "1#1", "2"]);
  assertEquals(await attempts("JobRequeue=0\n"), ["1", "2"]);
  assertEquals(await attempts("JobRequeue=0\n", { requeue: true }), ["1", "1#1", "2", "2#1"]);
});

Deno.test("a job loses only its own part of a host that it shares", async () => {
  const { runs, failures } = await simulateFailure("");
  const lost = (20 - runs[1][0]) / 4 + (20 - runs[2][0]) / 2;
  assertAlmostEquals(failures.lostHostSeconds, lost, 1e-9);
});
