import { assert, assertEquals } from "@std/assert";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

const PLATFORM = `<?xml version="1.0"?><platform version="4.1"><zone id="z" routing="Full">
<host id="a" speed="1Gf"/></zone></platform>`;

function figuresOf(stderr: string): Record<string, number> {
  const rows = [...stderr.matchAll(/^([a-z -]+?) {2,}([\d.]+)( s| MB)?$/gm)];
  return Object.fromEntries(rows.map(([, label, value]) => [label, Number(value)]));
}

testWithBinary("--stats counts the solver's work on stderr, and changes no result", async () => {
  using folder = new TemporaryFolder();
  const trace = "0 init\n0 compute 1e9\n0 finalize\n1 init\n1 compute 2e9\n1 finalize\n";
  const words = ["replay", "-p", folder.write("p.xml", PLATFORM), folder.write("t.txt", trace)];
  const plain = await runProny(words), measured = await runProny([...words, "--stats"]);
  assertEquals(plain.stderr, "");
  assertEquals(measured.stdout, plain.stdout);
  // One call halves both rates on the shared host, and one gives it back to the longer computation.
  const figures = figuresOf(measured.stderr);
  assertEquals(figures["solver calls"], 2);
  assertEquals(figures["rates set per call"], 1.5);
  for (const label of ["events", "events per second", "flows touched per call", "peak memory"]) {
    assert(figures[label]! > 0, label);
  }
  assertEquals(Object.keys(figures).filter((label) => label.startsWith("time ")).length, 4);
});

testWithBinary("--stats reports on a batch run and on a program", async () => {
  using folder = new TemporaryFolder();
  const workload = folder.write(
    "w.json",
    JSON.stringify({
      nb_res: 1,
      jobs: [{ id: 1, subtime: 0, res: 1, walltime: 2, profile: "p" }],
      profiles: { p: { type: "delay", delay: 1 } },
    }),
  );
  const program = folder.write(
    "p.js",
    'export default (sim) => { sim.spawn("x", "a", (actor) => actor.sleep(1)); };',
  );
  const commands = [
    ["batch", "--hosts", "1", "-w", workload, "--scheduler", "easy", "-e", folder.file("out")],
    ["run", "-p", folder.write("p.xml", PLATFORM), program],
  ];
  for (const words of commands) {
    const { stderr } = await runProny([...words, "--stats"]), figures = figuresOf(stderr);
    assert(figures.events! > 0, stderr);
    assertEquals(figures["solver calls"], 0);
  }
});

testWithBinary("--stats adds nothing to a message about bad input", async () => {
  const words = ["replay", "-p", "missing.xml", "missing.txt"];
  assertEquals((await runProny([...words, "--stats"])).stderr, (await runProny(words)).stderr);
});
