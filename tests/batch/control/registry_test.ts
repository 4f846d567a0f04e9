import { assert, assertEquals } from "@std/assert";
import { Registry } from "../../../lib/batch/control/registry.ts";
import { Random } from "../../support/random.ts";
import { job, Scene } from "./support.ts";

Deno.test("a job is the same one by id and by description, open, closed or still to come", () => {
  const scene = new Scene({ jobs: Array.from({ length: 60 }, (_, id) => job(id, id)) });
  using _ = scene.folder;
  const specs = scene.scenario.workloads[0].jobs;
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed), registry = new Registry(scene.scenario), byId = new Map();
    const check = (spec, found) => {
      if (!byId.has(spec.id)) byId.set(spec.id, found);
      assert(found === byId.get(spec.id) && found.job === spec);
    };
    specs.forEach((spec, index) => {
      check(spec, registry.enter(spec));
      if (random.chance(0.5)) registry.noteClosed(specs[random.integer(0, index)]);
      const sought = specs[random.integer(0, seed % 3 === 0 ? specs.length - 1 : index)];
      check(sought, registry.get(sought.id, random.chance(0.8) ? sought : undefined));
    });
    assertEquals([...registry].map(({ job }) => job.id), specs.map(({ id }) => id));
  }
});
