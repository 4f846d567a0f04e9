/** Sorts the lines of `slurm.conf` by what they describe. */

import { InputError, type Place } from "../../../base/mod.ts";
import { type Setting, Settings } from "../settings.ts";
import { itemsOf } from "../values.ts";

/** A line that describes nodes or a partition, with the `DEFAULT` lines above it. */
export interface Entity {
  readonly name: string;
  readonly settings: Settings;
  readonly place: Place;
}

export interface Sections {
  readonly file: string;
  readonly cluster: Settings;
  readonly nodes: readonly Entity[];
  readonly nodeSets: readonly Entity[];
  readonly downNodes: readonly Entity[];
  readonly partitions: readonly Entity[];
}

export function sectionsOf(lines: readonly (readonly Setting[])[], file: string): Sections {
  const cluster = new Settings(), kinds = ["nodename", "nodeset", "downnodes", "partitionname"];
  const entities = kinds.map((): Entity[] => []), defaults = kinds.map((): Setting[] => []);
  for (const line of lines) {
    const [{ key, text: name, place }, ...rest] = line as [Setting, ...Setting[]];
    const kind = kinds.indexOf(key.toLowerCase());
    if (kind < 0) line.forEach((setting) => cluster.add(setting));
    else if (name === "") throw new InputError(`${key} has no value: give it a name`, place);
    else if (name.toUpperCase() === "DEFAULT") defaults[kind]!.push(...rest);
    else {entities[kind]!.push({
        name,
        place,
        settings: new Settings([...defaults[kind]!, ...rest]),
      });}
  }
  const [nodes = [], nodeSets = [], downNodes = [], partitions = []] = entities;
  return { file, cluster, nodes, nodeSets, downNodes, partitions };
}

/** The options of a list such as `SchedulerParameters`. One with no value reads as `YES`. */
export function optionsOf(list: Setting | undefined): Settings {
  // Slurm searches the list for the names that it knows, so it overlooks a stray mark.
  return new Settings(
    itemsOf(list?.text).map((item) => {
      const [key = "", text = "YES"] = item.replace(/^\W+/, "").split("=");
      return { key, text, place: list!.place };
    }),
  );
}
