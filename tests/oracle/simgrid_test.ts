import { COLLECTIVE_NAMES } from "../../lib/models/settings/keys.ts";
import { assert, assertEquals } from "@std/assert";
import { testWithPeer } from "../support/peers.ts";
import { Random } from "../support/random.ts";
import { compare, randomScenario, shrink } from "./comparison.ts";
import { scenarioWithProfiles } from "./random_profiles.ts";
import { algorithmSettings } from "./random_settings.ts";
import { COLLECTIVES, type Phase, TraceGenerator } from "./random_trace.ts";

const PEERS = ["smpirun", "python3"];

testWithPeer(PEERS, "random traces on random platforms end when they do in SimGrid", async () => {
  for (let seed = 8; seed < 14; seed++) {
    const { verdict, detail } = await compare(randomScenario(seed));
    assertEquals(verdict, "agree", `seed ${seed}: ${detail}`);
  }
});

testWithPeer(PEERS, "they do so too where speeds, bandwidths and latencies change", async () => {
  for (let seed = 15; seed < 27; seed++) {
    const { verdict, detail } = await compare(scenarioWithProfiles(seed));
    assertEquals(verdict, "agree", `seed ${seed}: ${detail}`);
  }
});

/**
 * Empty messages that make SimGrid size its scratch buffers once and for all. Its ranks share them,
 * and some algorithms crash when another rank moves one.
 */
function reserveBuffers(rankCount: number): Phase {
  const counts = ["200000000", ...Array(rankCount - 1).fill(0)].join(" ");
  return Array(rankCount).fill([`gatherv 0 ${counts}`, `scatterv ${counts} 0`]);
}

testWithPeer(PEERS, "each collective algorithm takes as long as in SimGrid", async () => {
  const choices = COLLECTIVE_NAMES.map(algorithmSettings);
  for (let round = 0; choices.some((names) => round < names.length); round++) {
    const { platformXml, hosts } = randomScenario(round);
    const settings = choices.map((names) => names[round % names.length]!);
    const rankCount = settings.some((setting) => setting.endsWith(":pair")) ? 8 : 10;
    const generator = new TraceGenerator(new Random(round % 8), rankCount);
    const { verdict, detail } = await compare({
      platformXml,
      hosts: Array.from({ length: rankCount }, (_, rank) => hosts[rank % hosts.length]!),
      settings,
      phases: [reserveBuffers(rankCount), ...COLLECTIVES.map((name) => generator.collective(name))],
    });
    assertEquals(verdict, "agree", `${settings}: ${detail}`);
  }
});

testWithPeer(PEERS, "a disagreement is found, and shrunk to its cause", async () => {
  // SimGrid 3.32 ignores this key under the SMPI model, and prony does not.
  const cause = "network/latency-factor:100";
  const scenario = {
    platformXml: randomScenario(1).platformXml,
    hosts: Array(2).fill(randomScenario(1).hosts[0]),
    settings: ["smpi/test:1", cause, "network/loopback-lat:1e-3"],
    phases: [[["compute 1e3"], ["compute 1e3"]], [["barrier"], ["barrier"]]],
  };
  const { settings, phases } = await shrink(scenario, "disagree");
  assertEquals(phases, [[["barrier"], ["barrier"]]]);
  assert(settings.includes(cause) && !settings.includes("smpi/test:1"), settings.join());
});
