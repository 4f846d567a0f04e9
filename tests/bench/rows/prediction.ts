/** Calibrates this machine, and predicts two ranks on it from a recording, against their real time. */

import { type Mpi, MPICH, OPEN_MPI } from "../../support/mpi.ts";
import { findProgram } from "../../support/peers.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { shellWord } from "../../../lib/base/mod.ts";
import { measure, type Measurement } from "../measure.ts";
import type { Row } from "../row.ts";

/** The steps of `slab.c`, and the sweeps of computation in each. */
const SHAPES = { compute: ["600", "2"], messages: ["12000", "0"] };
/** Each rank keeps to the core of its number, as on a cluster. */
const PINNED = ["sh", "-c", 'exec taskset -c "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" "$@"', "sh"];
/** For each of `--runs`. */
const TRIES_PER_RUN = 3;

/** As in the calibration, since another process can only slow a run. */
function lowerQuartileOf(runs: readonly Measurement[]): Measurement {
  return runs.toSorted((one, other) => one.seconds - other.seconds)[runs.length >> 2]!;
}

function predictionRow(mpi: Mpi, shape: keyof typeof SHAPES): Row {
  const compiler = `mpicc.${mpi.suffix}`;
  return {
    name: `predict-${shape}-${mpi.suffix}`,
    missing: () => [compiler, mpi.launcher, "taskset"].find((name) => !findProgram(name)),
    run({ prony, runs }) {
      using folder = new TemporaryFolder();
      const run = (...words: string[]) => measure(words, folder.path);
      const launcher = mpi.command(2, PINNED), program = ["./slab", ...SHAPES[shape]];
      run(compiler, "-O2", inProject("tests/bench/programs/slab.c"), "-o", "slab");
      const flags = ["--launcher", launcher.map(shellWord).join(" "), "--hosts", "2"];
      run(prony, "calibrate", ...flags, "-o", "here.xml");
      const reals: Measurement[] = [], predictions: Measurement[] = [];
      for (let tried = 0; tried < TRIES_PER_RUN * runs; tried++) {
        const real = run(...launcher, ...program);
        reals.push({ ...real, seconds: Number(real.stdout) });
        run(...launcher, prony, "record", "-o", "rec", "--clock", "wall", ...program);
        const replayed = run(prony, "replay", "-p", "here.xml", "--json", "rec");
        predictions.push({ ...replayed, seconds: JSON.parse(replayed.stdout).makespan });
      }
      const ours = lowerQuartileOf(predictions), reference = lowerQuartileOf(reals);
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
