import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { CountdownClock } from "../../lib/batch/batsim4/clock.ts";
import { CountedEnds } from "../../lib/batch/batsim4/counted_ends.ts";
import { ExactClock } from "../../lib/kernel/exact_clock.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { TaskMachine } from "../../lib/models/task/task_machine.ts";
import { parsePlatform } from "../platform/support.ts";
import { Random } from "../support/random.ts";

const HOSTS = 40;

/** Sends the same bytes either as MPI's messages, or as plain tasks, which stay in the solver. */
function play(seed: number, asMessages: boolean) {
  const random = new Random(seed), countsDown = seed % 2 === 0;
  const xml = `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-${HOSTS - 1}"
    speed="1Gf" bw="1MBps" lat="1ms" bb_bw="${
    random.pick([2, 6, 15])
  }MBps" bb_lat="0s"/></platform>`;
  const kernel = new Kernel(1e-12, countsDown ? CountdownClock : ExactClock);
  const model = {
    repeatsCharge: false,
    tcpGammaBytes: 0,
    Ends: countsDown ? CountedEnds : undefined,
  };
  const tasks = new TaskMachine(kernel, parsePlatform(xml, "crowd.xml", () => {}), model);
  const ends = new Map(), actions = [];
  const listener = kernel.addListener({ onEvent: (token) => actions[token]() });
  const then = (action) => actions.push(action) - 1;
  for (let message = 0; message < 300; message++) {
    const source = random.integer(0, HOSTS - 1),
      destination = (source + random.integer(1, 9)) % HOSTS;
    const sizeBytes = random.integer(1e3, 1e5),
      date = random.pick([0, 1, 2, 2 * random.fraction()]);
    const isMessage = !random.chance(seed % 3 === 0 ? 0.01 : 0) && asMessages,
      isCancelled = random.chance(0.05);
    const end = then(() => ends.set(message, kernel.now));
    kernel.at(
      date,
      listener,
      then(() => {
        const work = tasks.newWork();
        work.send(source, destination, sizeBytes);
        const activity = isMessage
          ? tasks.billedTo(undefined).transfer(source, destination, sizeBytes, listener, end)
          : tasks.start(work, undefined, listener, end);
        if (isCancelled) {
          kernel.sleep(0.01, listener, then(() => ends.has(message) || kernel.cancel(activity)));
        }
      }),
    );
  }
  kernel.run();
  assert(tasks.isIdle);
  return { ends, touchCount: kernel.solvers[0]().touchCount };
}

Deno.test("a link that a crowd fills is in use, and 30 messages share it equally", () => {
  const xml = `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-59"
    speed="1Gf" bw="1MBps" lat="0s" bb_bw="3MBps" bb_lat="0s"/></platform>`;
  const kernel = new Kernel(1e-9, ExactClock), platform = parsePlatform(xml, "crowd.xml", () => {});
  const tasks = new TaskMachine(kernel, platform, { repeatsCharge: true, tcpGammaBytes: 0 });
  const listener = kernel.addListener({ onEvent() {} }), machine = tasks.billedTo(undefined);
  for (let host = 0; host < 30; host++) machine.transfer(host, 30 + host, 1e5, listener, 0);
  kernel.sleep(0.5, listener, 0);
  kernel.run(1);
  const otherWay = tasks.newWork();
  otherWay.send(59, 0, 1);
  assert(tasks.usesAnyOf(otherWay.links));
  kernel.run();
  // 30 times 100 kB pass the backbone at 3 MB/s.
  assertAlmostEquals(kernel.now, 1, 1e-12);
  assertEquals(kernel.solvers[0]().touchCount, 0);
});

Deno.test("messages in a crowd end when the solver would end them, for less work", () => {
  let crowdTouches = 0, solverTouches = 0;
  for (let seed = 0; seed < 12; seed++) {
    const crowded = play(seed, true), solved = play(seed, false);
    assertEquals(crowded.ends.size, solved.ends.size);
    for (const [message, date] of solved.ends) {
      assertAlmostEquals(crowded.ends.get(message), date, 1e-9, `seed ${seed}`);
    }
    crowdTouches += crowded.touchCount;
    solverTouches += solved.touchCount;
  }
  assert(crowdTouches < 0.8 * solverTouches, `${crowdTouches} of ${solverTouches}`);
});
