import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { simulate } from "../../lib/mod.ts";
import { PYTHON, testWithSimGridBinding } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { inProject } from "../support/prony.ts";
import { PLATFORM } from "./actors_support.ts";
import { TWINS } from "./twins.ts";

for (const [name, twin] of Object.entries(TWINS)) {
  testWithSimGridBinding(`the program ${name} has the dates that SimGrid gives it`, async () => {
    for (const model of ["SMPI", "LV08"]) {
      const cfg = [`network/model:${model}`, "surf/precision:1e-9"];
      const flags = [...cfg, "network/optim:Full"].map((setting) => `--cfg=${setting}`);
      const peer = await run([
        PYTHON,
        inProject("tests/programs/twins.py"),
        PLATFORM,
        name,
        ...flags,
      ]);
      assertEquals(peer.status, 0, peer.stderr);
      const expected: Record<string, number> = JSON.parse(peer.stdout);
      const found: Record<string, number> = {};
      await simulate(
        { platform: PLATFORM, cfg },
        (sim) => twin(sim, (label) => found[label] = sim.now),
      );
      assert(Object.keys(expected).length >= 5);
      assertEquals(Object.keys(found).sort(), Object.keys(expected).sort());
      for (const [label, date] of Object.entries(expected)) {
        assertAlmostEquals(found[label]!, date, 1e-8, `${model}: ${label}`);
      }
    }
  });
}
