/**
 * Compares prony with SimGrid on a range of seeds. Given a folder, it shrinks each disagreement and
 * writes the inputs there. With `--profiles`, speeds, bandwidths and latencies change over time.
 *
 *     deno run -A tests/oracle/compare_seeds.ts [--profiles] FIRST LAST [FOLDER]
 */

import { join } from "@std/path";
import {
  compare,
  compareWhatSimGridRuns,
  filesOf,
  randomScenario,
  type Scenario,
  shrink,
} from "./comparison.ts";
import { scenarioWithProfiles } from "./random_profiles.ts";

async function save(scenario: Scenario, folder: string): Promise<void> {
  const files = { ...filesOf(scenario), settings: `${scenario.settings.join("\n")}\n` };
  Deno.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    Deno.writeTextFileSync(join(folder, name), text);
  }
  console.log(`  shrunk into ${folder}: ${(await compare(scenario)).detail}`);
}

const hasProfiles = Deno.args[0] === "--profiles", args = Deno.args.slice(hasProfiles ? 1 : 0);
const [first, last] = args.map(Number);
const folder = args[2];
if (first === undefined || last === undefined || !(first <= last)) {
  console.error("Usage: compare_seeds.ts [--profiles] FIRST LAST [FOLDER]");
  Deno.exit(2);
}

async function compareSeed(seed: number) {
  if (!hasProfiles) return await compareWhatSimGridRuns(randomScenario(seed));
  // Leaving a phase out would move the messages under the changes of their links.
  const scenario = scenarioWithProfiles(seed);
  return { scenario, aborts: [], ...await compare(scenario) };
}

const counts = { "agree": 0, "disagree": 0, "SimGrid fails": 0 };
for (let seed = first; seed <= last; seed++) {
  const { scenario, verdict, detail, aborts } = await compareSeed(seed);
  counts[verdict]++;
  for (const abort of aborts) console.log(`seed ${seed}: a phase is left out: ${abort}`);
  if (verdict === "agree") continue;
  console.log(`seed ${seed}: ${verdict}: ${detail}`);
  if (folder) await save(await shrink(scenario, verdict), join(folder, String(seed)));
}
console.log(Object.entries(counts).map(([verdict, count]) => `${verdict}: ${count}`).join(", "));
Deno.exit(counts.agree === last - first + 1 ? 0 : 1);
