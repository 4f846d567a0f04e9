import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { batch } from "../../lib/mod.ts";
import { run } from "../support/process.ts";
import { BINARY, testWithBinary } from "../support/prony.ts";
import { BatchFolder, FCFS, INPUTS, PLATFORM } from "./batch_support.ts";

testWithBinary("the summary gives the figures worked by hand", async () => {
  // Job 1 runs from 10 to 30 on one host. Job 2 needs both, so it computes from 30 to 40.
  // Waits are 0 and 20, slowdowns 1 and 3. Hosts are held for 20 + 2 × 10 of 2 × 30 s.
  // Energy is 2 × 40 s × 100 W + 2 × 10 s × 100 W more, of which jobs own 2000 + 4000 J.
  using folder = new BatchFolder([
    { subtime: 10 },
    { subtime: 10, res: 2, profile: "work" },
    { subtime: 10, res: 3 },
  ]);
  assertEquals((await folder.succeed(...FCFS, "-E")).split("\n"), [
    "jobs              3: 2 succeeded, 1 rejected",
    "makespan          40 s",
    "span              30 s from the first submission",
    "mean wait         10 s",
    "median wait       0 s, 95th percentile 20 s",
    "bounded slowdown  2.00 on average, median 1.00, 95th percentile 3.00",
    "utilisation       66.7% of 2 hosts",
    "energy            10000 J (0.003 kWh), 40.0% outside jobs",
    "consumed          8000 J from the first submission to the last finish",
    "results           out_*",
    "",
  ]);
  assertEquals(folder.rows("out_energy_shares.csv"), [
    "job,w0,1,2000.000000",
    "job,w0,2,4000.000000",
    "idle,,,4000.000000",
    "total,,,10000.000000",
  ]);
  const { consumed_joules, mean_waiting_time, time_idle, time_computing } = folder.totals();
  assertEquals([consumed_joules, mean_waiting_time, time_idle, time_computing], [
    8000,
    6.666667,
    40,
    40,
  ]);
  for (const quiet of [["-Eq"], ["-v", "quiet"]]) {
    const { status, stdout, stderr } = await folder.run(...FCFS, ...quiet);
    assertEquals([status, stdout], [0, ""]);
    assertMatch(
      stderr,
      /^\S+ warning: "fcfs" rejected 1 job for asking for more than the machine's 2 hosts\n$/,
    );
  }
});

testWithBinary("--json prints one document, which is what batch() gives", async () => {
  using folder = new BatchFolder([{}, { res: 2 }]);
  folder.write(
    "talks.js",
    `export default (cluster) => ({ onSubmitted(job) {
    console.log("a word");
    job.hostCount > 1 ? cluster.reject(job) : cluster.start(job);
  } });`,
  );
  const figures = JSON.parse(await folder.succeed(...FCFS, "--json", "-E"));
  const files = { platform: folder.file("p.xml"), workloads: [folder.file("w.json")] };
  assertEquals(figures, await batch({ ...files, scheduler: "fcfs", energy: true }));
  assertEquals([figures.jobs.succeeded, Math.round(figures.makespanSeconds)], [2, 40]);

  const { stdout, stderr } = await folder.run(
    ...INPUTS,
    "--scheduler",
    "talks.js",
    "--json",
    "--explain",
    "1",
  );
  assertEquals(JSON.parse(stdout).jobs.rejected, 1);
  assertMatch(stderr, /a word.*Job w0!1 asked for 1 host/s);
});

testWithBinary("-E stops where no compute host has a wattage", async () => {
  using folder = new BatchFolder();
  const wattage = /<prop [^>]*>/g, [property] = PLATFORM.match(wattage);
  const bare = PLATFORM.replace(wattage, "");
  const onlyMaster = bare.replace(
    '"master_host" speed="1f"/>',
    `"master_host" speed="1f">${property}</host>`,
  );
  for (const platform of [bare, onlyMaster]) {
    folder.write("p.xml", platform);
    const { status, stderr } = await folder.run(...FCFS, "-E");
    assertEquals(status, 2);
    assertStringIncludes(
      stderr,
      'p.xml: Cannot count energy: no compute host has the property "wattage_per_state"',
    );
  }
  // The one host that has a wattage draws 100 W for 20 s.
  folder.write("p.xml", PLATFORM.replace(property, ""));
  assertMatch(await folder.succeed(...FCFS, "-E"), /energy +2000 J/);
});

testWithBinary("through a link named batsim, it answers a launcher and simulates", async () => {
  using folder = new BatchFolder();
  Deno.symlinkSync(BINARY, folder.file("batsim"));
  const batsim = async (...args) =>
    (await run([folder.file("batsim"), ...args], { cwd: folder.path })).stdout;
  assertMatch(await batsim("--version"), /^4\.2\.1\+prony\.[\d.]+\n$/);
  assertEquals(await batsim("--simgrid-version"), "3.32.0\n");
  const context = (...args) => batsim("-p", "absent.xml", ...args, "--dump-execution-context");
  assertEquals(
    await context("-e", "a/b", "--redis-port", "7"),
    '{"socket_endpoint":"tcp://localhost:28000","redis_enabled":false,' +
      '"redis_hostname":"127.0.0.1","redis_port":7,"redis_prefix":"default",' +
      '"export_prefix":"a/b","external_scheduler":true}\n',
  );
  assertEquals(JSON.parse(await context("--no-sched")).external_scheduler, false);
  assertEquals(folder.list(), ["batsim", "p.xml", "w.json"]);
  assertStringIncludes(await batsim(...FCFS), "1: 1 succeeded");
});

testWithBinary("workflows start at the date that follows their file", async () => {
  using folder = new BatchFolder();
  folder.write("f.dax", '<adag><job id="t" runtime="5"/></adag>');
  const flows = ["--WS", "f.dax", "100", "-W", "f.dax", "--workflow-start", "f.dax", "7.5"];
  await folder.succeed("--hosts", "4", ...flows, "--scheduler", "fcfs", "--sched-cfg", "");
  const cells = folder.rows("out_jobs.csv").map((row) => row.split(","));
  assertEquals(cells.map((row) => [row[1], Number(row[10])]), [["wf0", 5], ["wfc1", 12.5], [
    "wfc0",
    105,
  ]]);
});

testWithBinary("the smaller of --mmax and --mmax-workload counts, and 0 is no limit", async () => {
  using folder = new BatchFolder();
  const limits = [[["--mmax", "0"], 8], [["--mmax", "3"], 3], [
    ["--mmax", "3", "--mmax-workload"],
    1,
  ]];
  for (const [flags, count] of limits) {
    await folder.succeed("--hosts", "8", "-w", "w.json", "--scheduler", "fcfs", ...flags);
    assertEquals(folder.totals().nb_computing_machines, count);
  }
});

testWithBinary("a misuse is named, and leaves the earlier results as they were", async () => {
  using folder = new BatchFolder();
  await folder.succeed(...FCFS);
  folder.write("bad.json", "{");
  folder.write("far.txt", '{"type": "machine_unavailable", "resources": "9", "timestamp": 1}');
  const contents = () => folder.list().map((name) => [name, folder.read(name)]);
  const before = contents();
  const misuses = [
    [[...FCFS, "--enable-redis"], "Redis is not supported"],
    [["-w", "w.json"], "add --platform PLATFORM, or --hosts N"],
    [[...FCFS, "--hosts", "2"], "both --platform and --hosts"],
    [[...FCFS, "more.json"], 'Unexpected word "more.json"'],
    [[...FCFS, "--WS", "f.dax"], "write --workflow-start FILE DATE"],
    [[...FCFS, "--WS", "f.dax", "-1"], 'not "-1"'],
    [[...FCFS, "--enable-profile-reuse"], "add --enable-dynamic-jobs"],
    [[...FCFS, "-v", "quite"], '"quiet"'],
    [[...FCFS, "-w", "bad.json"], "bad.json"],
    [[...FCFS, "--events", "far.txt"], "far.txt:1"],
    [[...INPUTS, "-E", "--scheduler", "esay"], '"easy"'],
  ];
  for (const [args, message] of misuses) {
    const { status, stderr } = await folder.run(...args);
    assertStringIncludes(stderr, message);
    assertEquals([status, contents()], [2, before], message);
  }
});
