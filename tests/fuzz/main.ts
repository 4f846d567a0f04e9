/** `deno task fuzz [SECONDS] [FIRST_SEED]` */

import { shellWord } from "../../lib/base/text/shell.ts";
import { inProject } from "../support/prony.ts";
import { caseOf } from "./cases.ts";
import { fuzz } from "./fuzz.ts";
import { samplesByReader, writeFiles } from "./samples.ts";

const HANG_SECONDS = 60;

const [seconds = 300, firstSeed = Date.now() % 1e9] = Deno.args.map(Number);
if (!(seconds > 0 && Number.isSafeInteger(firstSeed) && firstSeed >= 0)) {
  console.error("Usage: deno task fuzz [SECONDS] [FIRST_SEED]");
  Deno.exit(2);
}
const samples = samplesByReader(), counts = {};
let flawCount = 0;
for await (
  const { seed, outcome, flaw } of fuzz(firstSeed, Number.MAX_SAFE_INTEGER, HANG_SECONDS)
) {
  const sample = outcome === "flaw" || outcome === "long" ? caseOf(seed, samples) : undefined;
  counts[outcome] = (counts[outcome] ?? 0) + 1;
  if (sample) {
    const folder = inProject(".cache/fuzz", `${seed}`);
    const command = `prony ${sample.words.map(shellWord).join(" ")}\n`;
    writeFiles(folder, sample.run ? sample.files : { ...sample.files, command });
    console.log(`Seed ${seed}, ${sample.reader}, ${folder}/${sample.target}: ${flaw ?? "long"}`);
    if (flaw) flawCount++;
  }
  if (performance.now() > seconds * 1000) break;
}
console.log(`From seed ${firstSeed}:`, counts);
Deno.exit(flawCount > 0 ? 1 : 0);
