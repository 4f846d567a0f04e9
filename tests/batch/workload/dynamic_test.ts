import { assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { createWorkload, parseJob, registerProfile } from "../../../lib/batch/workload/dynamic.ts";

const JOB = { subtime: 3, res: 2, profile: "d" };

Deno.test("a registered sequence may name profiles registered before it", () => {
  const workload = createWorkload("dyn");
  const delay = registerProfile(workload, "d", { type: "delay", delay: 1 });
  assertEquals(registerProfile(workload, "s", { type: "composed", seq: ["d"] }).steps, [delay]);
  assertThrows(
    () => registerProfile(workload, "t", { type: "composed", seq: ["x"] }),
    InputError,
    'unknown profile "x"',
  );
  assertEquals([...workload.profiles.keys()], ["d", "s"]);
});

Deno.test("a name is registered again only for the same profile", () => {
  const workload = createWorkload("dyn");
  const register = (delay) => registerProfile(workload, "d", { type: "delay", delay });
  assertEquals(register(1) === register(1), true);
  assertThrows(() => register(2), InputError, 'already has a different profile "d"');
});

Deno.test("a registered job's own id is short, full or absent, but never another", () => {
  const workload = createWorkload("dyn");
  registerProfile(workload, "d", { type: "delay", delay: 1 });
  for (const id of [7, "7", "dyn!7", undefined]) {
    assertEquals(parseJob(workload, "dyn!7", { ...JOB, id }).shortId, "7");
  }
  assertThrows(() => parseJob(workload, "dyn!7", { ...JOB, id: 8 }), InputError, 'has 8 as "id"');
});
