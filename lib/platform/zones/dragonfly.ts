/**
 * Groups of chassis of routers of hosts. Green cables join the routers of a chassis, black ones the
 * like-numbered routers of a group, and blue ones the groups.
 */

import type { Cables } from "../links.ts";
import type { Route } from "../route.ts";
import { Cluster, type ClusterPlan } from "./cluster.ts";

interface DragonflyShape {
  readonly groups: number;
  readonly chassisPerGroup: number;
  readonly routersPerChassis: number;
  readonly hostsPerRouter: number;
  /** How many times the cluster's bandwidth each colour has. */
  readonly blueWidth: number;
  readonly blackWidth: number;
  readonly greenWidth: number;
}

export class Dragonfly extends Cluster {
  readonly cableCount: number;
  readonly #shape: DragonflyShape;
  readonly #local: Cables;
  readonly #green: Cables;
  readonly #black: Cables;
  readonly #blue: Cables;

  /** Cables carry a serial number in their names, from `firstSerial` on. */
  constructor(plan: ClusterPlan, shape: DragonflyShape, firstSerial: number) {
    const { groups, chassisPerGroup: chassis, routersPerChassis: routers, hostsPerRouter } = shape;
    super(plan, groups * chassis * routers);
    this.#shape = shape;
    let serial = firstSerial;
    const add = (count: number, width: number, nameOf: (cable: number) => string) => {
      const first = serial;
      serial += count;
      const kind = { ...plan.cable, bytesPerSecond: plan.cable.bytesPerSecond * width };
      return plan.links.add(count, kind, (cable) => `${nameOf(cable)}_${first + cable}`);
    };
    this.#local = add(this.hostCount, 1, (host) => {
      const router = Math.floor(host / hostsPerRouter);
      return `local_link_from_router_${router}_to_node_${host % hostsPerRouter}`;
    });
    this.#green = add(groups * chassis * pairCount(routers), shape.greenWidth, (cable) => {
      const [mesh, low, high] = pairAt(cable, routers);
      return `green_link_in_chassis_${mesh % chassis}_between_routers_${low}_and_${high}`;
    });
    this.#black = add(groups * pairCount(chassis) * routers, shape.blackWidth, (cable) => {
      const [group, low, high] = pairAt(Math.floor(cable / routers), chassis);
      return `black_link_in_group_${group}_between_chassis_${low}_and_${high}_blade_${
        cable % routers
      }`;
    });
    this.#blue = add(pairCount(groups), shape.blueWidth, (cable) => {
      const [, low, high] = pairAt(cable, groups);
      const ends = `${low * chassis * routers + high}_and_${high * chassis * routers + low}`;
      return `blue_link_between_group_${low}_and_${high}_routers_${ends}`;
    });
    this.cableCount = serial - firstSerial;
  }

  protected appendPath(from: number, to: number, route: Route): void {
    const { groups, chassisPerGroup, routersPerChassis, hostsPerRouter } = this.#shape;
    const first = from / hostsPerRouter | 0, last = to / hostsPerRouter | 0;
    const routersPerGroup = chassisPerGroup * routersPerChassis;
    const targetGroup = last / routersPerGroup | 0;
    const targetChassis = (last / routersPerChassis | 0) % chassisPerGroup;
    const targetRouter = last % routersPerChassis;
    const group = first / routersPerGroup | 0;
    let chassis = (first / routersPerChassis | 0) % chassisPerGroup;
    let router = first % routersPerChassis;

    this.addLimiter(from, route);
    route.add(this.#local.up(from), this.#local.latencySeconds);
    if (group !== targetGroup) {
      if (router !== targetGroup) this.#addGreen(group, chassis, router, targetGroup, route);
      if (chassis !== 0) this.#addBlack(group, chassis, targetGroup, 0, route);
      addHop(this.#blue, pairIndex(group, targetGroup, groups), group < targetGroup, route);
      this.#addRouterLimiter(group, 0, targetGroup, route);
      chassis = 0;
      router = group;
    }
    if (router !== targetRouter) {
      this.#addGreen(targetGroup, chassis, router, targetRouter, route);
      // SimGrid goes on from chassis 0, wherever that hop was. Its times depend on it.
      chassis = 0;
    }
    if (chassis !== targetChassis) {
      this.#addBlack(targetGroup, chassis, targetRouter, targetChassis, route);
    }
    this.addLimiter(this.hostCount + last, route);
    route.add(this.#local.down(to), this.#local.latencySeconds);
    this.addLimiter(to, route);
  }

  #addGreen(group: number, chassis: number, router: number, toRouter: number, route: Route): void {
    const { chassisPerGroup, routersPerChassis } = this.#shape;
    const cable = (group * chassisPerGroup + chassis) * pairCount(routersPerChassis) +
      pairIndex(router, toRouter, routersPerChassis);
    this.#addRouterLimiter(group, chassis, router, route);
    addHop(this.#green, cable, router < toRouter, route);
  }

  #addBlack(group: number, chassis: number, router: number, toChassis: number, route: Route): void {
    const { chassisPerGroup, routersPerChassis } = this.#shape;
    const pair = group * pairCount(chassisPerGroup) +
      pairIndex(chassis, toChassis, chassisPerGroup);
    this.#addRouterLimiter(group, chassis, router, route);
    addHop(this.#black, pair * routersPerChassis + router, chassis < toChassis, route);
  }

  #addRouterLimiter(group: number, chassis: number, router: number, route: Route): void {
    const { chassisPerGroup, routersPerChassis } = this.#shape;
    const index = (group * chassisPerGroup + chassis) * routersPerChassis + router;
    this.addLimiter(this.hostCount + index, route);
  }
}

function addHop(cables: Cables, cable: number, goesUp: boolean, route: Route): void {
  route.add(goesUp ? cables.up(cable) : cables.down(cable), cables.latencySeconds);
}

function pairCount(size: number): number {
  return size * (size - 1) / 2;
}

/** Numbers the pairs of a full mesh: 0-1, 0-2, ..., 1-2, ... */
function pairIndex(one: number, other: number, size: number): number {
  const low = Math.min(one, other), high = Math.max(one, other);
  return pairCount(size) - pairCount(size - low) + high - low - 1;
}

/** Undoes `pairIndex`, over several meshes numbered one after the other. */
function pairAt(index: number, size: number): [mesh: number, low: number, high: number] {
  let low = 0, rest = index % pairCount(size);
  while (rest >= size - 1 - low) rest -= size - 1 - low++;
  return [Math.floor(index / pairCount(size)), low, low + 1 + rest];
}
