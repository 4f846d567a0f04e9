/** The partitions that `slurm.conf` declares. */

import { InputError } from "../../../base/mod.ts";
import type { Access, MemoryRule, Partition } from "../model.ts";
import { type Settings, valueOf } from "../settings.ts";
import { COUNT, itemsOf, MEMORY, TIME, TRES_WEIGHTS, wordForm, YES_OR_NO } from "../values.ts";
import type { NodeTable } from "./nodes.ts";
import { PREEMPT_MODE, selectionOptions } from "./parameters.ts";
import type { Entity, Sections } from "./sections.ts";

const STARTS_JOBS = wordForm({ UP: true, DRAIN: true, DOWN: false, INACTIVE: false });

export function readPartitions(
  { partitions, cluster, file }: Sections,
  nodes: NodeTable,
): Partition[] {
  if (partitions.length === 0) {
    throw new InputError("This declares no partition: add the PartitionName lines", { file });
  }
  const twice = partitions.find(({ name }, at) =>
    partitions.findIndex((it) => it.name === name) < at
  );
  if (twice !== undefined) {
    throw new InputError(`Partition "${twice.name}" is declared twice: keep one`, twice.place);
  }
  const chosen = partitions.filter(({ settings }) => settings.read(YES_OR_NO, "Default")).at(-1);
  return partitions.map((entity) => ({
    ...readPartition(entity, cluster, nodes),
    isDefault: entity === chosen,
  }));
}

function readPartition(
  { name, settings, place }: Entity,
  cluster: Settings,
  nodes: NodeTable,
): Omit<Partition, "isDefault"> {
  const inherited = <Value>(read: (from: Settings) => Value | undefined) =>
    [read(settings), read(cluster)].find((value) => value !== undefined);
  const list = settings.find("Nodes"), defaultTime = settings.find("DefaultTime");
  const isLeastLoaded = selectionOptions(cluster).includes("CR_LLN");
  return {
    name,
    nodes: nodes.require(list?.text.trim() ?? "", list?.place ?? place),
    isUp: settings.read(STARTS_JOBS, "State") ?? true,
    maxSeconds: settings.read(TIME, "MaxTime") ?? Infinity,
    defaultSeconds: /^(none|)$/i.test(defaultTime?.text ?? "")
      ? undefined
      : valueOf(defaultTime!, TIME),
    minNodes: settings.read(COUNT, "MinNodes") ?? 0,
    maxNodes: settings.read(COUNT, "MaxNodes") ?? Infinity,
    maxCpusPerNode: settings.read(COUNT, "MaxCPUsPerNode") ?? Infinity,
    defaultMemory: inherited((from) => readMemoryRule(from, "Def")),
    maxMemory: inherited((from) => readMemoryRule(from, "Max")),
    isExclusive: /^exclusive$/i.test(settings.text("OverSubscribe", "Shared") ?? ""),
    priorityTier: settings.read(COUNT, "PriorityTier", "Priority") ?? 1,
    priorityJobFactor: settings.read(COUNT, "PriorityJobFactor", "Priority") ?? 1,
    preemptMode: inherited((from) => from.read(PREEMPT_MODE, "PreemptMode")) ?? "off",
    graceSeconds: settings.read(COUNT, "GraceTime") ?? 0,
    accountAccess: readAccess(settings, "Accounts"),
    qosAccess: readAccess(settings, "Qos"),
    prefersLeastLoaded: (settings.read(YES_OR_NO, "LLN") ?? false) || isLeastLoaded,
    qos: settings.text("QOS")?.toLowerCase(),
    billingWeights: settings.read(TRES_WEIGHTS, "TRESBillingWeights"),
  };
}

function readAccess(settings: Settings, kind: "Accounts" | "Qos"): Access {
  const namesOf = (key: string) => itemsOf(settings.text(key + kind)?.toLowerCase());
  const allowed = namesOf("Allow"), denied = namesOf("Deny");
  const areAllowed = allowed.length > 0 && allowed[0] !== "all";
  return { names: areAllowed ? allowed : denied, areAllowed };
}

/** For Slurm, 0 is no rule. */
function readMemoryRule(settings: Settings, kind: "Def" | "Max"): MemoryRule | undefined {
  const setting = settings.find(`${kind}MemPerCPU`, `${kind}MemPerNode`);
  const memory = setting?.text ? valueOf(setting, MEMORY) : 0;
  if (memory === 0 || memory === Infinity) return undefined;
  return { memory, per: /cpu$/i.test(setting!.key) ? "cpu" : "node" };
}
