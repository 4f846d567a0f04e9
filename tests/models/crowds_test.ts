import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { CountdownClock } from "../../lib/batch/batsim4/clock.ts";
import { CountedEnds } from "../../lib/batch/batsim4/counted_ends.ts";
import { ExactClock } from "../../lib/kernel/exact_clock.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { TaskMachine } from "../../lib/models/task/task_machine.ts";
import { parsePlatform } from "../../lib/platform/load.ts";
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
