/** A zoom step in the report of a long log, beside one in the report of a short log. */

import { writeWholeFile } from "../../../lib/base/io/whole_file.ts";
import { generatedLog } from "../../support/generated_log.ts";
import { missingPeers } from "../../support/peers.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { measure, medianOf } from "../measure.ts";
import type { Row } from "../row.ts";

const ZOOM = [
  Deno.execPath(),
  "run",
  "-A",
  `--import-map=${inProject("lib/offline/import_map.json")}`,
  inProject("tests/bench/programs/zoom.ts"),
];

export const REPORT_ZOOM_ROW: Row = {
  name: "report-zoom",
  missing: () => missingPeers("chromium") && "chromium",
  run({ prony, runs, seed = 1 }) {
    using folder = new TemporaryFolder();
    const stepWith = (jobCount: number) => {
      writeWholeFile(folder.file("jobs.swf"), "log", generatedLog(jobCount, seed));
      measure([prony, "batch", "-w", "jobs.swf", "--scheduler", "easy", "-e", "run"], folder.path);
      measure([prony, "report", "run"], folder.path);
      return medianOf(runs, () => {
        const run = measure([...ZOOM, folder.file("report.html")]);
        return { ...run, seconds: Number(run.stdout) };
      });
    };
    const ours = stepWith(100_000), reference = stepWith(1000);
    const ratio = ours.seconds / reference.seconds;
    return { ours, reference, referenceName: "1,000 jobs", ratio, target: { atMost: 2 } };
  },
};
