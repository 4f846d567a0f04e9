import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { OutputFiles } from "../../lib/batch/output/files.ts";
import { readWorkload } from "../../lib/batch/workload/read.ts";
import { createWorld } from "../../lib/batch/world.ts";
import { Results } from "../../lib/batch/output/results.ts";
import { BatchSimulation } from "../../lib/batch/simulation.ts";
import { drive } from "../../lib/kernel/driver.ts";
import { RULES } from "../batch/control/support.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { Audit } from "./audit.ts";
import { addFailures, checkLosses, checkOutages } from "./random_failures.ts";
import { RandomScheduler } from "./random_scheduler.ts";
import { randomProfiles, writePlatform, writeWorkload } from "./random_site.ts";

const FIRST_SEED = Number(Deno.env.get("PRONY_TEST_FIRST_SEED") ?? 0);
const USUAL_SEED_COUNT = 60;
const SEED_COUNT = Number(Deno.env.get("PRONY_TEST_SEEDS") ?? USUAL_SEED_COUNT);
const WALL_CLOCK_COLUMNS = ["scheduling_time", "simulation_time"];
const ignore = () => {};

/** Holds the run as a brake does, while every view of a debugger is asked for. */
function brakeAt(brakeEvent) {
  let views;
  return {
    brakeDate: Infinity,
    brakeEvent,
    holdCount: 0,
    say: ignore,
    offer: (debuggee) => views = debuggee.views,
    async hold() {
      await new Promise((resolve) => setImmediate(resolve));
      for (const view of Object.values(views)) Array.from(view());
      this.holdCount++;
    },
  };
}

/** Runs the seed's site as `prony batch` does. Without a brake it is audited. */
async function simulate(
  { seed, folder, roles, rules, repeatsCharge, table, failures },
  prefix,
  pausing,
) {
  const options = {
    platform: folder.file("platform.xml"),
    addRoleToHosts: roles,
    energy: true,
    noRepeatedCharge: !repeatsCharge,
  };
  const world = createWorld(options, ignore, NO_DEBUG_LOG);
  const workloads = [readWorkload(folder.file("workload.json"), "w0", ignore)];
  const scenario = {
    rules,
    workloads,
    workflows: [],
    workflowJobLimit: Infinity,
    eventLists: [],
    ...failures,
  };
  const scheduler = new RandomScheduler(new Random(~seed), table, rules);
  const audit = pausing ? undefined : new Audit(world), meters = new Map();
  const wanted = {
    energy: true,
    machineStates: true,
    scheduleTrace: true,
    outages: Boolean(failures),
  };
  const files = new OutputFiles(folder.file(prefix, "out"), wanted, (path) => path);
  Deno.mkdirSync(folder.file(prefix));
  const attention = new Int32Array(1);
  const watch = { attention, pausing, answerSignals: ignore, noteProgress: ignore, end: ignore };
  const records = [], results = new Results(world, scenario, (record) => records.push(record));
  const overhear = (name, listen) => {
    const observe = results[name].bind(results);
    results[name] = (...args) => {
      listen(...args);
      observe(...args);
    };
  };
  overhear("jobStarted", (record) => meters.set(record.job.id, record.meter));
  overhear("hostsLost", (hosts) => hosts.toArray().forEach((id) => audit?.downIds.add(id)));
  overhear("hostsRegained", (hosts) => hosts.toArray().forEach((id) => audit?.downIds.delete(id)));
  const simulation = new BatchSimulation(world, scenario, scheduler, results);
  results.open(files);
  await drive(simulation, { watch: () => watch });
  const { figures } = results.close(false, { schedulingSeconds: 0, simulationSeconds: 0 });
  const texts = Object.fromEntries(
    folder.list(prefix).map((name) => [name, folder.read(`${prefix}/${name}`)]),
  );
  const [summary] = rowsOf(texts["out_schedule.csv"]);
  for (const column of WALL_CLOCK_COLUMNS) assert(delete summary[column]);
  texts["out_schedule.csv"] = JSON.stringify(summary);
  return { world, scheduler, audit, meters, texts, records, figures };
}

function rowsOf(text) {
  const [names, ...rows] = text.trimEnd().split("\n").map((line) => line.split(","));
  return rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

const idOf = (row) => `${row.workload_name}!${row.job_id}`;

function checkEnds({ scheduler: { jobs, events, rejected }, world, records }, rows) {
  const idsOf = (items) => items.map(({ job }) => job.id).sort();
  const idsWhere = (holds) => rows.filter((row) => holds(row.final_state)).map(idOf).sort();
  assertEquals(idsWhere(() => true), [...jobs.keys()].sort());
  assertEquals(idsWhere((state) => state === "REJECTED"), [...rejected].sort());
  const completed = events.filter(({ type }) => type === "completed");
  assertEquals(idsOf(completed), idsWhere((state) => state !== "REJECTED"));
  const victims = events.flatMap((event) => event.type === "killed" ? event.jobs : []);
  assertEquals(new Set(idsOf(victims)).size, victims.length);
  const stopped = [
    ...victims.filter(({ progress }) => progress),
    ...records.filter(({ interruption }) => interruption),
  ];
  assertEquals(
    idsOf(stopped),
    idsWhere((state) => ["COMPLETED_KILLED", "REQUEUED"].includes(state)),
  );
  assert(world.tasks.isIdle);
}

function checkWork({ scheduler, world: { resources }, audit, meters, records }, rows, table) {
  const doneBy = (id) => meters.has(id) ? audit.flopsByPayer.get(meters.get(id)) ?? 0 : 0;
  for (const row of rows.filter(({ final_state }) => final_state !== "REJECTED")) {
    const id = idOf(row), { name, executors } = scheduler.jobs.get(id);
    const asked = table[name].flops(executors.map((host) => resources.kindOf(host).cores));
    const done = doneBy(id), slack = 1e-9 * asked + 0.1;
    // What a checkpoint has saved is not done again.
    const isResumed = records.some(({ job }) => job.id === id && job.earlier?.saved);
    const total = isResumed
      ? rows.map(idOf).filter((other) => other.split("#")[0] === id.split("#")[0]).reduce(
        (sum, attempt) => sum + doneBy(attempt),
        0,
      )
      : done;
    const note = `${id}, of profile ${name}, did ${done} of its ${asked} flops`;
    assert(done <= asked + slack && (row.success === "0" || total >= asked - slack), note);
    const walltime = Number(row.requested_time);
    // A walltime does not count the wait for a message of the job's to arrive.
    const message = scheduler.events.findLast(({ type, job }) =>
      type === "job-message" && job.id === id
    );
    const seconds = message ? row.finish_time - message.date : Number(row.execution_time);
    assert(walltime < 0 || seconds <= walltime + 2e-6, `${id} overran`);
  }
}

function checkEnergy({ audit, texts }) {
  const shares = rowsOf(texts["out_energy_shares.csv"]).map(({ energy }) => Number(energy));
  // Each cell has 6 decimals.
  const total = shares.pop(), slack = 1e-9 * total + 1e-6 * shares.length;
  assertAlmostEquals(total, audit.joules, slack, "the total is the integral of power");
  const billed = shares.reduce((sum, joules) => sum + joules);
  assertAlmostEquals(billed, total, slack, "each joule is billed once");
}

/** Gives the situations that the seed has met. */
async function checkSeed(seed) {
  using folder = new TemporaryFolder();
  const random = new Random(seed), roles = writePlatform(random, folder);
  const table = randomProfiles(random, folder);
  writeWorkload(random, folder, table);
  const rules = {
    ...RULES,
    energy: true,
    dynamicJobs: true,
    profileReuse: true,
    acknowledgesDynamicJobs: random.chance(0.5),
    computeSharing: random.chance(0.5),
  };
  const site = { seed, folder, roles, rules, repeatsCharge: random.chance(0.7), table };
  if (seed % 2 === 1) site.failures = addFailures(random, folder, roles);
  const run = await simulate(site, "straight"), rows = rowsOf(run.texts["out_jobs.csv"]);
  checkEnds(run, rows);
  checkWork(run, rows, table);
  checkEnergy(run);
  if (site.failures) {
    checkOutages(rows, rowsOf(run.texts["out_outages.csv"]), run.figures);
    checkLosses(run.records, run.figures);
  }
  assertEquals(Object.keys(run.texts).length, site.failures ? 8 : 7);
  for (const text of Object.values(run.texts)) assert(!/NaN|Infinity|undefined/.test(text));

  const brake = brakeAt(random.integer(1, run.world.kernel.eventCount));
  assertEquals((await simulate(site, "paused", brake)).texts, run.texts);
  assertEquals(brake.holdCount, 1);
  return [
    ...rows.flatMap((row) => [row.final_state, `${row.profile} ${row.final_state}`]),
    ...rows.map((row) => `workload ${row.workload_name}`),
    ...run.scheduler.events.map(({ type, pstate }) => `${type} ${pstate ?? ""}`.trim()),
    ...run.audit.fullLinkCount > 0 ? ["full link"] : [],
    ...run.records.some(({ job }) => job.earlier?.saved) ? ["restart"] : [],
  ];
}

Deno.test("a random site keeps its books, and a pause changes no byte of its results", async () => {
  const met = new Set();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
    const situations = await checkSeed(seed).catch((cause) => {
      throw new Error(`Failed with PRONY_TEST_FIRST_SEED=${seed} PRONY_TEST_SEEDS=1`, { cause });
    });
    for (const situation of situations) met.add(situation);
  }
  if (SEED_COUNT < USUAL_SEED_COUNT) return;
  const profiles =
    "second matrix homogeneous total storage staging mpi usage say hear listen nested";
  const expected = [
    ...profiles.split(" ").flatMap((name) =>
      ["KILLED", "SUCCESSFULLY"].map((end) => `${name} COMPLETED_${end}`)
    ),
    ...["COMPLETED_FAILED", "COMPLETED_WALLTIME_REACHED", "REJECTED", "workload made"],
    ...["pstate-changed 1", "pstate-changed 2", "job-message", "full link"],
    ...["mpi REQUEUED", "storage REQUEUED", "restart"],
  ];
  assertEquals(expected.filter((situation) => !met.has(situation)), []);
});
