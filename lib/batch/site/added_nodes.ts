/** The nodes that `--add-nodes` gives to partitions, or takes from them. */

import { InputError, suggestion } from "../../base/mod.ts";
import { MOST_NODES } from "./conf/nodes.ts";
import type { Partition, SiteNode } from "./model.ts";

const PLACE = { file: "--add-nodes" };
const CHANGE = /^\s*([^=\s]+)\s*=\s*([+-]?\d+|[+-]?\d+(?:\.\d+)?(?=\s*%))\s*(%?)\s*$/;

/**
 * How many nodes each one becomes, by name. Those that are copied or removed are spread evenly over
 * their partition, which thus keeps its mix of hardware.
 */
export function nodeCounts(
  changes: readonly string[],
  nodes: readonly SiteNode[],
  partitions: readonly Partition[],
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const change of changes) {
    const [, name, amount, isShare] = CHANGE.exec(change) ?? [];
    if (name === undefined) {
      throw new InputError(`Cannot read "${change}": write PARTITION=+4, =-4 or =+20%`, PLACE);
    }
    const members = membersOf(name, nodes, partitions), { length } = members;
    const wanted = Math.abs(isShare ? Number(amount) * length / 100 : Number(amount));
    const sign = Math.sign(Number(amount)), moved = wanted && Math.max(1, Math.round(wanted));
    if (length + sign * moved < 1 || length === 0 || moved > MOST_NODES) {
      throw new InputError(
        `Cannot apply "${change}" to ${length} nodes: keep from 1 to ${MOST_NODES} of them`,
        PLACE,
      );
    }
    members.forEach(({ name }, at) => {
      const own = Math.floor((at + 1) * moved / length) - Math.floor(at * moved / length);
      counts.set(name, Math.max(0, (counts.get(name) ?? 1) + sign * own));
    });
  }
  return counts;
}

/** Where no partition has the name, it may be a feature, `gpu` or `all`. */
function membersOf(
  name: string,
  nodes: readonly SiteNode[],
  partitions: readonly Partition[],
): SiteNode[] {
  const partition = partitions.find((it) => it.name === name);
  if (partition !== undefined) return partition.nodes.map((index) => nodes[index]!);
  const used = new Set(partitions.flatMap((it) => it.nodes));
  const members = nodes.filter(({ features, gpus }, index) =>
    used.has(index) && (name === "all" || features.includes(name) || (name === "gpu" && gpus > 0))
  );
  if (members.length > 0) return members;
  const names = partitions.map((it) => it.name);
  const fix = suggestion(name, names) || `: choose among all, ${names.join(", ")}`;
  throw new InputError(`The site has no partition "${name}"${fix}`, PLACE);
}
