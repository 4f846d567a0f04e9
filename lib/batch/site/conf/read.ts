/** Reads `slurm.conf`, with the `topology.conf` beside it. */

import { dirname, join } from "@std/path";
import { statusOf } from "../../../base/io/mod.ts";
import { readConfLines, readTopology } from "../../../platform/mod.ts";
import { nodeCounts } from "../added_nodes.ts";
import type { Site, Switch } from "../model.ts";
import type { Overrides } from "../overrides.ts";
import type { Setting } from "../settings.ts";
import { NodeTable } from "./nodes.ts";
import { readParameters } from "./parameters.ts";
import { readPartitions } from "./partitions.ts";
import { optionsOf, type Sections, sectionsOf } from "./sections.ts";
import { findOmissions, type Omission } from "./unmodelled.ts";

/** The text of a configuration, cut into settings. */
export interface ConfSource {
  readonly file: string;
  readonly lines: readonly (readonly Setting[])[];
  /** All that were read. */
  readonly files: readonly string[];
}

export interface Configuration
  extends Pick<Site, "nodes" | "partitions" | "switches" | "parameters"> {
  readonly clusterName: string | undefined;
  readonly nodeTable: NodeTable;
  readonly omissions: readonly Omission[];
  readonly files: readonly string[];
  /** Each remembers the keys that the model asked it for. */
  readonly sections: Sections;
}

export function readConfSource(file: string): ConfSource {
  const files: string[] = [];
  return { file, lines: readConfLines(file, files), files };
}

/** A configuration that is written by the program. Each line's first key says what it describes. */
export function confSourceOf(
  file: string,
  lines: readonly Readonly<Record<string, string | number>>[],
): ConfSource {
  const settingsOf = (line: typeof lines[number]) =>
    Object.entries(line).map(([key, value]) => ({ key, text: `${value}`, place: { file } }));
  return { file, lines: lines.map(settingsOf), files: [] };
}

/** `addedNodes` are the values of `--add-nodes`. */
export function configurationOf(
  source: ConfSource,
  overrides?: Overrides,
  addedNodes: readonly string[] = [],
): Configuration {
  const sections = sectionsOf(source.lines, source.file), { cluster } = sections;
  overrides?.applyTo(cluster, "cluster");
  const options = optionsOf(cluster.find("SchedulerParameters"));
  overrides?.applyTo(options, "scheduler");
  for (const { name, settings } of sections.partitions) {
    overrides?.applyTo(settings, "partition", name);
  }
  const parameters = readParameters(cluster, options), clusterName = cluster.text("ClusterName");
  let nodeTable = new NodeTable(sections), partitions = readPartitions(sections, nodeTable);
  if (addedNodes.length > 0) {
    nodeTable = new NodeTable(sections, nodeCounts(addedNodes, nodeTable.nodes, partitions));
    partitions = readPartitions(sections, nodeTable);
  }
  const plugin = cluster.find("TopologyPlugin"), isTree = /tree$/i.test(plugin?.text ?? "");
  const omissions = findOmissions(sections, options), files = [...source.files];
  const topology = join(dirname(source.file), "topology.conf");
  const hasTree = isTree && statusOf(topology) !== undefined;
  if (isTree && !hasTree) {
    const effect = "there is no topology.conf beside it, so nodes are taken in their order";
    omissions.push({
      subject: "TopologyPlugin=topology/tree",
      effect,
      matters: true,
      place: plugin!.place,
    });
  }
  const switches = hasTree ? readSwitches(topology, nodeTable, files) : [], { nodes } = nodeTable;
  return {
    clusterName,
    nodes,
    nodeTable,
    partitions,
    switches,
    parameters,
    omissions,
    files,
    sections,
  };
}

function readSwitches(file: string, nodeTable: NodeTable, files: string[]): Switch[] {
  const switches = readTopology(file, files);
  const indices = new Map(switches.map((it, at) => [it.name, at]));
  return switches.map(({ name, nodes, switches, place }) => ({
    name,
    nodes: nodeTable.find(nodes.join(), place),
    switches: switches.map((name) => indices.get(name)!),
  }));
}
