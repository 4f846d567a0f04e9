import { testUnless } from "../support/peers.ts";
import { Cluster, missingForSlurm } from "./cluster.ts";
import { crashedTogether, heldSampledAndReleased } from "./srun_steps.ts";

const STEPS = {
  "four ranks wait at one brake, survive USR1, and are reached by srun": heldSampledAndReleased,
  "four ranks leave four crash files after SEGV": crashedTogether,
};

testUnless(missingForSlurm(), "On a real Slurm", async (context) => {
  await using cluster = new Cluster();
  await cluster.start();
  for (const [name, step] of Object.entries(STEPS)) await context.step(name, () => step(cluster));
});
