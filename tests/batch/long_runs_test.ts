import { assertAlmostEquals, assertEquals } from "@std/assert";
import expected from "../bench/expected.json" with { type: "json" };
import { generatedInputs } from "../bench/inputs.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";

// Dozens of jobs here end at the very date of a submission, and one tie taken the other way shows.
for (const [name, ...flags] of [["delay-10k"], ["energy-10k", "-E"], ["ptask-2k"]] as const) {
  testWithBinary(`${name} under easy gives Batsim's totals`, async () => {
    using folder = new TemporaryFolder();
    const stem = `${generatedInputs("make-batch-inputs")}/${name}`;
    const args = ["batch", "-p", `${stem}.xml`, "-w", `${stem}.json`, "--scheduler", "easy"];
    assertEquals((await runProny([...args, ...flags], { cwd: folder.path })).status, 0);
    const [columns, cells] = folder.read("out_schedule.csv").split("\n").map((row) =>
      row.split(",")
    );
    const { tolerance, ...totals } = expected.batch[name];
    for (const [column, value] of Object.entries(totals)) {
      assertAlmostEquals(Number(cells![columns!.indexOf(column)]), value, value * tolerance);
    }
  }, ["python3"]);
}
