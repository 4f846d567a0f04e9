/** A log of a million lines from file to CSV, beside the same jobs as JSON. */

import { writeWholeFile } from "../../../lib/base/io/whole_file.ts";
import { GENERATED_PROCESSORS, generatedLog } from "../../support/generated_log.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { measure, medianOf } from "../measure.ts";
import { memoryUnder, type Row } from "../row.ts";

const LINES = 1e6, MOST_BYTES = 1e9;
const FLAGS = [
  `--hosts=${GENERATED_PROCESSORS}`,
  "--scheduler=easy-classic",
  "--disable-schedule-tracing",
  "--disable-machine-state-tracing",
];

export const SITE_LOG_ROW: Row = {
  name: "swf-1m",
  run({ prony, runs }) {
    using folder = new TemporaryFolder();
    writeWholeFile(folder.file("jobs.swf"), "log", generatedLog(LINES));
    measure([prony, "convert", "jobs.swf", "-o", "jobs.json"], folder.path);
    const simulate = (format: string) =>
      medianOf(
        runs,
        () =>
          measure([prony, "batch", "-w", `jobs.${format}`, "-e", format, ...FLAGS], folder.path),
      );
    const ours = simulate("swf"), reference = simulate("json");
    measure(["cmp", "swf_jobs.csv", "json_jobs.csv"], folder.path);
    if (!ours.stdout.includes(`${LINES} read`)) throw new Error("Not every line was read");
    return {
      ours,
      reference,
      referenceName: "the same as JSON",
      ratio: ours.seconds / reference.seconds,
      target: { atMost: 1.5 },
      memory: memoryUnder(MOST_BYTES, ours),
      check: "equal job files",
    };
  },
};
