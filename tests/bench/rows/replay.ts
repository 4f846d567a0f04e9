/** `prony replay` beside the faster of SimGrid's two modes. */

import { join } from "@std/path";
import expected from "../expected.json" with { type: "json" };
import { generatedInputs } from "../inputs.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

type Input = keyof typeof expected.replay;
/** The values of `network/optim`. Lazy is SimGrid's default. */
type Mode = "Lazy" | "Full";

const INPUTS: readonly { name: Input; fasterMode: Mode; leastSpeedUp: number }[] = [
  { name: "stencil-fattree", fasterMode: "Lazy", leastSpeedUp: 3 },
  { name: "alltoall-backbone", fasterMode: "Full", leastSpeedUp: 3 },
  { name: "sparse-dragonfly", fasterMode: "Full", leastSpeedUp: 1 },
  { name: "wavefront-lu", fasterMode: "Lazy", leastSpeedUp: 3 },
];

function folderOf(name: Input): string {
  return join(generatedInputs("make-replay-inputs"), name);
}

function replayWithProny(prony: string, name: Input): Measurement {
  const folder = folderOf(name);
  const args = Deno.readTextFileSync(join(folder, "args")).trim().split(" ");
  const run = measure([prony, "replay", ...args], folder);
  const { makespan, tolerance } = expected.replay[name];
  checkResult("The makespan", JSON.parse(run.stdout).makespan, makespan, tolerance);
  return run;
}

export function replayWithSimGrid(name: Input, mode: Mode): Measurement {
  const inputs = ["-platform", "platform.xml", "-hostfile", "hosts", "-replay", "trace.list"];
  const setting = `--cfg=network/optim:${mode}`;
  const run = measure(["smpirun", "-no-privatize", ...inputs, setting], folderOf(name));
  // It exits with 0 after a deadlock too, and prints six decimals.
  const printed = Number(/Simulation time ([\d.]+)/.exec(run.stderr)?.[1]);
  const { makespan, tolerance } = expected.replay[name];
  checkResult("SimGrid's makespan", printed, makespan, tolerance + 1e-6 / makespan);
  return run;
}

export const REPLAY_ROWS: readonly Row[] = INPUTS.map(({ name, fasterMode, leastSpeedUp }) => ({
  name,
  run({ prony, isQuick, runs }) {
    const ours = medianOf(runs, () => replayWithProny(prony, name));
    const modes: Mode[] = isQuick ? [fasterMode] : ["Lazy", "Full"];
    const { mode, reference } = modes
      .map((mode) => ({ mode, reference: replayWithSimGrid(name, mode) }))
      .reduce((a, b) => a.reference.seconds <= b.reference.seconds ? a : b);
    return {
      ours,
      reference,
      referenceName: `SimGrid, ${mode}`,
      ratio: reference.seconds / ours.seconds,
      target: { atLeast: leastSpeedUp },
    };
  },
}));
