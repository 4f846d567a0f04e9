/** `worker.ts FOLDER FIRST_SEED END_SEED` tries the seeds in turn, and prints a line for each. */

import { caseOf, flawOf } from "./cases.ts";
import { invoke, STOPPED } from "./invoke.ts";
import { samplesByReader, writeFiles } from "./samples.ts";

const samples = samplesByReader(), [root, first, end] = Deno.args;
for (let seed = Number(first); seed < Number(end); seed++) {
  const sample = caseOf(seed, samples), folder = `${root}/${seed}`;
  writeFiles(folder, sample.files);
  Deno.chdir(folder);
  let outcome, flaw;
  try {
    const result = await invoke(sample);
    outcome = result.stderr.includes(STOPPED) ? "long" : result.status === 0 ? "result" : "message";
    flaw = flawOf(sample, result);
  } catch (error) {
    flaw = `${error?.stack ?? error}`.split("\n").slice(0, 5).join("\n");
  }
  console.log(
    JSON.stringify({ seed, reader: sample.reader, outcome: flaw ? "flaw" : outcome, flaw }),
  );
  Deno.removeSync(folder, { recursive: true });
}
