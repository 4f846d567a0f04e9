import { assertEquals, assertRejects } from "@std/assert";
import { FailureError, VerdictError } from "../../lib/mod.ts";
import { inProject } from "../support/prony.ts";
import { notesOf } from "./actors_support.ts";

/** n1 is down from 1.5 to 3 s, and the link of n4 from 0.5 to 1.25 s. */
const OPTIONS = { platform: inProject("tests/programs/failing/platform.xml"), onWarning() {} };

Deno.test("a killed actor runs its finally block, and others learn why it died", async () => {
  const warnings = [];
  const notes = await notesOf((sim, note) => {
    const victim = sim.spawn(
      "victim",
      "n1",
      (actor) => actor.sleep(9).finally(() => note("finally")),
    );
    sim.spawn("watcher", "n0", async (actor) => {
      await actor.join(victim);
      note(`${victim.failure.message}, ${victim.failure.host} ${sim.host("n1").isUp}`);
      try {
        sim.spawn("heir", "n1", () => {});
      } catch (error) {
        note(`${error instanceof FailureError} ${error.message}`);
      }
      await actor.sleep(2);
      note(`${sim.host("n1").isUp} ${actor.failure} ${sim.host("n3").speed}`);
    });
  }, { ...OPTIONS, onWarning: (text) => warnings.push(text) });
  assertEquals(notes, [
    "finally at 1.5",
    'actor "victim" failed: host "n1" is down, n1 false at 1.5',
    'true sim.spawn failed: host "n1" is down at 1.5',
    "true undefined 500000000 at 3.5",
  ]);
  assertEquals(warnings, [
    'Failures killed 1 actor, first actor "victim" at 1.500000000 s: host "n1" is down',
  ]);
});

Deno.test("what a host has posted is lost with it, under way or not", async () => {
  const notes = await notesOf((sim, note) => {
    sim.spawn("poster", "n1", (actor) => {
      actor.post("taken", 1, 1e9);
      actor.post("waiting", 2, 1);
    });
    sim.spawn("receiver", "n0", async (actor) => {
      note(actor.hasMail("waiting"));
      await actor.receive("taken").catch(({ message }) => note(message));
      note(actor.hasMail("waiting"));
    });
  }, OPTIONS);
  assertEquals(notes, [
    "true at 0",
    'receive("taken") failed: host "n1" is down at 1.5',
    "false at 1.5",
  ]);
});

Deno.test("ranks die together when one's host or one message's link fails", async () => {
  for (const [host, expected] of [["n1", "n1 undefined at 1.5"], ["n4", "undefined l4 at 0.5"]]) {
    const notes = await notesOf((sim, note) => {
      const ranks = sim.mpi(3, async (world) => {
        while (true) await world.bcast(0, { bytes: 1e7, root: 0 });
      }, { hosts: ["n0", host, "n0"] });
      sim.spawn("launcher", "n3", async (actor) => {
        for (const rank of ranks) await actor.join(rank);
        for (const { failure } of ranks) note(`${failure.host} ${failure.link}`);
      });
    }, OPTIONS);
    assertEquals(notes, [expected, expected, expected]);
  }
});

Deno.test("a run fails with its ranks, unless the program asks what killed them", async () => {
  const program = (sim) => {
    sim.mpi(2, async (world, actor) => {
      const sum = await world.iallreduce(1, "sum", { bytes: 1e9 });
      await actor.sleep(9);
      await world.wait(sum);
    }, { hosts: ["n0", "n4"] });
  };
  await assertRejects(
    () => notesOf(program, OPTIONS),
    VerdictError,
    'Failure at 0.500000000 s: link "l4" is down, which kills the ranks',
  );
});

Deno.test("a profile that goes on for ever hides no deadlock", async () => {
  await assertRejects(
    () => notesOf((sim) => void sim.spawn("a", "n0", (actor) => actor.receive("never")), OPTIONS),
    VerdictError,
    "0.000000000 s",
  );
});
