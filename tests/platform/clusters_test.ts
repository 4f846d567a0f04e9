import { assert, assertEquals } from "@std/assert";
import { cluster, platformOf, routeBetween } from "./support.ts";

Deno.test("a flat cluster routes up, through the backbone and down, between its limiters", () => {
  const platform = platformOf(cluster("1-4,7", { bb_bw: "500", bb_lat: "3", limiter_link: "150" }));
  const { names, bandwidths, latencySeconds } = routeBetween(platform, "n2", "n7");
  assertEquals(names, "c_link_2_limiter c_link_2_UP c_backbone c_link_7_DOWN c_link_7_limiter");
  assertEquals(bandwidths, [150, 100, 500, 100, 150]);
  assertEquals(latencySeconds, 1 + 3 + 1);
});

Deno.test("a flat cluster's host reaches itself through the switch, crossing no link twice", () => {
  const split = platformOf(cluster("0-1", { limiter_link: "150" }));
  assertEquals(routeBetween(split, "n1", "n1").names, "c_link_1_limiter c_link_1_UP c_link_1_DOWN");
  const shared = routeBetween(platformOf(cluster("0-1", { sharing_policy: "SHARED" })), "n1", "n1");
  assertEquals([shared.names, shared.latencySeconds], ["c_link_1", 1]);
});

Deno.test("a cluster's loopback is a fat pipe and the whole route from a host to itself", () => {
  const platform = platformOf(
    cluster("0-1", { loopback_bw: "9", loopback_lat: "2", limiter_link: "5" }),
  );
  const { ids, names, latencySeconds } = routeBetween(platform, "n1", "n1");
  assertEquals([names, latencySeconds], ["c_link_1_loopback", 2]);
  assert(platform.isFatPipe(ids[0]!));
});

Deno.test("a cluster that asks for fat pipes gets shared links, as in SimGrid, and a warning", () => {
  const warnings: string[] = [];
  const platform = platformOf(cluster("0-1", { sharing_policy: "FATPIPE" }), warnings);
  assertEquals(routeBetween(platform, "n0", "n1").ids.map((link) => platform.isFatPipe(link)), [
    false,
    false,
  ]);
  assertEquals(warnings.length, 1);
});

Deno.test("a torus corrects dimension 0 first, the short way round", () => {
  // In 4 x 3, n0 is (0, 0) and n7 is (3, 1): one step down in x, which wraps, then one up in y.
  const platform = platformOf(cluster("0-11", { topology: "TORUS", topo_parameters: "4,3" }));
  assertEquals(
    routeBetween(platform, "n0", "n7").names,
    "c_link_from_3_to_0_DOWN c_link_from_3_to_7_UP",
  );
  // Half way round goes up from 3, which is over half of 4, but down from 2.
  assertEquals(
    routeBetween(platform, "n3", "n1").names,
    "c_link_from_3_to_0_UP c_link_from_0_to_1_UP",
  );
  assertEquals(
    routeBetween(platform, "n2", "n0").names,
    "c_link_from_1_to_2_DOWN c_link_from_0_to_1_DOWN",
  );
  assertEquals(routeBetween(platform, "n5", "n5").names, "__loopback__");
});

Deno.test("a fat-tree climbs by the destination's number and descends by the source's", () => {
  // Leaves are 31 to 28 and spines 27 and 26. Cables 0 to 15 are the hosts', then each leaf has 4.
  // Towards n7, leaf 31 takes port 7 mod 4 = 3: spine 3 mod 2 = 1, cable 1, so 16 + 2 + 1 = 19.
  // From n2, the spine takes cable 2 mod 2 = 0 to leaf 30, so 20 + 2 + 0 = 22.
  const platform = platformOf(
    cluster("0-15", { topology: "FAT_TREE", topo_parameters: "2;4,4;1,2;1,2" }),
  );
  assertEquals(
    routeBetween(platform, "n2", "n7").names,
    "link_from_2_31_2_UP link_from_31_26_19_UP link_from_30_26_22_DOWN link_from_7_30_7_DOWN",
  );
  assertEquals(routeBetween(platform, "n2", "n3").latencySeconds, 2);
});

Deno.test("a fat-tree goes on scanning ports on its way down, as SimGrid does", () => {
  // The spine reaches leaf 0 by port 0. The leaf's first later port to n0 is 2, its second cable,
  // although the source's number, 2, is even.
  const platform = platformOf(
    cluster("0-3", { topology: "FAT_TREE", topo_parameters: "2;2,2;1,1;2,2" }),
  );
  assertEquals(routeBetween(platform, "n2", "n0").names.split(" ").at(-1), "link_from_0_7_1_DOWN");
});

Deno.test("a fat-tree with limiters may have more switches than hosts", () => {
  const topology = { topology: "FAT_TREE", topo_parameters: "2;1,2;2,2;1,1", limiter_link: "7" };
  const { names, bandwidths } = routeBetween(platformOf(cluster("0-1", topology)), "n0", "n1");
  assertEquals(bandwidths.filter((bandwidth) => bandwidth === 7).length, 5);
  assertEquals(new Set(names.split(" ")).size, 5 + 4);
});

Deno.test("a dragonfly goes green, black, blue, green, black", () => {
  // n4 is router 0 of chassis 1 of group 0, and n15 is router 1 of chassis 1 of group 1.
  const platform = platformOf(
    cluster("0-15", { topology: "DRAGONFLY", topo_parameters: "2,4;2,3;2,2;2" }),
  );
  assertEquals(routeBetween(platform, "n4", "n15").bandwidths, [100, 200, 300, 400, 200, 300, 100]);
  // After a green hop the chassis counts as 0, which adds a black hop here and drops one there.
  assertEquals(routeBetween(platform, "n4", "n6").bandwidths, [100, 200, 300, 100]);
  assertEquals(routeBetween(platform, "n4", "n2").bandwidths, [100, 200, 100]);
});

Deno.test("a radical longer than the topology is cut, with a warning", () => {
  const warnings: string[] = [];
  const platform = platformOf(
    cluster("0-2,5-9", { topology: "TORUS", topo_parameters: "2,2" }),
    warnings,
  );
  assertEquals([platform.hostCount, platform.hostName(3), platform.findHost("n6")], [4, "n5", -1]);
  assertEquals(warnings.length, 1);
});

Deno.test("clusters of ten million hosts load and route", () => {
  const topologies: [string, string, number][] = [
    ["FLAT", "", 2],
    ["TORUS", "1000,100,100", 3],
    ["FAT_TREE", "3;100,100,1000;1,10,10;1,1,1", 6],
    ["DRAGONFLY", "100,1;100,1;100,1;10", 1 + 1 + 1 + 1 + 1 + 1],
  ];
  for (const [topology, topo_parameters, linkCount] of topologies) {
    const platform = platformOf(cluster("0-9999999", { topology, topo_parameters }));
    const { ids } = routeBetween(platform, "n0", "n9999999");
    assertEquals(ids.length, linkCount, topology);
    assert(ids.every((link) => link >= 0 && link < platform.linkCount));
    assertEquals([...platform.hostsInNameOrder(4)], [0, 1, 10, 100]);
  }
});
