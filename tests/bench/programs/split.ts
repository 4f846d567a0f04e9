// As many ranks as the argument says split into rows of 16, check them, and sleep until 1 s.

import type { Simulation } from "../../../lib/mod.ts";

const COLUMNS = 16;

export default function (sim: Simulation): void {
  sim.mpi(Number(sim.args[0]), async (world, actor) => {
    const row = await world.split(Math.floor(world.rank / COLUMNS), -world.rank);
    if (row.size !== COLUMNS || row.rank !== COLUMNS - 1 - world.rank % COLUMNS) {
      throw new Error(`Rank ${world.rank} is number ${row.rank} of ${row.size} in its row`);
    }
    await actor.sleep(1 - sim.now);
  });
}
