import { assert, assertEquals, assertThrows } from "@std/assert";
import { InputError } from "../../lib/base/errors.ts";
import { loadPlatform } from "../../lib/platform/load.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { cluster, hosts, links, platformOf, zone } from "./support.ts";

const summaryOf = ({ variations }) =>
  variations.map(({ quantity, id, profile: { dates, values, periodSeconds } }) =>
    `${quantity} ${id}: ${dates} ${values} ${periodSeconds}`
  );

Deno.test("a file beside the platform serves each host of a cluster and both halves of a link", () => {
  using folder = new TemporaryFolder();
  folder.write(
    "p/load",
    "\uFEFF# Measured.\r\n% Twice.\r\n0 1\r\n\r\n  2.5\t.5 # Half.\r\nLOOPAFTER 1e1",
  );
  const inside = zone(
    "z",
    "Full",
    cluster("3-4", { speed_file: "p/load" }),
    '<link id="l" bandwidth="1" sharing_policy="SPLITDUPLEX" latency_file="p/load"/>',
  );
  const path = folder.write("platform.xml", `<platform version="4.1">${inside}</platform>`);
  const platform = loadPlatform(path, () => {});
  assertEquals(
    summaryOf(platform),
    ["speed 0", "speed 1", "latency 5", "latency 6"].map((it) => `${it}: 0,2.5 1,0.5 12.5`),
  );
  assertEquals(platform.profileFiles, [folder.file("p/load")]);
});

Deno.test("a trace is connected before or after what it names, and read only then", () => {
  const platform = platformOf(
    '<trace_connect trace="t" element="b"/><trace id="unused">STOCHASTIC</trace>' +
      zone(
        "z",
        "Full",
        hosts("a b"),
        '<trace id="t" periodicity="9">1 -1\n<![CDATA[2 1]]></trace>',
      ) +
      '<trace_connect kind="SPEED" trace="s" element="a"/><trace id="s" periodicity="-1">1 2</trace>',
  );
  assertEquals(summaryOf(platform), ["host state 1: 1,2 -1,1 9", "speed 0: 1 2 Infinity"]);
});

Deno.test("a faulty profile is refused with its line, the cause and the fix", () => {
  for (
    const [kind, text, expected] of [
      ["SPEED", "2 1\n1 1", "The date 1 goes back in time"],
      ["SPEED", "\n1 0,5", 'Cannot read "1 0,5" in a profile'],
      ["SPEED", "\n1 1 1", 'write "DATE VALUE"'],
      ["SPEED", "\n1 1e999", 'write "DATE VALUE"'],
      ["SPEED", "\n1 -1", "Cannot use -1 as a speed"],
      ["SPEED", "0 1\n1 0", "stays 0 for ever"],
      ["SPEED", "\nSTOCHASTIC LOOP", "Stochastic profiles are not modelled"],
      ["SPEED", "5 1\nPERIODICITY 1", "write LOOPAFTER"],
      ["SPEED", "0 1\nLOOPAFTER 0", "Cannot repeat the profile every 0 s"],
      ["SPEED", "LOOPAFTER 1\nPERIODICITY 2", "has a period on line 1"],
      ["BANDWIDTH", "\n1 0", "use a state profile"],
      ["BANDWIDTH", "\n1 5MBps", "numbers that have no unit"],
    ]
  ) {
    const tags = `<trace id="t">${text}</trace>` +
      `<trace_connect kind="${kind}" trace="t" element="${kind === "SPEED" ? "a" : "x"}"/>`;
    const load = () => platformOf(zone("z", "Full", hosts("a"), links("x"), tags));
    const { message } = assertThrows(load, InputError, expected);
    assert(message.startsWith("p.xml:2: "), message);
  }
});

Deno.test("a connection names a host or link that has no such profile yet", () => {
  const load = (...elements) => () =>
    platformOf(
      zone("z", "Full", hosts("node"), '<trace id="t">1 1</trace>') +
        elements.map((it) => `\n<trace_connect trace="t" element="${it}"/>`).join(""),
    );
  assertThrows(load("nod"), InputError, 'No host is named "nod"');
  assertThrows(load("node", "node"), InputError, "p.xml:3: This host state has a profile already");
});

Deno.test("a link never has the name of a cluster's, wherever it stands", () => {
  const backboned = cluster("0-3", { bb_bw: "1" });
  for (const name of ["c_link_2", "c_link_3_DOWN", "c_backbone"]) {
    for (const inside of [backboned + links(name), links(name) + backboned]) {
      const load = () => platformOf(zone("z", "Full", inside));
      assertThrows(load, InputError, `Link "${name}" is declared twice`);
    }
  }
  assertEquals(platformOf(zone("z", "Full", backboned, links("c_link_4"))).linkCount, 11);
});
