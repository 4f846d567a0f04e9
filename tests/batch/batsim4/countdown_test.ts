import { assertEquals } from "@std/assert";
import { Countdown } from "../../../lib/batch/batsim4/countdown.ts";
import { submitterSleep } from "../../../lib/batch/batsim4/rounding.ts";
import { Random } from "../../support/random.ts";

Deno.test("each timer has left what one subtraction for each step would leave", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = new Random(seed), countdown = new Countdown(), slow = new Map<number, number>();
    const mostTimers = random.pick([5, 50, 200, 600]);
    // Steps of few bits often fall midway between two numbers.
    const duration = () =>
      random.pick([
        random.magnitude(1e-12, 1e7),
        random.integer(0, 100) * 60,
        random.integer(1, 9) * 2 ** random.integer(-60, 20),
      ]);
    for (let turn = 0; turn < 3000; turn++) {
      const id = random.integer(0, mostTimers);
      if (!slow.has(id)) countdown.set(id, slow.set(id, duration()).get(id)!);
      else if (random.chance(0.1) && slow.delete(id)) countdown.delete(id);
      const least = Math.min(...slow.values()), step = Math.min(least, duration());
      assertEquals(countdown.firstKey, least, `seed ${seed}`);
      if (turn < mostTimers) continue;
      countdown.takeOff(step);
      for (const [each, seconds] of slow) slow.set(each, seconds - step);
      while (countdown.firstKey === 0) {
        const ended = countdown.pop();
        assertEquals([slow.get(ended), slow.delete(ended)], [0, true], `seed ${seed}`);
      }
    }
    assertEquals([...slow.keys()].map((id) => countdown.keyOf(id)), [...slow.values()]);
    for (const id of slow.keys()) countdown.delete(id);
    countdown.set(1, Infinity);
    countdown.set(2, 5);
    countdown.takeOff(2);
    assertEquals([countdown.keyOf(1), countdown.firstKey, countdown.pop()], [Infinity, 3, 2]);
  }
});

Deno.test("a submitter's sleep is rounded as a long double first", () => {
  // From C on x86-64. In the first three, one subtraction of doubles gives another last bit.
  const sleeps = [
    [0.001286424, 3600, 3599.9987135760002],
    [0.001286768, 3600, 3599.9987132320002],
    [0.001287112, 3600, 3599.9987128880002],
    [0.25, 10, 9.75],
  ];
  for (const [from, to, seconds] of sleeps) assertEquals(submitterSleep(from, to), seconds);
});
