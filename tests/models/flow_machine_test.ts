import { assertAlmostEquals, assertThrows } from "@std/assert";
import { NO_DEBUG_LOG } from "../../lib/base/debug_log.ts";
import { InputError } from "../../lib/base/errors.ts";
import { FlowMachine } from "../../lib/models/flow/flow_machine.ts";
import { Kernel } from "../../lib/kernel/kernel.ts";
import { constantFactor, type NetworkModel } from "../../lib/models/flow/network_model.ts";
import { parsePlatform } from "../platform/support.ts";
import type { Platform } from "../../lib/platform/platform.ts";
import { Route } from "../../lib/platform/route.ts";
import { slowMaxMin } from "../core/slow_max_min.ts";
import { Random } from "../support/random.ts";

const PLAIN: NetworkModel = {
  latencyFactors: constantFactor(1),
  bandwidthFactors: constantFactor(1),
  weightS: 0,
  tcpGammaBytes: 0,
  crossTraffic: false,
};

function cluster(attributes: string, speed = "1Gf", hostCount = 8) {
  const xml = `<platform version="4.1"><cluster id="c" prefix="n" suffix=""
    radical="0-${hostCount - 1}" speed="${speed}" ${attributes}/></platform>`;
  return parsePlatform(xml, "cluster.xml", () => {});
}

/** A transfer, or a computation if it has no destination. */
interface Work {
  date: number;
  source: number;
  destination?: number;
  amount: number;
}

function finishDates(platform: Platform, model: NetworkModel, works: Work[]) {
  const kernel = new Kernel(1e-15), dates: number[] = [];
  const machine = new FlowMachine(kernel, platform, model, NO_DEBUG_LOG);
  const ends = kernel.addListener({ onEvent: (index) => dates[index] = kernel.now });
  const starts = kernel.addListener({
    onEvent(index) {
      const { source, destination, amount } = works[index]!;
      if (destination === undefined) machine.compute(source, amount, ends, index);
      else machine.transfer(source, destination, amount, ends, index);
    },
  });
  works.forEach(({ date }, index) => kernel.at(date, starts, index));
  kernel.run();
  return dates;
}

function assertDates(actual: number[], expected: number[], message = "") {
  expected.forEach((date, index) => assertAlmostEquals(actual[index]!, date, date * 1e-9, message));
}

const flow = (source: number, destination: number, amount: number, date = 0) => ({
  date,
  source,
  destination,
  amount,
});

Deno.test("a lone flow takes its latency, then its size over the bandwidth, with factors", () => {
  // 2 links · 1 ms · 3, then 1 MB at 100 MB/s · 0.5.
  const model = {
    ...PLAIN,
    latencyFactors: constantFactor(3),
    bandwidthFactors: constantFactor(0.5),
  };
  assertDates(finishDates(cluster(`bw="100MBps" lat="1ms"`), model, [flow(0, 1, 1e6)]), [0.026]);
});

Deno.test("acknowledgements slow a flow by 5 % on links that both directions share", () => {
  const platform = cluster(`bw="100MBps" lat="0s" sharing_policy="SHARED"`);
  assertDates(finishDates(platform, { ...PLAIN, crossTraffic: true }, [flow(0, 1, 1e8)]), [1.05]);
});

Deno.test("the TCP window bounds a flow on a long route", () => {
  // 1 MB / (2 · 0.1 s) is 5 MB/s, so 10 MB takes 2 s after the latency.
  const model = { ...PLAIN, tcpGammaBytes: 1e6 };
  assertDates(finishDates(cluster(`bw="1GBps" lat="50ms"`), model, [flow(0, 1, 1e7)]), [2.1]);
});

Deno.test("a fat pipe limits each flow and is not shared", () => {
  const platform = cluster(`bw="1GBps" lat="0s" bb_bw="10MBps" bb_sharing_policy="FATPIPE"`);
  assertDates(finishDates(platform, PLAIN, [flow(0, 1, 1e7), flow(2, 3, 2e7)]), [1, 2]);
});

Deno.test("a flow that joins others wakes every link on its route", () => {
  // 3→2 drains alone for 1 ms. All three then get 50 MB/s, so its last 0.9 MB take 18 ms. The two
  // others still share n0's link, and need 20 ms in all.
  const works = [flow(3, 2, 1e6), flow(0, 1, 1e6, 1e-3), flow(0, 2, 1e6, 1e-3)];
  const dates = finishDates(cluster(`bw="100MBps" lat="10us"`), PLAIN, works);
  assertDates(dates, [0.01902, 0.02102, 0.02102]);
});

Deno.test("computations share a host's cores, and one never uses two", () => {
  // Three on two cores run at 2/3 until the first ends at 1.5 s. The others then have a core each.
  const works = [1e9, 2e9, 4e9].map((amount) => ({ date: 0, source: 0, amount }));
  assertDates(finishDates(cluster(`core="2" bw="1GBps" lat="0s"`), PLAIN, works), [1.5, 2.5, 4.5]);
});

Deno.test("a computation that began alone shares its host with one that comes later", () => {
  // The first has 2 of its 3 Gflop left at 1 s. They then run at half speed until the second ends,
  // at 3 s. A third comes at 3.5 s, when the first has 0.5 left, and is alone again from 4.5 s.
  const works = [[0, 3e9], [1, 1e9], [3.5, 1e9], [6, 1e9]]
    .map(([date, amount]) => ({ date: date!, source: 0, amount: amount! }));
  assertDates(finishDates(cluster(`bw="1GBps" lat="0s"`), PLAIN, works), [4.5, 3, 5, 7]);
});

Deno.test("random computations end when sharing each host second by second says", () => {
  for (let seed = 0; seed < 40; seed++) {
    const random = new Random(seed), cores = random.integer(1, 3);
    const works = Array.from({ length: 12 }, () => ({
      date: random.integer(0, 12),
      source: random.integer(0, 1),
      amount: random.pick([1e9, random.magnitude(1e8, 4e9)]),
    }));
    const left = works.map(({ amount }) => amount), ends = works.map(() => NaN);
    for (let now = 0; ends.some(Number.isNaN);) {
      const running = [...works.keys()].filter((i) => works[i]!.date <= now && isNaN(ends[i]!));
      const rateOf = (i: number) =>
        1e9 *
        Math.min(1, cores / running.filter((j) => works[j]!.source === works[i]!.source).length);
      const dates = running.map((i) => now + left[i]! / rateOf(i));
      const next = Math.min(Math.floor(now) + 1, ...dates);
      running.forEach((i, position) => {
        left[i]! -= rateOf(i) * (next - now);
        if (dates[position]! <= next) ends[i] = next;
      });
      now = next;
    }
    const platform = cluster(`core="${cores}" bw="1GBps" lat="0s"`);
    assertDates(finishDates(platform, PLAIN, works), ends, `seed ${seed}`);
  }
});

Deno.test("computing on a host of speed 0 is refused rather than never ending", () => {
  const works = [{ date: 0, source: 1, amount: 1 }];
  const run = () => finishDates(cluster(`bw="1GBps" lat="0s"`, "0f,1Gf"), PLAIN, works);
  assertThrows(run, InputError, "cluster.xml");
});

/** Solves everything again at each start and end. */
function slowFinishDates(platform: Platform, model: NetworkModel, works: Required<Work>[]) {
  const capacities = Array.from({ length: platform.linkCount }, () => Infinity);
  const linksOf = (source: number, destination: number) => {
    const route = new Route();
    platform.route(source, destination, route);
    const links = [...route.links.subarray(0, route.length)];
    links.forEach((link) => capacities[link] = platform.linkBandwidth(link));
    return { links, latency: route.latencySeconds };
  };
  const flows = works.map(({ date, source, destination, amount }) => {
    const { links, latency } = linksOf(source, destination);
    const back = model.crossTraffic ? linksOf(destination, source).links : [];
    const weights = new Map<number, number>();
    for (const [position, link] of [...links, ...back].entries()) {
      const weight = position < links.length ? 1 : 0.05, before = weights.get(link) ?? 0;
      weights.set(link, platform.isFatPipe(link) ? Math.max(before, weight) : before + weight);
    }
    const penalty = links.reduce((sum, link) => sum + model.weightS / capacities[link]!, latency);
    const bound = model.tcpGammaBytes / (2 * latency);
    return { weights, penalty, bound, start: date + latency, left: amount, end: NaN };
  });
  for (let now = 0; flows.some(({ end }) => Number.isNaN(end));) {
    const draining = flows.filter(({ start, end }) => start <= now && Number.isNaN(end));
    const rates = slowMaxMin(capacities, draining, (link) => platform.isFatPipe(link));
    const ends = draining.map(({ left }, index) => now + left / rates[index]!);
    const next = Math.min(...ends, ...flows.map(({ start }) => start).filter((at) => at > now));
    draining.forEach((flow, index) => {
      flow.left -= rates[index]! * (next - now);
      if (ends[index]! <= next) flow.end = next;
    });
    now = next;
  }
  return flows.map(({ end }) => end);
}

Deno.test("random flows end when the slow twin says, with fat pipes and cross traffic", () => {
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed);
    const policy = random.pick(["SPLITDUPLEX", "SHARED", "FATPIPE"]);
    const platform = cluster(
      `bw="100MBps" lat="10us" sharing_policy="${policy}" ` + random.pick([
        `bb_bw="150MBps" bb_lat="5us"`,
        `bb_bw="40MBps" bb_lat="5us" bb_sharing_policy="FATPIPE"`,
        `topology="TORUS" topo_parameters="4,2" limiter_link="170MBps"`,
        `topology="FAT_TREE" topo_parameters="2;4,2;1,2;1,1"`,
      ]),
    );
    const model = {
      ...PLAIN,
      weightS: random.pick([0, 8775]),
      tcpGammaBytes: random.pick([2000, 4194304]),
      crossTraffic: random.chance(0.7),
    };
    const works = Array.from({ length: random.pick([10, 70]) }, () => {
      const source = random.integer(0, 7), destination = (source + random.integer(1, 7)) % 8;
      const amount = random.pick([1e6, 1e6, random.magnitude(16, 1e7)]);
      return flow(source, destination, amount, random.pick([0, 0.01, random.fraction() / 10]));
    });
    const expected = slowFinishDates(platform, model, works);
    assertDates(finishDates(platform, model, works), expected, `seed ${seed}`);
  }
});

Deno.test("flows end when the slow twin says, among far more pairs than are kept", () => {
  // 512 of the 992 pairs are kept. The rest are turned away often enough to empty the table.
  const random = new Random(1), platform = cluster(`bw="100MBps" lat="10us"`, "1Gf", 32);
  const model = { ...PLAIN, tcpGammaBytes: 4194304, crossTraffic: true };
  const waves = Array.from({ length: 3000 }, (_, wave) =>
    Array.from({ length: 8 }, () => {
      const source = random.integer(0, 31), destination = (source + random.integer(1, 31)) % 32;
      return flow(source, destination, random.magnitude(1e5, 1e6), wave / 10);
    }));
  const expected = waves.flatMap((works) => slowFinishDates(platform, model, works));
  assertDates(finishDates(platform, model, waves.flat()), expected);
});

Deno.test("only the sizes that wait out no latency lose their penalty", () => {
  // n0's link carries both. The large message has a penalty of 20 µs, against 1 for the small one.
  // It thus has all but 1 in 50,001 of the link, and its 1 MB take 10 ms. Both go twice.
  const latencyFactors = { boundariesBytes: [0, 1e5], factors: [0, 1] };
  const works = [0, 1].flatMap((date) => [flow(0, 1, 1e6, date), flow(0, 1, 1e4, date + 1e-3)]);
  const model = { ...PLAIN, latencyFactors }, large = 2e-5 + 0.01 + 0.00902 / 50_000;
  const dates = finishDates(cluster(`bw="100MBps" lat="10us"`), model, works);
  assertDates(dates, [large, 0.01012, 1 + large, 1.01012]);
});
