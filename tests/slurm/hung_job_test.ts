/** The hung job of the guide to debugging, on two nodes that cannot see each other's processes. */

import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { assertBlocksHold, consoleBlocks } from "../support/console_blocks.ts";
import { missingPeers, testUnless } from "../support/peers.ts";
import { waitUntil } from "../support/process.ts";
import { BINARY, inProject, TemporaryFolder } from "../support/prony.ts";
import { Cluster, missingForSlurm } from "./cluster.ts";

const GUIDE = "docs/guides/debugging.md";
/** What a site would set. */
const SITE = {
  SLURM_MPI_TYPE: "pmix",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "self,tcp",
  OMPI_MCA_btl_tcp_if_include: "lo",
  OMPI_MCA_mpi_yield_when_idle: "1",
  DEBUGINFOD_URLS: "",
};
/** Stands for the time after which a user begins to wonder. */
const UNTIL_HUNG = "until prony stack --job $(squeue -h -o %i) 2>&1 | " +
  "grep -q 'MPI_Barrier  .3:'; do sleep 0.2; ((SECONDS < 180)) || exit; done";

const missing = missingForSlurm() ?? missingPeers(["mpicc", "mpiexec.openmpi", "gdb", "addr2line"]);

testUnless(missing, "On a real Slurm of two nodes", async (context) => {
  await using cluster = new Cluster("", ["n1", "n2"]);
  await cluster.start();

  await context.step("the guide leads from squeue to the guilty line", async () => {
    const sessions = Deno.readTextFileSync(inProject(GUIDE))
      .replaceAll("```console", "```text").replaceAll("```shell-session", "```console");
    const blocks = consoleBlocks(sessions);
    blocks[0]!.commands.push(UNTIL_HUNG);
    await assertBlocksHold(
      GUIDE,
      blocks,
      (command, options) => cluster.run(command, { ...options, env: { ...options?.env, ...SITE } }),
    );
  });

  await context.step(
    "--job takes that job's simulations too, and tells of silent nodes",
    async () => {
      using folder = new TemporaryFolder();
      const options = { cwd: folder.path }, examples = inProject("fixtures/examples");
      await using other = cluster.spawn([
        "srun",
        "-N2",
        BINARY,
        "exec",
        "sh",
        "-c",
        "echo up; sleep 300",
      ], options);
      await other.waitFor(/up\nup/);
      folder.write("hold", "");
      const replay = [
        "replay",
        "-p",
        `${examples}/flat.xml`,
        `${examples}/halo.trace`,
        "--brake",
        "hold",
      ];
      await using held = cluster.spawn(["srun", "-N2", "-J", "held", BINARY, ...replay], options);
      await held.waitFor(/rank 0 on n1:\d+ remove the file/);
      await held.waitFor(/rank 1 on n2:\d+ remove the file/);
      const [job] = await cluster.lines("squeue", "-h", "--name=held", "-o", "%i");
      const tree = JSON.parse((await cluster.lines(BINARY, "stack", "--json", "--job", job!))[0]!);
      assertEquals(tree.programs.map(({ frame, ranks, hosts }) => [frame, ranks, hosts]), [[
        "prony replay",
        "0-1",
        "n[1-2]",
      ]]);

      // On the second node, this srun starts something else.
      const onlyFirst = `sh -c '[ $(hostname) = n1 ] && exec "$0" "$@"'`;
      folder.write(
        "bin/srun",
        `#!/bin/bash\nPATH=\${PATH#*:}\nexec srun "\${@:1:$#-4}" ${onlyFirst} "\${@: -4}"\n`,
        0o755,
      );
      const env = { PATH: `${folder.file("bin")}:${Deno.env.get("PATH")}` };
      const partial = await cluster.run([BINARY, "stack", "--job", job!], { env });
      assertEquals(partial.status, 1);
      assertStringIncludes(partial.stdout, "Stacks of 1 process on n1:");
      assertStringIncludes(
        partial.stderr,
        `No stacks came from 1 of the nodes n[1-2] of job ${job}`,
      );

      Deno.removeSync(folder.file("hold"));
      assertEquals((await held.finished).status, 0);
      await waitUntil(async () =>
        (await cluster.lines("squeue", "-h", "--name=held")).length === 0
      );
      const ended = await cluster.run([BINARY, "stack", "--job", job!]);
      assertEquals(ended.status, 2);
      assertMatch(ended.stderr, /No job \d+ of yours is running/);
    },
  );
});
