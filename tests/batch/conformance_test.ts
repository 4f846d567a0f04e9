/**
 * The cases of fixtures/conformance, recorded from Batsim 4.2.1 with batsched 1.4.0 and from Batsim
 * 5.0.0-rc2. A kit's `check` runs the binary on one, plays the recorded scheduler if need be, and
 * compares the files.
 */

import { assertMatch } from "@std/assert";
import { missingPythonModule, PYTHON, testUnless } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { BINARY, inProject, MISSING_FOR_BINARY } from "../support/prony.ts";

const missing = MISSING_FOR_BINARY ?? missingPythonModule("zmq");

for (const kitName of ["batch", "batsim5"]) {
  const kit = inProject("fixtures/conformance", kitName);
  for (const name of [...Deno.readDirSync(`${kit}/cases`)].map((entry) => entry.name).sort()) {
    const { about } = JSON.parse(Deno.readTextFileSync(`${kit}/cases/${name}/case.json`));
    testUnless(missing, `${kitName} ${name}: ${about}`, async () => {
      const { stdout, stderr } = await run([PYTHON, `${kit}/check`, BINARY, name]);
      // A case that has a library is run with that too.
      assertMatch(stdout + stderr, /^[12] passed, 0 failed\n$/);
    });
  }
}
