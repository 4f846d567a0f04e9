import { testUnless } from "../support/peers.ts";
import {
  cancelledFromAfar,
  completedByASecondCall,
  nodeLost,
  queueFull,
  refused,
} from "./campaign_steps.ts";
import { Cluster, missingForSlurm } from "./cluster.ts";
import { crashedTogether, heldSampledAndReleased } from "./srun_steps.ts";

const STEPS = {
  "four ranks wait at one brake, survive USR1, and are reached by srun": heldSampledAndReleased,
  "four ranks leave four crash files after SEGV": crashedTogether,
  "a second call completes a study after a cancellation and a crash": completedByASecondCall,
  "a detached study is not submitted twice, and can be cancelled": cancelledFromAfar,
  "a refusal is shown in Slurm's words": refused,
  "a task outlives a logout, and the loss of its node is told": nodeLost,
};

testUnless(missingForSlurm(), "On a real Slurm", async (context) => {
  await using cluster = new Cluster();
  await cluster.start();
  for (const [name, step] of Object.entries(STEPS)) await context.step(name, () => step(cluster));
});

testUnless(missingForSlurm(), "On a real Slurm whose queue holds two jobs", async () => {
  await using cluster = new Cluster("MaxJobCount=3");
  await cluster.start();
  await queueFull(cluster);
});
