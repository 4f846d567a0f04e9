/**
 * Writes a `slurm.conf` from what the controller says, so that it has the running values and the
 * defaults of the site's release. Only the keys that bear on scheduling go in, and so no secret.
 */

import { expandHostList, plural, type Warn } from "../base/mod.ts";
import {
  configurationOf,
  confSourceOf,
  itemsOf,
  type Parameters,
  UNMODELLED_KEYS,
  UNUSED,
} from "../batch/mod.ts";
import type { Aliases } from "./aliases.ts";
import { askEntities, type Fields } from "./queries.ts";

/** Stands for the value of a key that the model leaves out, which may name paths or people. */
const WITHHELD = "withheld";
/** What `scontrol` prints for a key that has no value. */
const NO_VALUE = /^(|none|n\/a)$/i;

export interface ConfTexts {
  readonly configuration: string;
  /** Empty unless the site has a tree of switches. */
  readonly topology: string;
  readonly nodeNames: ReadonlySet<string>;
  readonly partitionNames: ReadonlySet<string>;
  readonly nodeCount: number;
  /** Under their aliases. */
  readonly gpuTypes: ReadonlySet<string>;
  readonly parameters: Parameters;
}

export async function writeConfiguration(
  settings: Fields,
  aliases: Aliases,
  warn: Warn,
): Promise<ConfTexts> {
  const { sections } = configurationOf(
    confSourceOf("", [{ NodeName: "n" }, { PartitionName: "p" }]),
  );
  const nodes = await askEntities("nodes", "--future"),
    partitions = await askEntities("partitions");
  const nodeNames = new Set(nodes.map(({ NodeName }) => NodeName!)), hidden = new Set<string>();
  const shownNodes = (list = "") => {
    const names = expandHostList(list), shown = names.filter((name) => nodeNames.has(name));
    for (const name of names) if (!nodeNames.has(name)) hidden.add(name);
    return aliases.hostList("node", shown.length < names.length ? shown.join() : list);
  };
  const accounts = (list = "") =>
    list === "ALL" ? "" : itemsOf(list).map((name) => aliases.personal("account", name)).join();
  const partitionLine = (partition: Fields) => ({
    PartitionName: aliases.shared("partition", partition.PartitionName),
    ...kept(
      partition,
      sections.partitions[0]!.settings.askedKeys(),
      UNMODELLED_KEYS.partition,
      aliases,
    ),
    Nodes: shownNodes(partition.Nodes),
    QOS: aliases.shared("qos", partition.QoS),
    AllowAccounts: accounts(partition.AllowAccounts),
    DenyAccounts: accounts(partition.DenyAccounts),
    AllowQos: aliases.shared("qos", partition.AllowQos),
    DenyQos: aliases.shared("qos", partition.DenyQos),
    // It shows the cluster's where it has none of its own, which would hide a change of that.
    ...partition.PreemptMode === settings.PreemptMode && { PreemptMode: "" },
  });
  const cluster = {
    ...kept(settings, sections.cluster.askedKeys(), UNMODELLED_KEYS.cluster, aliases),
    ClusterName: "",
    Licenses: aliases.licences(settings.Licenses),
  };
  const lines = [
    ...Object.entries(cluster).map(([key, value]) => ({ [key]: value })),
    ...nodes.map((node) => nodeLine(node, aliases)),
    ...partitions.map(partitionLine),
  ].map(withValues).filter((line) => Object.keys(line).length > 0);
  const switches = /tree$/.test(settings.TopologyPlugin ?? "") ? await askEntities("topology") : [];
  const switchLines = switches.map(({ SwitchName, Switches, Nodes }) => ({
    SwitchName: aliases.shared("switch", SwitchName),
    ...Switches
      ? { Switches: aliases.hostList("switch", Switches) }
      : { Nodes: aliases.hostList("node", Nodes) },
  }));
  if (hidden.size > 0) {
    warn(
      `Slurm hides ${
        plural(hidden.size, "node")
      }, as it does sleeping cloud nodes: they are left out`,
    );
  }
  const partitionNames = new Set(partitions.map(({ PartitionName }) => PartitionName!));
  // What could not be read back is better refused here, where Slurm can still be asked.
  const { parameters, nodes: read } = configurationOf(confSourceOf("scontrol", lines));
  const gpuTypes = new Set(read.flatMap((node) => node.gpuTypes));
  const texts = { configuration: textOf(lines), topology: textOf(switchLines) };
  return { ...texts, nodeCount: read.length, nodeNames, partitionNames, gpuTypes, parameters };
}

/** Under the names that the model has for them. `scontrol` adds a unit to some values. */
function kept(
  fields: Fields,
  modelled: readonly string[],
  unmodelled: readonly string[],
  aliases: Aliases,
): Fields {
  const byKey = new Map(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
  const valueOf = (key: string) => byKey.get(key.toLowerCase())?.replace(/ (sec|min)$/, "") ?? "";
  return Object.fromEntries([
    ...unmodelled.map((key) => [key, UNUSED.test(valueOf(key)) ? "" : WITHHELD]),
    ...modelled.map((
      key,
    ) => [key, key.includes("TRES") ? aliases.resources(valueOf(key)) : valueOf(key)]),
  ]);
}

function nodeLine(node: Fields, aliases: Aliases): Fields {
  const { CPUTot = "", Sockets = "", CoresPerSocket = "", ThreadsPerCore = "" } = node;
  const { RealMemory = "", MemSpecLimit = "", CoreSpecCount = "", Weight = "" } = node;
  return {
    NodeName: aliases.shared("node", node.NodeName),
    ...{ CPUs: CPUTot, Sockets, CoresPerSocket, ThreadsPerCore, CoreSpecCount },
    CpuSpecList: node.CPUSpecList ?? "",
    // Slurm says 1 of a node whose memory was never stated.
    ...{ RealMemory: RealMemory === "1" ? "" : RealMemory, MemSpecLimit, Weight },
    Gres: aliases.resources(node.Gres?.replace(/\([^)]*\)/g, "")),
    Features: aliases.shared("feature", node.AvailableFeatures),
    State: node.State?.startsWith("FUTURE") ? "FUTURE" : "",
  };
}

function withValues(line: Fields): Fields {
  return Object.fromEntries(Object.entries(line).filter(([, value]) => !NO_VALUE.test(value)));
}

function textOf(lines: readonly Fields[]): string {
  return lines.map((line) =>
    Object.entries(line).map(([key, value]) => `${key}=${/\s/.test(value) ? `"${value}"` : value}`)
      .join(" ")
  ).map((line) => `${line}\n`).join("");
}
