import { assertEquals } from "@std/assert";
import { replay } from "../../lib/mod.ts";
import { PLATFORM, programSource } from "../record/support.ts";
import { MPICH } from "../support/mpi.ts";
import { testUnless } from "../support/peers.ts";
import { BINARY, TemporaryFolder } from "../support/prony.ts";
import { Cluster, missingForSlurm } from "./cluster.ts";

testUnless(missingForSlurm("mpicc.mpich"), "ranks that srun starts are recorded", async () => {
  using folder = new TemporaryFolder();
  await using cluster = new Cluster();
  await cluster.start();
  const program = await MPICH.build(folder, programSource("edges.c"));
  const command = ["srun", "-n2", "--mpi=pmi2", BINARY, "record", "-o", "rec", program, "unsafe"];
  const outcome = await cluster.run(command, { cwd: folder.path, env: MPICH.variables });
  assertEquals([outcome.status, outcome.stdout], [0, "done\n"], outcome.stderr);
  assertEquals(replay({ platform: PLATFORM, trace: folder.file("rec") }).ranks.length, 2);
});
