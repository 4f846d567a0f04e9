import { simulate } from "../../../lib/mod.ts";
import { inProject } from "../../support/prony.ts";

export const PLATFORM = inProject("fixtures/examples/flat.xml");

/** Runs `body` on every rank. Gives what each returned and when, and the warnings. */
export async function runRanks(rankCount, body, { placement, ...options } = {}) {
  const warnings = [];
  let ranks;
  const { actors } = await simulate(
    { platform: PLATFORM, onWarning: (text) => warnings.push(text), ...options },
    (sim) => {
      ranks = sim.mpi(rankCount, (world, actor) => body(world, actor, sim), placement);
    },
  );
  const finishes = actors.map(({ finish }) => finish);
  return { results: ranks.map(({ result }) => result), finishes, warnings, actors };
}
