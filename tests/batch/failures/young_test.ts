import { assertAlmostEquals, assertEquals } from "@std/assert";
import { inProject, runProny, TemporaryFolder, testWithBinary } from "../../support/prony.ts";

/** As the shipped campaign has them, in seconds. 64 hosts of 64 days each fail once a day. */
const MTBF = 86400, COST = 300, WORK = 1000 * 86400;
const INTERVALS = [900, 1800, 3600, 7200, 14400, 28800, 57600];

testWithBinary(
  "the shipped sweep finds its best interval where Young's formula has it",
  async () => {
    using folder = new TemporaryFolder();
    const campaign = inProject("fixtures/examples/checkpoints.json");
    assertEquals((await runProny(["sweep", campaign, "-o", folder.file("study")])).status, 0);
    const [names, ...rows] = folder.read("study/results.csv").trimEnd().split("\n")
      .map((line) => line.split(","));
    const column = (name) => rows.map((row) => Number(row[names.indexOf(name)]));
    const makespans = column("makespan"), lost = column("work_lost");
    assertEquals(INTERVALS[makespans.indexOf(Math.min(...makespans))], Math.sqrt(2 * COST * MTBF));
    INTERVALS.forEach((interval, at) => {
      // The exact mean for exponential failures. Some 1000 of them leave an error of about 4 %.
      const expected = WORK / interval * MTBF * Math.expm1((interval + COST) / MTBF);
      assertAlmostEquals(makespans[at] - WORK, expected - WORK, 0.12 * (expected - WORK));
      const booked = WORK + (lost[at] + column("checkpoint_time")[at]) / 64;
      assertAlmostEquals(makespans[at], booked, 1e-3, "all time is work, lost or in a checkpoint");
    });
  },
);
