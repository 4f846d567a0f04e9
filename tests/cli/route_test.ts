import { assertAlmostEquals, assertEquals, assertStringIncludes } from "@std/assert";
import { replay, route } from "../../lib/mod.ts";
import { randomPlatform } from "../platform/random_platform.ts";
import { testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { AnswersFolder, PLAIN } from "./answers_support.ts";

const A_TO_C = ["route", "-p", "p.xml", "a", "c", "--bytes", "984"];

testWithBinary("route shows the links, the bottleneck, the factors and the time", async () => {
  using folder = new AnswersFolder();
  const factors = ["--cfg=network/latency-factor:3", "--cfg=network/bandwidth-factor:0.5"];
  // 3 * 0.5 s, and then 1000 B at half of 1000 B/s.
  assertEquals(
    await folder.succeed(...A_TO_C, ...PLAIN, ...factors),
    `a to c, 984 B over 2 links
  la     4 kB/s  250 ms  shared
  trunk  1 kB/s  250 ms  shared
bottleneck  trunk, 1 kB/s
latency     1.5 s = 500 ms x latency factor 3
transfer    2 s = (984 B + 16 B of envelope) / (1 kB/s x bandwidth factor 0.5)
time        3.500000000 s (3.5 s)
`,
  );
});

testWithBinary(
  "the bottleneck may be the TCP window, or a link with acknowledgements",
  async () => {
    using folder = new AnswersFolder();
    // 100 B per round trip of 1 s.
    const window = await folder.succeed(...A_TO_C, ...PLAIN, "--cfg=network/TCP-gamma:100");
    assertStringIncludes(window, "the TCP window, 100 B/s");
    assertStringIncludes(window, "10.500000000 s");
    const both = await folder.succeed(...A_TO_C, "--cfg=network/model:CM02");
    assertStringIncludes(both, "trunk, 952.4 B/s = its bandwidth / 1.05");
    assertStringIncludes(both, "1.550000000 s");
  },
);

testWithBinary("an unknown host, a missing one and a missing route are status 2", async () => {
  using folder = new AnswersFolder();
  for (
    const [hosts, words] of [
      [["a", "cc"], 'did you mean "c"'],
      [["a"], "name SRC and DST"],
      [["a", "b"], 'No route from "a" to "b"'],
    ]
  ) {
    const { status, stderr } = await folder.run("route", "-p", "p.xml", ...hosts);
    assertEquals(status, 2);
    assertStringIncludes(stderr, words);
  }
});

Deno.test("on random platforms the time is that of a replay, and of the figures shown", async () => {
  using folder = new AnswersFolder();
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed), { xml, hosts } = randomPlatform(seed), quiet = () => {};
    const ends = [random.pick(hosts), random.pick(hosts)];
    const sizeBytes = Math.floor(random.magnitude(0.5, 1e9));
    const cfg = random.pick([[], ["network/model:LV08"], ["smpi/os:0:1e-5:0", "smpi/or:0:2e-5:0"]]);
    const file = folder.write("p.xml", xml), [source, destination] = ends;
    const message = { source, destination, bytes: sizeBytes };
    const shown = await route({ platform: file, ...message, cfg, onWarning: quiet });
    const { makespan } = replay({
      platform: file,
      trace: folder.write("t", `0 send 1 0 ${sizeBytes} 2\n1 recv 0 0 ${sizeBytes} 2\n`),
      hostfile: folder.write("h", ends.join("\n")),
      cfg,
      onWarning: quiet,
    });
    assertEquals(shown.time, makespan, `seed ${seed}`);
    const drain = (sizeBytes + 16) / shown.bandwidthFactor / (shown.bottleneck?.rate ?? Infinity);
    const sum = shown.routeLatency * shown.latencyFactor + drain + shown.overhead;
    assertAlmostEquals(sum, makespan, 1e-12 * makespan, `seed ${seed}`);
  }
});
