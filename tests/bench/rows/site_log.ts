/** Made-up site logs, from file to CSV. */

import { writeWholeFile } from "../../../lib/base/io/whole_file.ts";
import { GENERATED_PROCESSORS, generatedLog } from "../../support/generated_log.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import { Random } from "../../support/random.ts";
import { measure, medianOf } from "../measure.ts";
import { checkResult, memoryUnder, type Row } from "../row.ts";
import { totalsIn } from "./batch.ts";

const LINES = 1e6, MOST_BYTES = 1e9;
const FLAGS = [
  `--hosts=${GENERATED_PROCESSORS}`,
  "--scheduler=easy-classic",
  "--disable-schedule-tracing",
  "--disable-machine-state-tracing",
];

/** A million lines, beside the same jobs as JSON. */
const LONG_LOG_ROW: Row = {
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

const BURSTS = { jobCount: 10_000, processors: 8192 };

/** Thousands of serial jobs wait among wide ones, and most ask for three days and end early. */
function* burstyLog(seed: number): Generator<string> {
  const random = new Random(seed);
  yield `; MaxProcs: ${BURSTS.processors}\n`;
  for (let job = 1, submit = 0; job <= BURSTS.jobCount; submit += random.integer(1, 12_000)) {
    const isSerial = random.chance(0.05), size = isSerial ? 1 : 2 ** random.integer(2, 9);
    const limit = random.pick([7200, 86_400, 259_200, 259_200, 259_200]);
    const count = Math.round(random.magnitude(1, isSerial ? 2000 : 30));
    for (const last = Math.min(job + count - 1, BURSTS.jobCount); job <= last; job++) {
      const run = Math.round(random.magnitude(limit / 100, limit - 1));
      yield `${job} ${submit} 0 ${run} ${size} -1 -1 ${size} ${limit} -1 1 1 1 -1 1 1 -1 -1\n`;
    }
  }
}

/** `conservative` places each waiting job again at every completion, where `easy` places one. */
const BURSTY_LOG_ROW: Row = {
  name: "swf-conservative",
  run({ prony, runs, seed = 1 }) {
    using folder = new TemporaryFolder();
    writeWholeFile(folder.file("jobs.swf"), "log", burstyLog(seed));
    const simulate = (policy: string) => {
      const command = [prony, "batch", "-w", "jobs.swf", "--scheduler", policy];
      return { run: medianOf(runs, () => measure(command, folder.path)), totals: totalsIn(folder) };
    };
    const ours = simulate("conservative"), reference = simulate("easy");
    checkResult("The jobs that succeeded", ours.totals.nb_jobs_success!, BURSTS.jobCount, 0);
    checkResult(
      "The time computing",
      ours.totals.time_computing!,
      reference.totals.time_computing!,
      1e-9,
    );
    return {
      ours: ours.run,
      reference: reference.run,
      referenceName: "easy",
      ratio: ours.run.seconds / reference.run.seconds,
      target: { atMost: 30 },
      check: "totals",
    };
  },
};

export const SITE_LOG_ROWS: readonly Row[] = [LONG_LOG_ROW, BURSTY_LOG_ROW];
