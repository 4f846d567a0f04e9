/**
 * Seeded platforms of 2 to about 40 hosts, where every host reaches every other and itself. They
 * keep clear of what SimGrid 3.32 cannot load or gets wrong, so that the two can be compared.
 */

import { product } from "../../lib/platform/zones/cluster.ts";
import { Random } from "../support/random.ts";

/** A zone that has been written. Its gateways are its hosts and routers. */
interface Part {
  readonly name: string;
  readonly xml: string;
  readonly hosts: string[];
  readonly routers: string[];
}

/** Writes the ends of a route, given the positions of two points of a zone. */
type Ends = (from: number, to: number) => string;

/** SimGrid misjudges a fat pipe that limits routes of different latencies. This one never does. */
const AMPLE_FAT_PIPE = "100PBps";

export function randomPlatform(seed: number): { xml: string; hosts: string[] } {
  const writer = new PlatformWriter(new Random(seed));
  const { xml, hosts } = writer.root();
  const header =
    `<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">`;
  return { xml: `${header}\n<platform version="4.1">\n${xml}</platform>\n`, hosts };
}

function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

class PlatformWriter {
  #serial = 0;
  /** SimGrid numbers the hosts of a second fat-tree wrongly. */
  #hasFatTree = false;

  constructor(readonly random: Random) {}

  root(): Part {
    return this.random.chance(0.35) ? this.#nested(40, 2) : this.#leaf(40, true);
  }

  #name(letter: string): string {
    return letter + this.#serial++;
  }

  #bandwidth(): string {
    return `${this.random.magnitude(50, 5000).toFixed(1)}MBps`;
  }

  #latency(): string {
    return `${this.random.magnitude(1, 200).toFixed(2)}us`;
  }

  #processor(): string {
    return `speed="${this.random.pick(["1Gf", "2.5Gf", "750Mf"])}"`;
  }

  #cores(): string {
    return `core="${this.random.pick([1, 1, 2, 4])}"`;
  }

  #leaf(most: number, isRoot: boolean): Part {
    const kind = this.random.integer(0, 9);
    if (kind < 5) return this.#cluster(most);
    if (kind < 8) return this.#graph(Math.min(most, 9), isRoot);
    return kind === 8 ? this.#star(Math.min(most, 12)) : this.#vivaldi(Math.min(most, 8));
  }

  /** A topology of 2 to `most` hosts. */
  #topology(most: number): { kind: string; parameters: string; hosts: number; switches: number } {
    const { random } = this;
    const kind = random.pick([
      "FLAT",
      "TORUS",
      "DRAGONFLY",
      this.#hasFatTree ? "FLAT" : "FAT_TREE",
    ]);
    const numbers = (count: number, low: number, high: number) =>
      range(count).map(() => random.integer(low, high));
    for (;;) {
      let parameters = "", hosts = random.integer(2, most), switches = 0;
      if (kind === "TORUS") {
        const sizes = numbers(random.integer(1, 3), 2, 7);
        [parameters, hosts] = [sizes.join(), product(sizes)];
      } else if (kind === "FAT_TREE") {
        const levels = random.integer(1, 4);
        const children = numbers(levels, 1, 4), parents = numbers(levels, 1, 3);
        parameters = `${levels};${children};${parents};${numbers(levels, 1, 3)}`;
        hosts = product(children);
        for (let level = 1; level <= levels; level++) {
          switches += product([...parents.slice(0, level), ...children.slice(level)]);
        }
        this.#hasFatTree = true;
      } else if (kind === "DRAGONFLY") {
        const groups = random.integer(1, 3);
        const sizes = [groups, random.integer(1, 3), random.integer(groups, 4)];
        const perRouter = random.integer(1, 2);
        parameters = `${
          sizes.map((size) => `${size},${random.integer(1, 3)}`).join(";")
        };${perRouter}`;
        hosts = product(sizes) * perRouter;
      }
      if (hosts >= 2 && hosts <= most) return { kind, parameters, hosts, switches };
    }
  }

  #cluster(most: number): Part {
    const { random } = this;
    const name = this.#name("c");
    const { kind, parameters, hosts: count, switches } = this.#topology(most);
    const first = random.pick([0, 1, 8]),
      cut = random.integer(1, count - 1),
      gap = random.pick([0, 5]);
    const radical = `${first}-${first + cut - 1},${first + cut + gap}-${first + count + gap - 1}`;
    const hosts = range(count).map((index) => `${name}-${first + index + (index < cut ? 0 : gap)}`);
    let xml = `<cluster id="${name}" prefix="${name}-" suffix="" radical="${radical}" ` +
      `${this.#processor()} ${this.#cores()} bw="${this.#bandwidth()}" lat="${this.#latency()}" ` +
      `sharing_policy="${random.pick(["SPLITDUPLEX", "SPLITDUPLEX", "SHARED"])}"`;
    const hasLimiter = random.chance(0.4) && switches <= count;
    if (hasLimiter) xml += ` limiter_link="${this.#bandwidth()}"`;
    if (random.chance(0.4) || kind === "TORUS" && !hasLimiter) {
      xml += ` loopback_bw="${this.#bandwidth()}" loopback_lat="${this.#latency()}"`;
    }
    if (kind !== "FLAT") xml += ` topology="${kind}" topo_parameters="${parameters}"`;
    else if (random.chance(0.6)) {
      xml += random.chance(0.2)
        ? ` bb_bw="${AMPLE_FAT_PIPE}" bb_sharing_policy="FATPIPE"`
        : ` bb_bw="${this.#bandwidth()}"`;
      xml += ` bb_lat="${this.#latency()}"`;
    }
    const routers = kind === "FLAT" ? [`${name}-${name}_router`] : [];
    return { name, xml: `${xml}/>\n`, hosts, routers };
  }

  #link(links: string[], policy: string, bandwidth = this.#bandwidth()): string {
    const id = this.#name("l");
    links.push(
      `<link id="${id}" bandwidth="${bandwidth}" latency="${this.#latency()}" sharing_policy="${policy}"/>\n`,
    );
    return id;
  }

  /** Returns a writer of the inside of routes, which draws on a few shared links. */
  #linkPool(links: string[], size: number): () => string {
    const { random } = this;
    const pool = range(size + 2).map(() => {
      const policy = random.pick(["SHARED", "SHARED", "SPLITDUPLEX", "SPLITDUPLEX", "FATPIPE"]);
      return {
        policy,
        id: this.#link(links, policy, policy === "FATPIPE" ? AMPLE_FAT_PIPE : undefined),
      };
    });
    const narrow = pool.filter(({ policy }) => policy !== "FATPIPE");
    narrow.push({ policy: "SHARED", id: this.#link(links, "SHARED") });
    return () => {
      const others = range(random.pick([0, 0, 0, 1, 2])).map(() => random.pick(pool));
      return [...new Set([random.pick(narrow), ...others])].map(({ id, policy }) => {
        const direction = policy === "SPLITDUPLEX"
          ? ` direction="${random.pick(["UP", "DOWN"])}"`
          : "";
        return `<link_ctn id="${id}"${direction}/>`;
      }).join("");
    };
  }

  /** Joins every pair in a Full zone, and in another a tree with some more edges. */
  #routes(tag: string, routing: string, count: number, ends: Ends, inside: () => string): string {
    const { random } = this;
    const routes: string[] = [];
    const add = (from: number, to: number, symmetrical: string) => {
      const route = `<${tag} ${ends(from, to)} symmetrical="${symmetrical}">${inside()}</${tag}>\n`;
      routes.splice(random.integer(0, routes.length), 0, route);
    };
    for (let point = 1; point < count; point++) {
      const anchor = random.integer(0, point - 1);
      for (const other of range(point)) {
        if (routing !== "Full" && other !== anchor && random.chance(0.75)) continue;
        const isSymmetrical = random.chance(0.8);
        add(point, other, isSymmetrical ? "YES" : "NO");
        if (!isSymmetrical) add(other, point, "NO");
      }
    }
    return routes.join("");
  }

  #graph(most: number, isRoot: boolean): Part {
    const { random } = this;
    const name = this.#name("z");
    const routing = random.pick(["Full", "Floyd", "Floyd", "Dijkstra", "DijkstraCache"]);
    const hosts = range(random.integer(2, most)).map(() => this.#name("h"));
    const routers = range(random.integer(0, 4)).map(() => this.#name("r"));
    const points = [...routers, ...hosts];
    const links: string[] = [];
    const shared = this.#linkPool(links, points.length);
    // A fat pipe that serves one pair of hosts may be narrow.
    const inside = () =>
      shared() +
      (isRoot && routing === "Full" && random.chance(0.2)
        ? `<link_ctn id="${this.#link(links, "FATPIPE")}"/>`
        : "");
    const ends: Ends = (from, to) => `src="${points[from]}" dst="${points[to]}"`;
    let routes = this.#routes("route", routing, points.length, ends, inside);
    const last = points.length - 1;
    if (random.chance(0.3)) {
      const link = this.#link(links, "SHARED");
      routes += `<route ${ends(last, last)} symmetrical="NO"><link_ctn id="${link}"/></route>\n`;
    }
    if (random.chance(0.3)) {
      routes += `<bypassRoute ${ends(last, last - 1)}>${shared()}</bypassRoute>\n`;
    }
    const declared: string[] = routers.map((id) => `<router id="${id}"/>\n`);
    for (const id of hosts) {
      const host = `<host id="${id}" ${this.#processor()} ${this.#cores()}/>\n`;
      declared.splice(random.integer(0, declared.length), 0, host);
    }
    return { name, xml: zone(name, routing, [...declared, ...links, routes]), hosts, routers };
  }

  #star(most: number): Part {
    const { random } = this;
    const name = this.#name("z"), router = this.#name("r"), lone = this.#name("h");
    const count = random.integer(1, most - 1);
    const inside = [`<router id="${router}"/>\n<host id="${lone}" ${this.#processor()}/>\n`];
    const isSplit = random.chance(0.5);
    const link = this.#link(inside, isSplit ? "SPLITDUPLEX" : "SHARED");
    const [up, down] = isSplit ? [`${link}_UP`, `${link}_DOWN`] : [link, link];
    inside.push(
      `<host_link id="${lone}" up="${up}" down="${down}"/>\n`,
      `<cabinet id="${name}-all" prefix="${name}-" suffix=".x" radical="1-${count}" ` +
        `${this.#processor()} bw="${this.#bandwidth()}" lat="${this.#latency()}"/>\n`,
    );
    if (random.chance(0.7)) {
      inside.push(
        `<backbone id="${name}-bb" bandwidth="${this.#bandwidth()}" latency="${this.#latency()}"/>\n`,
      );
    }
    const hosts = [lone, ...range(count).map((index) => `${name}-${index + 1}.x`)];
    return { name, xml: zone(name, "Cluster", inside), hosts, routers: [router] };
  }

  #vivaldi(most: number): Part {
    const { random } = this;
    const name = this.#name("z");
    const hosts = range(random.integer(2, most)).map(() => this.#name("h"));
    const arePeers = random.chance(0.7);
    const inside = hosts.map((id) => {
      const coordinates = [random.integer(-99, 99), random.integer(-99, 99), random.integer(1, 20)];
      const common = `id="${id}" ${this.#processor()} coordinates="${
        coordinates.map((value) => value / 100).join(" ")
      }"`;
      return arePeers
        ? `<peer ${common} bw_in="${this.#bandwidth()}" bw_out="${this.#bandwidth()}"/>\n`
        : `<host ${common}/>\n`;
    });
    return { name, xml: zone(name, "Vivaldi", inside), hosts, routers: [] };
  }

  #nested(most: number, levelsLeft: number): Part {
    const { random } = this;
    const name = this.#name("z");
    const routing = random.pick(["Full", "Full", "Floyd", "Floyd", "Dijkstra"]);
    const count = random.integer(2, Math.min(5, most >> 1));
    const share = Math.floor(most / count);
    const parts = range(count).map(() =>
      levelsLeft > 0 && share >= 4 && random.chance(0.3)
        ? this.#nested(share, levelsLeft - 1)
        : this.#leaf(share, false)
    );
    const anyGateway = ({ routers, hosts }: Part) =>
      random.pick(routers.length > 0 && random.chance(0.7) ? routers : hosts);
    // SimGrid's Dijkstra crashes if a route enters a zone by one gateway and leaves by another.
    const fixed = routing === "Dijkstra" ? parts.map(anyGateway) : [];
    const gateway = (part: number) => fixed[part] ?? anyGateway(parts[part]!);
    const ends: Ends = (from, to) =>
      `src="${parts[from]!.name}" dst="${parts[to]!.name}" gw_src="${gateway(from)}" gw_dst="${
        gateway(to)
      }"`;
    const links: string[] = [];
    const inside = this.#linkPool(links, count);
    let routes = this.#routes("zoneRoute", routing, count, ends, inside);
    const [from, to] = parts.filter(({ routers }) => routers.length > 0);
    if (from && to && random.chance(0.4)) {
      routes +=
        `<bypassZoneRoute src="${from.name}" dst="${to.name}" gw_src="${from.routers[0]}" ` +
        `gw_dst="${to.routers[0]}">${inside()}</bypassZoneRoute>\n`;
    }
    return {
      name,
      xml: zone(name, routing, [...parts.map(({ xml }) => xml), ...links, routes]),
      hosts: parts.flatMap(({ hosts }) => hosts),
      routers: parts.flatMap(({ routers }) => routers),
    };
  }
}

function zone(name: string, routing: string, inside: string[]): string {
  return `<zone id="${name}" routing="${routing}">\n${inside.join("")}</zone>\n`;
}
