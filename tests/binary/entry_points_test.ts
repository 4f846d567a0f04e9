import { assertEquals } from "@std/assert";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { CACHE_NAME, DEMO } from "./support.ts";

const example = (name: string) => inProject("fixtures/examples", name);
const BATCH = ["batch", "-qE", "-p", example("batch-cluster.xml"), "-w", example("jobs.json")];

/** Each bundle has a cache of its own, whose name thus says which one ran. */
async function outcomeOf(words: string[], prepare = (_folder: TemporaryFolder) => {}) {
  using folder = new TemporaryFolder();
  prepare(folder);
  const run = await runProny(words, { cwd: folder.path, env: { TMPDIR: folder.path } });
  assertEquals(run.status, 0, run.stderr);
  const caches = folder.list(CACHE_NAME, folder.list(CACHE_NAME)[0]!)
    .filter((name) => name.startsWith("deno"));
  const tables = folder.list(".").filter((name) => /_(jobs|consumed_energy)\.csv$/.test(name));
  return { caches, results: [run.stdout, ...tables.map((name) => folder.read(name))] };
}

testWithBinary("a command's own bundle gives the very results of the main one", async () => {
  for (const words of [DEMO, [...BATCH, "--scheduler", "easy"]]) {
    const lone = await outcomeOf(words), main = await outcomeOf([...words, "--debugger"]);
    assertEquals([lone.caches, main.caches], [[`deno-${words[0]}`], ["deno"]]);
    assertEquals(lone.results, main.results);
    assertEquals(lone.results.length, words === DEMO ? 1 : 3);
  }
});

testWithBinary("a plug-in of any name shares its classes with the program", async () => {
  const plugIn = `import { IdSet } from "prony";
    export default (cluster) => {
      console.log(cluster.computeHosts instanceof IdSet);
      return { onSubmitted: (job) => cluster.reject(job) };
    };`;
  for (const name of ["p.ts", "p.mjs"]) {
    const words = [...BATCH, `--scheduler=${name}`];
    const { caches, results } = await outcomeOf(words, (folder) => folder.write(name, plugIn));
    assertEquals([caches, results[0]], [["deno"], "true\n"]);
  }
});
