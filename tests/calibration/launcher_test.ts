/** The ping-pong under real MPIs. Its times depend on the machine's load, so none is asserted. */

import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { readMeasurements } from "../../lib/calibration/measurements.ts";
import { MPICH, OPEN_MPI, testWithMpi } from "../support/mpi.ts";
import { inProject, runProny, TemporaryFolder } from "../support/prony.ts";

const STEADY = inProject("fixtures/calibration/ping-pong-1.txt");
const OUTPUT = ["--hosts", "4", "-o", "site.xml"];

for (const mpi of [OPEN_MPI, MPICH]) {
  testWithMpi(
    mpi,
    "calibrate measures through the launcher, and fits what that prints",
    async () => {
      using folder = new TemporaryFolder();
      // MPICH's ranks spin, so two on one core would measure the system's scheduler.
      const ranks = mpi.command(2, mpi === MPICH ? ["-bind-to", "core"] : []).join(" ");
      // A busy machine's times would be refused, so calibrate gets the real facts with steady times.
      folder.write(
        "launch.sh",
        `${ranks} "$@" > times.txt && sed '/spread\\|no peer/d; /^[0-9]/d' times.txt && ` +
          `grep '^[0-9]' '${STEADY}'`,
      );
      const { status, stdout, stderr } = await runProny(
        ["calibrate", "--launcher", "sh launch.sh", "--json", ...OUTPUT],
        { cwd: folder.path, env: { OMPI_MCA_btl_vader_eager_limit: "2048" } },
      );
      assertEquals(status, 0, stderr);
      assertStringIncludes(stderr, "Both ranks ran on");
      const { source, eagerBelowBytes } = JSON.parse(stdout);
      assertStringIncludes(source, mpi.name);
      // Open MPI's limit counts its headers.
      if (mpi === OPEN_MPI) assert(eagerBelowBytes > 1900 && eagerBelowBytes <= 2048);
      const { timings, facts } = readMeasurements(folder.read("times.txt"), "times.txt");
      assertEquals([timings[0].sizeBytes, timings.at(-1).sizeBytes], [0, 2 ** 22]);
      assert(facts.spread >= 0 && facts.callSeconds > 0);
    },
  );
}

testWithMpi(MPICH, "a launcher that fails or starts one rank leaves no platform", async () => {
  using folder = new TemporaryFolder();
  const cases = [
    [["--launcher", "false"], "The launcher ended with status 1"],
    [["--launcher", MPICH.command(1, []).join(" ")], "This rank is alone under MPICH"],
    [["--launcher", "env", "--mpi", "libm.so.6"], "libm.so.6 is no library of MPI"],
    [["--launcher", "env", "--mpi", "./absent.so"], "Cannot load MPI"],
  ] as const;
  for (const [flags, message] of cases) {
    const options = { cwd: folder.path };
    const { status, stderr } = await runProny(["calibrate", ...flags, ...OUTPUT], options);
    assertEquals(status, 1, stderr);
    assertStringIncludes(stderr, message);
  }
  assertEquals(folder.list(), []);
});
