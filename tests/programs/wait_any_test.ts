import { assertEquals } from "@std/assert";
import { simulate } from "../../lib/mod.ts";
import { Random } from "../support/random.ts";
import { PLATFORM, runRanks } from "./mpi/support.ts";

/** Changes a list as programs do between two calls. `spare` holds what is not in it. */
function change(random, list, spare) {
  const at = random.integer(0, list.length - 1), way = random.integer(0, 6);
  if (way === 0) list.reverse();
  else if (way === 1) spare.push(...list.splice(at, random.integer(1, 20)));
  else if (way === 2) list.splice(at, 0, ...spare.splice(0, 3));
  else if (way === 3) list.push(list.shift());
  else if (way === 4) list.push(...spare.splice(0));
  if (list.length === 0) list.push(...spare.splice(0));
}

/** A different whole number of seconds for each. */
function shuffledDates(random, count) {
  const dates = [];
  for (let date = 1; date <= count; date++) dates.splice(random.integer(0, dates.length), 0, date);
  return dates;
}

Deno.test("an actor's waitAny gives the first that is done, however its list changes", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = new Random(seed), dates = shuffledDates(random, 40);
    await simulate({ platform: PLATFORM }, (sim) => {
      dates.forEach((date, box) =>
        sim.spawn(`sender-${box}`, "node-1", async (actor) => {
          await actor.sleep(date);
          await actor.send(`${box}`, box, 1);
        })
      );
      sim.spawn("waiter", "node-0", async (actor) => {
        const all = dates.map((_, box) => actor.startReceive(`${box}`)), spare = [];
        const dateOf = (activity) => dates[all.indexOf(activity)];
        for (const list = [...all, all[0]]; list.length > 0;) {
          const end = Math.max(Math.floor(sim.now), Math.min(...list.map(dateOf)));
          const expected = list.findIndex((activity) => dateOf(activity) <= end);
          const calls = random.chance(0.2) ? [list, [list[expected]]] : [list];
          const [index] = await Promise.all(calls.map((each) => actor.waitAny(each)));
          assertEquals([index, Math.floor(sim.now)], [expected, end], `seed ${seed}`);
          list.splice(index, 1);
          if (list.length === 0) list.push(...spare.splice(0));
          else change(random, list, spare);
          if (random.chance(0.2)) await actor.sleep(2.5 - sim.now % 1);
        }
      });
    });
  }
});

Deno.test("a rank's waitAny gives the one that completed first, however its list changes", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const random = new Random(seed), dates = shuffledDates(random, 40);
    await runRanks(2, async (world, actor, sim) => {
      if (world.rank === 1) {
        for (let date = 1; date <= dates.length; date++) {
          await actor.sleep(date - sim.now);
          await world.send(0, date, { tag: date });
        }
        return;
      }
      const dateOf = new Map(), spare = [];
      for (const date of dates) dateOf.set(await world.irecv(1, { tag: date }), date);
      for (const list = [...dateOf.keys()]; list.length > 0;) {
        const listed = list.map((request) => dateOf.get(request)), first = Math.min(...listed);
        const expected = [listed.indexOf(first), first, Math.max(Math.floor(sim.now), first)];
        const { index, value } = await world.waitAny(list);
        assertEquals([index, value, Math.floor(sim.now)], expected, `seed ${seed}`);
        list.splice(index, 1);
        if (list.length === 0) list.push(...spare.splice(0));
        else change(random, list, spare);
        if (random.chance(0.2)) await actor.sleep(2.5 - sim.now % 1);
      }
    });
  }
});
