/** Which `--cfg` keys exist, under which names, and what prony does about each. */

import { InputError, suggestion } from "../../base/mod.ts";
import type { Setting } from "../../platform/mod.ts";
import { badValue } from "./values.ts";

/** The collectives whose algorithm a key `smpi/NAME` chooses. */
export const COLLECTIVE_NAMES = [
  "allgather",
  "allgatherv",
  "allreduce",
  "alltoall",
  "alltoallv",
  "barrier",
  "bcast",
  "gather",
  "reduce",
  "reduce_scatter",
  "scatter",
] as const;
export type CollectiveName = typeof COLLECTIVE_NAMES[number];

const MODEL_KEYS = [
  "maxmin/precision",
  "network/bandwidth-factor",
  "network/crosstraffic",
  "network/latency-factor",
  "network/loopback-bw",
  "network/loopback-lat",
  "network/model",
  "network/TCP-gamma",
  "network/weight-S",
  "smpi/async-small-thresh",
  "smpi/barrier-collectives",
  "smpi/bw-factor",
  "smpi/coll-selector",
  "smpi/finalization-barrier",
  "smpi/grow-injected-times",
  "smpi/host-speed",
  "smpi/iprobe",
  "smpi/lat-factor",
  "smpi/ois",
  "smpi/or",
  "smpi/os",
  "smpi/send-is-detached-thresh",
  "smpi/simulate-computation",
  "smpi/test",
  "surf/precision",
] as const;

/** A key that prony reads, under its name in SimGrid 3.32. */
export type Key = typeof MODEL_KEYS[number] | `smpi/${CollectiveName}`;

const KEYS: readonly Key[] = [
  ...MODEL_KEYS,
  ...COLLECTIVE_NAMES.map((name) => `smpi/${name}` as const),
];

const NAMES_SINCE_VERSION_4: ReadonlyMap<string, Key> = new Map([
  ["precision/timing", "surf/precision"],
  ["precision/work-amount", "maxmin/precision"],
  ["smpi/barrier-finalization", "smpi/finalization-barrier"],
]);

/** These tune SimGrid itself, its logs, or the running of a live program. */
const IDLE_FAMILIES = ["contexts/", "debug/", "exception/", "model-check/", "ns3/", "tracing/"];
const IDLE_KEYS = [
  "cpu/maxmin-selective-update",
  "cpu/optim",
  "disk/model",
  "disk/solver",
  "help-nostop",
  "host/solver",
  "msg/debug-multiple-use",
  "network/maxmin-selective-update",
  "network/optim",
  "path",
  "smpi/auto-shared-malloc-thresh",
  "smpi/buffering",
  "smpi/cpu-threshold",
  "smpi/display-allocs",
  "smpi/display-timing",
  "smpi/errors-are-fatal",
  "smpi/IB-penalty-factors",
  "smpi/keep-temps",
  "smpi/list-leaks",
  "smpi/map",
  "smpi/papi-events",
  "smpi/pedantic",
  "smpi/privatization",
  "smpi/privatize-global-variables",
  "smpi/privatize-libs",
  "smpi/running-power",
  "smpi/shared-malloc",
  "smpi/shared-malloc-blocksize",
  "smpi/shared-malloc-hugepage",
  "smpi/tmpdir",
  "smpi/trace-call-location",
  "smpi/trace-call-use-absolute-path",
  "smpi/wtime",
  "storage/max_file_descriptors",
  "storage/model",
  "tracing",
];

/** Keys that change nothing with these values, and ask for what is not modelled with any other. */
const HARMLESS_VALUES: ReadonlyMap<string, readonly (string | number)[]> = new Map(Object.entries({
  "cpu/model": ["Cas01"],
  "cpu/solver": ["maxmin"],
  "host/model": ["default", "compound"],
  "maxmin/concurrency-limit": [-1],
  "network/solver": ["maxmin"],
  "plugin": ["host_energy", "host_load", "link_energy", "link_load"],
  "smpi/comp-adjustment-file": [""],
  "smpi/init": [0],
  "smpi/iprobe-cpu-usage": [1],
}));

/** `smpirun` sets these from its own arguments. */
const GIVEN_OTHERWISE: ReadonlyMap<string, string> = new Map([
  ["smpi/hostfile", "--hostfile FILE"],
  ["smpi/np", "-n RANKS"],
  ["smpi/replay", "the trace as the last argument"],
]);

/** The key that a setting sets, or nothing if it cannot change a result. Throws if it is refused. */
export function resolveKey(setting: Setting): Key | undefined {
  const { key: written, value, place } = setting;
  const known = [
    ...KEYS,
    ...NAMES_SINCE_VERSION_4.keys(),
    ...IDLE_KEYS,
    ...HARMLESS_VALUES.keys(),
  ];
  // Older platform files write underscores for hyphens.
  const name = known.includes(written) ? written : written.replaceAll("_", "-");
  const key = NAMES_SINCE_VERSION_4.get(name) ?? KEYS.find((candidate) => candidate === name);
  if (key !== undefined) return key;
  if (IDLE_KEYS.includes(name) || IDLE_FAMILIES.some((family) => name.startsWith(family))) return;

  const harmless = HARMLESS_VALUES.get(name);
  if (harmless?.includes(value) || harmless?.includes(Number(value))) return;
  if (harmless || name.startsWith("plugin/") || name.startsWith("cmonkey/")) {
    const fix = harmless && harmless[0] !== "" ? `, or set it to ${harmless.join(" or ")}` : "";
    throw badValue(setting, `that is not modelled, remove the setting${fix}`);
  }
  const argument = GIVEN_OTHERWISE.get(name);
  if (argument) throw new InputError(`Cannot set ${written}: give ${argument} instead`, place);
  const fix = suggestion(written, known) || ", docs/reference/models.md lists the keys";
  throw new InputError(`Unknown configuration key "${written}"${fix}`, place);
}

/** Batsim chooses the models itself. The last two are long gone, but its platforms still set them. */
const IDLE_UNDER_BATSIM = [
  "cpu/model",
  "host/model",
  "network/model",
  "network/coordinates",
  "network/sender-gap",
];

/** As `resolveKey`, where everything runs as parallel tasks. */
export function resolveTaskKey(setting: Setting): Key | undefined {
  if (IDLE_UNDER_BATSIM.includes(setting.key.replaceAll("_", "-"))) return;
  if (setting.key === "host/solver" && setting.value !== "fairbottleneck") {
    throw badValue(setting, "that is not modelled, remove the setting");
  }
  return resolveKey(setting);
}
