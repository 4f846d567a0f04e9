/** What `prony record` adds to an MPI call, and a recording's replay against that of a trace. */

import { FORMAT_NAME, FORMAT_VERSION } from "../../../lib/mpi/recording/format.ts";
import { OPEN_MPI } from "../../support/mpi.ts";
import { findProgram } from "../../support/peers.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import { measure, medianOf } from "../measure.ts";
import { checkResult, type Row } from "../row.ts";

const LIMIT_NANOSECONDS = 200;
const RANKS = 16, STEPS = 30_000;

const OVERHEAD_ROW: Row = {
  name: "record-overhead",
  missing: () => ["mpicc.openmpi", OPEN_MPI.launcher].find((name) => !findProgram(name)),
  run({ prony, runs }) {
    using folder = new TemporaryFolder();
    const source = inProject("tests/bench/programs/calls.c");
    measure(["mpicc.openmpi", "-O2", source, "-o", "calls"], folder.path);
    const fastest = (...words: string[]) =>
      Array.from({ length: runs }, () => measure(OPEN_MPI.command(1, words), folder.path))
        .reduce((one, other) => Number(one.stdout) < Number(other.stdout) ? one : other);
    const reference = fastest("./calls");
    const ours = fastest(prony, "record", "-o", "rec", "--clock", "wall", "./calls");
    measure([prony, "check", "rec"], folder.path);
    const added = Number(ours.stdout) - Number(reference.stdout);
    return {
      ours,
      reference,
      referenceName: `${LIMIT_NANOSECONDS} ns a call`,
      ratio: added / LIMIT_NANOSECONDS,
      target: { atMost: 1 },
      check: `${Math.round(added)} ns`,
    };
  },
};

/** One ring of messages and computations, as a recording and as a list of trace files. */
function writeRing(folder: TemporaryFolder): void {
  const manifest = { format: FORMAT_NAME, version: FORMAT_VERSION, ranks: RANKS };
  folder.write("rec/trace.txt", JSON.stringify(manifest));
  for (let rank = 0; rank < RANKS; rank++) {
    const next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS, work = 5000 + rank;
    const recorded = `1 busy ${work}\n1 irecv ${previous} 0 8000 1\n2 isend ${next} 0 8000 2\n` +
      "3 wait 1\n3 wait 2\n";
    // The platform's hosts do 10 flops in a nanosecond.
    const traced = [
      ...[`compute ${10 * work}`, `irecv ${previous} 0 8000 6`, `isend ${next} 0 8000 6`],
      ...[`wait ${previous} ${rank} 0`, `wait ${rank} ${next} 0`],
    ].map((line) => `${rank} ${line}\n`).join("");
    const head = JSON.stringify({ ...manifest, rank });
    folder.write(`rec/rank-${rank}.txt`, `${head}\n${recorded.repeat(STEPS)}{"unmodelled":[]}\n`);
    folder.write(`plain/${rank}.txt`, traced.repeat(STEPS));
  }
  folder.write("list", folder.list("plain").map((_, rank) => `plain/${rank}.txt\n`).join(""));
}

const REPLAY_ROW: Row = {
  name: "record-replay",
  run({ prony, runs }) {
    using folder = new TemporaryFolder();
    writeRing(folder);
    const words = [prony, "replay", "-p", inProject("fixtures/examples/flat.xml"), "--json"];
    const [ours, reference] = ["rec", "list"]
      .map((trace) => medianOf(runs, () => measure([...words, trace], folder.path)));
    const [found, expected] = [ours!, reference!].map(({ stdout }) => JSON.parse(stdout).makespan);
    checkResult("the makespan", found, expected, 1e-12);
    const ratio = ours!.seconds / reference!.seconds;
    return { ours, reference, referenceName: "a plain trace", ratio, target: { atMost: 1.1 } };
  },
};

export const RECORDER_ROWS = [OVERHEAD_ROW, REPLAY_ROW];
