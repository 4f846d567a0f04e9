/** Gives the hosts and links of a random scenario speed, bandwidth and latency profiles. */

import { driveSync } from "../../lib/kernel/driver.ts";
import { Replay } from "../../lib/mpi/replay.ts";
import { parsePlatform } from "../platform/support.ts";
import { Route } from "../../lib/platform/route.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { filesOf, randomScenario, type Scenario } from "./comparison.ts";

/** The least time between a link's change and the latency of a message that crosses it. */
const MARGIN_SECONDS = 1e-8;
const FLOW_LINE = /^at (\S+) s, flow .* from (\S+) to (\S+) starts, to drain from (\S+) s/;

/** The makespan of a replay, and for each message its links and the dates of its latency. */
function rehearse(scenario: Scenario, linksBetween) {
  using folder = new TemporaryFolder();
  const [platform, hostfile, trace] = Object.entries(filesOf(scenario))
    .map(([name, text]) => folder.write(name, text));
  const delays = [];
  const note = (line) => {
    const [, start, from, to, end] = FLOW_LINE.exec(line) ?? [];
    if (start) delays.push({ start: +start, end: +end, links: linksBetween(from, to) });
  };
  const debugLog = (topic) => topic === "network" ? note : undefined;
  const options = { platform, hostfile, trace, cfg: scenario.settings };
  return { ...driveSync(new Replay(options, { warn() {}, debugLog })), delays };
}

/** Gives the names of the `<link>` tags on the route between two hosts, and on the way back. */
function linkFinder(platform, xml: string) {
  const route = new Route(), known = new Map();
  const find = (names) =>
    [names, names.toReversed()].flatMap(([from, to]) => {
      platform.route(platform.findHost(from), platform.findHost(to), route);
      return [...route.links.subarray(0, route.length)];
    }).map((link) => platform.linkName(link).replace(/_(UP|DOWN)$/, ""))
      .filter((name) => xml.includes(`<link id="${name}"`));
  return (...names) => known.getOrInsertComputed(`${names}`, () => new Set(find(names)));
}

/** SimGrid takes a link's profile only from a file, and a cluster host's only from a `<trace>`. */
function withProfiles(plain: Scenario, profiles): Scenario {
  let { platformXml } = plain;
  const files = {};
  profiles.forEach(({ kind, element, changes, period }, at) => {
    const lines = changes.map(({ date, value }) => `${date} ${value}\n`).join("");
    if (kind === "speed") {
      const tags = `<trace id="t${at}" periodicity="${period}">\n${lines}</trace>\n` +
        `<trace_connect kind="SPEED" trace="t${at}" element="${element}"/>\n`;
      platformXml = platformXml.replace("</platform>", `${tags}$&`);
      return;
    }
    const loop = at % 2 ? `PERIODICITY ${period}` : `LOOPAFTER ${period - changes.at(-1).date}`;
    files[`${at}.profile`] = lines + (period > 0 ? `${loop}\n` : "");
    platformXml = platformXml.replace(`<link id="${element}"`, `$& ${kind}_file="${at}.profile"`);
  });
  return { ...plain, platformXml, files };
}

/** A scenario of the seed in which messages cross declared links, and every collective can run. */
function plainScenario(seed: number) {
  for (let attempt = 0;; attempt++) {
    const whole = randomScenario(1000 * seed + attempt), { platformXml } = whole;
    if (!platformXml.includes("<link ")) continue;
    const settings = whole.settings.filter((it) => /^(network|surf)\//.test(it));
    const plain = { ...whole, settings, phases: whole.phases.slice(0, 5) };
    const linksBetween = linkFinder(parsePlatform(platformXml, "", () => {}), platformXml);
    const { makespan, delays } = rehearse(plain, linksBetween);
    const links = [...new Set(delays.flatMap(({ links }) => [...links]))];
    if (links.length > 0) return { plain, linksBetween, makespan, links };
  }
}

/**
 * A few of the hosts and links in use get a profile. SimGrid lets a message drain too early if its
 * link changes during its latency, so such a change is moved or dropped.
 */
export function scenarioWithProfiles(seed: number): Scenario {
  const { plain, linksBetween, makespan, links } = plainScenario(seed);
  const random = new Random(2e6 + seed);
  const profilesOf = (kind, elements, low, high) =>
    elements.filter((_, at) => at === 0 || random.chance(Math.min(0.6, 4 / elements.length)))
      .map((element) => {
        const dates = Array.from({ length: random.integer(1, 6) }, () => random.magnitude(0.02, 1))
          .sort((one, other) => one - other).map((share) => share * makespan);
        const period = random.chance(0.5) ? dates.at(-1) * random.magnitude(1.1, 2) : 0;
        const changes = dates.map((date) => ({ date, value: random.magnitude(low, high) }));
        return { kind, element, changes, period };
      });
  const isFatPipe = (link) => new RegExp(`<link id="${link}"[^>]*FATPIPE`).test(plain.platformXml);
  let profiles = [
    ...profilesOf("speed", [...new Set(plain.hosts)], 0.05, 1),
    // SimGrid slows the longer routes of a fat pipe that is a bottleneck.
    ...profilesOf("bandwidth", links.filter((link) => !isFatPipe(link)), 1e7, 5e9),
    ...profilesOf("latency", links, 1e-5, 1e-3),
  ];
  while (true) {
    const scenario = withProfiles(plain, profiles);
    const clash = firstClash(profiles, rehearse(scenario, linksBetween).delays);
    if (clash === undefined) return scenario;
    const { profile, change, end, lap } = clash, { changes } = profile;
    if (lap === 0) change.date = end + 2 * MARGIN_SECONDS;
    changes.sort((one, other) => one.date - other.date);
    if (lap > 0 || profile.period <= changes.at(-1).date) profile.period = 0;
    // Some links are never without a message in its latency.
    change.moveCount = (change.moveCount ?? 0) + 1;
    if (change.moveCount > 2) changes.splice(changes.indexOf(change), 1);
    profiles = profiles.filter(({ changes }) => changes.length > 0);
  }
}

function firstClash(profiles, delays) {
  for (const { start, end, links } of delays) {
    const earliest = start - MARGIN_SECONDS;
    for (const profile of profiles.filter(({ element }) => links.has(element))) {
      const { period, changes } = profile;
      for (const change of changes) {
        const lap = period && Math.max(0, Math.ceil((earliest - change.date) / period));
        const date = change.date + lap * period;
        if (date >= earliest && date <= end + MARGIN_SECONDS) return { profile, change, end, lap };
      }
    }
  }
}
