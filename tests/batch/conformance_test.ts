/**
 * The cases of fixtures/conformance/batch, recorded from Batsim 4.2.1 and batsched 1.4.0. Its
 * `check` runs the binary on one, plays the recorded scheduler if need be, and compares the files.
 */

import { assertEquals } from "@std/assert";
import { missingPythonModule, PYTHON, testUnless } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { BINARY, inProject, MISSING_FOR_BINARY } from "../support/prony.ts";

const KIT = inProject("fixtures/conformance/batch");

const missing = MISSING_FOR_BINARY ?? missingPythonModule("zmq");

for (const name of [...Deno.readDirSync(`${KIT}/cases`)].map((entry) => entry.name).sort()) {
  const { about } = JSON.parse(Deno.readTextFileSync(`${KIT}/cases/${name}/case.json`));
  testUnless(missing, `${name}: ${about}`, async () => {
    const { stdout, stderr } = await run([PYTHON, `${KIT}/check`, BINARY, name]);
    assertEquals(stdout + stderr, "1 passed, 0 failed\n");
  });
}
