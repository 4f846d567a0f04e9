import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { FlowMachine } from "../../lib/models/flow/flow_machine.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { Application } from "../../lib/mpi/engine/application.ts";
import { readMpiSettings } from "../../lib/mpi/settings.ts";
import { openTrace } from "../../lib/mpi/trace/open.ts";
import { loadPlatform } from "../../lib/platform/load.ts";
import { Sanitizer } from "../../lib/sanitizer/sanitizer.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { assertFinishes, LARGE, replayRanks, SMALL, writeInputs } from "./slow_cluster.ts";

Deno.test("every rank computes a reduction's flops after its messages", () => {
  const ranks = [`compute 7; reduce ${SMALL} 5`, `reduce ${SMALL} 5`];
  assertFinishes(ranks, [7 + 2 + 5, 5]);
  assertFinishes(ranks, [2 + 5, 5], ["smpi/simulate-computation:no"]);
});

Deno.test("the final barrier holds every rank until the last", () => {
  // Rank 0 hears from rank 1 after 1.016 s, and its answer takes as long.
  assertFinishes(["init", "sleep 10"], [11.016, 12.032], ["smpi/finalization-barrier:yes"]);
});

Deno.test("a barrier can be put before each collective", () => {
  const ranks = [`bcast ${SMALL}`, `sleep 10; bcast ${SMALL}`];
  assertFinishes(ranks, [11.016, 12.032 + 2], ["smpi/barrier-collectives:yes"]);
});

Deno.test("a rank's time is split into computing, sleeping and waiting", () => {
  const { ranks, makespan } = replayRanks([
    `compute 3; sleep 2; send 1 0 ${LARGE}`,
    `recv 0 0 ${LARGE}; compute 1`,
  ]);
  assertEquals(makespan, 10);
  assertEquals(ranks, [
    { rank: 0, host: "n0", finish: 9, computing: 3, sleeping: 2, waiting: 4 },
    { rank: 1, host: "n1", finish: 10, computing: 1, sleeping: 0, waiting: 9 },
  ]);
});

/** Starts applications that replay the same trace on one machine. */
function sharedMachine(folder: TemporaryFolder, ranks: string[], cfg: string[]) {
  const inputs = writeInputs(folder, ranks), warn = () => {};
  const platform = loadPlatform(inputs.platform, warn);
  const { network, protocol, collectives } = readMpiSettings(platform, cfg, warn);
  const kernel = new Kernel(), machine = new FlowMachine(kernel, platform, network, NO_DEBUG_LOG);
  const start = (hosts: number[], onRankFinished?: (rank: number) => void) => {
    const source = openTrace(inputs.trace, { warn });
    const application = new Application({
      ...{ machine, source, protocol, collectives, warn, onRankFinished },
      hosts: Int32Array.from(hosts),
      speedOf: () => 1,
      hostName: String,
      sanitizer: new Sanitizer({ warn }),
      debugLog: NO_DEBUG_LOG,
    });
    return Object.assign(application, { [Symbol.dispose]: () => source.close() });
  };
  return { kernel, start };
}

Deno.test("applications on one machine share its links but not their messages", () => {
  using folder = new TemporaryFolder();
  const { kernel, start } = sharedMachine(folder, [`send 1 0 ${LARGE}`, `recv 0 0 ${LARGE}`], []);
  using one = start([0, 1]), other = start([0, 1]);
  kernel.run();
  // After the latency, twice 3000 bytes go through 1000 bytes a second.
  for (const date of [...one.finishDates, ...other.finishDates]) assertAlmostEquals(date, 1 + 6);
});

Deno.test("a kill after any event leaves nothing behind", () => {
  using folder = new TemporaryFolder();
  const ranks = [0, 1, 2].map((rank) =>
    `irecv ${(rank + 2) % 3} 0 ${LARGE}; compute ${rank}; isend ${(rank + 1) % 3} 0 ${LARGE};` +
    `test ${(rank + 2) % 3} ${rank} 0; waitall; send ${(rank + 1) % 3} 1 8; sleep 1;` +
    `recv ${(rank + 2) % 3} 1 -1; allreduce ${SMALL} 2; send 0 2 8`
  );
  const cfg = ["smpi/async-small-thresh:100", "smpi/or:0:1:0", "smpi/ois:0:1:0", "smpi/iprobe:1"];
  for (let events = 0, isOver = false; !isOver; events++) {
    const { kernel, start } = sharedMachine(folder, ranks, cfg);
    using victim = start([0, 1, 2]);
    isOver = !kernel.run(events);
    assert(!isOver || (events > 30 && victim.unfinishedCount === 0));
    const { now, eventCount } = kernel;
    victim.kill();
    victim.kill();
    kernel.run();
    assertEquals([kernel.now, kernel.eventCount], [now, eventCount], `after ${events} events`);
  }
});

Deno.test("a kill from a rank's finish stops the ranks woken at the same instant", () => {
  using folder = new TemporaryFolder();
  const { kernel, start } = sharedMachine(folder, ["sleep 1", "sleep 1; sleep 5"], []);
  using application = start([0, 1], () => application.kill());
  kernel.run();
  assertEquals([kernel.now, application.unfinishedCount], [1, 1]);
});
