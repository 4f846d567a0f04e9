// 100,000 actors, all alive at once, pass a message round a ring and then sleep until 1 s.

import type { Simulation } from "../../../lib/mod.ts";

const ACTORS = 100_000;

export default function (sim: Simulation): void {
  const everybody = sim.barrier("everybody", ACTORS);
  for (let index = 0; index < ACTORS; index++) {
    sim.spawn(`actor-${index}`, sim.hosts[index % sim.hosts.length]!, async (actor) => {
      await actor.compute(1e6);
      const sending = actor.startSend(`box-${(index + 1) % ACTORS}`, index, 1000);
      const sender = await actor.receive<number>(`box-${index}`);
      if ((sender + 1) % ACTORS !== index) throw new Error(`${index} heard from ${sender}`);
      await actor.wait(sending);
      await actor.arrive(everybody);
      await actor.sleep(1 - sim.now);
    });
  }
}
