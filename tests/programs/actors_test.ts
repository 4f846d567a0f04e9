import { assert, assertEquals, assertRejects } from "@std/assert";
import { type Actor, simulate, type Simulation, SurroundingsError } from "../../lib/mod.ts";
import { cast, notesOf, PLATFORM } from "./actors_support.ts";

const nameOf = (error: Error) => error.name;

Deno.test("an actor runs until it blocks, however deep its helpers are", async () => {
  const nested = async (actor: Actor, depth: number): Promise<void> =>
    depth === 0 ? await actor.sleep(1) : await nested(actor, depth - 1);
  const notes = await notesOf((sim, note) =>
    cast(
      sim,
      (actor) => nested(actor, 50).then(() => note("deep")),
      (actor) => actor.sleep(1).then(() => note("plain")),
    )
  );
  assertEquals(notes, ["deep at 1", "plain at 1"]);
});

Deno.test("calls overlap under Promise.all, and when a promise is awaited later", async () => {
  const notes = await notesOf((sim, note) =>
    cast(sim, async (actor) => {
      // Three computations of 1 s share two cores.
      await Promise.all([actor.sleep(1), ...[1, 2, 3].map(() => actor.compute(1e9))]);
      note("all");
      const computing = actor.compute(1e9);
      await actor.sleep(2);
      await computing;
      note("later");
    })
  );
  assertEquals(notes, ["all at 1.5", "later at 3.5"]);
});

Deno.test("a time-out in mid-transfer fails the sender, and one before it loses nothing", async () => {
  const notes = await notesOf((sim, note) =>
    cast(sim, async (actor) => {
      await actor.sleep(2);
      await actor.send("m", "first", 1e8);
      note(await actor.send("m", "second", 1e8).catch(nameOf));
    }, async (actor) => {
      note(await actor.receive("m", { timeout: 1 }).catch(nameOf));
      note(await actor.receive("m", { timeout: 10 }));
      note(await actor.receive("m", { timeout: 0.5 }).catch(nameOf));
    })
  );
  assertEquals(notes, [
    "TimeoutError at 1",
    "first at 3.0001",
    "TransferError at 3.5001",
    "TimeoutError at 3.5001",
  ]);
});

Deno.test("activities give their values, and can be cancelled", async () => {
  const notes = await notesOf((sim, note) =>
    cast(sim, (actor) => {
      actor.post("x", "one", 0);
      actor.post("x", "two", 0);
    }, async (actor) => {
      note(`${actor.hasMail("x")} ${actor.hasMail("y")}`);
      const never = actor.startReceive("y"), both = ["x", "x"].map((m) => actor.startReceive(m));
      note(await actor.waitAny([never, ...both]));
      note(await actor.waitAll([...both, both[0]!]));
      note(await actor.waitAll([]));
      actor.cancel(never);
      note(await actor.wait(never).catch(nameOf));
    })
  );
  const later = ["1", "one,two,one", "", "TransferError"].map((text) => `${text} at 0.0001`);
  assertEquals(notes, ["true false at 0", ...later]);
});

Deno.test("a condition's waiter holds the mutex again, after a time-out too", async () => {
  const notes = await notesOf((sim, note) => {
    const mutex = sim.mutex(), ready = sim.condition();
    const waiter = (timeout: number) => async (actor: Actor) => {
      await actor.lock(mutex);
      note(`${actor.name} ${await actor.waitOn(ready, mutex, { timeout }).catch(nameOf)}`);
      await actor.sleep(1);
      actor.unlock(mutex);
    };
    cast(sim, waiter(2), waiter(3.5), waiter(Infinity), async (actor) => {
      await actor.sleep(1);
      note(actor.tryLock(mutex));
      await actor.sleep(2);
      actor.notifyAll(ready);
      actor.unlock(mutex);
    });
  }, { sanitize: true });
  assertEquals(notes, ["true at 1", "a TimeoutError at 3", "b undefined at 4", "c undefined at 5"]);
});

Deno.test("a killed actor runs its finally blocks, and takes nothing with it", async () => {
  const notes = await notesOf((sim, note) => {
    const mutex = sim.mutex(), permits = sim.semaphore("permits", 0);
    const victims = cast(sim, async (actor) => {
      actor.startReceive("m");
      await actor.lock(mutex);
      try {
        await actor.sleep(100);
      } finally {
        actor.unlock(mutex);
        note("finally");
      }
    }, async (actor) => {
      for (;;) await actor.acquire(permits).catch(() => {});
    });
    sim.spawn("killer", "n5", async (actor) => {
      await actor.sleep(1);
      actor.release(permits);
      for (const victim of victims) actor.kill(victim);
      actor.post("m", "kept", 0);
      note(await actor.join(victims[0]!));
      note(`${mutex.isLocked} ${permits.permits} ${actor.hasMail("m")}`);
      actor.kill(actor);
      note("dead");
    });
  });
  assertEquals(notes, ["finally at 1", "undefined at 1", "false 1 true at 1"]);
});

Deno.test("daemons end with the last other actor", async () => {
  const result = await simulate({ platform: PLATFORM }, (sim) => {
    const mutex = sim.mutex(), never = sim.condition();
    sim.spawn("server", "n1", async (actor) => {
      await actor.lock(mutex);
      try {
        await actor.waitOn(never, mutex);
      } finally {
        actor.unlock(mutex);
      }
    }, { daemon: true });
    sim.spawn("client", "n0", (actor) => actor.sleep(2));
  });
  assertEquals(result, {
    makespan: 2,
    actors: [
      { name: "server", host: "n1", start: 0, finish: 2, killed: true },
      { name: "client", host: "n0", start: 0, finish: 2, killed: false },
    ],
  });
});

Deno.test("a program sees its arguments and hosts", async () => {
  await simulate({ platform: PLATFORM, args: ["x"] }, (sim) => {
    assertEquals([sim.args, sim.hosts], [["x"], ["n0", "n1", "n2", "n3", "n4", "n5"]]);
    assertEquals(sim.host("n2"), {
      name: "n2",
      speed: 1e9,
      isUp: true,
      cores: 2,
      properties: new Map(),
    });
  });
});

Deno.test("the generator is uniform, and depends on its seed and not on the shuffle", async () => {
  const draws = async (seed: number, shuffle?: number) => {
    let drawn: number[] = [];
    const program = (sim: Simulation) => void (drawn = Array.from({ length: 1e4 }, sim.random));
    await simulate({ platform: PLATFORM, seed, shuffle }, program);
    return drawn;
  };
  const first = await draws(1);
  assertEquals(await draws(1, 7), first);
  assert((await draws(2))[0] !== first[0]);
  // 1,000 are expected in each tenth, with a standard deviation of 30.
  const tenths = Map.groupBy(first, (fraction) => Math.floor(10 * fraction));
  assertEquals(tenths.size, 10);
  for (const { length } of tenths.values()) assert(Math.abs(length - 1000) < 120);
});

Deno.test("shuffles reach every order of simultaneous actors, each seed always the same", async () => {
  const orderUnder = async (shuffle?: number) => {
    const program = (sim: Simulation, note: (text: string) => void) => {
      const body = (actor: Actor) => actor.sleep(1).then(() => note(actor.name));
      cast(sim, body, body, body);
    };
    return (await notesOf(program, { shuffle })).join();
  };
  assertEquals(await orderUnder(), "a at 1,b at 1,c at 1");
  // Side by side, which also shows that runs share nothing.
  const all = () => Promise.all(Array.from({ length: 60 }, (_, seed) => orderUnder(seed)));
  const orders = await all();
  assertEquals(new Set(orders).size, 6);
  assertEquals(await all(), orders);
});

Deno.test("what an actor throws is the cause of the run's failure", async () => {
  const thrown = new RangeError("mine");
  const run = () => notesOf((sim) => cast(sim, () => Promise.reject(thrown)));
  assertEquals((await assertRejects(run, SurroundingsError)).cause, thrown);
});
