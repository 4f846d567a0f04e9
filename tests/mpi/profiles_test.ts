import { assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { replay, VerdictError } from "../../lib/mod.ts";
import { cluster, profileTags, route, zone } from "../platform/support.ts";
import { runProny, TemporaryFolder, testWithBinary } from "../support/prony.ts";
import { Random } from "../support/random.ts";

/** Two hosts of 1 flop/s, and a link of 1 MB/s and 1 s. */
function platformWith(...profiles) {
  const parts = '<host id="a" speed="1"/><host id="b" speed="1"/>' +
    '<link id="l" bandwidth="1MBps" latency="1s"/>';
  return `<platform version="4.1">${zone("z", "Full", parts, route("a b", "l"))}${
    profileTags(profiles)
  }</platform>`;
}

const PLAIN = ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0"];

/** The finish of each rank. They take the hosts in turn. */
function finishes(lines, profiles, cfg = PLAIN) {
  using folder = new TemporaryFolder();
  const platform = folder.write("platform.xml", platformWith(...profiles));
  const trace = folder.write("trace", `${lines.join("\n")}\n`);
  return replay({ platform, trace, cfg }).ranks.map(({ finish }) => Number(finish.toFixed(6)));
}

/** With its envelope, it has this many megabytes. */
const message = (size, tag = 0) =>
  [`0 send 1 ${tag}`, `1 recv 0 ${tag}`].map((start) => `${start} ${size * 1e6 - 16} 6`);

Deno.test("a speed is a share of the host's, from its date on and in every period", () => {
  // Each period of 10 s does 2 + 3 * 0.5 + 0 + 3 * 1 flops.
  const profile = "SPEED a 2 0.5,5 0,7 1,PERIODICITY 10";
  assertEquals(finishes(["0 compute 3"], [profile]), [4]);
  assertEquals(finishes(["0 compute 4"], [profile]), [7.5]);
  assertEquals(finishes(["0 compute 651"], [profile]), [1001]);
  assertEquals(finishes(["0 compute 651"], ["SPEED a 2 0.5,5 0,7 1,LOOPAFTER 3"]), [1001]);
  assertEquals(finishes(["0 compute 3"], ["SPEED a 0 3"]), [1]);
});

Deno.test("computations that share a host, few or a crowd, all follow its speed", () => {
  for (const count of [2, 100]) {
    // The ranks of host a come one after the other, and have 2 flops each.
    const lines = Array.from({ length: 2 * count }, (_, rank) => [
      `${rank} sleep ${rank / (20 * count)}`,
      `${rank} compute ${rank % 2 ? 0 : 2}`,
    ]).flat();
    const last = Math.max(...finishes(lines, ["SPEED a 1 0,2 4"]));
    assertAlmostEquals(last, 2 + (2 * count - 1) / 4, 1e-6);
  }
});

Deno.test("a message under way follows its link's bandwidth", () => {
  assertEquals(finishes(message(4), ["BANDWIDTH l 2 500000"]), [8, 8]);
  assertEquals(finishes(message(4), ["BANDWIDTH l 2 3000000"]), [3, 3]);
  // It waits out the rest of its latency.
  assertEquals(finishes(message(4), ["BANDWIDTH l 0.5 2000000"]), [3, 3]);
});

Deno.test("a pair's later messages take the terms of their own date", () => {
  const messages = [0, 1, 2, 3].flatMap((tag) => message(1, tag));
  // The messages take 1 + 1, 1 + 1, 1 + 2 and 3 + 2 s. Each change comes between two of them.
  const lines = messages.flatMap((line) => [line, `${line[0]} sleep 1`]);
  assertEquals(finishes(lines, ["BANDWIDTH l 5.5 500000", "LATENCY l 9.5 3"]), [16, 16]);
});

Deno.test("with a TCP window, no message outruns the bandwidth that it started with", () => {
  const cfg = [...PLAIN, "network/TCP-gamma:1e9"], profiles = ["BANDWIDTH l 2 3000000"];
  assertEquals(finishes([...message(4), ...message(6, 1)], profiles, cfg), [8, 8]);
});

Deno.test("a latency delays later messages, and narrows the window of those under way", () => {
  assertEquals(finishes([...message(1), ...message(1, 1)], ["LATENCY l 0.5 7"]), [10, 10]);
  const cfg = [...PLAIN, "network/TCP-gamma:2e6"];
  assertEquals(finishes(message(2), ["LATENCY l 2 4"], cfg), [6, 6]);
});

Deno.test("as in SimGrid, changes that take a message's latency below 0 lift its window", () => {
  using folder = new TemporaryFolder();
  const xml = platformWith("LATENCY l 9 0.25")
    .replace('latency="1s"', '$& sharing_policy="SPLITDUPLEX"')
    .replace('<link_ctn id="l"', '$& direction="UP"');
  const { makespan } = replay({
    platform: folder.write("platform.xml", xml),
    trace: folder.write("trace", `${message(2).join("\n")}\n`),
    cfg: [...PLAIN, "network/crosstraffic:1", "network/TCP-gamma:2.5e5", "network/weight-S:4e6"],
  });
  // The window lets 1 MB through by 9 s. Each direction then takes 0.75 s off a latency of 1 s.
  assertAlmostEquals(makespan, 10, 1e-6);
});

Deno.test("changes of next to nothing leave a crowd of unequal messages as it was", () => {
  using folder = new TemporaryFolder();
  const random = new Random(1), ranks = [...Array(48).keys()];
  const sizes = ranks.map(() => ranks.map(() => random.integer(1e5, 1e6)));
  const lines = ranks.flatMap((rank) => [
    ...ranks.map((peer) => `${rank} irecv ${peer} 0 ${sizes[peer][rank]} 6\n`),
    ...ranks.map((peer) => `${rank} isend ${peer} 0 ${sizes[rank][peer]} 6\n`),
    `${rank} compute ${random.integer(1e8, 2e8)}\n${rank} waitall\n`,
  ]);
  const trace = folder.write("trace", lines.join(""));
  const finishesWith = (tags) => {
    const inside = cluster("0-23", { bw: "1e8", lat: "1e-5" }) + tags;
    const platform = folder.write("platform.xml", `<platform version="4.1">${inside}</platform>`);
    return replay({ platform, trace }).ranks.map(({ finish }) => finish);
  };
  const wobble = (kind, element, value) =>
    `<trace id="${kind}" periodicity="0.05">0.01 ${value * (1 + 1e-12)}\n0.04 ${value}</trace>` +
    `<trace_connect kind="${kind}" trace="${kind}" element="${element}"/>`;
  const changed = finishesWith(wobble("BANDWIDTH", "c_link_3", 1e8) + wobble("SPEED", "n5", 1));
  finishesWith("").forEach((finish, rank) => assertAlmostEquals(changed[rank], finish, 1e-8));
});

Deno.test("a failure that hits nobody changes nothing", () => {
  assertEquals(
    finishes([...message(1), "0 compute 5"], ["LINK_AVAIL l 3 0", "HOST_AVAIL b 4 0"], [
      ...PLAIN,
      "smpi/finalization-barrier:0",
    ]),
    [7, 2],
  );
});

Deno.test("a failure ends a replay with a report of who was hit", () => {
  const reportOn = (lines, ...profiles) =>
    assertThrows(() => finishes(lines, profiles), VerdictError).message
      .replaceAll(/\/\S*\//g, "").split("\n  ");
  const lines = ["0 compute 1", ...message(4), "2 sleep 9", "3 sleep 1"];
  assertEquals(reportOn(lines, "HOST_AVAIL a 2.5 0"), [
    "Failure at 2.500000000 s, with 3 of 4 ranks unfinished",
    'host "a" is down: 3999984 B from rank 0 to rank 1 are lost, sent at trace:2',
    'host "a" is down: rank 0 dies in send, at trace:2',
    'host "a" is down: rank 2 dies in sleep, at trace:4',
  ]);
  assertEquals(reportOn(lines, "LINK_AVAIL l 0.5 0,1.5 1"), [
    "Failure at 1.000000000 s, with 3 of 4 ranks unfinished",
    'link "l" is down: 3999984 B from rank 0 to rank 1 are lost, sent at trace:2',
  ]);
  assertEquals(
    reportOn(["0 compute 1"], "HOST_AVAIL a 0 0")[0].slice(0, 24),
    "Failure at 0.000000000 s",
  );
});

testWithBinary("the compiled core follows profiles, and a failure has status 3", async () => {
  using folder = new TemporaryFolder();
  const trace = folder.write("trace", [...message(4), "0 compute 4", "2 compute 9", ""].join("\n"));
  const run = (...profiles) =>
    runProny([
      ...["replay", "-p", folder.write("platform.xml", platformWith(...profiles)), trace, "--json"],
      ...PLAIN.map((setting) => `--cfg=${setting}`),
    ]);
  // The message ends at 3 s. Ranks 0 and 2 then share 1 flop/s, and 2 from 5 s on.
  const { ranks } = JSON.parse((await run("BANDWIDTH l 2 3000000", "SPEED a 5 2")).stdout);
  assertEquals(ranks.map(({ finish }) => Number(finish.toFixed(6))), [8, 3, 9]);
  const { status, stdout } = await run("LINK_AVAIL l 2 0");
  assertEquals([status, stdout], [3, ""]);
});
