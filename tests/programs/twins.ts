/** The programs of twins.py, for prony. Each marks the dates of what happens. */

import { type Actor, type Simulation, TimeoutError, TransferError } from "../../lib/mod.ts";

export type Twin = (sim: Simulation, mark: (label: string) => void) => void;

export const upTo = (count: number) => [...Array(count).keys()];

export function spawn(sim: Simulation, host: number, body: (actor: Actor) => Promise<unknown>) {
  return sim.spawn("actor", `n${host}`, body);
}

export async function failsWith(kind: new (...args: never[]) => Error, call: Promise<unknown>) {
  return await call.catch((error) => error) instanceof kind;
}

export const TWINS: Record<string, Twin> = {
  ping_pong(sim, mark) {
    const sizes = [0, 1, 257, 258, 1420, 9376, 65472, 65473, 1e6, 1e8];
    spawn(sim, 0, async (actor) => {
      for (const size of sizes) {
        await actor.send("ping", size, size);
        mark(`sent ${size}`);
        await actor.receive("pong");
        mark(`answered ${size}`);
      }
    });
    spawn(sim, 1, async (actor) => {
      for (const size of sizes) {
        await actor.compute(1e5);
        await actor.send("pong", await actor.receive("ping"), size);
      }
    });
  },

  master_workers(sim, mark) {
    spawn(sim, 0, async (actor) => {
      for (const task of upTo(30)) await actor.send("tasks", task, 1e6 + 1000 * task);
      for (const _ of upTo(5)) await actor.send("tasks", -1, 0);
      mark("master");
    });
    for (const worker of upTo(5)) {
      spawn(sim, 1 + worker % 2, async (actor) => {
        await actor.sleep(worker * 1e-3);
        for (let task; (task = await actor.receive<number>("tasks")) >= 0;) {
          await actor.compute(1e8 + task * 7919 % 101 * 1e7);
          mark(`task ${task} by ${worker}`);
        }
      });
    }
  },

  all_to_all(sim, mark) {
    for (const me of upTo(6)) {
      spawn(sim, me, async (actor) => {
        const others = upTo(6).filter((other) => other !== me);
        await actor.sleep(me * 1.3e-3);
        const receives = others.map((other) => actor.startReceive(`${other}-${me}`));
        const sends = others.map((other) =>
          actor.startSend(`${me}-${other}`, me, 1e5 * (1 + 7 * me + other))
        );
        while (sends.length > 0) {
          sends.splice(await actor.waitAny(sends), 1);
          mark(`${me} has ${sends.length} left`);
        }
        await actor.waitAll(receives);
        mark(`${me} done`);
      });
    }
  },

  synchronization(sim, mark) {
    const mutex = sim.mutex(), semaphore = sim.semaphore("s", 2), barrier = sim.barrier("b", 5);
    for (const me of upTo(5)) {
      spawn(sim, me % 2, async (actor) => {
        for (const step of upTo(3)) {
          await actor.compute(1e7 * (1 + (3 * me + step) % 5));
          await actor.acquire(semaphore);
          await actor.sleep(0.023 + me * 1e-3);
          actor.release(semaphore);
          await actor.lock(mutex);
          await actor.compute(1.7e7);
          mark(`${me} holds at ${step}`);
          actor.unlock(mutex);
          await actor.arrive(barrier);
          mark(`${me} passes ${step}`);
        }
      });
    }
  },

  time_outs(sim, mark) {
    spawn(sim, 0, async (actor) => {
      const unheard = actor.send("nobody", 1, 100, { timeout: 0.25 });
      if (await failsWith(TimeoutError, unheard)) mark("nobody came");
      const sending = actor.startSend("late", 1, 1e8);
      if (await failsWith(TimeoutError, actor.wait(sending, { timeout: 0.5 }))) mark("not yet");
      await actor.wait(sending);
      mark("sent");
      actor.post("late", 2, 1e6);
      mark("posted");
    });
    spawn(sim, 1, async (actor) => {
      await actor.sleep(0.5);
      await actor.receive("late");
      const permit = actor.acquire(sim.semaphore("empty", 0), { timeout: 0.125 });
      if (await failsWith(TimeoutError, permit)) mark("no permit");
      await actor.receive("late");
      mark("received");
    });
  },

  life_cycle(sim, mark) {
    spawn(sim, 0, async (actor) => {
      const children = upTo(4).map((index) =>
        spawn(sim, 1, async (child) => {
          await child.compute(1e9 * (index + 1));
          mark(`child ${index}`);
        })
      );
      const sender = spawn(sim, 2, (child) => child.send("doomed", 1, 1e9));
      spawn(sim, 3, async (child) => {
        if (await failsWith(TransferError, child.receive("doomed"))) mark("cut off");
      });
      const background = actor.startCompute(3e9);
      await actor.join(children[0]!);
      mark("joined");
      actor.kill(children[3]!);
      actor.kill(sender);
      await actor.join(children[2]!);
      await actor.wait(background);
      mark("over");
    });
  },
};
