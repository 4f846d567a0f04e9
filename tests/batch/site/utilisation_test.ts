import { assertAlmostEquals, assertEquals } from "@std/assert";
import { batch } from "../../../lib/mod.ts";
import { Sources } from "../../../lib/report/sources.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { sacct } from "./support.ts";

const CONF = `SelectTypeParameters=CR_CPU
NodeName=small CPUs=4
NodeName=wide CPUs=12
PartitionName=main Nodes=ALL
`;

Deno.test("a site's utilisation counts CPUs, in the run and in its report", async () => {
  using folder = new TemporaryFolder();
  folder.write("slurm.conf", CONF);
  folder.write("sacct.txt", sacct({ ReqCPUS: 6, ElapsedRaw: 50 }, { ReqCPUS: 1, ElapsedRaw: 20 }));
  // `fcfs` gives the first job the wide node whole, and the second the small one.
  for (const [scheduler, cpuSeconds] of [["slurm", 6 * 50 + 20], ["fcfs", 12 * 50 + 4 * 20]]) {
    const options = { site: folder.path, scheduler, export: folder.file("out"), onWarning() {} };
    const result = await batch(options), sources = new Sources();
    sources.add(folder.file("out"));
    for (const { computeCores, utilisation, spanSeconds } of [result, sources.runs[0].figures]) {
      assertEquals(computeCores, 16);
      assertAlmostEquals(utilisation, cpuSeconds / (16 * spanSeconds), 1e-6);
    }
  }
});
