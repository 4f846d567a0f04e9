/** Makes up SWF logs. fixtures/examples/site.swf is `generatedLog(400)`. */

import { Random } from "./random.ts";

export const GENERATED_PROCESSORS = 64;

const SIZES = [1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 32], LIMITS = [600, 1800, 3600, 7200, 14400];

/** The lines of a log whose waits are those of first come, first served. */
export function* generatedLog(jobCount: number, seed = 1): Generator<string> {
  const random = new Random(seed), freeDates = new Float64Array(GENERATED_PROCESSORS);
  yield "; Version: 2.2\n; Note: generated; its waits are those of first come, first served\n" +
    `; MaxNodes: ${GENERATED_PROCESSORS / 4}\n; MaxProcs: ${GENERATED_PROCESSORS}\n`;
  for (let job = 1, submit = 0, start = 0; job <= jobCount; job++) {
    if (random.chance(0.7)) submit += random.integer(1, 1300);
    const size = random.pick(SIZES), limit = random.pick(LIMITS), user = random.integer(1, 20);
    const line = (wait: number, run: number, given: number, status: number) =>
      `${job} ${submit} ${wait} ${run} ${given} -1 -1 ${size} ${limit} -1 ${status} ${user} ` +
      "1 -1 1 1 -1 -1\n";
    if (random.chance(0.02)) {
      yield line(-1, -1, -1, 5);
      continue;
    }
    const run = random.chance(0.05) ? limit + random.integer(0, 3) : random.integer(1, limit - 1);
    start = Math.max(start, submit, freeDates[size - 1]!);
    freeDates.fill(start + Math.min(run, limit), 0, size).sort();
    yield line(start - submit, run, size, run < limit ? 1 : 0);
  }
}
