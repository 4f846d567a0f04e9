import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { readTextTree } from "../../lib/base/io/text_tree.ts";
import { Sources } from "../../lib/report/sources.ts";
import { inProject, testWithBinary } from "../support/prony.ts";
import { Study } from "./support.ts";

// Four jobs of 100 s come at date 0, two for 2 hosts and two for 4. On 2 hosts the first two run
// in turn and the others are rejected. On 4 hosts the waits are 0, 0, 100 and 200 s.
const RIGHT = {
  nb_jobs_rejected: [2, 0],
  nb_jobs_ran: [2, 4],
  mean_waiting_time: [50, 75],
  mean_turnaround_time: [150, 175],
  median_waiting_time: [0, 0],
  p95_waiting_time: [100, 200],
  mean_slowdown: [1.5, 1.75],
  mean_bounded_slowdown: [1.5, 1.75],
  p95_bounded_slowdown: [2, 3],
  utilisation: [1, 1],
};

/** The campaign, with the folder `out` as prony 0.1.0 left it. */
function storedStudy() {
  const study = new Study();
  for (const [name, text] of readTextTree(inProject("fixtures/sweep-1-batch"))) {
    study.write(name, text);
  }
  return study;
}

function assertRight(columnOf) {
  for (const [name, values] of Object.entries(RIGHT)) assertEquals(columnOf(name), values, name);
}

function reported(study) {
  const sources = new Sources();
  sources.add(study.file("out"));
  const [{ figureNames, runs, notes }] = sources.sweeps;
  assertStringIncludes(notes.join(), "1 of 2 runs rejected jobs");
  return (name) => runs.map(({ figures }) => figures[figureNames.indexOf(name)]);
}

testWithBinary("rejected jobs count in no mean, and are in view", async () => {
  using study = storedStudy();
  Deno.removeSync(study.file("out"), { recursive: true });
  assertStringIncludes((await study.sweep()).stdout, "\n  2 of 4  --hosts=2\n");
  assertRight((name) => study.column(name).map(Number));
  assertRight(reported(study));
  assert(study.read("out/results.csv").startsWith("run,'--hosts,status,"));
});

testWithBinary("a stored folder with Batsim's means gets ours, and no run again", async () => {
  using study = storedStudy();
  const marks = study.marks();
  assertEquals(study.column("mean_waiting_time"), ["25", "75"]);
  await study.byHand("sweep", "-o", "out", "--collect");
  assertRight((name) => study.column(name).map(Number));
  assertStringIncludes((await study.sweep()).stdout, "2 done already, 0 to do");
  assertRight((name) => study.column(name).map(Number));
  assertEquals(study.marks(), marks);
});

Deno.test("a report corrects a stored table, as far as it can without the runs", () => {
  using study = storedStudy();
  assertRight(reported(study));
  Deno.removeSync(study.file("out/runs"), { recursive: true });
  const columnOf = reported(study);
  assertEquals(columnOf("mean_waiting_time"), RIGHT.mean_waiting_time);
  assertEquals(columnOf("mean_turnaround_time"), RIGHT.mean_turnaround_time);
  assertEquals(columnOf("mean_slowdown"), [undefined, undefined]);
});
