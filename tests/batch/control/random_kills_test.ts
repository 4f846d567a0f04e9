import { assert, assertAlmostEquals, assertEquals } from "@std/assert";
import { IdSet } from "../../../lib/base/id_set.ts";
import { Random } from "../../support/random.ts";
import { delay, each, sequence } from "../execution/support.ts";
import { callLater, execute, job, kill, Scene } from "./support.ts";

const JOB_COUNT = 40, RANKS = [0, 1, 2];

/** Hosts 0 to 5 compute, 6 and 7 store, and all share a narrow backbone. */
const platform = (latency) =>
  `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-8" speed="1Mf" core="2"
    bw="2MBps" lat="${latency}" bb_bw="3MBps" bb_lat="0s">
    <prop id="wattage_per_state" value="90:120:200"/></cluster></platform>`;

function traceFiles(list, linesOf) {
  const files = RANKS.map((rank) => [
    `${list}${rank}`,
    linesOf(rank).map((line) => `${rank} ${line}\n`).join(""),
  ]);
  return Object.fromEntries([...files, [list, files.map(([name]) => name).join("\n")]]);
}

const FILES = {
  ...traceFiles("mpi", (rank) => [
    "init",
    `compute ${1e5 * (rank + 1)}`,
    `isend ${(rank + 1) % 3} 0 200000`,
    `recv ${(rank + 2) % 3} 0 200000`,
    "waitall",
    "bcast 30000",
    "allreduce 20000 100000",
    "alltoall 100 100",
    "barrier",
    "finalize",
  ]),
  ...traceFiles("usage", () => ["m_usage 1 500000", "m_usage 0.5 500000"]),
};

const PROFILES = {
  second: delay(1),
  empty: each(0, 0),
  matrix: { type: "parallel", cpu: [1e6, 0, 2e6], com: [0, 1e6, 0, 0, 0, 1e5, 1e6, 0, 0] },
  homogeneous: each(1e6, 2e5),
  total: { type: "parallel_homogeneous_total", cpu: 3e6, com: 1e6 },
  storage: { type: "parallel_homogeneous_pfs", bytes_to_read: 4e5, bytes_to_write: 2e5 },
  staging: { type: "data_staging", nb_bytes: 2e6, from: "pfs", to: "cache" },
  mpi: { type: "smpi", trace: "mpi" },
  usage: { type: "usage_trace", trace: "usage" },
  say: { type: "send", msg: {}, sleeptime: 0.5 },
  hear: { type: "recv", timeout: "second" },
  steps: sequence(["second", "homogeneous", "mpi"], 2),
  nested: sequence(["steps", "say", "usage", "storage"]),
};

/** Starts each job as it comes, anywhere, and kills at once, later, at its end and again. */
function killer(random) {
  const started = [], storageMapping = new Map([["pfs", 6], ["cache", 7]]);
  const hosts = IdSet.range(0, 6).toArray();
  return (event, now) => {
    const id = event.job?.shortId;
    if (event.type === "wake-up") return kill(random.pick(started), started.at(-1));
    if (event.type === "completed") return random.chance(0.3) ? kill(id) : [];
    if (event.type !== "submitted") return [];
    started.push(id);
    const chosen = new Set();
    while (chosen.size < RANKS.length) chosen.add(random.pick(hosts));
    const seconds = random.chance(0.5) ? 1 : random.magnitude(1e-3, 5);
    return [
      execute(id, [...chosen].join(" "), { storageMapping }),
      ...random.chance(0.1) ? [kill(id)] : [],
      ...random.chance(0.6) ? [callLater(now + seconds)] : [],
    ];
  };
}

function killAtRandom(seed) {
  const random = new Random(seed);
  const jobs = Array.from({ length: JOB_COUNT }, (_, id) =>
    job(id, random.integer(0, 60), {
      res: RANKS.length,
      profile: random.pick(Object.keys(PROFILES)),
      walltime: random.pick([-1, -1, 1, 4]),
    }));
  return new Scene({
    platform: platform(seed % 2 === 0 ? "0s" : "1ms"),
    roles: ["n6,n7:storage", "n8:master"],
    rules: { energy: true, computeSharing: true },
    files: FILES,
    profiles: PROFILES,
    jobs,
  }, killer(random)).run();
}

Deno.test("jobs killed at random end exactly once, leave nothing, and their energy adds up", () => {
  const killedProfiles = new Set();
  for (let seed = 0; seed < 30; seed++) {
    const { closed, events, counts, world: { tasks, energy, kernel } } = killAtRandom(seed);
    const note = `seed ${seed}`, idsOf = (items) => items.map(({ job }) => job.id).sort();
    assertEquals([closed.length, new Set(idsOf(closed)).size], [JOB_COUNT, JOB_COUNT], note);
    assertEquals(idsOf(events.filter(({ type }) => type === "completed")), idsOf(closed), note);

    const killed = closed.filter(({ state }) => state === "COMPLETED_KILLED");
    const reported = events.flatMap((event) => event.type === "killed" ? event.jobs : []);
    assertEquals(new Set(idsOf(reported)).size, reported.length, note);
    assertEquals(idsOf(reported.filter(({ progress }) => progress)), idsOf(killed), note);
    for (const { job } of killed) killedProfiles.add(job.profile.name);

    assert(tasks.isIdle, note);
    assertEquals([counts.idle, counts.computing], [6, 0], note);
    const billed = closed.reduce((sum, { ownJoules }) => sum + ownJoules, 0);
    const total = energy.total.joulesAt(kernel.now);
    assertAlmostEquals(billed + energy.unassigned.joulesAt(kernel.now), total, 1e-9 * total, note);
    // All 8 hosts are back at 90 W.
    assertAlmostEquals(energy.total.joulesAt(kernel.now + 1) - total, 720, 1e-6, note);
  }
  const lasting = Object.keys(PROFILES).filter((name) => name !== "empty");
  assertEquals(lasting.filter((name) => !killedProfiles.has(name)), []);
});
