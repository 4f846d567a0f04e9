/** Reads the tree of switches in Slurm's `topology.conf`. */

import { expandHostList, formatPlace, InputError, type Place, suggestion } from "../base/mod.ts";
import { readConfLines, type SlurmSetting } from "./slurm_lines.ts";

/** A leaf has nodes, and any other switch has switches. Either may hang under several. */
export interface Switch {
  readonly name: string;
  readonly nodes: readonly string[];
  readonly switches: readonly string[];
  readonly place: Place;
}

/** `LinkSpeed` has no unit, and Slurm itself makes no use of it. */
const KEYS = ["switchname", "nodes", "switches", "linkspeed"];

/**
 * The switches in the order of the file. Each one that is named is defined, and none is below
 * itself. `files` collects those that are read.
 */
export function readTopology(path: string, files: string[]): Switch[] {
  const byName = new Map<string, Switch>();
  for (const settings of readConfLines(path, files)) {
    const read = readSwitch(settings), earlier = byName.get(read.name);
    if (earlier !== undefined) {
      const cause = `Switch "${read.name}" is defined at ${formatPlace(earlier.place)} too`;
      throw new InputError(`${cause}: give each its own name`, read.place);
    }
    byName.set(read.name, read);
  }
  checkTree(byName);
  return [...byName.values()];
}

function readSwitch(settings: readonly SlurmSetting[]): Switch {
  const { place } = settings[0]!;
  const stranger = settings.find(({ key }) => !KEYS.includes(key.toLowerCase()));
  if (stranger !== undefined) {
    throw new InputError(
      `Cannot read "${stranger.key}": only a tree of switches is modelled, ` +
        "whose lines have SwitchName=NAME and either Nodes=LIST or Switches=LIST",
      place,
    );
  }
  const values = new Map(settings.map(({ key, text }) => [key.toLowerCase(), text]));
  const name = values.get("switchname");
  const nodes = expandHostList(values.get("nodes") ?? "", place);
  const switches = expandHostList(values.get("switches") ?? "", place);
  if (!name || (nodes.length > 0) === (switches.length > 0)) {
    throw new InputError("A switch needs SwitchName, and either Nodes or Switches", place);
  }
  return { name, nodes, switches, place };
}

function checkTree(byName: ReadonlyMap<string, Switch>): void {
  const checked = new Set<Switch>(), above = new Set<Switch>();
  const check = (parent: Switch) => {
    if (checked.has(parent)) return;
    above.add(parent);
    for (const name of parent.switches) {
      const child = byName.get(name);
      if (child === undefined) {
        const fix = suggestion(name, [...byName.keys()]) || ": add a line for it";
        throw new InputError(`No switch is named "${name}"${fix}`, parent.place);
      }
      if (above.has(child)) {
        throw new InputError(`Switch "${name}" is below itself: break the loop`, parent.place);
      }
      check(child);
    }
    above.delete(parent);
    checked.add(parent);
  };
  byName.forEach(check);
}
