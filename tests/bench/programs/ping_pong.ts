// 500 pairs of actors. Its twin is ping_pong.py.

import type { Simulation } from "../../../lib/mod.ts";

const PAIRS = 500, ROUNDS = 100;

export default function (sim: Simulation): void {
  for (let pair = 0; pair < PAIRS; pair++) {
    const ping = `ping-${pair}`, pong = `pong-${pair}`, bytes = 1000 + 100 * pair;
    sim.spawn(ping, `n${2 * pair}`, async (actor) => {
      for (let round = 0; round < ROUNDS; round++) {
        await actor.send(ping, round, bytes);
        await actor.receive(pong);
      }
    });
    sim.spawn(pong, `n${2 * pair + 1}`, async (actor) => {
      for (let round = 0; round < ROUNDS; round++) {
        await actor.send(pong, await actor.receive(ping), bytes);
      }
    });
  }
}
