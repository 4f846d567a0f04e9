/** A warm `prony --version` beside Deno doing nothing. */

import { measure, medianOf } from "../measure.ts";
import type { Row } from "../row.ts";

/** Enough that the first, cold one is far from the median. */
const RUNS = 21;

export const START_UP_ROW: Row = {
  name: "start-up",
  run({ prony }) {
    const script = Deno.makeTempFileSync({ suffix: ".js" });
    try {
      const ours = medianOf(RUNS, () => measure([prony, "--version"]));
      const emptyRun = [Deno.execPath(), "run", "--no-config", script];
      const reference = medianOf(RUNS, () => measure(emptyRun));
      const ratio = ours.seconds / reference.seconds;
      return { ours, reference, referenceName: "empty Deno script", ratio, target: { atMost: 4 } };
    } finally {
      Deno.removeSync(script);
    }
  },
};
