/** Where a job runs, and whether its profile can run there. */

import { IdSet, plural } from "../../base/mod.ts";
import { demandFault } from "../allocation/fit.ts";
import type { Layout, Resources } from "../messages.ts";
import type { Allocation } from "../workload/demand.ts";
import type { JobSpec, Profile } from "../workload/model.ts";
import { leavesOf } from "../workload/profiles.ts";
import { layOut, rankCountOf } from "./layout.ts";

export interface Placement extends Allocation {
  /** For each executor, a position in `hosts`. By default each host is one executor. */
  readonly mapping?: readonly number[];
  /** In place of `mapping`, which each step then has for itself. */
  readonly layout?: Layout;
  readonly storageMapping?: ReadonlyMap<string, number>;
  /** Work that is added to each of the job's parallel tasks. */
  readonly io?: { readonly hosts: IdSet; readonly profile: Profile };
}

export type TaskProfile = Extract<
  Profile,
  { kind: "parallel" | "homogeneous" | "storage" | "staging" }
>;

export function isTask(profile: Profile): profile is TaskProfile {
  const { kind } = profile;
  return kind === "homogeneous" || kind === "parallel" || kind === "storage" || kind === "staging";
}

/** The id of each executor's host. */
export function executorsOf({ hosts, mapping }: Pick<Placement, "hosts" | "mapping">): number[] {
  const ids = hosts.toArray();
  return mapping?.length ? mapping.map((position) => ids[position]!) : ids;
}

/** Where one step of a job runs. */
export function placementOfStep(
  job: JobSpec,
  step: Profile,
  placement: Placement,
  resources: Resources,
): Placement {
  const { hosts, layout } = placement;
  return layout ? { ...placement, ...layOut(job, step, hosts, layout, resources) } : placement;
}

/**
 * The id that a label stands for. With no mapping it is the only storage host, or the one so named.
 * Under a layout it is the one so named, unless the mapping has the label.
 */
export function storageOf(
  label: string,
  { storageMapping, layout }: Placement,
  resources: Resources,
): number | undefined {
  if (layout ? storageMapping?.has(label) : storageMapping?.size) return storageMapping!.get(label);
  const { computeCount, storageCount } = resources;
  if (storageCount === 1 && !layout) return computeCount;
  for (let id = computeCount; id < computeCount + storageCount; id++) {
    const name = resources.nameOf(id);
    if (name === label || name === `${label}_host`) return id;
  }
}

/** The hosts that a job or its IO job reads from or writes to. The placement has no fault. */
export function storageHostsOf(job: JobSpec, placement: Placement, resources: Resources): IdSet {
  const { io } = placement;
  const labels = [...leavesOf(job.profile), ...io ? leavesOf(io.profile) : []].flatMap((leaf) =>
    leaf.kind === "storage" ? [leaf.label] : leaf.kind === "staging" ? [leaf.from, leaf.to] : []
  );
  return IdSet.from(labels.map((label) => storageOf(label, placement, resources)!))
    .union(io?.hosts ?? IdSet.EMPTY);
}

/** Why a job cannot run with a placement, if it cannot. The hosts are known to exist. */
export function placementFault(
  job: JobSpec,
  placement: Placement,
  resources: Resources,
): string | undefined {
  if (placement.layout !== undefined) return layoutFault(job, placement, resources);
  const { profile, demand } = job, { io } = placement;
  const fault = mappingFault(placement) ??
    (demand ? demandFault(demand, placement, resources) : countFault(job, placement));
  // Neither needs a storage host, and a delay does not compute on one.
  const runsAnywhere = profile.kind === "delay" ||
    (profile.kind === "homogeneous" && resources.storageCount === 0);
  if (fault !== undefined || (runsAnywhere && io === undefined)) return fault;
  return workFault(profile, placement, placement, resources) ??
    (io && (ioShapeFault(profile, io.profile) ?? workFault(io.profile, io, placement, resources)));
}

function layoutFault(job: JobSpec, placement: Placement, resources: Resources): string | undefined {
  for (const step of leavesOf(job.profile)) {
    if (step.kind === "delay") continue;
    const own = placementOfStep(job, step, placement, resources), { length } = own.mapping!;
    const neededCount = rankCountOf(step) ?? Math.max(1, length);
    const fault = length === neededCount
      ? mappingFault(own) ?? workFault(step, own, own, resources)
      : `profile "${step.name}" needs ${
        plural(neededCount, "executor")
      }, but its mapping has ${length}`;
    if (fault !== undefined) return fault;
  }
}

function mappingFault({ hosts, mapping }: Placement): string | undefined {
  const stray = mapping?.findIndex((at) => !(Number.isInteger(at) && at >= 0 && at < hosts.size)) ??
    -1;
  if (stray < 0) return undefined;
  return `its mapping puts executor ${stray} at position ${mapping![stray]}, but its ` +
    `${hosts.size} hosts (${hosts}) have positions 0 to ${hosts.size - 1}`;
}

function countFault(
  { hostCount, profile }: JobSpec,
  { hosts, shares, mapping }: Placement,
): string | undefined {
  if (hosts.size === 0) return `it asks for ${hostCount} hosts, but is given none`;
  if (shares !== undefined) return 'it has no "demand", so it takes whole hosts and no shares';
  if ((mapping?.length || hosts.size) === hostCount || leavesOf(profile).every(isTotal)) {
    return undefined;
  }
  return mapping?.length
    ? `it asks for ${hostCount} hosts, but its mapping has ${mapping.length} executors`
    : `it asks for ${hostCount} hosts, but is given ${hosts.size} (${hosts}). ` +
      "Only a mapping or a parallel_homogeneous_total profile allows another count";
}

function isTotal(profile: Profile): boolean {
  return profile.kind === "homogeneous" && profile.spread !== "each";
}

function workFault(
  profile: Profile,
  site: Pick<Placement, "hosts" | "mapping">,
  placement: Placement,
  resources: Resources,
): string | undefined {
  const executorCount = site.mapping?.length || site.hosts.size;
  const executors = resources.storageCount > 0 ? executorsOf(site) : [];
  for (const leaf of leavesOf(profile)) {
    const subject = `profile "${leaf.name}"`;
    if (leaf.kind === "parallel" && leaf.flops.length !== executorCount) {
      return `${subject} has ${leaf.flops.length} executors, but is given ${executorCount} (on hosts ${site.hosts})`;
    }
    const storage = executors.find((id, executor) =>
      id >= resources.computeCount && computes(leaf, executor)
    );
    if (storage !== undefined) {
      const name = resources.nameOf(storage);
      return `${subject} computes on host ${storage} (${name}), which is a storage host`;
    }
    const labels = leaf.kind === "storage"
      ? [leaf.label]
      : leaf.kind === "staging"
      ? [leaf.from, leaf.to]
      : [];
    for (const label of labels) {
      const fault = storageFault(label, placement, resources);
      if (fault !== undefined) return `${subject} uses the storage "${label}", but ${fault}`;
    }
    const isGuessed = placement.layout === undefined && !placement.storageMapping?.size;
    if (leaf.kind === "staging" && resources.storageCount === 1 && isGuessed) {
      return `${subject} moves data from "${leaf.from}" to "${leaf.to}", but there is one storage host and no storage_mapping`;
    }
  }
}

function computes(profile: Profile, executor: number): boolean {
  if (profile.kind === "parallel") return profile.flops[executor]! > 0;
  if (profile.kind === "homogeneous") return profile.flops > 0;
  return profile.kind === "mpi" || profile.kind === "usage";
}

function storageFault(
  label: string,
  placement: Placement,
  resources: Resources,
): string | undefined {
  const { computeCount, storageCount } = resources, { storageMapping } = placement;
  if (storageCount === 0) {
    return "the platform has no storage host: give a host that role with -r HOST:storage";
  }
  const id = storageOf(label, placement, resources), last = computeCount + storageCount - 1;
  if (id === undefined) {
    if (placement.layout) return "no storage host has that name, and storage_placement lacks it";
    const labels = [...storageMapping?.keys() ?? []].map((key) => `"${key}"`);
    return labels.length > 0
      ? `its storage_mapping has only ${labels.join(", ")}`
      : `there are ${storageCount} storage hosts, none of that name, and no storage_mapping`;
  }
  if (Number.isInteger(id) && id >= computeCount && id <= last) return undefined;
  return `its storage_mapping gives host ${id}, and the storage hosts are ${computeCount} to ${last}`;
}

/** Each parallel task of the job needs one in the same position of the IO profile. */
function ioShapeFault(profile: Profile, io: Profile): string | undefined {
  if (
    profile.kind === "sequence" && io.kind === "sequence" &&
    profile.steps.length === io.steps.length
  ) {
    for (const [index, step] of profile.steps.entries()) {
      const fault = ioShapeFault(step, io.steps[index]!);
      if (fault !== undefined) return fault;
    }
    return undefined;
  }
  if (isTask(profile) && isTask(io)) return undefined;
  const found = `profile "${profile.name}" is ${shapeOf(profile)}`;
  if (isTask(profile) || profile.kind === "sequence") {
    return `${found}, but its IO profile "${io.name}" is ${shapeOf(io)}`;
  }
  if (!leavesOf(io).some(addsWork)) return undefined;
  return `${found}, and only a parallel task can take the work of its IO profile "${io.name}": ` +
    "give that step a delay as its IO profile";
}

function addsWork(io: Profile): boolean {
  if (io.kind === "parallel") return [io.flops, io.bytes].some((all) => all.some((it) => it > 0));
  return io.kind === "homogeneous" ? io.flops + io.bytes > 0 : isTask(io);
}

function shapeOf(profile: Profile): string {
  if (profile.kind === "sequence") return `a sequence of ${profile.steps.length}`;
  return isTask(profile) ? "one parallel task" : `of type ${profile.json.type}`;
}
