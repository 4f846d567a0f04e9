/** What real runtimes and launchers print, with no help from prony. */

import { assert, assertEquals, assertMatch } from "@std/assert";
import { groupCrashes } from "../../../lib/inspect/crashes/groups.ts";
import { Cluster, missingForSlurm } from "../../slurm/cluster.ts";
import { buildFaulty, withoutCore } from "../../support/faulty.ts";
import { type Mpi, MPICH, OPEN_MPI, testWithEachMpi } from "../../support/mpi.ts";
import { PYTHON, testUnless, testWithPeer } from "../../support/peers.ts";
import { type Outcome, run } from "../../support/process.ts";
import { BINARY, TemporaryFolder } from "../../support/prony.ts";

const WAVE = `#include <mpi.h>
#include <stdlib.h>
void swap_halo(volatile int *cell) { *cell = 1; }
void release(void) { char *volatile block = malloc(8); free(block); free(block); }
int main(int count, char **words) {
  int rank;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1 && *words[1] == 's') swap_halo(0);
  if (rank == 1 && *words[1] == 'f') release();
  MPI_Barrier(MPI_COMM_WORLD);
}
`;

const TIDE = `program tide
  integer, pointer :: cell => null()
  integer :: depths(3)
  depths(command_argument_count() + 3) = 1
  cell = 1
end
`;

const LABEL_FLAGS = new Map([[OPEN_MPI, "--tag-output"], [MPICH, "-prepend-rank"]]);
const labelsOf = (mpi: Mpi) => [[], [LABEL_FLAGS.get(mpi)!]];

/** The one process that died of its own fault. A launcher may also name one that it then killed. */
async function culprit(folder: TemporaryFolder, { stdout, stderr }: Outcome, ...more: string[]) {
  const { groups } = await groupCrashes([folder.write("job.log", stderr + stdout), ...more]);
  const faults = groups.filter(({ signal }) => signal !== 9);
  assertEquals(faults.map(({ count }) => count), [1], stderr + stdout);
  return faults[0]!;
}

testWithEachMpi("a rank's death counts once, with labels, crash files or neither", async (mpi) => {
  using folder = new TemporaryFolder();
  const program = await mpi.build(folder, folder.write("wave.c", WAVE));
  for (const flags of labelsOf(mpi)) {
    const wild = await culprit(folder, await mpi.start(2, [program, "segv"], { flags }).finished);
    assertEquals(wild.signal, 11);
    assertMatch(wild.frames.join("\n"), /^swap_halo at \S+wave.c:3\nmain at \S+wave.c:10$/);
    if (flags.length > 0) assertEquals(wild.ranks, [1]);

    const freed = await culprit(folder, await mpi.start(2, [program, "free"], { flags }).finished);
    assertEquals(freed.signal, 6);
    assertMatch(freed.first.message!, /double free/);
  }
  const crashes = folder.file("crashes");
  const job = mpi.start(2, [BINARY, "exec", "--crash-dir", crashes, "--", program, "segv"]);
  const outcome = await job.finished;
  Deno.mkdirSync(crashes, { recursive: true });
  assertEquals((await culprit(folder, outcome, crashes)).ranks, [1]);
}, ["addr2line"]);

testWithEachMpi("gfortran's and Python's stacks are read behind the launcher", async (mpi) => {
  using folder = new TemporaryFolder();
  const tide = await mpi.build(folder, folder.write("tide.f90", TIDE));
  const script = folder.write("reader.py", "import ctypes\nctypes.string_at(0)\n");
  for (const flags of labelsOf(mpi)) {
    const fortran = await culprit(folder, await mpi.start(1, [tide], { flags }).finished);
    assertMatch(fortran.frames[0]!, /^tide at \S+tide.f90:5$/);
    const job = mpi.start(1, [PYTHON, "-X", "faulthandler", script], { flags });
    const { frames } = await culprit(folder, await job.finished);
    assert(frames[0]!.startsWith("string_at at "), frames[0]);
    assertEquals(frames.slice(1), [`<module> at ${script}:2`]);
  }
}, ["gfortran", PYTHON]);

testWithPeer("gfortran", "a failed bounds check of gfortran's is a death", async () => {
  using folder = new TemporaryFolder();
  folder.write("tide.f90", TIDE);
  await run(["gfortran", "-g", "-fcheck=bounds", "tide.f90"], { cwd: folder.path });
  const outcome = await run(withoutCore(folder.file("a.out"), "deeper"));
  const { cause, frames, first } = await culprit(folder, outcome);
  assertEquals(cause, "Fortran runtime error");
  assertMatch(frames[0]!, /^tide at \S+tide.f90:4$/);
  assertMatch(first.message!, /Index '4' .* at tide.f90:4$/);
});

testUnless(missingForSlurm(), "srun's lines and prony's files count each task once", async () => {
  using folder = new TemporaryFolder();
  await using cluster = new Cluster();
  await cluster.start();
  const program = await buildFaulty(folder), crashes = folder.file("crashes");
  for (const flags of [[], ["--label"]]) {
    for (const exec of [[], [BINARY, "exec", "--crash-dir", crashes, "--"]]) {
      Deno.mkdirSync(crashes);
      const srun = withoutCore("srun", "-n3", ...flags, ...exec, program, "segv");
      const { stderr } = await cluster.run(srun, { cwd: folder.path });
      const { groups } = await groupCrashes([folder.write("job.log", stderr), crashes]);
      const facts = groups.map(({ count, signal, ranks }) => [count, signal, ranks]);
      assertEquals(facts, [[3, 11, [0, 1, 2]]], stderr);
      Deno.removeSync(crashes, { recursive: true });
    }
  }
});
