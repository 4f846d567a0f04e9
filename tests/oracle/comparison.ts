/** Replays a random scenario with prony and with SimGrid, and shrinks it if they disagree. */

import { fromFileUrl } from "@std/path";
import { InputError } from "../../lib/base/errors.ts";
import { replay } from "../../lib/mod.ts";
import { randomPlatform } from "../platform/random_platform.ts";
import { run } from "../support/process.ts";
import { TemporaryFolder } from "../support/prony.ts";
import { Random } from "../support/random.ts";
import { randomSettings } from "./random_settings.ts";
import { type Phase, TraceGenerator, traceText } from "./random_trace.ts";

const SIMGRID_AS_PRONY = fromFileUrl(new URL("simgrid-as-prony", import.meta.url));

export interface Scenario {
  readonly platformXml: string;
  /** The host of each rank. */
  readonly hosts: readonly string[];
  readonly settings: readonly string[];
  readonly phases: readonly Phase[];
  /** Those that the platform names. */
  readonly files?: Readonly<Record<string, string>>;
}

interface Comparison {
  readonly verdict: "agree" | "disagree" | "SimGrid fails";
  readonly detail: string;
}

export function randomScenario(seed: number): Scenario {
  const random = new Random(1e6 + seed);
  const { xml, hosts } = randomPlatform(seed);
  const rankCount = random.chance(0.3) ? random.pick([2, 4, 8, 16]) : random.integer(2, 19);
  const generator = new TraceGenerator(random, rankCount);
  return {
    platformXml: xml,
    hosts: Array.from({ length: rankCount }, () => random.pick(hosts)),
    settings: randomSettings(random),
    phases: Array.from({ length: random.integer(4, 12) }, () => generator.phase()),
  };
}

/** The input files, by name. */
export function filesOf({ platformXml, hosts, phases, files }: Scenario): Record<string, string> {
  return {
    "platform.xml": platformXml,
    "hosts": hosts.map((host) => `${host}\n`).join(""),
    "trace": traceText(phases, hosts.length),
    ...files,
  };
}

export async function compare(scenario: Scenario): Promise<Comparison> {
  using folder = new TemporaryFolder();
  const [platform, hostfile, trace] = Object.entries(filesOf(scenario))
    .map(([name, text]) => folder.write(name, text)) as [string, string, string];
  // SimGrid's default, lazy mode sometimes leaves links over their capacity.
  const cfg = [...scenario.settings, "network/optim:Full"];
  const flags = ["-p", platform, "--hostfile", hostfile, ...cfg.map((each) => `--cfg=${each}`)];
  const peer = await run([SIMGRID_AS_PRONY, "replay", ...flags, trace]);
  let ours;
  try {
    ours = replay({ platform, hostfile, trace, cfg, onWarning() {} }).ranks;
  } catch (error) {
    const bothRefuse = error instanceof InputError && peer.status !== 0;
    if (!bothRefuse) return { verdict: "disagree", detail: `prony fails: ${error}` };
  }
  if (peer.status !== 0 || !ours) {
    const complaint = peer.stderr.split("\n").find((line) => !line.includes("/INFO]"))!;
    return { verdict: "SimGrid fails", detail: complaint.replace(/^.*CRITICAL\] /, "") };
  }
  const detail = worstDifference(ours, JSON.parse(peer.stdout).ranks);
  return { verdict: detail ? "disagree" : "agree", detail };
}

type Ends = readonly { readonly finish: number }[];

/** Describes the rank that ends farthest from SimGrid's date, or is empty if all are close. */
export function worstDifference(ours: Ends, theirs: Ends): string {
  const gaps = theirs.map(({ finish }, rank) => Math.abs(ours[rank]!.finish - finish));
  const excesses = gaps.map((gap, rank) => gap / Math.max(2e-9, 1e-6 * theirs[rank]!.finish));
  const worst = Math.max(...excesses);
  if (worst <= 1) return "";
  const rank = Math.max(0, excesses.indexOf(worst));
  return `rank ${rank} ends at ${ours[rank]!.finish}, in SimGrid at ${theirs[rank]!.finish}`;
}

/**
 * Compares the scenario. SimGrid aborts on some collectives, such as `pair` on 6 ranks: the phases
 * on which it does are then left out, and its complaints returned.
 */
export async function compareWhatSimGridRuns(whole: Scenario) {
  let comparison = await compare(whole);
  const aborts: string[] = [];
  if (comparison.verdict !== "SimGrid fails") return { scenario: whole, ...comparison, aborts };
  const phases = [];
  for (const phase of whole.phases) {
    const { verdict, detail } = await compare({ ...whole, phases: [phase] });
    if (verdict === "SimGrid fails") aborts.push(`${detail} (${phase[0]!.join("; ")})`);
    else phases.push(phase);
  }
  const scenario = { ...whole, phases };
  if (phases.length > 0) comparison = await compare(scenario);
  return { scenario, ...comparison, aborts };
}

/** As few of the items as still satisfy `holds`, found by dropping ever shorter runs of them. */
async function fewest<Item>(items: readonly Item[], holds: (items: Item[]) => Promise<boolean>) {
  for (let length = Math.ceil(items.length / 2); length > 0; length >>= 1) {
    for (let first = 0; first < items.length;) {
      const rest = items.toSpliced(first, length);
      if (await holds(rest)) items = rest;
      else first += length;
    }
  }
  return items;
}

/** Drops phases and settings for as long as the verdict stays the same. */
export async function shrink(
  scenario: Scenario,
  verdict: Comparison["verdict"],
): Promise<Scenario> {
  const holds = async (change: Partial<Scenario>) =>
    (await compare({ ...scenario, ...change })).verdict === verdict;
  const phases = await fewest(scenario.phases, (phases) => holds({ phases }));
  const settings = await fewest(scenario.settings, (settings) => holds({ phases, settings }));
  return { ...scenario, phases, settings };
}
