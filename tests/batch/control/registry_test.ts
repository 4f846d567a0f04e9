import { assert, assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/base/collections/id_set.ts";
import { Registry } from "../../../lib/batch/control/registry.ts";
import { Random } from "../../support/random.ts";
import { job, Scene } from "./support.ts";

const factsOf = (job) => [job.id, job.serial, job.state, `${job.hosts}`, job.history()];

Deno.test("a job has the same facts by id and by number, open, closed or still to come", () => {
  const scene = new Scene({ jobs: Array.from({ length: 600 }, (_, id) => job(id, id)) });
  using _ = scene.folder;
  const specs = scene.scenario.workloads[0].jobs;
  for (let seed = 0; seed < 9; seed++) {
    const random = new Random(seed), registry = new Registry(scene.scenario);
    const entered = [], open = new Set();
    specs.forEach((spec, index) => {
      open.add(entered[index] = registry.enter(spec));
      if (random.chance(0.8)) {
        const closed = random.pick([...open]), date = () => random.pick([NaN, random.fraction()]);
        registry.noteClosed(Object.assign(closed, {
          state: random.pick(["REJECTED", "COMPLETED_KILLED", "COMPLETED_SUCCESSFULLY"]),
          hosts: IdSet.from([0, 1, 2, 3, 4, 1e8].filter(() => random.chance(0.5))),
          isDynamic: random.chance(0.5),
          arrivalDate: date(),
          startDate: date(),
          finishDate: date(),
          killRequestDate: date(),
        }));
        open.delete(closed);
      }
      const serial = random.integer(0, seed % 3 === 0 ? specs.length - 1 : index);
      const byNumber = serial <= index && random.chance(0.5);
      const found = byNumber ? registry.at(serial) : registry.get(specs[serial].id);
      assert(found.job === specs[serial] && found === registry.at(serial));
      if (serial <= index) assertEquals(factsOf(found), factsOf(entered[serial]), `seed ${seed}`);
    });
    assertEquals([...registry].filter(({ state }) => state === "SUBMITTED"), [...open]);
  }
});
