import { assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { Random } from "../support/random.ts";
import { cluster, hosts, links, platformOf, route, routeBetween, zone } from "./support.ts";

const ONE_WAY = 'symmetrical="NO"';

function namesBetween(inside: string, source: string, destination: string): string {
  return routeBetween(platformOf(inside), source, destination).names;
}

Deno.test("the way back reverses the links and swaps up with down", () => {
  const xml = zone(
    "z",
    "Full",
    hosts("a b"),
    links("x"),
    '<link id="s" bandwidth="1" sharing_policy="SPLITDUPLEX"/>',
    '<route src="a" dst="b"><link_ctn id="x"/><link_ctn id="s" direction="UP"/></route>',
  );
  assertEquals(namesBetween(xml, "a", "b"), "x s_UP");
  assertEquals(namesBetween(xml, "b", "a"), "s_DOWN x");
});

Deno.test("a host takes its declared route to itself, or else the loopback that was set", () => {
  for (const routing of ["Full", "Floyd", "Dijkstra"]) {
    const platform = platformOf(zone("z", routing, hosts("a b"), links("x"), route("a a", "x")));
    platform.setLoopback(7, 3);
    assertEquals(routeBetween(platform, "a", "a").names, "x");
    const { ids, bandwidths, latencySeconds } = routeBetween(platform, "b", "b");
    assertEquals([bandwidths, latencySeconds, platform.isFatPipe(ids[0]!)], [[7], 3, true]);
  }
});

Deno.test("a missing route is an error when asked for, and names both hosts", () => {
  const ring = links("x") + route("b c", "x", "route", ONE_WAY) +
    route("c b", "x", "route", ONE_WAY);
  for (const routing of ["Full", "Floyd", "Dijkstra", "None", "Cluster", "Vivaldi"]) {
    const hasRoutes = ["Full", "Floyd", "Dijkstra"].includes(routing);
    const platform = platformOf("\n" + zone("z", routing, hosts("a b c"), hasRoutes ? ring : ""));
    assertThrows(
      () => routeBetween(platform, "a", "b"),
      InputError,
      'p.xml:2: No route from "a" to "b"',
    );
  }
  const apart = cluster("0") + cluster("1", { id: "d" });
  assertThrows(() => namesBetween(apart, "n0", "n1"), InputError, "nothing joins");
  assertThrows(
    () => namesBetween(zone("z", "Full", apart), "n0", "n1"),
    InputError,
    '<zoneRoute src="c" dst="d">',
  );
});

Deno.test("Floyd breaks a tie by the order of points, and Dijkstra by the order of routes", () => {
  const diamond = [hosts("a p q b"), links("ap aq pb qb")];
  for (const pair of ["a q", "q b", "a p", "p b"]) diamond.push(route(pair, pair.replace(" ", "")));
  assertEquals(namesBetween(zone("z", "Floyd", ...diamond), "a", "b"), "ap pb");
  assertEquals(namesBetween(zone("z", "Dijkstra", ...diamond), "a", "b"), "aq qb");
});

Deno.test("Floyd's routes are those of the cubic table, on random one-way graphs", () => {
  for (let seed = 0; seed < 150; seed++) {
    const random = new Random(seed);
    const points = Array.from({ length: random.integer(2, 12) }, (_, point) => point);
    const paths: (string[] | undefined)[][] = points.map(() => []);
    let xml = hosts(points.join(" "));
    for (const from of points) {
      for (const to of points.filter((to) => to !== from && random.chance(0.3))) {
        const path = paths[from]![to] = Array(random.pick([1, 1, 2])).fill(`${from}-${to}`);
        xml += links(path[0]) + route(`${from} ${to}`, path.join(" "), "route", ONE_WAY);
      }
    }
    const declared = paths.map((row) => [...row]);
    const before = paths.map((row, from) => row.map(() => from));
    for (const pivot of points) {
      for (const from of points) {
        for (const to of points) {
          const [first, second] = [paths[from]![pivot], paths[pivot]![to]];
          if (!first || !second) continue;
          if (first.length + second.length >= (paths[from]![to]?.length ?? Infinity)) continue;
          paths[from]![to] = [...first, ...second];
          before[from]![to] = before[pivot]![to]!;
        }
      }
    }
    const platform = platformOf(zone("z", "Floyd", xml));
    for (const from of points) {
      for (const to of points.filter((to) => to !== from)) {
        const ask = () => routeBetween(platform, `${from}`, `${to}`).names;
        if (!paths[from]![to]) {
          assertThrows(ask, InputError, "No route");
          continue;
        }
        const expected = [];
        for (let at = to; at !== from; at = before[from]![at]!) {
          expected.unshift(...declared[before[from]![at]!]![at]!);
        }
        assertEquals(ask(), expected.join(" "), `seed ${seed}`);
      }
    }
  }
});

Deno.test("a route crosses a zone in transit from one gateway to the other", () => {
  for (const routing of ["Floyd", "Dijkstra"]) {
    const xml = zone(
      "world",
      routing,
      cluster("0-1"),
      zone("outer", "Full", zone("middle", "Full", hosts("p q"), links("pq"), route("p q", "pq"))),
      zone("end", "Full", hosts("b")),
      links("in out"),
      route("c outer nc_router p", "in", "zoneRoute"),
      route("outer end q b", "out", "zoneRoute"),
    );
    const { names, latencySeconds } = routeBetween(platformOf(xml), "n1", "b");
    assertEquals([names, latencySeconds], ["c_link_1_UP in pq out", 4]);
    assertEquals(namesBetween(xml, "b", "n0"), "out pq in c_link_0_DOWN");
  }
});

Deno.test("an undeclared way to a Full zone's gateway costs nothing, with one warning", () => {
  const warnings: string[] = [];
  const inside = [zone("y", "Full", hosts("a gate")), zone("z", "Full", hosts("b")), links("x")];
  const platform = platformOf(
    zone("w", "Full", ...inside, route("y z gate b", "x", "zoneRoute")),
    warnings,
  );
  assertEquals(routeBetween(platform, "a", "b").names, "x");
  assertEquals(routeBetween(platform, "b", "a").names, "x");
  assertEquals(warnings.length, 1);
  assertStringIncludes(warnings[0]!, '<route src="a" dst="gate">');
});

Deno.test("a bypass replaces the route one way only", () => {
  const direct = zone(
    "z",
    "Full",
    hosts("a b"),
    links("x y"),
    route("a b", "x"),
    route("a b", "y", "bypassRoute"),
  );
  assertEquals([namesBetween(direct, "a", "b"), namesBetween(direct, "b", "a")], ["y", "x"]);
  const zones = zone(
    "world",
    "Full",
    zone("site", "Full", cluster("0")),
    cluster("1", { id: "d" }),
    links("x y"),
    route("site d nc_router nd_router", "x", "zoneRoute"),
    route("c d nc_router nd_router", "y", "bypassZoneRoute"),
  );
  assertEquals(namesBetween(zones, "n0", "n1"), "c_link_0_UP y d_link_1_DOWN");
  assertEquals(namesBetween(zones, "n1", "n0"), "d_link_1_UP x c_link_0_DOWN");
});

Deno.test("a route may name a link of a cluster", () => {
  const xml = zone(
    "world",
    "Full",
    cluster("0", { bb_bw: "5" }),
    zone("z", "Full", hosts("a b"), route("a b", "c_backbone c_link_0_UP")),
  );
  assertEquals(routeBetween(platformOf(xml), "a", "b").bandwidths, [5, 100]);
});

Deno.test("a Cluster zone joins cabinets and linked hosts through its backbone", () => {
  const xml = zone(
    "z",
    "Cluster",
    '<cabinet id="k" prefix="n" suffix="" radical="3,5-6" speed="1" bw="1" lat="1"/>',
    hosts("a"),
    links("up down"),
    '<host_link id="a" up="up" down="down"/><backbone id="bb" bandwidth="1" latency="1"/>',
  );
  assertEquals(namesBetween(xml, "n5", "a"), "link_n5_UP bb down");
  assertEquals(namesBetween(xml, "a", "n6"), "up bb link_n6_DOWN");
});

Deno.test("a Vivaldi latency is the distance plus both heights, in milliseconds", () => {
  const platform = platformOf(zone(
    "z",
    "Vivaldi",
    '<peer id="a" speed="1" bw_in="1" bw_out="2" coordinates="0 0 1"/>',
    '<peer id="b" speed="1" bw_in="3" bw_out="4" coordinates="3 -4 2"/>',
    '<host id="plain" speed="1" coordinates="0 0 0"/>',
  ));
  const { bandwidths, latencySeconds } = routeBetween(platform, "a", "b");
  assertEquals([bandwidths, latencySeconds], [[2, 3], (5 + 1 + 2) / 1000]);
  const still = routeBetween(platform, "plain", "plain");
  assertEquals([still.ids, still.latencySeconds], [[], 0]);
});
