/** `prony replay` beside the faster of SimGrid's two modes. */

import { join } from "@std/path";
import expected from "../expected.json" with { type: "json" };
import { generatedInputs, seedFlags } from "../inputs.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, once, type Outcome, type Row, type Settings } from "../row.ts";

type Input = keyof typeof expected.replay;
/** The values of `network/optim`. Lazy is SimGrid's default. */
export type Mode = "Lazy" | "Full";

const INPUTS: readonly { name: Input; fasterMode: Mode; leastSpeedUp: number }[] = [
  { name: "stencil-fattree", fasterMode: "Lazy", leastSpeedUp: 20 },
  { name: "alltoall-backbone", fasterMode: "Full", leastSpeedUp: 30 },
  { name: "sparse-dragonfly", fasterMode: "Full", leastSpeedUp: 15 },
  { name: "wavefront-lu", fasterMode: "Lazy", leastSpeedUp: 20 },
];

const LEAST_MEAN_SPEED_UP = 20;
/** SimGrid prints six decimals. */
const PRINTED_SECONDS = 1e-6;

function folderOf(name: Input, settings: Settings): string {
  return join(generatedInputs("make-replay-inputs", ...seedFlags(settings)), name);
}

export function replayWithProny(prony: string, folder: string, ...flags: string[]): Measurement {
  const args = Deno.readTextFileSync(join(folder, "args")).trim().split(" ");
  return measure([prony, "replay", ...flags, ...args], folder);
}

/** It exits with 0 after a deadlock too, and then this is NaN. */
export function simGridMakespan({ stderr }: Measurement): number {
  return Number(/Simulation time ([\d.]+)/.exec(stderr)?.[1]);
}

export function runSimGrid(folder: string, mode: Mode): Measurement {
  const inputs = ["-platform", "platform.xml", "-hostfile", "hosts", "-replay", "trace.list"];
  return measure(["smpirun", "-no-privatize", ...inputs, `--cfg=network/optim:${mode}`], folder);
}

export function replayWithSimGrid(name: Input, mode: Mode, settings: Settings): Measurement {
  return once(settings, `SimGrid ${mode} ${name}`, () => {
    const run = runSimGrid(folderOf(name, settings), mode), printed = simGridMakespan(run);
    const { makespan, tolerance } = expected.replay[name];
    const wanted = settings.seed === undefined ? makespan : printed;
    checkResult("SimGrid's makespan", printed, wanted, tolerance + PRINTED_SECONDS / makespan);
    return run;
  });
}

function compare(
  { name, fasterMode, leastSpeedUp }: typeof INPUTS[0],
  settings: Settings,
): Outcome {
  const { prony, isQuick, runs, seed } = settings, folder = folderOf(name, settings);
  const ours = once(settings, name, () => medianOf(runs, () => replayWithProny(prony, folder)));
  const modes: Mode[] = isQuick ? [fasterMode] : ["Lazy", "Full"];
  const { mode, reference } = modes
    .map((mode) => ({ mode, reference: replayWithSimGrid(name, mode, settings) }))
    .reduce((a, b) => a.reference.seconds <= b.reference.seconds ? a : b);
  const found = JSON.parse(ours.stdout).makespan, { makespan, tolerance } = expected.replay[name];
  if (seed === undefined) checkResult("The makespan", found, makespan, tolerance);
  else {
    const printed = simGridMakespan(reference);
    checkResult("The makespan", found, printed, tolerance + PRINTED_SECONDS / printed);
  }
  const traces = Deno.readTextFileSync(join(folder, "trace.list")).trim().split("\n");
  return {
    ours,
    reference,
    referenceName: `SimGrid, ${mode}`,
    ratio: reference.seconds / ours.seconds,
    target: { atLeast: leastSpeedUp },
    check: "SimGrid",
    inputs: ["platform.xml", "hosts", "trace.list", ...traces].map((file) => join(folder, file)),
  };
}

const MEAN_ROW: Row = {
  name: "geometric-mean",
  run(settings) {
    const product = INPUTS.reduce((product, input) => product * compare(input, settings).ratio, 1);
    return {
      referenceName: "SimGrid",
      ratio: product ** (1 / INPUTS.length),
      target: { atLeast: LEAST_MEAN_SPEED_UP },
    };
  },
};

export const REPLAY_ROWS: readonly Row[] = [
  ...INPUTS.map((input): Row => ({
    name: input.name,
    run: (settings) => compare(input, settings),
  })),
  MEAN_ROW,
];
