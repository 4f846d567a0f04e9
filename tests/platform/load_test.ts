import { assert, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { fromFileUrl } from "@std/path";
import { InputError } from "../../lib/base/errors.ts";
import { loadPlatform } from "../../lib/platform/load.ts";
import {
  cluster,
  hosts,
  links,
  parsePlatform,
  platformOf,
  route,
  routeBetween,
  zone,
} from "./support.ts";

function refuseWarnings(message: string): never {
  throw new Error(message);
}

Deno.test("the example platforms load without a warning", () => {
  for (
    const [name, hostCount, linkCount] of [["flat", 16, 3], ["fat-tree", 16, 4], [
      "dragonfly",
      36,
      6,
    ]] as const
  ) {
    const path = fromFileUrl(new URL(`../../fixtures/examples/${name}.xml`, import.meta.url));
    const platform = loadPlatform(path, refuseWarnings);
    assertEquals(platform.hostCount, hostCount);
    assertEquals(routeBetween(platform, "node-0", `node-${hostCount - 1}`).ids.length, linkCount);
  }
});

Deno.test("a version 3 file loads, with its old names, CRLF and a blank line before the header", () => {
  const text = `
    <?xml version='1.0'?>
    <!DOCTYPE platform SYSTEM "simgrid.dtd">
    <platform version="3"><AS id="w" routing="Full">
      <AS id="y" routing="Full"><host id="a" power="1E9" availability="1.0" state="ON"/></AS>
      <cluster id="c" prefix="n" suffix="" radical="0" power="2e9" bw="1.25E8" lat="0.5" sharing_policy="FULLDUPLEX"/>
      <link id="x" bandwidth="7"/>
      <ASroute src="y" dst="c" gw_src="a" gw_dst="nc_router"><link_ctn id="x"/></ASroute>
    </AS></platform>`.replaceAll("\n", "\r\n");
  const platform = parsePlatform(text, "p.xml", refuseWarnings);
  assertEquals([platform.hostKind(0).speeds, platform.hostKind(1).speeds], [[1e9], [2e9]]);
  const { names, bandwidths, latencySeconds } = routeBetween(platform, "a", "n0");
  assertEquals([names, bandwidths, latencySeconds], ["x c_link_0_DOWN", [7, 1.25e8], 0.5]);
  assertEquals(platform.hostKind(1).place.line, 6);
});

Deno.test("hosts keep their speeds, cores and properties, and the platform its settings", () => {
  const prop = (id: string, value: string) => `<prop id="${id}" value="${value}"/>`;
  const platform = platformOf(
    `<config>\n${prop("network/model", "CM02")}${prop("network/model", "LV08")}</config>` +
      zone(
        "outer",
        "Full",
        prop("site", "north") + prop("room", "1"),
        zone(
          "inner",
          "Full",
          prop("room", "2"),
          `<host id="a" speed="2Gf, 0f" core="8" pstate="1">${prop("role", "master")}</host>`,
        ),
      ),
  );
  const { speeds, cores, initialPstate, properties, zoneProperties } = platform.hostKind(0);
  assertEquals([speeds, cores, initialPstate], [[2e9, 0], 8, 1]);
  assertEquals([...properties], [["role", "master"]]);
  assertEquals([...zoneProperties], [["site", "north"], ["room", "2"]]);
  assertEquals(platform.settings, [{
    key: "network/model",
    value: "CM02",
    place: { file: "p.xml", line: 2 },
  }]);
});

Deno.test("what cannot change a result is passed over", () => {
  const host =
    '<host id="a" speed="1" speed_file=""><disk id="d" read_bw="1" write_bw="1"/><mount storageId="s" name="/"/></host>';
  const storage =
    '<storage_type id="t" size="1"><model_prop id="m" value="1"/></storage_type><storage id="s" typeId="t" attach="a"/>';
  const warnings: string[] = [];
  const platform = platformOf(
    '<trace id="t" periodicity="1">0 1</trace>' + zone("z", "Full", storage, host) +
      '<actor host="a" function="f"><argument value="1"/></actor>',
    warnings,
  );
  assertEquals([platform.hostCount, warnings], [1, []]);
});

const full = (...inside: string[]) => zone("z", "Full", hosts("a b"), links("x"), ...inside);
const twoClusters = (faulty: string, more = {}) =>
  zone("w", "Full", cluster("0-1", more), cluster("2", { id: "d" }), links("x"), "\n", faulty);
const TORUS = { topology: "TORUS", topo_parameters: "2" };

/** Each has its fault on line 2. */
const FAULTS: [string, string][] = [
  ["\n" + cluster("0-999999999999"), "use a smaller range"],
  ["\n" + cluster("0-1999999999"), "shorten the radical"],
  ["\n" + cluster("5-3"), 'write "3-5"'],
  ["\n" + cluster("1-"), 'like "0-15,20"'],
  ["\n" + cluster("1-4,3"), 'Host "n3" is declared twice, by this radical'],
  ["\n" + cluster("0", { bw: "-1MBps" }), "negative"],
  ["\n" + cluster("0", { bw: "0" }), "positive bandwidth"],
  ["\n" + cluster("0", { bw: "1KBps" }), 'unknown unit "KBps"'],
  ["\n" + cluster("0", { lat: "NaN" }), "not a number"],
  ["\n" + cluster("0", { lat: "" }), "not a number"],
  ["\n" + cluster("0", { core: "0" }), "whole number of cores"],
  ["\n" + cluster("0", { bb_lat: "1us" }), "add bb_bw"],
  ["\n" + cluster("0", { topology: "FATTREE" }), 'did you mean "FAT_TREE"?'],
  ["\n" + cluster("0", TORUS), 'write radical="0-1"'],
  ["\n" + cluster("0-3", { topology: "FAT_TREE", topo_parameters: "2;2,2;1;1,1" }), "per level"],
  [
    "\n" + cluster("0-3", { topology: "FAT_TREE", topo_parameters: "2;2,2;99999,99999;1,1" }),
    "links",
  ],
  [
    "\n" + cluster("0-5", { topology: "DRAGONFLY", topo_parameters: "3,1;1,1;2,1;1" }),
    "3 routers or more",
  ],
  [cluster("0") + "\n" + cluster("1"), 'Zone "c" is declared twice, here and on line 1'],
  [full("\n", hosts("a")), 'Host "a" is declared twice'],
  [full("\n", links("x")), 'Link "x" is declared twice'],
  [full('\n<router id="a"/>'), '"a" is declared twice'],
  [full('\n<host id="c" speed="1" pstate="1"/>'), "numbered 0 to 0"],
  [full('\n<host\nid="c"/>'), "<host> has no speed"],
  [full('<host id="c"\nsped="1"/>'), 'did you mean "speed"?'],
  [full('\n<hots id="c"/>'), 'did you mean "host"?'],
  [full('\n<link_ctn id="x"/>'), "move it into <route>"],
  ["\n" + hosts("a"), "move it into <zone>"],
  [zone("w", "Full", cluster("0"), "\n", hosts("a")), "wrap it in a <zone>"],
  [full('\n<backbone id="k" bandwidth="1"/>'), 'routing="Cluster"'],
  [full(route("a b", "x"), "\n", route("b a", "x")), "the route on line 1 already joins them"],
  [full("\n", route("a bb", "x")), 'did you mean "b"?'],
  [full("\n", route("a b", "xx")), 'did you mean "x"?'],
  [full('\n<route src="a" dst="b"/>'), "it is empty"],
  [full('<route src="a" dst="b">\n<link_ctn id="x" direction="UP"/></route>'), "has no directions"],
  [
    full('<link id="s" bandwidth="1" sharing_policy="SPLITDUPLEX"/>\n', route("a b", "s")),
    "add direction",
  ],
  [zone("z", "None", hosts("a b"), links("x"), "\n", route("a b", "x")), 'routing="None"'],
  [twoClusters(route("c d nd_router nc_router", "x", "zoneRoute")), "swap gw_src and gw_dst"],
  [
    twoClusters(route("c d n0 n1", "x", "bypassZoneRoute")),
    'give as gw_dst a host or router of zone "d"',
  ],
  [
    twoClusters(route("c d nc_router n2", "x", "zoneRoute"), TORUS),
    "only a FLAT cluster has a router",
  ],
  [twoClusters(route("n0 n2", "x")), "<zoneRoute>"],
  [
    full('<host id="c" speed="1"\nspeed_file="load.txt"/>'),
    "there is no file load.txt",
  ],
  [full('\n<trace_connect trace="t" element="a"/>'), 'No <trace> is named "t"'],
  [full('\n<host id="c" speed="1" state="OFF"/>'), 'a state_file that starts with the line "0 0"'],
  [full('\n<link id="w" bandwidth="1,2" sharing_policy="WIFI"/>'), "Wi-Fi"],
  [full('\n<include file="more.xml"/>'), "paste"],
  [full('<host id="c" speed="1">\n'), "close the <host> of line 1"],
];

Deno.test("a faulty platform is refused with its line, the cause and the fix", () => {
  for (const [xml, expected] of FAULTS) {
    const { message } = assertThrows(() => platformOf(xml), InputError, expected);
    assert(message.startsWith("p.xml:2: "), message);
  }
});

Deno.test("a file that is no platform is refused", () => {
  const cases = [
    ["", "XML file"],
    ["node-0\nnode-1\n", "XML file"],
    ["<adag/>", "outermost tag is <platform"],
    ["<platform/>", "no version"],
    ['<platform version="2"/>', 'version "2"'],
    ['<platform version="4.1"/>', "no host"],
    ['<platform version="4.1"><zone id="z" routing="Full">', "close the <zone>"],
    ['<platform version="4.1"><!-- a --->', "comment never ends"],
    ["<a>".repeat(1000), "deep"],
  ] as const;
  for (const [text, expected] of cases) {
    const { message } = assertThrows(
      () => parsePlatform(text, "p.xml", refuseWarnings),
      InputError,
      expected,
    );
    assertStringIncludes(message, "p.xml:");
  }
});

Deno.test("a route may come before what it names, and a property after the hosts it is for", () => {
  const late = '<prop id="room" value="2"/>';
  const platform = platformOf(
    zone("z", "Full", hosts("a"), route("a b", "x y"), hosts("b"), links("x y"), late),
  );
  assertEquals(routeBetween(platform, "b", "a").names, "y x");
  assertEquals([...platform.hostKind(0).zoneProperties], [["room", "2"]]);
});

Deno.test("a route may name the hosts and links of a cluster that comes after other routes", () => {
  const platform = platformOf(zone(
    "w",
    "Full",
    cluster("4-5"),
    cluster("6", { id: "d" }),
    route("c d n4 n6", "c_link_5_UP", "zoneRoute"),
    cluster("0-1", { id: "e" }),
    route("c e n4 n1", "e_link_0_DOWN", "zoneRoute"),
  ));
  assertEquals(routeBetween(platform, "n4", "n1").names, "e_link_0_DOWN");
});

Deno.test("a missing end tag is reported, and not the faults that follow from it", () => {
  const unclosed = `<zone id="w" routing="Full"><zone id="y" routing="Full">${hosts("a")}`;
  assertThrows(
    () => platformOf(`${unclosed}${cluster("0")}</zone>`),
    InputError,
    "close the <zone>",
  );
});

Deno.test("a file of many pieces keeps every route, name and line", () => {
  const names = Array.from({ length: 80 }, (_, number) => `é${number}`);
  const pairs = names.flatMap((one, at) => names.slice(at + 1).map((other) => `${one} ${other}`));
  const routes = pairs.map((pair) => `\r\n${route(pair, pair)}<!-- <${pair}> -->`).join("");
  const path = Deno.makeTempFileSync();
  const load = (last: string) => {
    const inside = zone("z", "Full", hosts(names.join(" ")), links(names.join(" ")), routes, last);
    Deno.writeTextFileSync(path, `\ufeff<platform version="4.1">${inside}</platform>`);
    return loadPlatform(path, refuseWarnings);
  };
  try {
    const platform = load("");
    for (const [one, other] of pairs.map((pair) => pair.split(" ") as [string, string])) {
      assertEquals(routeBetween(platform, one, other).names, `${one} ${other}`);
      assertEquals(routeBetween(platform, other, one).names, `${other} ${one}`);
    }
    const { message } = assertThrows(
      () => load(`\n${route("é2 é0", "é0")}`),
      InputError,
      "line 3 ",
    );
    assertStringIncludes(message, `:${pairs.length + 2}: `);
  } finally {
    Deno.removeSync(path);
  }
});
