import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import {
  Consumer,
  FairBottleneck,
  Resource,
} from "../../lib/solver/fair_bottleneck/fair_bottleneck.ts";
import { Random } from "../support/random.ts";
import { type SlowConsumer, slowFairBottleneck } from "./slow_fair_bottleneck.ts";

function add(solver: FairBottleneck, resources: Resource[], { uses, bound }: SlowConsumer) {
  const used = uses.map(([resource]) => resources[resource]!);
  const consumer = new Consumer(used, uses.map(([, amount]) => amount));
  consumer.bound = bound;
  solver.add(consumer);
  return consumer;
}

function ratesOf(capacities: number[], tasks: SlowConsumer["uses"][], repeatsCharge = true) {
  const solver = new FairBottleneck(repeatsCharge);
  const resources = capacities.map((capacity) => new Resource(capacity, false));
  const consumers = tasks.map((uses) => add(solver, resources, { uses, bound: Infinity }));
  solver.solve(() => {});
  return consumers.map(({ rate }) => rate);
}

Deno.test("a resource's use is made equal, not its consumers' progress", () => {
  // Each gets 50 of 100, which is a rate of 50 / 1 and of 50 / 5.
  assertEquals(ratesOf([100], [[[0, 1]], [[0, 5]]]), [50, 10]);
});

Deno.test("a stopped consumer's last step is charged again, unless that is turned off", () => {
  // Round 1 gives 10, 33.3, 33.3 and leaves 23.3. Round 2 gives 6.7 and 11.7 to the last two, which
  // leaves 5. The first one's 10 charged again uses that up; otherwise the third takes it.
  const tasks: SlowConsumer["uses"][] = [[[0, 1], [1, 1]], [[0, 1], [2, 1]], [[0, 1]]];
  assertAlmostEquals(ratesOf([100, 10, 40], tasks)[2]!, 45, 1e-9);
  assertAlmostEquals(ratesOf([100, 10, 40], tasks, false)[2]!, 50, 1e-9);
});

Deno.test("a resource with room still changes the shares round it", () => {
  // Round 1 gives 10, 45, 30. In round 2, A offers its last 20 and B 7.5 each.
  const tasks: SlowConsumer["uses"][] = [[[0, 1], [2, 1]], [[1, 1]], [[0, 1], [1, 1]]];
  assertEquals(ratesOf([60, 90, 10], tasks), [10, 52.5, 37.5]);
});

Deno.test("a consumer gets a fat pipe's capacity and no more, beside a crawling one", () => {
  const solver = new FairBottleneck(true), pipe = [new Resource(100, true)];
  add(solver, pipe, { uses: [[0, 1]], bound: 1e-30 });
  const other = add(solver, pipe, { uses: [[0, 1]], bound: Infinity });
  solver.solve(() => {});
  assertEquals(other.rate, 100);
});

Deno.test("random additions, removals and capacities give the slow twin's rates to the bit", () => {
  let comparedCount = 0;
  for (let seed = 0; seed < 100; seed++) {
    const random = new Random(seed), repeatsCharge = random.chance(0.7), isTied = seed % 2 === 0;
    const value = (low: number, high: number) =>
      isTied ? random.pick([low, low, high]) : random.magnitude(low, high);
    const resources = Array.from(
      { length: random.pick([2, 10, 40]) },
      () => new Resource(value(1e8, 1e10), random.chance(0.1)),
    );
    const solver = new FairBottleneck(repeatsCharge), live = new Map<Consumer, SlowConsumer>();
    for (let step = 0; step < 50; step++) {
      while (live.size < 10 && random.chance(0.55)) {
        const uses = Array.from(
          { length: random.integer(1, 6) },
          (): [number, number] => [random.integer(0, resources.length - 1), value(1e6, 1e9)],
        );
        const consumer = { uses, bound: random.chance(0.5) ? value(0.1, 100) : Infinity };
        live.set(add(solver, resources, consumer), consumer);
      }
      while (live.size > 0 && random.chance(0.45)) {
        const consumer = random.pick([...live.keys()]);
        solver.remove(consumer);
        live.delete(consumer);
      }
      const changed = random.pick(resources);
      if (random.chance(0.2)) {
        changed.capacity = value(1e8, 1e10);
        changed.consumers.forEach((consumer) => solver.touch(consumer));
      }
      solver.solve(() => {});
      const expected = slowFairBottleneck(resources, [...live.values()], repeatsCharge);
      for (const { resources, amounts, rate } of live.keys()) {
        const fits = resources.every(({ capacity }, at) =>
          amounts[at] * rate < capacity * (1 + 1e-12)
        );
        assert(fits, `seed ${seed}`);
      }
      if (expected === undefined) continue;
      comparedCount++;
      assertEquals([...live.keys()].map(({ rate }) => rate), expected, `seed ${seed}`);
    }
  }
  assert(comparedCount > 4500, `only ${comparedCount} of 5000 steps were compared`);
});
