/** `prony run`: its memory, its speed beside SimGrid's Python binding, and the sanitizer's cost. */

import { inProject } from "../../../lib/binary/build/project.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

const FOLDER = inProject("tests/bench/programs");
const GIGABYTE = 1e9;

export function runProgram(prony: string, makespan: number, ...args: string[]): Measurement {
  const run = measure([prony, "run", "-p", "platform.xml", "--json", ...args], FOLDER);
  checkResult("The makespan", JSON.parse(run.stdout).makespan, makespan, 1e-6);
  return run;
}

export const PROGRAM_ROWS: readonly Row[] = [
  {
    name: "actors-memory",
    run({ prony, runs }) {
      const ours = medianOf(runs, () => runProgram(prony, 1, "crowd.ts"));
      const reference = { ...ours, peakBytes: GIGABYTE };
      const ratio = ours.peakBytes / GIGABYTE;
      return { ours, reference, referenceName: "1 GB", ratio, target: { atMost: 1 } };
    },
  },
  {
    name: "actors-ping-pong",
    run({ prony, runs }) {
      const model = ["--cfg=network/model:SMPI", "--cfg=surf/precision:1e-9"];
      const reference = measure(["/usr/bin/python3", "ping_pong.py", ...model], FOLDER);
      const makespan = Number(reference.stdout);
      const ours = medianOf(runs, () => runProgram(prony, makespan, "ping_pong.ts"));
      const ratio = reference.seconds / ours.seconds;
      return { ours, reference, referenceName: "python3-simgrid", ratio, target: { atLeast: 3 } };
    },
  },
  {
    name: "actors-sanitize",
    run({ prony, runs }) {
      const reference = medianOf(runs, () => runProgram(prony, 200, "locks.ts"));
      const ours = medianOf(runs, () => runProgram(prony, 200, "--sanitize", "locks.ts"));
      const ratio = ours.seconds / reference.seconds;
      return { ours, reference, referenceName: "no --sanitize", ratio, target: { atMost: 5 } };
    },
  },
];
