/** Random `--cfg` settings that SimGrid 3.32 understands. */

import { COLLECTIVE_NAMES, type CollectiveName } from "../../lib/models/settings/keys.ts";
import { ALGORITHMS, SELECTOR_NAMES } from "../../lib/mpi/collectives/catalogue.ts";
import type { Random } from "../support/random.ts";

/** SimGrid's replay crashes on most of these, so `selectors_test.ts` compares them in a live run. */
const LIVE_ONLY = [
  "allreduce:mpich",
  "allreduce:mvapich2_two_level",
  "allreduce:ompi_ring_segmented",
  "bcast:mpich",
  "bcast:mvapich2_knomial_intra_node",
  "bcast:ompi_split_bintree",
  "bcast:SMP_binomial",
  "bcast:SMP_linear",
  "reduce:mpich",
  "reduce:mvapich2_knomial",
  "reduce:mvapich2_two_level",
  "reduce:scatter_gather",
];

function table(random: Random, values: () => number[]): string {
  const boundaries = [0, 200, 1024, 9360, 65536].filter(() => random.chance(0.6));
  return [300_000, ...boundaries].map((boundary) => [boundary, ...values()].join(":")).join(";");
}

function networkSettings(random: Random): string[] {
  const model = random.pick(["SMPI", "SMPI", "LV08", "CM02"]);
  const factor = () => random.magnitude(0.3, 3);
  const factors = model === "SMPI"
    ? ["smpi/bw-factor", "smpi/lat-factor"].map((key) =>
      `${key}:${table(random, () => [factor()])}`
    )
    : ["network/bandwidth-factor", "network/latency-factor"].map((key) => `${key}:${factor()}`);
  const optional = [
    ...factors,
    `network/weight-S:${random.pick([0, 1000, 50000])}`,
    `network/TCP-gamma:${random.pick([0, 20000, 1e6])}`,
    "network/crosstraffic:no",
    `network/loopback-bw:${random.magnitude(1e8, 1e10)}`,
    `network/loopback-lat:${random.magnitude(1e-7, 1e-4)}`,
  ];
  return [`network/model:${model}`, ...optional.filter(() => random.chance(0.25))];
}

function protocolSettings(random: Random): string[] {
  const overhead = () =>
    table(random, () => [random.magnitude(1e-7, 1e-4), random.fraction() / 1e9]);
  return [
    `smpi/async-small-thresh:${random.pick([64, 1024, 4096])}`,
    `smpi/send-is-detached-thresh:${random.pick([4096, 32768, 524288])}`,
    `smpi/os:${overhead()}`,
    `smpi/ois:${overhead()}`,
    `smpi/or:${overhead()}`,
    `smpi/test:${random.pick([0, 1e-6, 1e-3])}`,
    `smpi/iprobe:${random.pick([1e-5, 1e-3])}`,
    "smpi/grow-injected-times:no",
    random.pick(["smpi/simulate-computation:no", "smpi/finalization-barrier:yes"]),
  ].filter(() => random.chance(0.3));
}

/** One setting for each algorithm of the collective that SimGrid can replay. */
export function algorithmSettings(collective: CollectiveName): string[] {
  return Object.keys(ALGORITHMS[collective]).map((name) => `${collective}:${name}`)
    .filter((choice) => !LIVE_ONLY.includes(choice)).map((choice) => `smpi/${choice}`);
}

function collectiveSettings(random: Random): string[] {
  const selector = random.pick(SELECTOR_NAMES);
  const ownChance = random.pick([0, 0.5, 1]);
  const own = COLLECTIVE_NAMES.flatMap((collective) => {
    if (!random.chance(ownChance) && !LIVE_ONLY.includes(`${collective}:${selector}`)) return [];
    return random.pick(algorithmSettings(collective));
  });
  return [`smpi/coll-selector:${selector}`, ...own];
}

export function randomSettings(random: Random): string[] {
  return [...networkSettings(random), ...protocolSettings(random), ...collectiveSettings(random)];
}
