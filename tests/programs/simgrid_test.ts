import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { simulate } from "../../lib/mod.ts";
import { PYTHON, testWithSimGridBinding } from "../support/peers.ts";
import { run } from "../support/process.ts";
import { inProject } from "../support/prony.ts";
import { FAILING_TWINS } from "./failing/twins.ts";
import { TWINS } from "./twins.ts";

const CASES = [[TWINS, "tests/programs"], [FAILING_TWINS, "tests/programs/failing"]]
  .flatMap(([twins, folder]) => Object.entries(twins).map((entry) => [...entry, folder]));

for (const [name, twin, folder] of CASES) {
  const platform = inProject(folder, "platform.xml");
  testWithSimGridBinding(`the program ${name} has the dates that SimGrid gives it`, async () => {
    for (const model of ["SMPI", "LV08"]) {
      const cfg = [`network/model:${model}`, "surf/precision:1e-9"];
      const flags = [...cfg, "network/optim:Full"].map((setting) => `--cfg=${setting}`);
      const peer = await run([
        PYTHON,
        inProject(folder, "twins.py"),
        platform,
        name,
        ...flags,
      ]);
      assertEquals(peer.status, 0, peer.stderr);
      const expected: Record<string, number> = JSON.parse(peer.stdout);
      const found: Record<string, number> = {};
      await simulate(
        { platform, cfg, onWarning() {} },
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
