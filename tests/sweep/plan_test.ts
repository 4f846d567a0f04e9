import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { testWithBinary } from "../support/prony.ts";
import { Study } from "./support.ts";

testWithBinary("a dry run lists the runs and writes nothing", async () => {
  using study = new Study();
  const { stdout } = await study.sweep(0, ["--dry-run"]);
  assertEquals(stdout.match(/^batch-\w{16} {2}to do {2}prony batch .*site\.swf$/gm).length, 6);
  assert(!study.list().includes("out"));
});

testWithBinary(
  "a fault in the last run is found, with its line, before the first starts",
  async () => {
    using study = new Study();
    study.write("cut.ts", 'import "./factor.ts";\nimport "./gone.ts";');
    study.write("slip.ts", "\nlet = = ;");
    study.write("late.trace", "0 init\n0 compute many\n");
    const batch = ["batch", ["--hosts", "16", "-w", "jobs.json"]];
    const replay = ["replay", ["-p", "flat.xml", "{trace}"]];
    // The campaign has one word on each line, so the second value stands on line 12, or 11.
    for (
      const [[command, args], matrix, expected] of [
        [batch, { "--scheduler": ["easy", "eazy"] }, /^campaign.json:12: .*did you mean "easy"/],
        [batch, { "--scheduler": ["easy", "cut.ts"] }, /cut.ts:2: Cannot load .*gone.ts/],
        [batch, { "--scheduler": ["easy", "slip.ts"] }, /slip.ts:2: Cannot load the scheduler/],
        [batch, { "--scheduler": ["easy", "easy"] }, /:1[12]: An earlier run is the same/],
        [batch, { "--shceduler": ["easy"] }, /:11: Unknown flag .*"--scheduler"/],
        [batch, { "--mmax": [1, 2] }, /Several runs would talk to one scheduler/],
        [batch, { "--no-sched": [true], "-e": ["../x"] }, /each run writes in its own folder/],
        [batch, { "--no-sched": [true], "--mmax": [1, "x"] }, /--mmax takes a whole number/],
        [replay, { trace: ["halo.trace", "late.trace"] }, /^campaign.json:11: late.trace:2: /],
        [replay, { trace: ["halo.trace", "."] }, /This folder is no recording/],
        [replay, { trace: ["halo.trace", "/dev/null"] }, /cannot be a pipe or a folder/],
      ]
    ) {
      study.campaign(command, args, matrix);
      assertMatch((await study.sweep(2, ["--jobs", "2"])).stderr, expected);
      assert(!study.list().includes("out"));
    }
  },
);

testWithBinary("a folder of other results, or of a later format, is left alone", async () => {
  using study = new Study();
  study.write("out/results.csv", "mine");
  assertStringIncludes((await study.sweep(2)).stderr, "is no sweep's");
  study.write("out/sweep-format.json", '{"format": 2}');
  assertStringIncludes((await study.sweep(2)).stderr, "has format 2");
  assertEquals(study.list("out"), ["results.csv", "sweep-format.json"]);
  assertEquals(study.read("out/results.csv"), "mine");
});
