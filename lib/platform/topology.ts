/** Reads the tree of switches in Slurm's `topology.conf`. */

import { expandHostList, InputError, type Place, suggestion } from "../base/mod.ts";
import { readInputText } from "../base/io/mod.ts";

/** A leaf has nodes, and any other switch has switches. Either may hang under several. */
export interface Switch {
  readonly name: string;
  readonly nodes: readonly string[];
  readonly switches: readonly string[];
  readonly place: Place;
}

/** `LinkSpeed` has no unit, and Slurm itself makes no use of it. */
const KEYS = ["switchname", "nodes", "switches", "linkspeed"];

/** The switches in the order of the file. Each one that is named is defined, and none is below itself. */
export function readTopology(path: string): Switch[] {
  const byName = new Map<string, Switch>();
  let record = "", line = 1;
  const lines = readInputText(path, "topology").split(/\r\n?|\n/);
  for (const [index, text] of [...lines, ""].entries()) {
    if (record === "") line = index + 1;
    record += text.replace(/#.*/s, "").trimEnd();
    if (record.endsWith("\\")) record = record.slice(0, -1);
    else if (record !== "") {
      const read = readSwitch(record, { file: path, line }), earlier = byName.get(read.name);
      if (earlier !== undefined) {
        const cause = `Switch "${read.name}" is defined at line ${earlier.place.line} too`;
        throw new InputError(`${cause}: give each its own name`, read.place);
      }
      byName.set(read.name, read);
      record = "";
    }
  }
  checkTree(byName);
  return [...byName.values()];
}

function readSwitch(record: string, place: Place): Switch {
  const values = new Map<string, string>();
  for (const word of record.replace(/\s*=\s*/g, "=").match(/(?:[^\s"]|"[^"]*")+/g) ?? []) {
    const [, key = word, value] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (value === undefined || !KEYS.includes(key.toLowerCase())) {
      throw new InputError(
        `Cannot read "${key.slice(0, 40)}": only a tree of switches is modelled, ` +
          "whose lines have SwitchName=NAME and either Nodes=LIST or Switches=LIST",
        place,
      );
    }
    values.set(key.toLowerCase(), value.replaceAll('"', ""));
  }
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
