import { assertAlmostEquals, assertEquals, assertStringIncludes, assertThrows } from "@std/assert";
import { formatPlace, InputError, type Warn } from "../../lib/base/errors.ts";
import { PLAIN_CORE } from "../../lib/core/mod.ts";
import { flowModelOf } from "../../lib/models/flow/platform_host.ts";
import { ALGORITHMS } from "../../lib/mpi/collectives/catalogue.ts";
import { readMpiSettings } from "../../lib/mpi/settings.ts";
import { parsePlatform } from "../platform/support.ts";
import { Route } from "../../lib/platform/route.ts";

function properties(values: Record<string, string>): string {
  return Object.entries(values).map(([id, value]) => `<prop id="${id}" value="${value}"/>`).join(
    "",
  );
}

/** The platform's settings stand on line 2, and the properties of host 1 on line 4. */
function read(overrides: string[], config = {}, hostProperties = {}) {
  const warnings: string[] = [];
  const warn: Warn = (text, place) => warnings.push(`${formatPlace(place!)}: ${text}`);
  const xml = `<platform version="4.1">
    <config>${properties(config)}</config>
    <zone id="z" routing="Full"><host id="a" speed="1Gf"/>
      <host id="b" speed="1Gf">${properties(hostProperties)}</host>
    </zone></platform>`;
  const platform = parsePlatform(xml, "p.xml", warn);
  return { ...readMpiSettings(platform, overrides, warn), platform, warnings };
}

function refusal(overrides: string[], config = {}): string {
  return assertThrows(() => read(overrides, config), InputError).message;
}

/** Latency factor, bandwidth factor, weight S, window and cross traffic, for one size. */
function termsOf({ network }: ReturnType<typeof read>, sizeBytes = 1000) {
  const { latencyFactors, bandwidthFactors, weightS, tcpGammaBytes, crossTraffic } = flowModelOf(
    PLAIN_CORE,
    network,
  );
  const factors = [latencyFactors, bandwidthFactors].map((table) => table.of(sizeBytes));
  return [...factors, weightS, tcpGammaBytes, crossTraffic];
}

Deno.test("each network model has SimGrid's terms, and SMPI is the default", () => {
  assertEquals(termsOf(read([]), 732), [1.95341, 0.338112, 8775, 4194304, true]);
  assertEquals(termsOf(read([]), 65473), [11.6436, 0.940694, 8775, 4194304, true]);
  assertEquals(termsOf(read(["network/model:LV08"])), [13.01, 0.97, 20537, 4194304, true]);
  assertEquals(termsOf(read(["network/model:CM02"])), [1, 1, 0, 4194304, true]);
  assertEquals(termsOf(read(["network/model:raw"])), [1, 1, 0, 0, false]);
});

Deno.test("a key wins over the model's own value, in either order", () => {
  const keys = ["network/weight-S:5", "network/latency-factor:2", "network/crosstraffic:0"];
  for (const overrides of [["network/model:LV08", ...keys], [...keys, "network/model:LV08"]]) {
    assertEquals(termsOf(read(overrides)), [2, 0.97, 5, 4194304, false]);
  }
});

Deno.test("a factor table may come in any order, under the old name or the new", () => {
  for (const key of ["smpi/bw-factor", "network/bandwidth-factor"]) {
    const settings = read([`${key}:1000:0.5;100:0.25`]);
    assertEquals([100, 1000, 1001].map((size) => termsOf(settings, size)[1]), [1, 0.25, 0.5]);
    assertEquals(settings.warnings, []);
  }
});

Deno.test("a factor key on which versions of SimGrid differ is warned about", () => {
  const ignored = read(["network/model:CM02"], { "smpi/lat-factor": "0:3" });
  assertEquals(termsOf(ignored)[0], 1);
  assertStringIncludes(ignored.warnings.join(), "p.xml:2: smpi/lat-factor has no effect under");
  const applied = read(["network/latency-factor:4"], { "smpi/lat-factor": "0:3" });
  assertEquals(termsOf(applied)[0], 4);
  assertStringIncludes(applied.warnings.join(), "SimGrid 3.32 ignores it");
  const both = read(["smpi/lat-factor:0:3", "network/latency-factor:4"]);
  assertEquals(termsOf(both)[0], 3);
  assertStringIncludes(both.warnings.join(), "no effect beside smpi/lat-factor");
});

Deno.test("the command line wins over the platform, whichever name each uses", () => {
  const config = { "smpi/finalization-barrier": "yes", "smpi/test": "1", "smpi/iprobe": "2" };
  const { protocol } = read(["smpi/barrier-finalization:no", "smpi/test:3", "smpi/test:4"], config);
  assertEquals([protocol.endsWithBarrier, protocol.testSeconds, protocol.probeSeconds], [
    false,
    4,
    2,
  ]);
  assertEquals(read(["precision/timing:1e-12"]).precisionSeconds, 1e-12);
  assertEquals(read(["smpi/init:0"], { "smpi/init": "1" }).warnings, []);
});

Deno.test("as under smpirun, a platform cannot choose the model, and the user is told", () => {
  const settings = read([], { "network/model": "CM02", "surf/precision": "1e-09" });
  assertEquals(termsOf(settings), termsOf(read([])));
  assertEquals(settings.warnings.length, 1);
  assertStringIncludes(settings.warnings[0]!, "pass --cfg=network/model:CM02");
});

Deno.test("one argument may hold several settings, and old files may write underscores", () => {
  const { protocol } = read(["smpi/test:1 smpi/iprobe:2,smpi/send_is_detached_thresh:3"]);
  assertEquals([protocol.testSeconds, protocol.probeSeconds, protocol.detachedBelowBytes], [
    1,
    2,
    3,
  ]);
});

Deno.test("a host's property replaces one overhead table and leaves the others", () => {
  const { protocol } = read(["smpi/os:9:1:2;0:3:-4", "smpi/or:0:5:6"], {}, {
    "smpi/or": "0:2ms:0",
  });
  const send = [
    { boundaryBytes: 0, seconds: 3, secondsPerByte: -4 },
    { boundaryBytes: 9, seconds: 1, secondsPerByte: 2 },
  ];
  for (const [host, seconds, secondsPerByte] of [[0, 5, 6], [1, 0.002, 0]] as const) {
    const receive = [{ boundaryBytes: 0, seconds, secondsPerByte }];
    assertEquals(protocol.overheadsOf(host), { send, isend: [], receive });
  }
  const faulty = read([], {}, { "smpi/os": "0:1" }).protocol;
  assertThrows(() => faulty.overheadsOf(1), InputError, 'p.xml:4: Cannot set smpi/os to "0:1"');
});

Deno.test("the loopback keys reach the platform", () => {
  const { platform } = read(["network/loopback-bw:5e8", "network/loopback-lat:2e-6"]);
  const route = new Route();
  platform.route(0, 0, route);
  assertEquals(platform.linkBandwidth(route.links[0]!), 5e8);
  assertAlmostEquals(route.latencySeconds, 2e-6, 1e-18);
});

Deno.test("a collective's own key wins over the selector", () => {
  const { algorithms } = read(["smpi/alltoall:ring", "smpi/coll-selector:ompi"]).collectives;
  assertEquals(algorithms.alltoall, ALGORITHMS.alltoall.ring);
  assertEquals(algorithms.bcast, ALGORITHMS.bcast.ompi);
});

Deno.test("keys that cannot change a result are accepted in silence", () => {
  const settings = read([
    "contexts/factory:thread",
    "tracing/smpi/format:TI",
    "network/optim:Full",
    "smpi/cpu-threshold:1e-6",
    "cpu/model:Cas01",
    "plugin:host_energy",
    "precision/work-amount:1e-9",
  ]);
  assertEquals([termsOf(settings), settings.warnings], [termsOf(read([])), []]);
});

Deno.test("a bad setting is refused with its place, the cause and the fix", () => {
  for (
    const [override, expected] of [
      [
        "network/modle:CM02",
        '--cfg: Unknown configuration key "network/modle", did you mean "network/model"?',
      ],
      ["network/model", "write KEY:VALUE"],
      ["network/model:IB", "prony models only SMPI, LV08, CM02, raw"],
      ["network/model:constructor", "prony models only"],
      ["smpi/alltoall:2dmesh", "basic_linear, bruck, mvapich2_scatter_dest, pair, ring"],
      ["smpi/coll-selector:mvapich2", "default, mpich, ompi"],
      ["host/model:ptask_L07", 'host/model to "ptask_L07": that is not modelled'],
      ["smpi/init:0.1", "not modelled, remove the setting, or set it to 0"],
      ["maxmin/precision:1e-2", "shares coarser than the default are not modelled, write 1e-5"],
      ["smpi/np:4", "give -n RANKS instead"],
      ["network/crosstraffic:maybe", "write yes or no"],
      ["network/TCP-gamma:", "write a number that is 0 or more"],
      ["network/weight-S:1e999", "write a number that is 0 or more"],
      ["network/loopback-bw:10GBps", "write a number above 0, with no unit"],
      ["surf/precision:0", "write a number above 0"],
      ["smpi/bw-factor:0:0", "make every factor larger than 0"],
      ["smpi/lat-factor:0:1;x:2", '"x:2" is not BYTES:FACTOR'],
      ["smpi/async-small-thresh:70000", "above smpi/send-is-detached-thresh (65536)"],
    ] as const
  ) assertStringIncludes(refusal([override]), expected);
  assertStringIncludes(refusal([], { "smpi/test": "-1" }), 'p.xml:2: Cannot set smpi/test to "-1"');
});
