import { assertAlmostEquals, assertEquals } from "@std/assert";
import expected from "../bench/expected.json" with { type: "json" };
import { generatedInputs } from "../bench/inputs.ts";
import { BatchFolder } from "../cli/batch_support.ts";
import { testWithBinary } from "../support/prony.ts";

// Dozens of jobs here end at the very date of a submission, and one tie taken the other way shows.
for (const [name, ...flags] of [["delay-10k"], ["energy-10k", "-E"], ["ptask-2k"]] as const) {
  testWithBinary(`${name} under easy gives Batsim's totals`, async () => {
    using folder = new BatchFolder();
    const stem = `${generatedInputs("make-batch-inputs")}/${name}`;
    const args = ["-p", `${stem}.xml`, "-w", `${stem}.json`, "--scheduler", "easy"];
    assertEquals((await folder.run(...args, ...flags)).status, 0);
    const { tolerance, ...totals } = expected.batch[name];
    for (const [column, value] of Object.entries(totals)) {
      assertAlmostEquals(folder.totals()[column]!, value, value * tolerance);
    }
  }, ["python3"]);
}
