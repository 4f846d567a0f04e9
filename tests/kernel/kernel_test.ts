import { assertEquals, assertThrows } from "@std/assert";
import { CountdownClock } from "../../lib/batch/batsim4/clock.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";

function recordingKernel(react = (_token: number) => {}) {
  const kernel = new Kernel(1e-9), fired: [number, number][] = [];
  const listener = kernel.addListener({
    onEvent(token) {
      fired.push([token, kernel.now]);
      react(token);
    },
  });
  return { kernel, listener, fired };
}

Deno.test("events fire by date, and the older first at one date", () => {
  const { kernel, listener, fired } = recordingKernel();
  [2, 1, 2, 1].forEach((date, token) => kernel.at(date, listener, token));
  assertEquals(kernel.run(), false);
  assertEquals(fired, [[1, 1], [3, 1], [0, 2], [2, 2]]);
});

Deno.test("dates closer than the precision are one instant, but the shortest sleep is not", () => {
  const { kernel, listener, fired } = recordingKernel();
  kernel.at(0, listener, 0);
  kernel.at(0.5e-9, listener, 1);
  kernel.sleep(1e-20, listener, 2);
  kernel.run();
  assertEquals(fired, [[0, 0], [1, 0], [2, 1e-9]]);
});

Deno.test("a posted event follows all that was already due", () => {
  const { kernel, listener, fired } = recordingKernel((token) => {
    if (token === 0) kernel.post(listener, 2);
  });
  kernel.at(1, listener, 0);
  kernel.at(1, listener, 1);
  kernel.run();
  assertEquals(fired, [[0, 1], [1, 1], [2, 1]]);
});

Deno.test("a cancelled event never fires, even one due at the same instant", () => {
  const { kernel, listener, fired } = recordingKernel(() => {
    kernel.cancel(due);
    kernel.cancel(later);
  });
  kernel.at(1, listener, 0);
  const due = kernel.at(1, listener, 1), later = kernel.at(2, listener, 2);
  kernel.run();
  assertEquals([fired, kernel.now, kernel.eventCount], [[[0, 1]], 1, 1]);
});

Deno.test("a stale handle is caught although its slot is in use again", () => {
  const { kernel, listener } = recordingKernel();
  const stale = kernel.sleep(1, listener, 0);
  kernel.cancel(stale);
  kernel.sleep(1, listener, 1);
  assertThrows(() => kernel.cancel(stale), Error, "not used after its end");
});

Deno.test("a run stops at an event's number and goes on from there", () => {
  const { kernel, listener, fired } = recordingKernel();
  [1, 1, 3].forEach((date, token) => kernel.at(date, listener, token));
  assertEquals([kernel.run(1), fired.length], [true, 1]);
  assertEquals([kernel.run(), fired], [false, [[0, 1], [1, 1], [2, 3]]]);
});

Deno.test("an event in the past is refused", () => {
  const { kernel, listener } = recordingKernel();
  kernel.at(1, listener, 0);
  kernel.run();
  assertThrows(() => kernel.at(0.5, listener, 0), Error, "not in the past");
});

Deno.test("no event fires while the kernel waits for the outside", async () => {
  const reply = Promise.withResolvers<void>();
  const { kernel, listener, fired } = recordingKernel((token) => {
    if (token === 0) kernel.pauseFor(reply.promise);
  });
  [0, 1].forEach((token) => kernel.at(1, listener, token));
  assertEquals([kernel.run(), kernel.run(), fired.length], [true, true, 1]);
  reply.resolve();
  await kernel.outside;
  assertEquals([kernel.run(), fired.length], [false, 2]);
});

Deno.test("under a countdown, steps too small for the clock still shorten what is left", () => {
  // At 2^24 s the clock's last bit is 3.7e-9 s, so 100 steps of 1e-10 s do not move it. A sleep
  // that spans them thus ends 1e-8 s before one that starts after them, for the same date.
  const kernel = new Kernel(1e-9, CountdownClock), fired: [string, number][] = [];
  const log = kernel.addListener({
    onEvent: (token) => fired.push([["spanning", "later"][token]!, kernel.now - 2 ** 24]),
  });
  const stepper = kernel.addListener({
    onEvent(stepsLeft) {
      if (stepsLeft === 100) kernel.sleep(1, log, 0);
      if (stepsLeft === 0) kernel.at(2 ** 24 + 1, log, 1);
      else kernel.sleep(1e-10, stepper, stepsLeft - 1);
    },
  });
  kernel.at(2 ** 24, stepper, 100);
  kernel.run();
  assertEquals(fired, [["spanning", 1 - 3 * 2 ** -28], ["later", 1]]);
});

Deno.test("under a countdown, what ends together fires in the order it began", () => {
  const kernel = new Kernel(1e-9, CountdownClock), fired: number[] = [];
  const listener = kernel.addListener({ onEvent: (token) => fired.push(token) });
  [1 + 5e-10, 1, 1 + 2e-10].forEach((seconds, token) => kernel.sleep(seconds, listener, token));
  kernel.run();
  assertEquals([fired, kernel.now], [[0, 1, 2], 1]);
});
