/** What `prony replay --explain` prints. */

import {
  formatPlace,
  formatSeconds,
  percent,
  plural,
  scaled,
  shortTime,
  table,
} from "../../base/mod.ts";
import {
  addParts,
  type Explanation,
  noParts,
  PARTS,
  type Parts,
  type PathStep,
  type ReplayResult,
} from "../../mpi/mod.ts";
import { writeStdout } from "./output.ts";

const RANKS_SHOWN = 5, STEPS_SHOWN = 12, LINKS_SHOWN = 5;
const STEPS_PER_WRITE = 10_000;

export function formatExplanation(result: ReplayResult, explanation: Explanation): string {
  const { parts, criticalPath, busiestLinks } = explanation;
  const share = (part: number) => percent(result.makespan > 0 ? part / result.makespan : 0);
  const named = PARTS.filter((part) =>
    parts[part] > 0 || (part !== "overhead" && part !== "sleep")
  );
  const byRank = new Map<number, Parts>();
  for (const step of criticalPath) {
    byRank.set(step.rank, addParts(byRank.get(step.rank) ?? noParts(), step));
  }
  const ranks = [...byRank].sort(([, one], [, other]) => totalOf(other) - totalOf(one));
  // A program passes each of its lines many times, and a trace only once.
  const lines = result.recorded ? sumByLine(criticalPath) : criticalPath;
  const longest = lines.toSorted((one, other) => totalOf(other) - totalOf(one))
    .slice(0, STEPS_SHOWN);
  const lineRows = result.recorded
    ? longest.map((sum) => [share(totalOf(sum)), sum.action, formatPlace(sum), listParts(sum)])
    : longest.sort((one, other) => one.start - other.start).map(stepRow);
  const some = (shown: number, count: number) =>
    count > shown ? ` (the ${shown} longest of ${count}; --json has the whole path)` : "";
  return [
    section(
      "Critical path",
      named.map((part) => [part, formatSeconds(parts[part]), share(parts[part])]),
    ),
    section(
      `By rank${some(RANKS_SHOWN, ranks.length)}`,
      ranks.slice(0, RANKS_SHOWN).map(([rank, own]) => [
        `rank ${rank} on ${result.ranks[rank]!.host}`,
        share(totalOf(own)),
        listParts(own),
      ]),
    ),
    section(`By line${some(STEPS_SHOWN, lines.length)}`, lineRows),
    section(
      "Busiest links",
      busiestLinks.slice(0, LINKS_SHOWN).map(({ name, load, bytes, messages }) => [
        name,
        `${percent(load)} used`,
        messages > 0
          ? `${scaled(bytes, "B")} in ${plural(messages, "message")}`
          : "acknowledgements only",
      ]),
    ),
  ].join("");
}

/** In pieces, since the path of a long trace may not fit in one string. */
export function writeExplainedJson(result: ReplayResult, explanation: Explanation): void {
  const { criticalPath, ...totals } = explanation;
  const head = JSON.stringify({ ...result, explanation: totals }).slice(0, -"}}".length);
  writeStdout(`${head},"criticalPath":[`);
  for (let first = 0; first < criticalPath.length; first += STEPS_PER_WRITE) {
    const steps = JSON.stringify(criticalPath.slice(first, first + STEPS_PER_WRITE));
    writeStdout((first > 0 ? "," : "") + steps.slice(1, -1));
  }
  writeStdout("]}}\n");
}

function section(title: string, rows: readonly string[][]): string {
  return `\n${title}\n${table(rows) || "  none\n"}`;
}

/** One step for each action and line, with the parts of all ranks and times. */
function sumByLine(steps: readonly PathStep[]): PathStep[] {
  const sums = new Map<string, PathStep>();
  for (const step of steps) {
    const key = `${step.action} ${formatPlace(step)}`;
    addParts(sums.getOrInsertComputed(key, () => ({ ...step, ...noParts() })), step);
  }
  return [...sums.values()];
}

function stepRow(step: PathStep): string[] {
  const who = step.to === undefined ? `rank ${step.rank}` : `rank ${step.rank} to ${step.to}`;
  return [`at ${shortTime(step.start)}`, who, step.action, formatPlace(step), listParts(step)];
}

function totalOf(parts: Parts): number {
  return PARTS.reduce((sum, part) => sum + parts[part], 0);
}

function listParts(parts: Parts): string {
  return PARTS.filter((part) => parts[part] > 0).map((part) => `${part} ${shortTime(parts[part])}`)
    .join(", ");
}
