/** A site's machine in words. */

import { inertText, plural } from "../../base/mod.ts";
import type { Configuration } from "./conf/read.ts";
import type { Site, SiteNode } from "./model.ts";

/** Labels and their texts. */
export function describeMachine(
  { nodes, partitions }: Pick<Site, "nodes" | "partitions">,
): string[][] {
  return [
    ["machine", describeNodes(nodes)],
    ...partitions.map(({ name, nodes: own, isUp }) => [
      "  partition",
      `${inertText(name)}: ${describeNodes(own.map((at) => nodes[at]!))}${isUp ? "" : ", down"}`,
    ]),
  ];
}

/** On one line, those that can change the schedule. */
export function listOmissions({ omissions }: Configuration): string {
  return inertText(
    omissions.filter(({ matters }) => matters).map(({ subject }) => subject).join(", "),
  );
}

function describeNodes(nodes: readonly SiteNode[]): string {
  const cpus = nodes.reduce((sum, { cores }) => sum + cores, 0);
  const gpus = nodes.reduce((sum, node) => sum + node.gpus, 0);
  const parts = [plural(nodes.length, "node"), plural(cpus, "CPU")];
  return [...parts, ...gpus > 0 ? [plural(gpus, "GPU")] : []].join(", ");
}
