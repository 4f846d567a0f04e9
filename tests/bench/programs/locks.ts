// 100 actors each go 2,000 times through two nested locks. The inner one is held for 1 ms, by one
// actor at a time, so the run lasts 200 s.

import type { Simulation } from "../../../lib/mod.ts";

const ACTORS = 100, ROUNDS = 2000, ACCOUNTS = 10;

export default function (sim: Simulation): void {
  const accounts = Array.from({ length: ACCOUNTS }, (_, index) => sim.mutex(`account-${index}`));
  const journal = sim.mutex("journal");
  for (let index = 0; index < ACTORS; index++) {
    sim.spawn(`teller-${index}`, `n${index}`, async (actor) => {
      for (let round = 0; round < ROUNDS; round++) {
        const account = accounts[(index + round) % ACCOUNTS]!;
        await actor.lock(account);
        await actor.lock(journal);
        await actor.compute(1e6);
        actor.unlock(journal);
        actor.unlock(account);
      }
    });
  }
}
