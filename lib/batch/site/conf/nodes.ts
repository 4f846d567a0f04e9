/** The nodes that `slurm.conf` declares. */

import { expandHostList, InputError, type Place, suggestion } from "../../../base/mod.ts";
import type { SiteNode } from "../model.ts";
import { type Settings, valueOf } from "../settings.ts";
import { COUNT, type Form, itemsOf, MEMORY, readGpus } from "../values.ts";
import type { Sections } from "./sections.ts";

export const MOST_NODES = 1e6;
const POSITIVE: Form<number> = {
  advice: "a whole number above 0",
  read: (text) => /^0*[1-9]\d{0,5}$/.test(text) ? Number(text) : undefined,
};

export class NodeTable {
  readonly nodes: SiteNode[] = [];
  /** Those that the configuration itself calls down or drained. */
  readonly down: number[] = [];
  /** By the name of a node or of a `NodeSet`. A `FUTURE` node has a name, and is no node yet. */
  readonly #indicesByName = new Map<string, readonly number[]>();

  /** `countsByName` has the nodes that are gone, or that stand for copies of themselves too. */
  constructor(
    { file, nodes, nodeSets, downNodes }: Sections,
    countsByName?: ReadonlyMap<string, number>,
  ) {
    for (const { name: list, settings, place } of nodes) {
      const kind = readKind(settings), state = settings.text("State")?.toUpperCase() ?? "";
      for (const name of expandHostList(list, place)) {
        const length = state === "FUTURE" ? 0 : countsByName?.get(name) ?? 1;
        const indices = Array.from(
          { length },
          (_, copy) => this.nodes.push({ name: copy ? `${name}+${copy}` : name, ...kind }) - 1,
        );
        this.#define(name, indices, place);
        if (/^(DOWN|DRAIN|FAIL)/.test(state)) this.down.push(...indices);
      }
      if (this.nodes.length > MOST_NODES) {
        throw new InputError(`Cannot model more than ${MOST_NODES} nodes: check the ranges`, place);
      }
    }
    if (this.nodes.length === 0) {
      throw new InputError("This declares no node: add the NodeName lines", { file });
    }
    this.#indicesByName.set("ALL", [...this.nodes.keys()]);
    for (const { name, settings, place } of nodeSets) {
      const feature = settings.text("Feature") ?? "";
      const featured = this.nodes.flatMap((node, at) => node.features.includes(feature) ? at : []);
      this.#define(
        name,
        [...featured, ...this.require(settings.text("Nodes") ?? "", place)],
        place,
      );
    }
    for (const { name, place } of downNodes) this.down.push(...this.require(name, place));
  }

  /** The indices, rising, of the nodes in a list. One that the site does not have is left out. */
  find(list: string, place: Place): number[] {
    return this.findNamed(expandHostList(list, place));
  }

  /** As `find`, for a list that may name only the site's nodes. */
  require(list: string, place: Place): number[] {
    const names = expandHostList(list.replace(/^all$/i, "ALL"), place);
    const unknown = names.find((name) => !this.#indicesByName.has(name));
    if (unknown === undefined) return this.findNamed(names);
    const fix = suggestion(unknown, [...this.#indicesByName.keys()]) || ": add its NodeName line";
    throw new InputError(`No node is named "${unknown}"${fix}`, place);
  }

  findNamed(names: readonly string[]): number[] {
    const indices = new Set(names.flatMap((name) => this.#indicesByName.get(name) ?? []));
    return [...indices].sort((one, other) => one - other);
  }

  #define(name: string, indices: readonly number[], place: Place): void {
    if (this.#indicesByName.has(name)) {
      throw new InputError(`"${name}" is declared twice: remove one of its lines`, place);
    }
    this.#indicesByName.set(name, indices);
  }
}

function readKind(settings: Settings): Omit<SiteNode, "name"> {
  const gpus = readGpus(settings.text("Gres") ?? "");
  return {
    ...readProcessors(settings),
    memory: (settings.read(MEMORY, "RealMemory") ?? Infinity) -
      (settings.read(MEMORY, "MemSpecLimit") ?? 0),
    gpus: gpus.reduce((sum, { count }) => sum + count, 0),
    gpuTypes: [...new Set(gpus.map(({ type }) => type).filter((type) => type !== ""))],
    features: itemsOf(settings.text("Features", "Feature")),
    weight: settings.read(COUNT, "Weight") ?? 1,
  };
}

function readProcessors(
  settings: Settings,
): Pick<SiteNode, "cores" | "sockets" | "threadsPerCore"> {
  const count = (...keys: string[]) => settings.read(POSITIVE, ...keys);
  const stated = count("CPUs", "Procs"), boards = count("Boards") ?? 1;
  const coresPerSocket = count("CoresPerSocket") ?? 1, threads = count("ThreadsPerCore") ?? 1;
  const written = settings.find("Sockets", "SocketsPerBoard");
  const sockets = written
    ? valueOf(written, POSITIVE) * (/board/i.test(written.key) ? boards : 1)
    : Math.max(1, Math.floor((stated ?? boards) / coresPerSocket / threads));
  // Slurm takes `CPUs` for sockets, cores or threads, and overrules one that counts none of them.
  const cores = stated === sockets ? sockets : sockets * coresPerSocket;
  const threadsPerCore = stated === cores ? 1 : threads;
  const keptForSystem = (settings.read(COUNT, "CoreSpecCount") ?? 0) * threadsPerCore ||
    itemsOf(settings.text("CpuSpecList")).reduce((sum, range) => {
      const [first = 0, last = first] = range.split("-").map(Number);
      return sum + (last - first + 1 || 0);
    }, 0);
  return { cores: Math.max(0, cores * threadsPerCore - keptForSystem), sockets, threadsPerCore };
}
