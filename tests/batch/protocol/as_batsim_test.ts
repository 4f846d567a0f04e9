/** What schedulers and scripts that were written for Batsim rely on. */

import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BatchFolder, FCFS } from "../../cli/batch_support.ts";
import { run } from "../../support/process.ts";
import { BINARY, testWithBinary } from "../../support/prony.ts";
import { assertEnds, FCFS_COMMAND, spawnBatch, testWithZmq } from "./support.ts";

const OWN = '"uid":9007199254740993,"hash":12345678901234567891,"rank":2.0,' +
  '"more":{"walltime":0.123456789,"all":[1e-9,1.50,1e22]}';
const WORKLOAD = `{"nb_res":1,
  "jobs":[{"id":1,"subtime":0.12345678,"res":1.0,"walltime":60.0,"profile":"p",${OWN}}],
  "profiles":{"p":{"type":"DelayProfile","delay":10.0,${OWN}}}}`;

testWithZmq("the user's own numbers reach the scheduler as written", async (folder) => {
  folder.write("w.json", WORKLOAD);
  const args = ["-w", "w.json", "--scheduler-cmd", FCFS_COMMAND, "-v", "network-only"];
  await assertEnds(
    spawnBatch(folder, args),
    0,
    `{"id":"w0!1","subtime":0.123457,"res":1,"walltime":60.000000,"profile":"p",${OWN}}`,
    `"p":{"type":"delay","delay":10.000000,${OWN}}`,
    // Python's own spacing shows that the reply is as it came.
    `Received '{"now": 0.0, "events": []}'`,
  );
});

testWithBinary("a recording that holds such numbers with six decimals plays", async () => {
  using folder = new BatchFolder();
  folder.write("w.json", WORKLOAD);
  await folder.succeed(...FCFS, "--record-decisions", "r.jsonl");
  const recording = folder.read("r.jsonl");
  assertStringIncludes(recording, OWN);
  const play = async (spelling) => {
    folder.write("r.jsonl", recording.replaceAll("0.123456789", spelling));
    return (await folder.run("-p", "p.xml", "-w", "w.json", "--scheduler", "r.jsonl")).status;
  };
  assertEquals([await play("0.123457"), await play("0.123458")], [0, 3]);
});

testWithBinary("-v network-only prints each request and reply as Batsim's log does", async () => {
  using folder = new BatchFolder();
  const { stderr } = await folder.run(...FCFS, "-v", "network-only");
  const line =
    /^\[master_host:Scheduler REQ-REP:\(\d+\) \d+\.\d{6}\] \[network\/INFO\] (\w+) '(.*)'$/gm;
  const said = [...stderr.matchAll(line)]
    .map(([, verb, json]) => [verb, ...JSON.parse(json).events.map(({ type }) => type)].join(" "));
  assertEquals(said.slice(0, 2), ["Sending SIMULATION_BEGINS", "Received"]);
  assertEquals(said.filter((text) => text.includes("EXECUTE")), ["Received EXECUTE_JOB"]);
  assertEquals(said.slice(-2), ["Sending SIMULATION_ENDS", "Received"]);
});

const registering = (steps) =>
  `export default (cluster) => {
    cluster.registerProfile("d", "outer", { type: "composed", seq: ["inner", "step"] });
    cluster.registerProfile("d", "inner", { type: "composed", seq: ["step"], repeat: 2 });
    cluster.registerProfile("d", "unused", { type: "composed", seq: ["never"] });
    ${steps}
    cluster.start(cluster.registerJob("d", { id: 1, res: 1, profile: "outer" }));
    cluster.finishRegistration();
    return { decide() {} };
  };`;

testWithBinary("a sequence may be registered before its steps, but not run without", async () => {
  using folder = new BatchFolder([]);
  const runWith = (step) => {
    folder.write("s.ts", registering(step && `cluster.registerProfile("d", "step", ${step});`));
    return folder.run("--hosts=1", "-w", "w.json", "--enable-dynamic-jobs", "--scheduler", "s.ts");
  };
  assertEquals((await runWith('{ type: "delay", delay: 5 }')).status, 0);
  assertEquals(folder.totals().makespan, 15);
  const faults = [["", 'unknown profile "step"'], [
    '{ type: "composed", seq: ["outer"] }',
    "cycle",
  ]];
  for (const [step, cause] of faults) {
    const { status, stderr } = await runWith(step);
    assertEquals(status, 3);
    assertStringIncludes(stderr, cause);
  }
});

testWithBinary("as batsim, a run whose prefix is in use takes one of its own", async () => {
  using folder = new BatchFolder();
  Deno.symlinkSync(BINARY, folder.file("batsim"));
  using held = Deno.openSync(folder.write("out_jobs.csv", "first"), { append: true });
  held.lockSync(true);
  const { status, stderr } = await run([folder.file("batsim"), ...FCFS], { cwd: folder.path });
  assertEquals(status, 0);
  assertMatch(stderr, /Another run is writing out_\*, so this one writes out-\S+-\d+_\*/);
  assertEquals(folder.rows(`${/writes (\S+)_\*/.exec(stderr)[1]}_jobs.csv`).length, 1);
  assertEquals(folder.read("out_jobs.csv"), "first");
  assertEquals((await folder.run(...FCFS)).status, 2);
});
