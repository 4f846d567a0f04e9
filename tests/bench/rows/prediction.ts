/** Calibrates this machine, and predicts two ranks on it from a recording, against their real time. */

import { type Mpi, MPICH, OPEN_MPI } from "../../support/mpi.ts";
import { findProgram } from "../../support/peers.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { shellWord } from "../../../lib/base/mod.ts";
import { measure, medianOf } from "../measure.ts";
import type { Row } from "../row.ts";

/** The steps of `slab.c`, and the sweeps of computation in each. */
const SHAPES = { compute: ["600", "2"], messages: ["12000", "0"] };
/** For each of `--runs`. */
const TRIES_PER_RUN = 3;

function predictionRow(mpi: Mpi, shape: keyof typeof SHAPES): Row {
  const compiler = `mpicc.${mpi.suffix}`;
  return {
    name: `predict-${shape}-${mpi.suffix}`,
    missing: () => [compiler, mpi.launcher].find((name) => !findProgram(name)),
    run({ prony, runs }) {
      using folder = new TemporaryFolder();
      const run = (...words: string[]) => measure(words, folder.path);
      const launcher = mpi.command(2, []), program = ["./slab", ...SHAPES[shape]];
      run(compiler, "-O2", inProject("tests/bench/programs/slab.c"), "-o", "slab");
      const flags = ["--launcher", launcher.map(shellWord).join(" "), "--hosts", "2"];
      run(prony, "calibrate", ...flags, "-o", "here.xml");
      const reference = medianOf(TRIES_PER_RUN * runs, () => {
        const real = run(...launcher, ...program);
        return { ...real, seconds: Number(real.stdout) };
      });
      const ours = medianOf(TRIES_PER_RUN * runs, () => {
        run(...launcher, prony, "record", "-o", "rec", "--clock", "wall", ...program);
        const replayed = run(prony, "replay", "-p", "here.xml", "--json", "rec");
        return { ...replayed, seconds: JSON.parse(replayed.stdout).makespan };
      });
      const [{ computing, finish }] = JSON.parse(ours.stdout).ranks;
      return {
        ours,
        reference,
        referenceName: "the real run",
        ratio: Math.abs(ours.seconds / reference.seconds - 1),
        target: { atMost: 0.1 },
        check: `${Math.round(100 * (1 - computing / finish))}% MPI`,
      };
    },
  };
}

export const PREDICTION_ROWS = [OPEN_MPI, MPICH].flatMap((mpi) => [
  predictionRow(mpi, "compute"),
  predictionRow(mpi, "messages"),
]);
