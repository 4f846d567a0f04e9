import { assert, assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { CountdownClock } from "../../lib/batch/batsim4/clock.ts";
import { CountedEnds } from "../../lib/batch/batsim4/counted_ends.ts";
import { InputError } from "../../lib/base/errors.ts";
import { Energy, Meter } from "../../lib/models/energy/energy.ts";
import { ExactClock } from "../../lib/kernel/exact_clock.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { TaskMachine } from "../../lib/models/task/task_machine.ts";
import type { TaskWork } from "../../lib/models/task/task_work.ts";
import { parsePlatform } from "../platform/support.ts";
import { Random } from "../support/random.ts";

/** Three hosts of two cores, at 1 Gf or half that, 0.25 s apart over links of 1 MB/s. */
function threeHosts({ wattages = "100:120:200,50:60:100", tcpGammaBytes = 0 } = {}) {
  const xml = `<platform version="4.1">
    <cluster id="c" prefix="n" suffix="" radical="0-2" speed="1Gf,500Mf" core="2" bw="1MBps"
      lat="125ms"><prop id="wattage_per_state" value="${wattages}"/></cluster></platform>`;
  const platform = parsePlatform(xml, "three.xml", () => {});
  const kernel = new Kernel(1e-9, ExactClock), energy = new Energy(kernel, platform, [0, 1, 2]);
  const machine = new TaskMachine(kernel, platform, { repeatsCharge: true, tcpGammaBytes }, energy);
  const ends: number[] = [], actions: (() => void)[] = [];
  const listener = kernel.addListener({ onEvent: (token) => actions[token]!() });
  const at = (date: number, action: () => void) =>
    kernel.at(date, listener, actions.push(action) - 1);
  const start = (describe: (work: TaskWork) => void, payer?: Meter) => {
    const work = machine.newWork();
    describe(work);
    return machine.start(work, payer, listener, actions.push(() => ends.push(kernel.now)) - 1);
  };
  return { kernel, energy, machine, ends, at, start };
}

Deno.test("a task waits out its latency, then goes at the pace of its tightest resource", () => {
  // Each link carries 2 · 2 MB, which takes 4 s, against 1 s of computing.
  const { kernel, ends, start } = threeHosts();
  start((work) => {
    for (const host of [0, 1, 2]) work.compute(host, 1e9);
    work.sendAllToAll([0, 1, 2], 2e6);
  });
  kernel.run();
  assertEquals(ends, [4.25]);
});

Deno.test("the TCP window bounds a task by its worst pair", () => {
  // 1e5 / (2 · 0.25 s · 1e6) is a fifth of the task a second.
  const { kernel, ends, start } = threeHosts({ tcpGammaBytes: 1e5 });
  start((work) => work.send(0, 1, 1e6));
  kernel.run();
  assertEquals(ends, [5.25]);
});

Deno.test("an empty task takes no time, and executors share cores only once they outnumber them", () => {
  const { kernel, ends, start } = threeHosts();
  start(() => {});
  start((work) => [0, 0].forEach((host) => work.compute(host, 1e9)));
  start((work) => [1, 1, 1, 1].forEach((host) => work.compute(host, 1e9)));
  kernel.run();
  assertEquals(ends, [0, 1, 2]);
});

Deno.test("a new power state slows a running task and changes its power at once", () => {
  // One core of two: 1 s at 120 + 80 / 2 W, then the other half for 2 s at 60 + 40 / 2 W.
  const { kernel, machine, energy, ends, at, start } = threeHosts();
  start((work) => work.compute(0, 2e9));
  at(1, () => machine.setPstate(0, 1));
  kernel.run();
  assertEquals([ends, energy.hostJoules(0), energy.epsilonWatts], [[3], 160 + 2 * 80, 300]);
});

Deno.test("a cancelled task tells how far it was, and leaves nothing behind", () => {
  const { kernel, machine, ends, at, start } = threeHosts();
  const first = start((work) => work.send(0, 1, 2e6));
  start((work) => work.send(0, 2, 2e6));
  at(1.25, () => {
    // Both have had 0.5 MB/s for 1 s. The other then needs 1.5 s alone.
    assertEquals(machine.progressOf(first), 0.25);
    kernel.cancel(first);
  });
  kernel.run();
  assertEquals(ends, [2.75]);
  assert(machine.isIdle);
});

Deno.test("jobs that share a host split its idle power evenly, and the rest by flop rate", () => {
  const { kernel, energy, at, start } = threeHosts();
  const busy = new Meter(), waiting = new Meter();
  for (const job of [busy, waiting]) energy.occupy(0, job);
  start((work) => work.compute(0, 1e9), busy);
  at(2, () => energy.vacate(0, busy));
  at(3, () => {});
  kernel.run();
  // Half of 100 W for 2 s, and 60 W above idle for 1 s; half for 2 s, and all for 1 s.
  assertAlmostEquals(busy.joulesAt(3), 160, 1e-9);
  assertAlmostEquals(waiting.joulesAt(3), 200, 1e-9);
  assertAlmostEquals(energy.unassigned.joulesAt(3), 600, 1e-9);
  assertAlmostEquals(energy.total.joulesAt(3), 960, 1e-9);
});

Deno.test("wattages that do not fit the speeds are refused with their place", () => {
  for (const wattages of ["100:200", "100:200,1:x", "1:2,3", "1:2,-1:2", "1:2,:2"]) {
    assertThrows(() => threeHosts({ wattages }), InputError, "three.xml:");
  }
});

/** Takes each step off every timer and every task at once. Timer i starts task i, if it has work. */
function slowCountdown(timers: number[], flops: number[]) {
  const left = [...timers], fractions = flops.map(() => NaN), ends: number[] = [];
  for (let now = 0;;) {
    const rates = flops.map((amount) => 1e9 / amount);
    const dates = [...left, ...fractions.map((fraction, task) => fraction / rates[task]!)];
    const step = Math.min(...dates.filter((date) => date >= 0)), first = dates.indexOf(step);
    if (first < 0) return ends;
    now += step;
    left.forEach((_, timer) => left[timer]! -= step);
    fractions.forEach((_, task) => fractions[task]! -= rates[task]! * step);
    if (first >= left.length) {
      fractions[first - left.length] = NaN;
      ends[first - left.length] = now;
    } else {
      left[first] = NaN;
      if (first < flops.length) fractions[first] = 1;
    }
  }
}

Deno.test("tasks that count down late end at the very dates of counting at each step", () => {
  const xml = `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-9"
    speed="1Gf" bw="1MBps" lat="0s"/></platform>`;
  const platform = parsePlatform(xml, "ten.xml", () => {});
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed), kernel = new Kernel(1e-9, CountdownClock), ends: number[] = [];
    const model = { repeatsCharge: true, tcpGammaBytes: 0, Ends: CountedEnds };
    const machine = new TaskMachine(kernel, platform, model);
    const flops = Array.from({ length: random.integer(1, 10) }, () => random.magnitude(1e11, 1e14));
    const timers = Array.from(
      { length: random.pick([10, 200, 2000]) },
      () => 1e5 * random.fraction(),
    );
    const onEnd = kernel.addListener({ onEvent: (task) => ends[task] = kernel.now });
    const onTimer = kernel.addListener({
      onEvent(task) {
        if (task < flops.length) {
          machine.billedTo(undefined).compute(task, flops[task]!, onEnd, task);
        }
      },
    });
    timers.forEach((seconds, timer) => kernel.sleep(seconds, onTimer, timer));
    kernel.run();
    assertEquals(ends, slowCountdown(timers, flops), `seed ${seed}`);
  }
});
