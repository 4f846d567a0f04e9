/** A seeded platform with power states, and a workload that has every type of profile. */

import { delay, each, sequence } from "../batch/execution/support.ts";
import { randomPlatform } from "../platform/random_platform.ts";

/** States 0 and 1 compute. 2 is sleep, reached through 3 and left through 4. */
export const COMPUTING_STATES = [0, 1], SLEEP_STATE = 2;
const SLOW_SPEEDS = "400Mf,1f,4f,0.5f";
/** By state: when idle, under the least load, and with every core busy. */
export const WATTS = [[90, 120, 200], [80, 95, 140], [9, 9, 9], [70, 70, 70], [130, 130, 130]];
export const WATTS_OFF = 3;
const PROPERTIES = `<prop id="wattage_per_state" value="${WATTS.map((row) => row.join(":"))}"/>` +
  `<prop id="wattage_off" value="${WATTS_OFF}"/><prop id="sleep_pstates" value="2:3:4"/>`;

export const RANK_COUNT = 3;
const RANKS = Array.from({ length: RANK_COUNT }, (_, rank) => rank);

/** Writes `platform.xml`, and gives the roles: a master, two storage hosts and enough others. */
export function writePlatform(random, folder): string[] {
  const { xml, hosts } = randomPlatform(random.integer(0, 1e9));
  // Cabinets and peers cannot have properties.
  if (hosts.length < 3 + RANK_COUNT || hosts.length > 14 || /<(cabinet|peer) /.test(xml)) {
    return writePlatform(random, folder);
  }
  folder.write(
    "platform.xml",
    xml.replaceAll(/speed="(.*?)"/g, `speed="$1,${SLOW_SPEEDS}"`)
      .replaceAll(/<(host|cluster) (.*?)\/>/g, `<$1 $2>${PROPERTIES}</$1>`)
      .replaceAll("100PBps", "300MBps"),
  );
  const take = () => hosts.splice(random.integer(0, hosts.length - 1), 1)[0];
  return [`${take()}:master`, `${take()},${take()}:storage`];
}

function writeTrace(folder, list, linesOf) {
  for (const rank of RANKS) {
    folder.write(list + rank, linesOf(rank).map((line) => `${rank} ${line}\n`).join(""));
  }
  folder.write(list, RANKS.map((rank) => list + rank).join("\n"));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * By name: a profile's `json`, and `flops`, all that it computes on executors with these numbers of
 * cores. Writes the traces.
 */
export function randomProfiles(random, folder) {
  const amount = (low, high) => random.chance(0.1) ? 0 : Math.round(random.magnitude(low, high));
  const flops = () => amount(1e7, 2e9), bytes = () => amount(1e3, 2e8);
  const cpu = RANKS.map(flops), [own, shared, used, reduced] = Array.from({ length: 4 }, flops);
  const message = bytes(), block = amount(1, 1e6), repeat = random.integer(1, 2);
  writeTrace(folder, "mpi", (rank) => [
    "init",
    `compute ${cpu[rank]}`,
    `isend ${(rank + 1) % RANK_COUNT} 0 ${message}`,
    `recv ${(rank + 2) % RANK_COUNT} 0 ${message}`,
    "waitall",
    [`bcast ${block}`, `alltoall ${block} ${block}`, "barrier"][block % 3],
    `allreduce ${block} ${reduced}`,
    "finalize",
  ]);
  writeTrace(folder, "usage", () => [`m_usage 1 ${used}`, `m_usage 0.1 ${used}`]);
  const table = {}, add = (name, json, flops = (_) => 0) => table[name] = { json, flops };
  const addSequence = (name, steps, repeat) =>
    add(
      name,
      sequence(steps, repeat),
      (cores) => repeat * sum(steps.map((step) => table[step].flops(cores))),
    );
  add("second", delay(1));
  add("fails", delay(random.magnitude(1e-3, 3), 1));
  const com = RANKS.flatMap(() => RANKS.map(bytes));
  add("matrix", { type: "parallel", cpu, com }, () => sum(cpu));
  add("homogeneous", each(own, bytes()), () => own * RANK_COUNT);
  add("total", { type: "parallel_homogeneous_total", cpu: shared, com: bytes() }, () => shared);
  const [bytes_to_read, bytes_to_write] = [bytes(), bytes()];
  add("storage", { type: "parallel_homogeneous_pfs", bytes_to_read, bytes_to_write });
  add("staging", { type: "data_staging", nb_bytes: bytes(), from: "pfs", to: "cache" });
  add("mpi", { type: "smpi", trace: "mpi" }, () => sum(cpu) + reduced * RANK_COUNT);
  // The first phase takes every core, and the second one.
  add(
    "usage",
    { type: "usage_trace", trace: "usage" },
    (cores) => used * (sum(cores) + RANK_COUNT),
  );
  add("say", { type: "send", msg: {}, sleeptime: 0.5 });
  const branches = { success: "total", failure: "total", timeout: "total" };
  add("hear", { type: "recv", regex: "go", ...branches }, () => shared);
  add("listen", { type: "recv", polltime: 0.25 });
  addSequence("steps", ["second", "homogeneous", "mpi"], repeat);
  addSequence("nested", ["hear", "steps", "say", "usage", "storage"], 1);
  return table;
}

/** Whole numbers of seconds make ties between submissions, walltimes, ends and kills. */
export function randomSeconds(random, most): number {
  return random.chance(0.5) ? random.integer(1, most) : random.magnitude(1e-3, most);
}

export function randomJob(random, id, profile, subtime) {
  const walltime = random.chance(0.3) ? randomSeconds(random, 4) : -1;
  return { id, subtime, res: RANK_COUNT, profile, walltime };
}

/** Writes `workload.json`, with a job for each profile. */
export function writeWorkload(random, folder, table): void {
  const names = Object.keys(table), span = random.pick([1, 5, 20]);
  const jobs = names.map((name, id) => randomJob(random, id, name, randomSeconds(random, span)));
  const profiles = Object.fromEntries(names.map((name) => [name, table[name].json]));
  folder.write("workload.json", JSON.stringify({ nb_res: RANK_COUNT, jobs, profiles }));
}
