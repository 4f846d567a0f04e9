/** How the time of `prony run` grows with the size of one call, against the same call made small. */

import { medianOf } from "../measure.ts";
import { growthRuns, type Row } from "../row.ts";
import { runProgram } from "./programs.ts";

interface Growth {
  readonly name: string;
  /** It takes the size as its argument, and throws if a call gives a wrong result. */
  readonly program: string;
  readonly makespan: number;
  readonly unit: string;
  readonly small: number;
  readonly large: number;
  readonly atMost: number;
}

function growthRow({ name, program, makespan, unit, small, large, atMost }: Growth): Row {
  return {
    name,
    run(settings) {
      const runAt = (size: number) =>
        medianOf(
          growthRuns(settings),
          () => runProgram(settings.prony, makespan, program, "--", String(size)),
        );
      const reference = runAt(small), ours = runAt(large);
      return {
        ours,
        reference,
        referenceName: `${small} ${unit}`,
        ratio: ours.seconds / reference.seconds,
        target: { atMost },
        check: "by hand",
      };
    },
  };
}

export const PROGRAM_GROWTH_ROWS: readonly Row[] = [
  growthRow({
    name: "split",
    program: "split.ts",
    makespan: 1,
    unit: "ranks",
    small: 256,
    large: 1024,
    atMost: 6,
  }),
  growthRow({
    name: "wait-any",
    program: "wait_any.ts",
    makespan: 10,
    unit: "activities",
    small: 2000,
    large: 20_000,
    atMost: 15,
  }),
];
