/** The cables of a site, from the switches that Slurm knows. */

import { InputError, type Warn } from "../base/mod.ts";
import { readTopology, type Switch } from "../platform/mod.ts";

export interface Fabric {
  /** Each node, with its switch. One that Slurm lists under several keeps the first. */
  readonly leafOf: ReadonlyMap<string, string>;
  readonly switches: readonly string[];
  /** `width` is in links of a node. */
  readonly uplinks: readonly { lower: string; upper: string; width: number }[];
  readonly oversubscription: number;
  /** All that were read. */
  readonly files: readonly string[];
}

/** Sites give a switch and a node the same name, which a platform cannot. */
const routerOf = (name: string) => `switch:${name}`;

export function readFabric(path: string, oversubscription: number, warn: Warn): Fabric {
  const files: string[] = [];
  const switches = readTopology(path, files), byName = new Map(switches.map((it) => [it.name, it]));
  if (switches.length === 0) {
    throw new InputError("There is no switch: give --hosts in place of --topology", { file: path });
  }
  const leafOf = new Map<string, string>(), below = new Map<Switch, ReadonlySet<string>>();
  for (const { name, nodes } of switches) {
    for (const node of nodes) if (!leafOf.has(node)) leafOf.set(node, routerOf(name));
  }
  const nodesBelow = (parent: Switch): ReadonlySet<string> => {
    if (!below.has(parent)) {
      const lower = parent.switches.flatMap((name) => [...nodesBelow(byName.get(name)!)]);
      below.set(parent, new Set([...parent.nodes, ...lower]));
    }
    return below.get(parent)!;
  };
  if (switches.every((it) => nodesBelow(it).size < leafOf.size)) {
    warn(
      "No switch reaches every node, so a replay needs a --hostfile that stays below one switch",
      { file: path },
    );
  }
  const uplinks = switches.flatMap((parent) =>
    Array.from(new Set(parent.switches), (name) => ({
      lower: routerOf(name),
      upper: routerOf(parent.name),
      // A message that is alone gets its link's rate, however thin the tree is.
      width: Math.max(1, nodesBelow(byName.get(name)!).size / oversubscription),
    }))
  );
  return {
    leafOf,
    switches: switches.map(({ name }) => routerOf(name)),
    uplinks,
    oversubscription,
    files,
  };
}
