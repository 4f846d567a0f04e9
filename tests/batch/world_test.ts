import { assertEquals, assertThrows } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { InputError } from "../../lib/base/errors.ts";
import { createWorld } from "../../lib/batch/world.ts";
import { TemporaryFolder } from "../support/prony.ts";

/** `hosts` gives each name its role. */
function build(hosts, options = {}, config = "") {
  using folder = new TemporaryFolder();
  const tags = Object.entries(hosts ?? {}).map(([name, role]) =>
    `<host id="${name}" speed="1f">${role && `<prop id="role" value="${role}"/>`}</host>`
  );
  const text = `<platform version="4.1">${config}
    <zone id="z" routing="Full">${tags.join("")}</zone></platform>`;
  const warnings = [], platformFile = hosts && folder.write("platform.xml", text);
  const { resources, platform, kernel } = createWorld(
    { platform: platformFile, ...options },
    (message) => warnings.push(message),
    NO_DEBUG_LOG,
  );
  const names = Array.from(resources.platformHosts, (_, id) => resources.nameOf(id));
  return { names, master: platform.hostName(resources.masterHost), resources, kernel, warnings };
}

const HOSTS = { n2: "", n10: "", disk: "storage", Big: "", master_host: "", n1: "compute_node" };

Deno.test("ids follow the bytes of the names, compute hosts first", () => {
  assertEquals(build(HOSTS).names, ["Big", "n1", "n10", "n2", "disk"]);
  const { names, resources } = build(HOSTS, { mmax: 2, addRoleToHosts: ["Big:storage"] });
  assertEquals(names, ["n1", "n10", "Big", "disk"]);
  assertEquals([0, 1, 2].map(resources.roleOf), ["compute_node", "", "storage"]);
});

Deno.test("identical hosts are numbered in natural order", () => {
  const { names } = build(undefined, { hosts: 12, energy: true });
  assertEquals(names, Array.from({ length: 12 }, (_, id) => `node${id}`));
});

Deno.test("the master is named by its role, by a flag, or by both", () => {
  assertEquals(build({ a: "", b: "master" }).master, "b");
  assertEquals(build({ a: "", b: "master" }, { masterHost: "b" }).master, "b");
  assertEquals(build(HOSTS, { masterHost: "n2" }).names.includes("master_host"), true);
});

Deno.test("roles that cannot be are refused", () => {
  for (
    const [hosts, options, cause] of [
      [{ a: "" }, {}, "No host is the master"],
      [HOSTS, { addRoleToHosts: ["n2:master"] }, 'Both "master_host" and "n2"'],
      [HOSTS, { addRoleToHosts: ["disc:storage"] }, 'No host "disc" to make storage'],
      [HOSTS, { addRoleToHosts: ["n2"] }, "write HOSTS:ROLE"],
      [HOSTS, { addRoleToHosts: ["n2:storge"] }, 'did you mean "storage"'],
      [{ ...HOSTS, n2: "boss" }, {}, 'platform.xml:2: Unknown role "boss"'],
      [HOSTS, { mmax: 5 }, "Cannot keep 5 compute hosts: the platform has 4"],
    ]
  ) assertThrows(() => build(hosts, options), InputError, cause);
});

Deno.test("settings are read as Batsim reads them", () => {
  const config = `<config id="c">
    <prop id="network/model" value="CM02"/><prop id="network/sender_gap" value="0"/>
    <prop id="network/coordinates" value="yes"/><prop id="surf/precision" value="1e-6"/></config>`;
  const read = (...sgCfg) => build(HOSTS, { sgCfg }, config);
  const { kernel, warnings } = read("host/model:ptask_L07");
  assertEquals([kernel.precisionSeconds, warnings], [1e-6, []]);
  assertEquals(read("surf/precision:1e-7").kernel.precisionSeconds, 1e-7);
  assertEquals(read("network/latency-factor:2").warnings.length, 1);
  assertThrows(() => read("host/solver:bmf"), InputError, "--sg-cfg: Cannot set host/solver");
});
