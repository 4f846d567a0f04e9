/** The site of a run that has hosts and no `slurm.conf`: Slurm's defaults, on those hosts. */

import type { Warn } from "../../base/mod.ts";
import type { Resources } from "../messages.ts";
import { assembleSite, type Parts } from "./assemble.ts";
import { configurationOf, confSourceOf } from "./conf/read.ts";
import type { Site } from "./model.ts";
import type { SiteOptions } from "./options.ts";
import { Overrides } from "./overrides.ts";
import { itemsOf } from "./values.ts";

/** Each partition that a job names has all the hosts. */
export function plainSite(
  resources: Resources,
  { workloads, calendar }: Pick<Parts, "workloads" | "calendar">,
  options: SiteOptions,
  warn: Warn,
): Site {
  const lists = new Set<string | undefined>();
  for (const { jobs } of workloads) for (const job of jobs) lists.add(job.submission?.partition);
  const names = new Set([...lists].flatMap(itemsOf));
  if (names.size === 0) names.add("main");
  const source = confSourceOf("the hosts", [
    { NodeName: `node[0-${resources.computeCount - 1}]` },
    ...[...names].map((name) => ({ PartitionName: name, Nodes: "ALL" })),
  ]);
  const overrides = new Overrides(options.set ?? []), written = configurationOf(source, overrides);
  const nodes = written.nodes
    .map((node, id) => ({ ...node, ...resources.capacityOf(id), name: resources.nameOf(id) }));
  const configuration = { ...written, nodes };
  const parts = { source: source.file, configuration, overrides, workloads, calendar };
  return assembleSite(parts, options, warn);
}
