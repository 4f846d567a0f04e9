import { assertAlmostEquals, assertEquals, assertRejects } from "@std/assert";
import { InputError } from "../../../lib/mod.ts";
import { delay, each, sequence } from "../execution/support.ts";
import { back, failed, simulate } from "./support.ts";

/** Each is 100 s of work on hosts of 1 Gf. */
const PROFILES = {
  "a delay": { p: delay(100) },
  "a parallel task": { p: each(100e9, 0) },
  "nested sequences": {
    p: sequence(["inner", "wait"], 2),
    inner: sequence(["task", "wait"], 2),
    task: each(13e9, 0),
    wait: delay(8),
  },
};
const CHECKPOINTS = { checkpointInterval: 30, checkpointCost: 5, requeue: true };

for (const [name, profiles] of Object.entries(PROFILES)) {
  Deno.test(`${name} stops for each checkpoint, but not at its end`, async () => {
    for (const [checkpointInterval, count] of [[30, 3], [25, 3], [100 / 3, 2], [100, 0]]) {
      const run = await simulate({
        jobs: [{ res: 2 }],
        profiles,
        ...CHECKPOINTS,
        checkpointInterval,
      });
      assertEquals(run.rows, [`1 SUCCESSFULLY 0 0 ${100 + 5 * count}`]);
      assertEquals(run.failures.checkpointHostSeconds, 2 * 5 * count);
    }
  });

  // Checkpoints are whole at 35 and 70 s, so at 80 s it has 60 s saved and loses 10. Its next
  // attempt reads for 2 s and works for 30, and fails 3 s into a checkpoint. The last needs
  // 2 + 30 + 5 + 10 s.
  Deno.test(`${name} starts again from its last whole checkpoint`, async () => {
    const { rows, failures } = await simulate({
      jobs: [{ res: 2, restart_cost: 2 }],
      profiles,
      events: [failed(80, "0"), back(90, "0"), failed(125, "1"), back(130, "1")],
      ...CHECKPOINTS,
    });
    assertEquals(rows, [
      "1 REQUEUED 0 0 80",
      "1#1 REQUEUED 80 90 125",
      "1#2 SUCCESSFULLY 125 130 177",
    ]);
    assertAlmostEquals(failures.lostHostSeconds, 2 * (10 + 33), 1e-9);
    assertEquals(failures.checkpointHostSeconds, 2 * (3 * 5 + 2 * 2));
  });

  Deno.test(`the walltime of ${name} counts its checkpoints`, async () => {
    for (const walltime of [33, 50, 114]) {
      const { rows } = await simulate({ jobs: [{ walltime }], profiles, ...CHECKPOINTS });
      assertEquals(rows, [`1 WALLTIME_REACHED 0 0 ${walltime}`]);
    }
  });
}

Deno.test("a job's own fields set its checkpoints, or switch them off", async () => {
  const { rows } = await simulate({
    jobs: [{ checkpoint_interval: -1 }, { checkpoint_interval: 60, checkpoint_cost: 1 }],
    ...CHECKPOINTS,
  });
  assertEquals(rows, ["1 SUCCESSFULLY 0 0 100", "2 SUCCESSFULLY 0 0 101"]);
});

Deno.test("a profile whose state cannot be saved is refused by name", async () => {
  await assertRejects(
    () => simulate({ jobs: [{}], profiles: { p: { type: "send", msg: {} } }, ...CHECKPOINTS }),
    InputError,
    'Cannot take checkpoints of job w0!1: its profile "p" is no delay and no parallel task',
  );
});
