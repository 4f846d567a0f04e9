import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { unlessItFails } from "../../lib/base/io/best_effort.ts";
import { sleep } from "../../lib/base/sleep.ts";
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

const pidsOf = (study) => study.marks().map((mark) => JSON.parse(mark).pid);
const sameAsBefore = (pids) => pids.map((pid, at) => pid === pids[at - 1]);

testWithBinary(
  "a worker's runs equal those by hand, until one fails or has a plug-in",
  async () => {
    using study = new Study();
    const args = ["-w", "jobs.json", "--hosts", "{hosts}"], scheduler = ["easy", "fcfs", "fcfs.ts"];
    study.campaign("batch", args, { hosts: [16, 17], "--scheduler": scheduler });
    await study.sweep(0, ["-j", "1"]);
    const [first, second, plugIn, fourth, , otherPlugIn] = pidsOf(study);
    assertEquals([second, fourth, new Set([first, plugIn, otherPlugIn]).size], [first, first, 3]);
    for (const { run: id } of study.rows()) {
      const read = () =>
        ["out_jobs.csv", "figures.json"].map((it) => study.read(`out/runs/${id}/${it}`));
      const swept = read(), again = await run(["bash", study.file("out/runs", id, "command.sh")]);
      assertEquals(read(), swept);
      assertEquals(again.stdout, study.read(`out/runs/${id}/stdout.txt`));
      assertEquals(again.stderr, study.read(`out/runs/${id}/log.txt`));
      assert(!study.list("out/runs", id).some((name) => name.endsWith(".rec")));
    }

    const traces = {
      a: "0 compute 1e10",
      b: "0 compute 2e10",
      c: "0 recv 1 0 1\n1 init",
      d: "0 compute 3e10",
    };
    for (const [name, text] of Object.entries(traces)) study.write(name, `${text}\n`);
    study.campaign("replay", ["-p", "flat.xml", "{trace}"], { trace: Object.keys(traces) });
    await study.sweep(1, ["-j", "1"]);
    assertEquals(study.column("status"), ["ok", "ok", "verdict", "ok"]);
    assertEquals(study.column("makespan"), ["1", "2", "", "3"]);
    assertEquals(sameAsBefore(pidsOf(study)), [false, true, true, false]);
  },
);

/** Three replays in turn, of which the second lasts a minute or more. */
function longSecondRun(study) {
  const ranks = Array.from({ length: 512 }, (_, rank) => rank);
  const sizes = (rank) => ranks.map((peer) => 1000 + (rank * 7919 + peer * 104729) % 99991);
  const line = (rank) =>
    `${rank} alltoallv 0 ${sizes(rank).join(" ")} 0 ${
      ranks.map((peer) => 1000 + (peer * 7919 + rank * 104729) % 99991).join(" ")
    } 6 6\n`;
  study.write("long", ranks.map((rank) => `${rank} compute ${rank + 1}e5\n${line(rank)}`).join(""));
  for (const name of ["earlier_trace", "last"]) study.write(name, "0 compute 1e10\n");
  study.write(
    "wide.xml",
    `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-511" speed="10Gf"
      bw="1GBps" lat="1us"/></platform>`,
  );
  study.campaign("replay", ["-p", "wide.xml", "{trace}"], {
    trace: ["earlier_trace", "long", "last"],
  });
}

testWithBinary("a worker's later run has its own time limit and its own crash file", async () => {
  using study = new Study();
  longSecondRun(study);
  await study.sweep(1, ["-j", "1", "--timeout", "5"]);
  assertEquals(study.column("status"), ["ok", "timeout", "ok"]);
  assertEquals(sameAsBefore(pidsOf(study)), [false, true, false]);

  const long = `out/runs/${study.column("run")[1]}`;
  Deno.removeSync(study.file("out"), { recursive: true });
  await using sweep = study.start(["-j", "1"]);
  const isRecording = () => unlessItFails(() => study.list(long).some((it) => it.endsWith(".rec")));
  await waitUntil(isRecording);
  await sleep(200);
  Deno.kill(JSON.parse(study.read(`${long}/process.json`)).pid, "SIGSEGV");
  await sweep.finished;
  assertEquals(study.column("status"), ["ok", "crashed (SIGSEGV)", "ok"]);
  const report = study.read(`${long}/${study.list(long).find((it) => it.endsWith(".btr"))}`);
  assertMatch(report, /^input: long, /m);
  assert(!report.includes("earlier_trace"));
});

testWithBinary("a worker keeps no descriptor of a run", async () => {
  using study = new Study();
  const hosts = Array.from({ length: 80 }, (_, at) => 16 + at);
  study.campaign("batch", ["-w", "jobs.json", "--scheduler", "easy"], { "--hosts": hosts });
  const script = 'ulimit -n 64; exec "$0" sweep campaign.json -o out -j 1';
  const { status, stderr } = await run(["sh", "-c", script, BINARY], { cwd: study.path });
  assertEquals([status, new Set(pidsOf(study)).size], [0, 1], stderr);
});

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
