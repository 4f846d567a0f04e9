import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { readSweep } from "../../lib/report/sweep.ts";
import { isRunning } from "../../lib/sweep/owner.ts";
import { run, Running, waitUntil } from "../support/process.ts";
import { BINARY, fromSource, testWithBinary } from "../support/prony.ts";
import { Study } from "./support.ts";

testWithBinary(
  "a batch run equals the command by hand, from any folder, and is drawn",
  async () => {
    using study = new Study();
    const args = ["-p", "batch-cluster.xml", "-w", "jobs.json", "-E"], out = "é %h 'x'";
    study.campaign("batch", args, { "--scheduler": ["easy", "fcfs.ts"] });
    const words = ["sweep", study.file("campaign.json"), "-o", study.file(out)];
    assertEquals((await run([BINARY, ...words], { cwd: "/" })).status, 0);
    for (const row of study.rows(out)) {
      await study.byHand("batch", ...args, "--scheduler", row["'--scheduler"], "-e", "hand");
      for (const name of ["jobs.csv", "consumed_energy.csv", "schedule.trace"]) {
        assertEquals(study.read(`${out}/runs/${row.run}/out_${name}`), study.read(`hand_${name}`));
      }
      const [, joules, makespan] = study.read("hand_schedule.csv").split("\n")[1].split(",");
      assertEquals([+row.consumed_joules, +row.makespan, row.nb_jobs], [+joules, +makespan, "60"]);
      const folder = `${out}/runs/${row.run}`;
      const again = await run(["bash", study.file(folder, "command.sh")]);
      assertEquals(again.stdout, study.read(`${folder}/stdout.txt`));
    }
    await study.byHand("report", out);
    const drawn = readSweep(out, study.file(out, "results.csv"));
    assertEquals(drawn.runs.map(({ parameters }) => parameters), [["easy"], ["fcfs.ts"]]);
  },
);

testWithBinary(
  "a replay equals the command by hand, and its figures have every digit",
  async () => {
    using study = new Study();
    study.campaign("replay", ["--json", "--paje", "t/a.paje", "halo.trace"], {
      "-p": ["flat.xml"],
    });
    await study.sweep();
    const [row] = study.rows();
    const hand = await study.byHand("replay", "-p", "flat.xml", "--json", "--paje=b", "halo.trace");
    assertEquals(study.read(`out/runs/${row.run}/stdout.txt`), hand);
    assertEquals(study.read(`out/runs/${row.run}/t/a.paje`), study.read("b"));
    const { makespan, ranks } = JSON.parse(hand);
    assertEquals([+row.makespan, +row.ranks], [makespan, ranks.length]);
  },
);

testWithBinary(
  "words stay text, in the run and in the table, and no rank is inherited",
  async () => {
    using study = new Study();
    const word = ["$(touch made); `touch made`", '=1+1,"a"\nb', "--help"];
    study.write(
      "program.ts",
      `export default (sim) =>
      console.log(JSON.stringify([...sim.args, ...["PMI_RANK", "KEPT"].map(Deno.env.get)]));`,
    );
    study.programCampaign(word);
    await study.sweep(0, [], { env: { PMI_RANK: "3", KEPT: "yes" } });
    assertEquals(study.column("word"), [word[0], `'${word[1]}`, "'--help"]);
    study.column("run").forEach((run, at) => {
      const [line] = study.read(`out/runs/${run}/stdout.txt`).split("\n");
      assertEquals(JSON.parse(line), [word[at], null, "yes"]);
    });
    assert(!study.list().includes("made"));
  },
);

testWithBinary("each failure fails its run alone, and the crashes are grouped", async () => {
  using study = new Study();
  study.programCampaign(["crash", "throw", "leave", "grow", 4]);
  const { stdout } = await study.sweep(1, ["--max-memory", "300"]);
  assertEquals(study.column("status"), [
    "crashed (SIGSEGV)",
    "failed",
    "no results",
    "memory limit",
    "ok",
  ]);
  assertEquals(study.column("makespan"), ["", "", "", "", "8"]);
  const [crashed, , , grown] = study.column("run").map((run) => study.list("out/runs", run).join());
  assertMatch(crashed, /\.btr/);
  assertMatch(grown, /\.rec/);
  assertStringIncludes(stdout, `1 process on ${Deno.hostname()} died`);
  assertStringIncludes(stdout, "5 runs: 1 ok, 1 crashed (SIGSEGV), 1 failed");
});

testWithBinary("a run past its time is killed, and one whose input changes is not ok", async () => {
  using study = new Study();
  study.programCampaign(["spin"]);
  const { stdout } = await study.sweep(1, ["--timeout", "300ms"]);
  assertStringIncludes(stdout, "The sweep stopped it at the limit that --timeout sets");
  assertEquals(stdout.match(/died|crash|group/), null);
  assertEquals(study.column("status"), ["timeout"]);
  study.campaign("run", ["-p", "flat.xml", "program.ts", "edit", "1"]);
  await study.sweep(1);
  assertEquals(study.column("status"), ["input changed"]);
  await study.sweep();
  assertEquals(study.column("makespan"), ["3"]);
});

testWithBinary(
  "the script that --scheduler-cmd starts is an input, and its log is not",
  async () => {
    using study = new Study();
    study.write("mine.sh", "exit 1");
    study.write("mine.log", "");
    const args = ["-w", "site.swf", "--scheduler-cmd", "sh mine.sh {endpoint} >mine.log"];
    for (const inputs of [[], ["./mine.sh"]]) {
      study.campaign("batch", args, {}, { inputs });
      await study.sweep(1);
      const [{ files }] = JSON.parse(study.read("out/sweep-plan.json")).inputSets;
      assertEquals(files.map(({ path }) => path), ["site.swf", inputs[0] ?? "mine.sh"]);
    }
  },
);

testWithBinary("a second sweep is refused, and SIGINT stops the first with its runs", async () => {
  using study = new Study();
  study.programCampaign([1, "spin", 2]);
  await using first = study.start(["--jobs", "1"]);
  await waitUntil(() => study.spinner());
  assertStringIncludes((await study.sweep(2)).stderr, "Another sweep is using this folder");
  first.kill("SIGINT");
  assertEquals((await first.finished).signal, "SIGINT");
  assertEquals(isRunning(study.spinner()), false);
  assertEquals(study.column("status"), ["ok", "interrupted", "pending"]);
});

testWithBinary("a terminal shows the progress and an estimate", async () => {
  using study = new Study();
  study.programCampaign([1, "spin"]);
  const words = ["script", "-qec", '"$BINARY" sweep campaign.json -o out -j1', "/dev/null"];
  await using terminal = new Running(words, { cwd: study.path, env: { BINARY, TERM: "xterm" } });
  await terminal.waitFor(/50% 1 of 2 runs have ended, 1 running, about \d+ s left/);
}, ["script"]);

Deno.test("a sweep works from source too", async () => {
  using study = new Study();
  study.programCampaign([1]);
  const words = ["sweep", "campaign.json", "-o", "out"];
  const { status, stdout, stderr } = await fromSource.run(words, { cwd: study.path });
  assertEquals(status, 0, stdout + stderr);
  assertEquals(study.column("makespan"), ["2"]);
});
