/** The byte-level reader against one that splits strings. */

import { gzipSync } from "node:zlib";
import { assert, assertEquals } from "@std/assert";
import { InputError } from "../../../lib/base/errors.ts";
import { Random } from "../../support/random.ts";
import { type Files, readFiles } from "./support.ts";

const ELEMENT_BYTES = [8, 4, 1, 2, 8, 4, 1];

/** The twin's grammar, which is that of the lines that `randomLine` writes. */
function describeSlowly(name: string, values: number[], rankCount: number): string {
  const size = (counts: number[], type: number | undefined) =>
    `${counts.map(Math.trunc)}x${type === undefined ? 1 : ELEMENT_BYTES[type]}`;
  const [peer, tag, count, type] = values;
  if (name === "send") return `send ${size([count!], type)} to ${peer} tag ${tag}`;
  if (name === "irecv") return `irecv ${size([count!], type)} from ${peer} tag ${tag}`;
  if (name === "waitall") return name;
  if (name !== "allgatherv") return [name, ...values].join(" ");
  const each = size(values.slice(1, rankCount + 1), values[rankCount + 2]);
  return `allgatherv ${size(values.slice(0, 1), values[rankCount + 1])} ${each}`;
}

function readSlowly(texts: string[], rankCount: number) {
  const actions = Array.from({ length: rankCount }, (): string[] => []);
  const lines = actions.map((): number[] => []);
  for (const text of texts) {
    text.split("\n").forEach((line, index) => {
      const [rank, name, ...words] = line.split("#")[0]!.trim().split(/\s+/);
      if (!name) return;
      actions[Number(rank)]!.push(describeSlowly(name, words.map(Number), rankCount));
      lines[Number(rank)]!.push(index + 1);
    });
  }
  return { actions, lines };
}

function randomNumber(random: Random, low: number, high: number): string {
  const value = random.magnitude(low, high);
  const digits = random.integer(1, 20);
  const spellings = [value.toFixed(0), value.toFixed(digits), value.toExponential(digits), value];
  return String(random.pick(spellings));
}

function randomLine(random: Random, rank: number, rankCount: number): string {
  const count = () => random.chance(0.8) ? 100 : randomNumber(random, 1, 1e13);
  const message = () => [random.integer(0, rankCount - 1), random.integer(0, 6), count()];
  const types = (length: number) => Array(random.pick([0, length])).fill(random.integer(0, 6));
  const words = random.pick([
    () => ["compute", randomNumber(random, 1e-30, 1e30)],
    () => ["sleep", randomNumber(random, 1e-6, 1e3)],
    () => ["send", ...message(), ...types(1)],
    () => ["irecv", ...message(), ...types(1)],
    () => ["allgatherv", ...Array.from({ length: rankCount + 1 }, count), ...types(2)],
    () => ["waitall"],
  ])();
  // Now and then longer than any window.
  const blank = random.chance(0.001) ? " ".repeat(20000) : random.pick([" ", " ", "\t", "  "]);
  const before = random.pick(["", "", "", blank, "\n", "# 0 remark é\n"]);
  const after = random.pick(["", "", "", blank, "\r", " # remark"]);
  return before + [rank, ...words].join(blank) + after;
}

/** A merged text, with ranks in runs of random length, and the same lines rank by rank. */
function randomTrace(random: Random, rankCount: number, lineCount: number) {
  const merged: string[] = [];
  const byRank = Array.from({ length: rankCount }, (): string[] => []);
  const switching = random.pick([1, 0.1, 0.002]);
  for (let i = 0, rank = 0; i < lineCount; i++) {
    if (i < rankCount) rank = i;
    else if (random.chance(switching)) rank = random.integer(0, rankCount - 1);
    merged.push(randomLine(random, rank, rankCount));
    byRank[rank]!.push(merged.at(-1)!);
  }
  return { merged: merged.join("\n"), byRank: byRank.map((lines) => lines.join("\n")) };
}

function listOf(texts: (string | Uint8Array)[], nameOf = (rank: number) => `r${rank}`): Files {
  const files = Object.fromEntries(texts.map((text, rank) => [nameOf(rank), text]));
  return { list: Object.keys(files).join("\n"), ...files };
}

Deno.test("long traces in every form are read as the twin reads them, line numbers included", () => {
  for (let seed = 0; seed < 4; seed++) {
    const random = new Random(seed);
    const rankCount = seed + 2;
    const { merged, byRank } = randomTrace(random, rankCount, 4000);
    const forms: [Files, string[]][] = [
      [{ merged }, [merged]],
      [{ "merged.gz": gzipSync(merged) }, [merged]],
      [listOf(byRank), byRank],
      [listOf(byRank.map((text) => gzipSync(text)), (rank) => `r${rank}.gz`), byRank],
    ];
    for (const [files, texts] of forms) {
      const { actions, lines } = readFiles(files);
      assertEquals({ actions, lines }, readSlowly(texts, rankCount), `seed ${seed}`);
    }
  }
});

Deno.test("a damaged trace is refused with its place, or read as the twin reads it", () => {
  let accepted = 0;
  for (let seed = 0; seed < 600; seed++) {
    const random = new Random(seed);
    const { merged, byRank } = randomTrace(random, 2, 6);
    const texts = random.chance(0.5) ? [merged] : byRank;
    const at = random.integer(0, texts[0]!.length);
    const damage = random.pick(["", ..."0123456789 \t\n\0#.,-+eEx_é"]);
    texts[0] = texts[0]!.slice(0, at) + damage + texts[0]!.slice(at + random.integer(0, 2));
    try {
      const { actions, lines } = readFiles(listOf(texts), { rankCount: 2, dialect: "current" });
      // The twin knows neither the later datatypes nor what a negative count means.
      const expected = readSlowly(texts, 2);
      if (/undefined| -\d/.test(expected.actions.join())) continue;
      assertEquals({ actions, lines }, expected, `seed ${seed}`);
      accepted++;
    } catch (error) {
      assert(error instanceof InputError && error.place?.line, `seed ${seed}: ${error}`);
    }
  }
  assert(accepted > 100, `only ${accepted} damaged traces were still valid`);
});
