import { assertAlmostEquals } from "@std/assert";
import { TimedDecider } from "../../lib/batch/timed_decider.ts";

Deno.test("the time in a scheduler is that of all its calls, whether or not they are sampled", () => {
  let milliseconds = 0;
  const { now } = performance;
  performance.now = () => milliseconds;
  try {
    for (const isSampled of [false, true]) {
      // Calls take 1 ms and 3 ms in turn, as submissions and ends might, with 5 ms between them.
      const decide = ({ now }) => (milliseconds += now % 2 ? 3 : 1, { now, decisions: [] });
      const timed = new TimedDecider({ decide }, () => {}, isSampled);
      for (let call = 0; call < 10_000; call++, milliseconds += 5) {
        timed.decide({ now: call, events: [] });
      }
      assertAlmostEquals(timed.schedulingSeconds, 20, isSampled ? 17 * 0.003 : 1e-9);
      assertAlmostEquals(timed.simulationSeconds, 70);
    }
  } finally {
    performance.now = now;
  }
});
