import { type Actor, simulate, type Simulation } from "../../lib/mod.ts";
import { inProject } from "../support/prony.ts";

/** Hosts n0 to n5 have two cores of 1 Gflop/s. */
export const PLATFORM = inProject("tests/programs/platform.xml");

/** A message of s bytes alone then takes 100 us + s / 100 MB/s. */
const PLAIN_NETWORK = ["network/model:CM02", "network/crosstraffic:0"];

type Note = (text: unknown) => void;
type Options = Partial<Parameters<typeof simulate>[0]>;

/** What the program notes, each as `TEXT at DATE`. */
export async function notesOf(program: (sim: Simulation, note: Note) => void, options?: Options) {
  const notes: string[] = [];
  await simulate(
    { platform: PLATFORM, cfg: PLAIN_NETWORK, ...options },
    (sim) => program(sim, (text) => notes.push(`${text} at ${Number(sim.now.toFixed(7))}`)),
  );
  return notes;
}

/** Spawns actors "a", "b", ... on n0, n1, ... */
export function cast(sim: Simulation, ...bodies: ((actor: Actor) => unknown)[]) {
  return bodies.map((body, index) => sim.spawn("abcdef"[index]!, `n${index}`, body));
}
