/** Turns a `<cluster>` into a zone and its hosts. */

import { BANDWIDTH, InputError, TIME } from "../../base/mod.ts";
import type { XmlElement } from "../../base/formats/mod.ts";
import type { CableKind, Sharing } from "../links.ts";
import type { Radical } from "../radical.ts";
import { type Cluster, type ClusterPlan, product } from "../zones/cluster.ts";
import { Dragonfly } from "../zones/dragonfly.ts";
import { FatTree } from "../zones/fat_tree.ts";
import { FlatCluster } from "../zones/flat_cluster.ts";
import { Torus } from "../zones/torus.ts";
import type { Zone } from "../zones/zone.ts";
import {
  badValue,
  cableKindOf,
  choiceOf,
  hostKindOf,
  hostNamesOf,
  type Properties,
  quantityOf,
  sharingOf,
  textOf,
} from "./attributes.ts";
import type { Declarations } from "./declarations.ts";

/** A topology whose parameters have been read. */
interface Layout {
  readonly hostCount: number;
  build(plan: ClusterPlan): Cluster;
}

export function readCluster(
  element: XmlElement,
  parent: Zone,
  zoneProperties: Properties,
  declarations: Declarations,
): void {
  const names = hostNamesOf(element);
  const topology = choiceOf(element, "topology", ["FLAT", "TORUS", "FAT_TREE", "DRAGONFLY"]);
  const layout = topology === "FLAT"
    ? flatLayout(element, names.radical.count)
    : SWITCHED_LAYOUTS[topology](element, declarations);
  const ignored = (topology === "FLAT" ? ["topo_parameters"] : ["bb_bw", "bb_lat", "router_id"])
    .find((attribute) => textOf(element, attribute) !== "");
  if (ignored) {
    declarations.warn(
      `${ignored} has no effect on a ${topology} cluster`,
      element.placeOf(ignored),
    );
  }
  const radical = fitRadical(element, names.radical, layout.hostCount, declarations);
  const zone = layout.build({
    name: textOf(element, "id"),
    parent,
    place: element.place,
    links: declarations.links,
    radical,
    cable: cableKindOf(element, cableSharingOf(element, declarations), "bw", "lat"),
    limiter: optionalCableKind(element, "SHARED", "limiter_link"),
    loopback: loopbackOf(element, declarations),
  });
  declarations.addZone(zone);
  if (topology === "FLAT") {
    const router = textOf(element, "router_id") ||
      `${names.prefix}${zone.name}_router${names.suffix}`;
    declarations.addRouter(router, { zone, index: radical.count }, element.place);
  }
  declarations.hosts.add({ ...names, radical }, hostKindOf(element, zoneProperties), {
    zone,
    index: 0,
  });
  declarations.profiles.readOfHosts(
    element,
    declarations.hosts.count - radical.count,
    radical.count,
  );
}

function fitRadical(
  element: XmlElement,
  radical: Radical,
  hostCount: number,
  { warn }: Declarations,
): Radical {
  if (radical.count === hostCount) return radical;
  const mismatch =
    `The radical names ${radical.count} hosts, but topo_parameters makes ${hostCount}`;
  const place = element.placeOf("radical");
  if (radical.count < hostCount) {
    throw new InputError(
      `${mismatch}: write radical="0-${hostCount - 1}" or change the topology`,
      place,
    );
  }
  warn(`${mismatch}: only the first ${hostCount} exist`, place);
  return radical.cut(hostCount);
}

function cableSharingOf(element: XmlElement, { warn }: Declarations): Sharing {
  const sharing = sharingOf(element, "SPLITDUPLEX");
  if (sharing !== "FATPIPE") return sharing;
  warn(
    "A cluster's links are SHARED when it asks for FATPIPE, as in SimGrid: declare fat pipes with <link>",
    element.placeOf("sharing_policy"),
  );
  return "SHARED";
}

/** Absent unless its bandwidth is given, and above 0. */
function optionalCableKind(
  element: XmlElement,
  sharing: Sharing,
  bandwidth: string,
  latency?: string,
): CableKind | undefined {
  if (quantityOf(element, bandwidth, BANDWIDTH) === 0) return;
  return cableKindOf(element, sharing, bandwidth, latency);
}

function loopbackOf(element: XmlElement, { warn }: Declarations): CableKind | undefined {
  const loopback = optionalCableKind(element, "FATPIPE", "loopback_bw", "loopback_lat");
  if (!loopback && quantityOf(element, "loopback_lat", TIME) > 0) {
    warn("loopback_lat has no effect without loopback_bw", element.placeOf("loopback_lat"));
  }
  return loopback;
}

function flatLayout(element: XmlElement, hostCount: number): Layout {
  const sharing = choiceOf(element, "bb_sharing_policy", ["SHARED", "FATPIPE"]);
  const backbone = optionalCableKind(element, sharing, "bb_bw", "bb_lat");
  if (!backbone && quantityOf(element, "bb_lat", TIME) > 0) {
    throw badValue(element, "bb_lat", "the backbone has no bandwidth, add bb_bw or remove bb_lat");
  }
  return { hostCount, build: (plan) => new FlatCluster(plan, backbone) };
}

const SWITCHED_LAYOUTS = {
  TORUS(element: XmlElement): Layout {
    const form = 'the size of each dimension, like "4,4,2"';
    const [sizes] = parametersOf(element, form, (lists) => lists.length === 1);
    return { hostCount: product(sizes!), build: (plan) => new Torus(plan, sizes!) };
  },

  FAT_TREE(element: XmlElement, { cableSerials }: Declarations): Layout {
    const form =
      'the number of levels, then children, parents and cables per level, like "2;4,4;1,2;1,2"';
    const [, children, parents, parallelCables] = parametersOf(
      element,
      form,
      (lists) =>
        lists.length === 4 &&
        lists.every((list, position) => list.length === (position === 0 ? 1 : lists[0]![0])),
    );
    const shape = { children: children!, parents: parents!, parallelCables: parallelCables! };
    return {
      hostCount: product(shape.children),
      build(plan) {
        const tree = new FatTree(plan, shape, cableSerials.fatTree);
        cableSerials.fatTree += tree.cableCount;
        return tree;
      },
    };
  },

  DRAGONFLY(element: XmlElement, { cableSerials }: Declarations): Layout {
    const form = '"groups,links;chassis,links;routers,links;hosts", like "2,2;2,1;2,1;4"';
    const numbers = parametersOf(
      element,
      form,
      (lists) => lists.map((list) => list.length).join() === "2,2,2,1",
    ).flat() as [number, number, number, number, number, number, number];
    const [
      groups,
      blueWidth,
      chassisPerGroup,
      blackWidth,
      routersPerChassis,
      greenWidth,
      hostsPerRouter,
    ] = numbers;
    if (groups > routersPerChassis) {
      const cause = `router N of a chassis leads to group N, so give it ${groups} routers or more`;
      throw badValue(element, "topo_parameters", cause);
    }
    const sizes = { groups, chassisPerGroup, routersPerChassis, hostsPerRouter };
    const shape = { ...sizes, blueWidth, blackWidth, greenWidth };
    return {
      hostCount: product(Object.values(sizes)),
      build(plan) {
        const dragonfly = new Dragonfly(plan, shape, cableSerials.dragonfly);
        cableSerials.dragonfly += dragonfly.cableCount;
        return dragonfly;
      },
    };
  },
};

/** Lists of positive whole numbers, with `;` between lists and `,` inside them. */
function parametersOf(
  element: XmlElement,
  form: string,
  hasShape: (lists: number[][]) => boolean,
): number[][] {
  const lists = textOf(element, "topo_parameters").split(";").map((list) =>
    list.split(",").map(Number)
  );
  const isCount = (value: number) => Number.isInteger(value) && value > 0 && value < 2 ** 31;
  if (hasShape(lists) && lists.flat().every(isCount)) return lists;
  throw badValue(element, "topo_parameters", `give positive whole numbers: ${form}`);
}
