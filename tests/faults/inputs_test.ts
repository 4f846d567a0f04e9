import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { spawnProny, testWithBinary } from "../support/prony.ts";
import { BATCH, Desk } from "./writers.ts";

const REPLAY = "replay -p flat.xml list";
const TRACED = "batch -p batch-cluster.xml -w traced.json --scheduler fcfs";

/** Adds a list of two long traces, a usage trace, and a workload that runs them far apart. */
function deskWithTraces() {
  const desk = new Desk();
  for (const rank of [0, 1]) desk.write(`rank${rank}`, `${rank} compute 1000\n`.repeat(6000));
  desk.write("list", "rank0\nrank1\n");
  desk.write("usage0", "0 m_usage 1 1000\n");
  desk.write("usage", "usage0\n");
  const profiles = {
    mpi: { type: "smpi", trace: "list" },
    use: { type: "usage_trace", trace: "usage" },
  };
  const jobs = [["mpi", 2], ["use", 1], ["mpi", 2]]
    .map(([profile, res], id) => ({ id, subtime: 100 * id, res, profile }));
  desk.write("traced.json", JSON.stringify({ nb_res: 2, jobs, profiles }));
  return desk;
}

testWithBinary("a trace that changes or vanishes in mid-run is status 1", async () => {
  const mishaps = {
    "it has changed since the run began": (desk) => desk.write("rank1", "1 compute 5\n"),
    "No such file": (desk) => Deno.removeSync(desk.file("rank1")),
  };
  const runs = [`${REPLAY} --paje run.paje --brake-at-event 50`, `${TRACED} --brake-at 150`];
  for (const [reason, mishap] of Object.entries(mishaps)) {
    for (const command of runs) {
      using desk = deskWithTraces();
      const words = `${command} --brake brake --no-debugger`.split(" ");
      await using prony = spawnProny(words, { cwd: desk.path });
      await prony.waitFor("remove the file");
      mishap(desk);
      Deno.removeSync(desk.file("brake"));
      const { status, stdout, stderr } = await prony.finished;
      assertEquals([status, stdout], [1, ""], `${command}: ${stderr}`);
      assertStringIncludes(stderr, `rank1: Cannot go on reading the trace: ${reason}`);
      assert(desk.list().includes("out_partial") || desk.read("run.paje").includes("# Partial"));
    }
  }
});

testWithBinary("no output replaces a rank's trace or what a module imports", async () => {
  using desk = deskWithTraces();
  desk.write("data.json", "{}");
  desk.write("inner.ts", 'import "./data.json" with { type: "json" };');
  for (const name of ["halo.ts", "fcfs.ts"]) {
    desk.write(name, `import "./inner.ts";${desk.read(name)}`);
  }
  Deno.symlinkSync("rank0", desk.file("traced_jobs.csv"));
  const cases = [
    [`${REPLAY} --paje rank1`, "rank1"],
    [`${REPLAY} --figures rank1`, "rank1"],
    [`${TRACED} --record-decisions rank1`, "rank1"],
    [`${TRACED} --record-decisions usage0`, "usage0"],
    [`${TRACED} -e traced`, "rank0"],
    ["run -p fat-tree.xml halo.ts --perfetto data.json", "data.json"],
    ["run -p fat-tree.xml halo.ts --figures inner.ts", "inner.ts"],
    [`${BATCH.replace("easy", "fcfs.ts")} --record-decisions data.json`, "data.json"],
  ];
  for (const [command, input] of cases) {
    const text = desk.read(input), { status, stderr } = await desk.run(command);
    assertEquals([status, desk.read(input)], [2, text], `${command}: ${stderr}`);
    assertStringIncludes(
      stderr,
      `${input}: ${command.split(" ").at(-2).replace(/^-e/, "--export")} would overwrite`,
    );
  }
});
