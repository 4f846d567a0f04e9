// An actor starts as many receives as the argument says, and takes them with `waitAny` as their
// messages come, in a scattered order. It then sleeps until 10 s.

import type { Simulation } from "../../../lib/mod.ts";

/** A prime, so that its multiples reach every mailbox. */
const STRIDE = 7919;

export default function (sim: Simulation): void {
  const count = Number(sim.args[0]);
  sim.spawn("sender", sim.hosts[0]!, async (actor) => {
    for (let turn = 0; turn < count; turn++) await actor.send(`${turn * STRIDE % count}`, turn, 8);
  });
  sim.spawn("receiver", sim.hosts[1]!, async (actor) => {
    const pending = Array.from({ length: count }, (_, box) => actor.startReceive<number>(`${box}`));
    for (let turn = 0; turn < count; turn++) {
      const { value } = pending.splice(await actor.waitAny(pending), 1)[0]!;
      if (value !== turn) throw new Error(`Message ${value} came at turn ${turn}`);
    }
    await actor.sleep(10 - sim.now);
  });
}
