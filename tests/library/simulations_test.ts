import { assert, assertEquals, assertMatch, assertRejects, assertThrows } from "@std/assert";
import {
  batch,
  InputError,
  replay,
  simulate,
  SurroundingsError,
  VerdictError,
} from "../../lib/mod.ts";
import { inProject, TemporaryFolder } from "../support/prony.ts";

const FLAT = inProject("fixtures/examples/flat.xml"),
  HALO = inProject("fixtures/examples/halo.trace");

/** Jobs of 10 s that come at date 0, numbered from 1. */
const workload = (...jobs) => ({
  nb_res: 4,
  jobs: jobs.map((job, at) => ({ id: at + 1, subtime: 0, res: 1, profile: "wait", ...job })),
  profiles: { wait: { type: "delay", delay: 10 } },
});
const SMALL = { workloads: [workload({})], hosts: 4, scheduler: "fcfs" };

Deno.test("batch runs a factory on an object, and gives each job's result", async () => {
  const given = workload({ res: 3 }, { res: 2 }, { res: 9 }), copy = structuredClone(given);
  const lastFirst = (cluster) => {
    const stack = [];
    return {
      onSubmitted: (job) =>
        job.hostCount > Number(cluster.options.most) ? cluster.reject(job) : stack.push(job),
      decide() {
        while (stack.at(-1)?.hostCount <= cluster.freeHosts.size) cluster.start(stack.pop());
      },
    };
  };
  const options = {
    workloads: [given],
    hosts: 4,
    scheduler: lastFirst,
    schedulerOptions: { most: 4 },
  };
  const { jobResults, ...figures } = await batch({ ...options, jobResults: true });
  const state = "COMPLETED_SUCCESSFULLY";
  assertEquals(jobResults, [
    { id: "w0!3", state: "REJECTED", submit: 0, start: null, finish: null, hosts: [] },
    { id: "w0!2", state, submit: 0, start: 0, finish: 10, hosts: [0, 1] },
    { id: "w0!1", state, submit: 0, start: 10, finish: 20, hosts: [0, 1, 2] },
  ]);
  assertEquals([figures.makespanSeconds, figures.utilisation], [20, 50 / 80]);
  assertEquals(await batch(options), figures);
  assertEquals(given, copy);
});

Deno.test("batch writes files only if asked, and never over an input", async () => {
  using folder = new TemporaryFolder();
  const before = Deno.cwd();
  Deno.chdir(folder.path);
  await batch(SMALL).finally(() => Deno.chdir(before));
  assertEquals(folder.list(), []);
  await batch({ ...SMALL, export: folder.file("new", "a"), disableScheduleTracing: true });
  assertEquals(folder.list("new"), ["a_jobs.csv", "a_machine_states.csv", "a_schedule.csv"]);
  const path = folder.write("w.json", JSON.stringify(workload({})));
  await assertRejects(
    () => batch({ ...SMALL, workloads: [path], figures: path }),
    InputError,
    '"figures" would overwrite this input',
  );
});

Deno.test("a factory's failure is the cause, and its stall a verdict", async () => {
  const thrown = new Error("mine");
  const failing = () => ({
    onSubmitted() {
      throw thrown;
    },
  });
  const error = await assertRejects(
    () => batch({ ...SMALL, scheduler: failing }),
    SurroundingsError,
    "The scheduler threw in onSubmitted at date 0",
  );
  assert(error.cause === thrown);
  await assertRejects(() => batch({ ...SMALL, scheduler: () => ({ decide() {} }) }), VerdictError);
});

Deno.test("the jobs that a built-in policy rejects are counted, by reason", async () => {
  const workloads = [workload({ walltime: 20 }, {}, {}, { res: 5 })];
  const warningsOf = async (scheduler) => {
    const warnings = [];
    await batch({ workloads, hosts: 4, scheduler, onWarning: (text) => warnings.push(text) });
    return warnings;
  };
  const tooLarge = "rejected 1 job for asking for more than the machine's 4 hosts";
  assertEquals(await warningsOf("fcfs"), [`"fcfs" ${tooLarge}`]);
  assertEquals(await warningsOf("easy"), [
    `"easy" ${tooLarge}`,
    '"easy" rejected 2 jobs for having no walltime',
  ]);
});

Deno.test("an error names the option as the caller wrote it", async () => {
  for (
    const [change, message] of [
      [{ host: 4 }, 'Unknown option "host", did you mean "hosts"?'],
      [{ hosts: "4" }, '"hosts" takes a whole number of at least 1, not "4"'],
      [{ workloads: "w.json" }, '"workloads" takes an array of paths or objects, not "w.json"'],
      [{ energy: 1 }, '"energy" takes true or false, not 1'],
      [{ schedulerOptions: new Map() }, '"schedulerOptions" takes an object'],
      [{ platform: FLAT }, 'Cannot use both "platform" and "hosts": keep one'],
      [{ hosts: undefined }, 'Missing machine: add "platform", or "hosts"'],
      [{ scheduler: undefined }, 'Missing option: add "scheduler"'],
      [{ scheduler: "esay" }, '"scheduler": Unknown scheduler "esay", did you mean "easy"?'],
      [{ scheduler: "power-saver", workloads: [workload({ walltime: 20 })] }, 'add "energy"'],
      [{ nodeSize: 2 }, '"nodeSize" is for SWF and sacct logs, and "workloads" names none'],
      [{ sgCfg: ["nonsense"] }, '"sgCfg": '],
      [{ workloads: [workload({ res: -1 })] }, "workloads[0]: Job 1"],
      [{ workloads: [workload({ subtime: NaN })] }, "workloads[0]: Job 1"],
      [{ workloads: ["a --hosts.json"] }, "a --hosts.json: Cannot read"],
    ]
  ) await assertRejects(() => batch({ ...SMALL, ...change }), InputError, message);
  assertThrows(() => replay({ platform: FLAT }), InputError, '"trace" takes a path, not undefined');
  assertThrows(() => replay(), InputError, "Give the options as one object");
  await assertRejects(
    () => simulate({ platform: FLAT, explore: 2, shuffle: 1 }, () => {}),
    InputError,
    '"explore" makes many runs, and "shuffle" is for one',
  );
});

Deno.test("replay writes timelines and explains, and its times stay the same", () => {
  using folder = new TemporaryFolder();
  const inputs = { platform: FLAT, trace: HALO };
  const timelines = { paje: folder.file("new", "a.paje"), perfetto: folder.file("a.json") };
  const { explanation, ...result } = replay({ ...inputs, ...timelines, explain: true });
  assertEquals(result, replay(inputs));
  assertEquals(explanation.criticalPath.at(-1).end, result.makespan);
  assertMatch(folder.read("new/a.paje"), /%EventDef/);
  assert(folder.read("a.json").length > 0);
  const trace = folder.write("own.trace", "0 init\n0 finalize\n");
  assertThrows(
    () => replay({ platform: FLAT, trace, paje: trace }),
    InputError,
    '"paje" would overwrite',
  );
});

Deno.test("exploring stops at a failure, and names the shuffle that repeats it", async () => {
  const race = (sim) => {
    let first;
    for (const name of ["a", "b"]) {
      sim.spawn(name, "node-0", async (actor) => {
        await actor.sleep(1);
        if ((first ??= name) === "b") throw new Error("b came first");
      });
    }
  };
  await simulate({ platform: FLAT }, race);
  const { message } = await assertRejects(
    () => simulate({ platform: FLAT, explore: 50 }, race),
    SurroundingsError,
  );
  const shuffle = Number(/"shuffle": (\d+)$/.exec(message)[1]);
  await assertRejects(
    () => simulate({ platform: FLAT, shuffle }, race),
    SurroundingsError,
    "b came first",
  );
});

Deno.test("simulate takes a program's file, and loads it afresh for each explored run", async () => {
  using folder = new TemporaryFolder();
  folder.write("count.js", "export const runs = [];");
  const program = folder.write(
    "program.js",
    `import { runs } from "./count.js";
    export default (sim) => { sim.spawn("a", "node-0", (actor) => actor.sleep(runs.push(0))); };`,
  );
  assertEquals(await simulate({ platform: FLAT, explore: 3 }, program), {
    seeds: 3,
    shortest: 1,
    longest: 1,
  });
});
