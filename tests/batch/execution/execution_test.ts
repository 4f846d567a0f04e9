import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { formatFinding } from "../../../lib/sanitizer/report.ts";
import { Random } from "../../support/random.ts";
import { Bench, delay, each, sequence } from "./support.ts";

const PROFILES = {
  one: delay(1),
  two: delay(2),
  bad: delay(0.5, 7),
  compute: each(300, 0),
  empty: each(0, 0),
  loop: sequence(["one", "compute"], 3),
  nest: sequence(["two", "loop"], 2),
  broken: sequence(["one", "bad", "compute"], 2),
  flagged: sequence(["one"], 2, 5),
  outer: sequence(["flagged", "two"]),
  endless: sequence(["two"], 2e9),
  say: { type: "send", msg: { a: 1 }, sleeptime: 2 },
  hear: { type: "recv", regex: "go.*", success: "one", failure: "bad", polltime: 2 },
  peek: { type: "recv", timeout: "two" },
  ping: { type: "smpi", trace: "ping" },
  pings: sequence(["ping", "one"], 2),
  stuck: { type: "smpi", trace: "stuck" },
  collective: { type: "smpi", trace: "collective" },
  usage: { type: "usage_trace", trace: "usage" },
};

const TRACES = {
  ping: [["compute 100", "send 1 0 184"], ["recv 0 0 184", "compute 100"]],
  stuck: [["recv 1 0 8"], ["compute 100", "recv 0 0 8"]],
  collective: new Array(4).fill(["compute 50", "allreduce 10 5", "alltoall 20 20"]),
  usage: [["m_usage 1 200", "m_usage 0 0"], ["m_usage 0.1 400"]],
};

Deno.test("sequences nest and repeat, and an empty task takes no time", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.seconds("nest", "0"), 2 * (2 + 3 * (1 + 3)));
  assertEquals(bench.seconds("empty", "0"), 0);
});

Deno.test("the first code that is not zero ends the job", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.run("broken", "0"), [1.5, "FAILED", 7]);
  assertEquals(bench.run("outer", "0"), [2, "FAILED", 5]);
});

Deno.test("a delay that ends with the walltime is over it, and a parallel task is not", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.run("two", "0", { walltime: 2 }), [2, "WALLTIME_REACHED", -1]);
  assertEquals(bench.run("compute", "0", { walltime: 3 }), [3, "SUCCESSFULLY", 0]);
  assertEquals(bench.run("loop", "0", { walltime: 4 }), [4, "WALLTIME_REACHED", -1]);
  assertEquals(bench.run("loop", "0", { walltime: 6.5 }), [6.5, "WALLTIME_REACHED", -1]);
  assertEquals(bench.run("endless", "0", { walltime: 7 }), [7, "WALLTIME_REACHED", -1]);
});

Deno.test("a kill gives the progress through nested repeats", () => {
  using bench = new Bench(PROFILES, TRACES);
  const results = [];
  for (const profile of ["nest", "two", "ping"]) {
    const execution = bench.start(profile, profile === "nest" ? "0" : "2-3");
    bench.after(profile === "nest" ? 8.5 : 0.5, () => results.push(execution.kill()));
  }
  bench.kernel.run();
  // 8.5 s is 2, then 1 + 3 + 1, then half of 3.
  const step = {
    profileName: "loop",
    stepIndex: 3,
    step: { profileName: "compute", fraction: 0.5 },
  };
  assertEquals(results, [
    { progress: { profileName: "two", fraction: 0.25 }, returnCode: -1 },
    { progress: { profileName: "ping", stepIndex: -1 }, returnCode: -1 },
    { progress: { profileName: "nest", stepIndex: 1, step }, returnCode: -2 },
  ]);
  assertEquals([bench.ends.size, bench.now], [0, 8.5]);
});

Deno.test("a job sends a message and then sleeps", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals([bench.seconds("say", "0"), bench.messages], [2, [[0, { a: 1 }]]]);
});

Deno.test("a job finds a message at its next poll, and branches on the whole of it", () => {
  for (const [message, end] of [["go on", [5, "SUCCESSFULLY", 0]], ["no go", [4.5, "FAILED", 7]]]) {
    using bench = new Bench(PROFILES, TRACES);
    const execution = bench.start("hear", "0");
    bench.after(2.5, () => execution.receive(message));
    bench.kernel.run();
    assertEquals(bench.ends.get(execution), end);
  }
});

Deno.test("with no message a job takes its timeout branch, meets its walltime or stalls", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.seconds("peek", "0"), 2);
  assertEquals(bench.run("hear", "0", { walltime: 9 }), [9, "WALLTIME_REACHED", -1]);
  const execution = bench.start("hear", "0");
  bench.kernel.run();
  assertStringIncludes(execution.whyStuck(), "waits for a message");
});

Deno.test("a usage trace takes its share of the cores, and the last rank reports in 4 bytes", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.seconds("usage", "0-1"), 4 + 0.04);
  // The slow rank is now on the first host, so its report crosses no link.
  assertEquals(bench.seconds("usage", "0-1", { smpi_ranks_to_hosts_mapping: [1, 0] }), 4);
});

Deno.test("MPI jobs run side by side and inside sequences", () => {
  using bench = new Bench(PROFILES, TRACES);
  const alone = bench.start("ping", "0-1"), repeated = bench.start("pings", "2-3");
  bench.kernel.run();
  // Compute, 184 + 16 bytes, compute, and 4 bytes from the last rank.
  const seconds = 1 + 2 + 1 + 0.04;
  assertEquals([bench.ends.get(alone)[0], bench.ends.get(repeated)[0]], [
    seconds,
    2 * (seconds + 1),
  ]);
});

Deno.test("an MPI deadlock lasts until the walltime, or else is explained", () => {
  using bench = new Bench(PROFILES, TRACES);
  assertEquals(bench.run("stuck", "0-1", { walltime: 5 }), [5, "WALLTIME_REACHED", -1]);
  const execution = bench.start("stuck", "0-1");
  bench.kernel.run();
  assertMatch(
    formatFinding(execution.deadlock()),
    /rank 1 of job \S+ waits to receive from rank 0.*\n +#0 recv .*stuck1:2/,
  );
});

Deno.test("jobs that are killed at any event end once and leave nothing behind", () => {
  const names = Object.keys(PROFILES);
  for (let seed = 0; seed < 60; seed++) {
    using bench = new Bench(PROFILES, TRACES);
    const random = new Random(seed), { kernel } = bench, listeners = new Set();
    const { addListener, removeListener } = kernel;
    kernel.addListener = (listener) => {
      const id = addListener.call(kernel, listener);
      listeners.add(id);
      return id;
    };
    kernel.removeListener = (id) => (listeners.delete(id), removeListener.call(kernel, id));
    const executions = [], killed = new Set();
    for (let round = 0; round < 30; round++) {
      const walltime = random.integer(1, 12);
      executions.push(
        bench.start(random.pick(names), random.pick(["0-1", "1-3", "0-3"]), { walltime }),
      );
      kernel.run(kernel.eventCount + random.integer(0, 12));
      const victim = random.pick(executions.slice(-3));
      if (bench.ends.has(victim) || killed.has(victim)) continue;
      victim.kill();
      killed.add(victim);
    }
    kernel.run();
    assert(executions.every((one) => bench.ends.has(one) !== killed.has(one)), `seed ${seed}`);
    assertEquals([bench.world.tasks.isIdle, listeners.size], [true, 0], `seed ${seed}`);
  }
});
