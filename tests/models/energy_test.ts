import { assertAlmostEquals } from "@std/assert";
import { Energy, Meter } from "../../lib/models/energy/energy.ts";
import { ExactClock } from "../../lib/kernel/exact_clock.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { parsePlatform } from "../platform/support.ts";
import { Random } from "../support/random.ts";

const ONE_HOST = `<platform version="4.1"><zone id="z" routing="Full"><host id="h" speed="100f">
  <prop id="wattage_per_state" value="100:120:200"/></host></zone></platform>`;

Deno.test("bills equal those added up second by second, as tenants and users come and go", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), kernel = new Kernel(1e-9, ExactClock);
    const energy = new Energy(kernel, parsePlatform(ONE_HOST, "one.xml", () => {}), [0]);
    const jobs = [new Meter(), new Meter(), new Meter()], tenants = new Set<Meter>();
    const owed = new Map([...jobs, energy.unassigned].map((meter) => [meter, 0]));
    const owe = (joules, meter = energy.unassigned) => owed.set(meter, owed.get(meter) + joules);
    for (; kernel.now < 100; kernel.now++) {
      const job = random.pick(jobs);
      if (tenants.delete(job)) energy.vacate(0, job);
      else {
        tenants.add(job);
        energy.occupy(0, job);
      }
      const users = Array.from(
        { length: random.integer(0, 4) },
        () => ({ payer: random.pick([...jobs, undefined]), rate: random.integer(1, 10) }),
      );
      energy.update(0, 0, users, users.map(() => 2));

      if (tenants.size === 0) owe(100);
      for (const tenant of tenants) owe(100 / tenants.size, tenant);
      const flops = users.reduce((sum, { rate }) => sum + 2 * rate, 0);
      for (const { payer, rate } of users) owe((20 + 80 * flops / 100) * 2 * rate / flops, payer);
    }
    for (const [meter, joules] of owed) assertAlmostEquals(meter.joulesAt(100), joules, 1e-7);
  }
});
