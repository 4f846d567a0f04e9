/** A seed gives one damaged input, always the same, and what comes of it is judged here. */

import { Random } from "../support/random.ts";
import type { Result } from "./invoke.ts";
import { mutate } from "./mutate.ts";
import { bytesOf, type Sample } from "./samples.ts";

/** These have the most code behind them, and get more turns. */
const RICH_READERS = ["platform", "batch platform", "trace", "workload", "replies"];

export function caseOf(seed: number, samples: Map<string, Sample[]>): Sample {
  const random = new Random(seed), readers = [...samples.keys(), ...RICH_READERS, ...RICH_READERS];
  const sample = random.pick(samples.get(readers[seed % readers.length]));
  const damaged = mutate(bytesOf(sample.files[sample.target]), random);
  return { ...sample, files: { ...sample.files, [sample.target]: damaged } };
}

/** What is wrong with an outcome, if anything. */
export function flawOf({ files, target }: Sample, { stdout, stderr, outputs }: Result) {
  const input = new TextDecoder().decode(bytesOf(files[target]));
  const find = (pattern: RegExp, text: string) =>
    [...text.matchAll(pattern)].filter(([word]) => !input.includes(word))
      .map(({ index }) => text.slice(Math.max(0, index - 60), index + 40))[0];
  // JSON writes a number that is not finite as null.
  const notFinite = /\b(NaN|Infinity|undefined)\b|"(makespan|finish|ts|dur|\w+Seconds)":null/g;
  // The marker of a partial run repeats the message, which may well name an infinite input.
  const { out_partial: _, ...results } = outputs;
  const badNumber = find(notFinite, [stdout, ...Object.values(results)].join("\n"));
  if (badNumber) return `an output has ${JSON.stringify(badNumber)}`;
  const badWord = find(/\bundefined\b|\[object Object\]|(?<!no )\bNaN\b/g, stderr);
  if (badWord) return `a message has ${JSON.stringify(badWord)}`;
  if (/[^\P{Cc}\n\t]/u.test(stdout + stderr)) return "a control character reaches the terminal";
}
