import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BatchFolder, FCFS, INPUTS, PLATFORM } from "../../cli/batch_support.ts";
import { run, waitUntil } from "../../support/process.ts";
import { BINARY, spawnProny, testWithBinary } from "../../support/prony.ts";

const ALWAYS = ["out_jobs.csv", "out_schedule.csv"];
const outputsIn = (folder) => folder.list().filter((name) => name.startsWith("out_"));

async function dumpStates(folder) {
  const { status, stdout, stderr } = await run(["pj_dump", folder.file("out_schedule.trace")]);
  assertEquals([status, stderr], [0, ""]);
  return stdout.split("\n").map((line) => line.split(", "))
    .filter((row) => row[0] === "State" && Number(row[5]) > 0)
    .map((row) => `${row[1]} ${Number(row[3])}-${Number(row[4])} ${row[7]}`).sort();
}

/** A run whose scheduler never answers. */
async function startWaiting(folder) {
  const args = ["batch", ...INPUTS, "-s", `ipc://${folder.file("nobody")}`];
  const running = spawnProny(args, { cwd: folder.path });
  await waitUntil(() =>
    folder.list().includes("out_schedule.trace") && folder.read("out_schedule.trace") !== ""
  );
  return running;
}

testWithBinary("a run without jobs writes zeros", async () => {
  using folder = new BatchFolder([]);
  assert(!/NaN|Infinity/.test(await folder.succeed(...FCFS, "-E")));
  const { batsim_version: _, scheduling_time: __, simulation_time: ___, ...totals } = folder
    .totals();
  assertEquals(Object.entries(totals).filter(([, value]) => value !== 0), [[
    "nb_computing_machines",
    2,
  ]]);
});

testWithBinary("late dates keep their seconds", async () => {
  using folder = new BatchFolder([{ subtime: 123456789.5 }]);
  await folder.succeed(...FCFS);
  assertEquals(folder.rows("out_machine_states.csv"), [
    "123456789.500000,0,0,0,1,1",
    "123456809.500000,0,0,0,2,0",
  ]);
});

testWithBinary("a date on an exact tie has the same digits in every file", async () => {
  using folder = new BatchFolder([{ subtime: 1 / 128 }]);
  await folder.succeed("--hosts", "1", "-w", "w.json", "--scheduler", "fcfs");
  for (const name of ["out_jobs.csv", "out_schedule.csv", "out_schedule.trace"]) {
    assertStringIncludes(folder.read(name), "20.007812");
  }
});

testWithBinary("no escape reaches a table raw", async () => {
  using folder = new BatchFolder([{ id: "a\x1b[2J" }, { id: "-7" }]);
  await folder.succeed(...FCFS, "-E");
  for (const name of ["out_jobs.csv", "out_energy_shares.csv"]) {
    assertMatch(folder.read(name), /[\n,]a\\u001b\[2J,/);
    assertMatch(folder.read(name), /[\n,]-7,/);
  }
});

testWithBinary("a host that turns unavailable under its job still counts as used", async () => {
  // One of two hosts has a job from 0 to 20, whether or not it is available from 5 to 15.
  using folder = new BatchFolder();
  const event = (type, timestamp) => JSON.stringify({ type, resources: "0", timestamp });
  folder.write("e.txt", `${event("machine_unavailable", 5)}\n${event("machine_available", 15)}\n`);
  assertStringIncludes(await folder.succeed(...FCFS, "--events", "e.txt"), " 50.0% of 2 hosts");
});

testWithBinary("a log's real wait is over the jobs that ran, like the simulated one", async () => {
  // Job 1 waited 10 s. Job 2 waited 1000 s, and is too wide for 2 hosts.
  using folder = new BatchFolder();
  const line = (id, wait, size) =>
    `${id} 0 ${wait} 60 ${size} -1 -1 ${size} 99 -1 1 1 1 1 1 1 -1 -1\n`;
  folder.write("log.swf", line(1, 10, 2) + line(2, 1000, 4));
  const { stdout } = await folder.run("-w", "log.swf", "--hosts", "2", "--scheduler", "fcfs");
  assertStringIncludes(stdout, " 10 s on average in the log, over 1 job\n");
});

testWithBinary("odd ids stay text in every file", async () => {
  using folder = new BatchFolder([{ id: 'é,"a"\n#' }, { id: "=1+1", subtime: 1, walltime: 5 }]);
  await folder.succeed(...FCFS, "-E");
  assertStringIncludes(folder.read("out_jobs.csv"), '\n"é,""a""\n#",w0,wait,');
  assertStringIncludes(folder.read("out_jobs.csv"), "\n'=1+1,w0,wait,");
  assertStringIncludes(folder.read("out_energy_shares.csv"), "\njob,w0,'=1+1,500.000000\n");
  assertEquals(await dumpStates(folder), [
    "a 0-20 w0!é,%22a%22%0A%23",
    "b 0-1 Waiting",
    "b 1-6 w0!=1+1",
    "b 6-20 Waiting",
  ]);
  const trace = folder.read("out_schedule.trace");
  await folder.succeed(...FCFS, "-E");
  assertEquals(folder.read("out_schedule.trace"), trace);
}, ["pj_dump"]);

testWithBinary("jobs that share a host share its energy and its line of the chart", async () => {
  // Both hold host a. Job 2 computes for 10 s: half of 100 W idle, plus 100 W. Job 1 has the rest.
  using folder = new BatchFolder([{}, { profile: "work" }]);
  await folder.succeed(...INPUTS, "--no-sched", "--enable-compute-sharing", "-E");
  assertEquals(folder.rows("out_energy_shares.csv"), [
    "job,w0,2,1500.000000",
    "job,w0,1,1500.000000",
    "idle,,,2000.000000",
    "total,,,5000.000000",
  ]);
  assertEquals(await dumpStates(folder), ["a 0-10 w0!2", "a 10-20 w0!1", "b 0-20 Waiting"]);
}, ["pj_dump"]);

testWithBinary("no file of an earlier run is left under the prefix", async () => {
  using folder = new BatchFolder();
  await folder.succeed(...FCFS, "-E");
  folder.write("out_partial", "");
  folder.write("out_notes.txt", "mine");
  await folder.succeed(...FCFS, "--disable-schedule-tracing", "--disable-machine-state-tracing");
  assertEquals(outputsIn(folder), [...ALWAYS, "out_notes.txt"].sort());
});

testWithBinary("the prefix is a pattern", async () => {
  using folder = new BatchFolder();
  assertStringIncludes(await folder.succeed(...FCFS, "-e", "new/%j 100%%"), "new/local 100%_*");
  assertEquals(folder.rows("new/local 100%_jobs.csv").length, 1);
});

testWithBinary("an input is neither overwritten nor removed as outdated", async () => {
  for (const name of ["out_jobs.csv", "out_pstate_changes.csv", "out_partial"]) {
    using folder = new BatchFolder();
    folder.write(name, PLATFORM);
    const { status, stderr } = await folder.run("-p", `./${name}`, "--no-sched");
    assertStringIncludes(stderr, "--export would overwrite this input");
    assertEquals([status, outputsIn(folder), folder.read(name)], [2, [name], PLATFORM]);
  }
});

for (const signal of ["SIGINT", "SIGTERM", "SIGKILL"]) {
  testWithBinary(`a live run holds its prefix, and is partial after ${signal}`, async () => {
    using folder = new BatchFolder();
    await using running = await startWaiting(folder);
    const rival = await folder.run(...FCFS);
    assertEquals(rival.status, 2);
    assertStringIncludes(rival.stderr, "Another run is writing");
    running.kill(signal);
    assertEquals((await running.finished).signal, signal);
    assertStringIncludes(folder.read("out_partial"), "prony batch -p p.xml -w w.json -s ipc:");
    assertEquals(folder.read("out_partial").includes("Cause: "), signal !== "SIGKILL");
    assertStringIncludes(folder.read("out_jobs.csv"), "job_id,");
    await dumpStates(folder);
  }, ["pj_dump"]);
}

testWithBinary("after a stall, the files hold what had happened", async () => {
  using folder = new BatchFolder([{}, { res: 2 }]);
  folder.write("down.txt", '{"type": "machine_unavailable", "resources": "1", "timestamp": 1}');
  const { status, stdout, stderr } = await folder.run(
    ...INPUTS,
    "--scheduler",
    "filler",
    "--events",
    "down.txt",
  );
  assertEquals([status, stdout], [3, ""]);
  assertStringIncludes(stderr, "The results are partial, as out_partial says.");
  assertStringIncludes(folder.read("out_partial"), "w0!2");
  assertEquals([folder.rows("out_jobs.csv").length, folder.totals().makespan], [1, 20]);
  assertStringIncludes(folder.read("out_schedule.trace"), "# Partial");
});

testWithBinary("a file that cannot grow ends with a whole row", async () => {
  using folder = new BatchFolder(Array.from({ length: 20000 }, (_, at) => ({ subtime: 20 * at })));
  const command = [BINARY, "batch", ...FCFS, "--disable-schedule-tracing"];
  await folder.succeed("--version"); // The binary unpacks itself while there is room.
  const { status, stderr } = await run(["prlimit", "--fsize=1000000", ...command], {
    cwd: folder.path,
  });
  assertStringIncludes(stderr, "out_jobs.csv: Cannot write the results: File too large");
  assertEquals(status, 1);
  assert(folder.rows("out_jobs.csv").length > 5000);
  assert(folder.read("out_jobs.csv").endsWith(',""\n'));
  assertStringIncludes(folder.read("out_partial"), "File too large");
}, ["prlimit"]);
