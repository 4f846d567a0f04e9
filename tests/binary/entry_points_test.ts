import { assertEquals } from "@std/assert";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

const example = (name: string) => inProject("fixtures/examples", name);
const BATCH = ["batch", "-qE", "-p", example("batch-cluster.xml"), "-w", example("jobs.json")];

testWithBinary("a plug-in of any name shares its classes with the program", async () => {
  const plugIn = `import { IdSet } from "prony";
    export default (cluster) => {
      console.log(cluster.computeHosts instanceof IdSet);
      return { onSubmitted: (job) => cluster.reject(job) };
    };`;
  for (const name of ["p.ts", "p.mjs"]) {
    using folder = new TemporaryFolder();
    folder.write(name, plugIn);
    const { stdout, stderr } = await runProny([...BATCH, `--scheduler=${name}`], {
      cwd: folder.path,
    });
    assertEquals(stdout, "true\n", stderr);
  }
});
