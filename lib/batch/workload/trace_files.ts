/** The traces that profiles name. They are opened with the workload, so that a bad path shows at once. */

import { dirname, resolve } from "@std/path";
import { InputError } from "../../base/errors.ts";
import { readInputText } from "../../base/input.ts";
import { openTrace } from "../../mpi/trace/open.ts";
import { type Fields, isAmount, shown } from "./fields.ts";
import type { UsagePhase } from "./model.ts";

export class TraceFiles {
  readonly #rankCountsByPath = new Map<string, number>();
  readonly #phasesByPath = new Map<string, UsagePhase[][]>();

  /** Paths start from the folder of `workloadFile`, or else from the current one. */
  constructor(private readonly workloadFile: string | undefined) {}

  mpi(
    fields: Fields,
    key: string,
  ): { kind: "mpi"; traceList: string; rankCount: number } | undefined {
    const opened = this.#open(fields, key, this.#rankCountsByPath, countRanks);
    return opened && { kind: "mpi", traceList: opened.path, rankCount: opened.value };
  }

  usage(fields: Fields, key: string): { kind: "usage"; phasesByRank: UsagePhase[][] } | undefined {
    const opened = this.#open(fields, key, this.#phasesByPath, readUsageList);
    return opened && { kind: "usage", phasesByRank: opened.value };
  }

  #open<Value>(
    fields: Fields,
    key: string,
    valuesByPath: Map<string, Value>,
    read: (path: string) => Value,
  ): { path: string; value: Value } | undefined {
    const written = fields.json[key];
    if (typeof written !== "string") {
      return void fields.refuse(key, "the path of a list of trace files");
    }
    const path = resolve(dirname(this.workloadFile ?? "."), written);
    try {
      if (!valuesByPath.has(path)) valuesByPath.set(path, read(path));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return void fields.fault(`has a faulty trace. ${error.message}`, key);
    }
    return { path, value: valuesByPath.get(path)! };
  }
}

function countRanks(path: string): number {
  // Its warnings come again when a job replays it.
  const trace = openTrace(path, { listRelative: true, warn: () => {} });
  trace.close();
  return trace.rankCount;
}

/** The lines that are neither blank nor comments. */
function linesOf(file: string): { text: string; line: number }[] {
  return readInputText(file, "usage trace").split("\n")
    .map((text, index) => ({ text: text.trim(), line: index + 1 }))
    .filter(({ text }) => text !== "" && !text.startsWith("#"));
}

function readUsageList(file: string): UsagePhase[][] {
  const names = linesOf(file);
  if (names.length === 0) {
    throw new InputError("The list is empty: name one file per rank", { file });
  }
  return names.map(({ text }, rank) => readPhases(resolve(dirname(file), text), rank));
}

function readPhases(file: string, rank: number): UsagePhase[] {
  return linesOf(file).map(({ text, line }) => {
    const words = text.split(/\s+/), usage = Number(words[2]), flops = Number(words[3]);
    const isPhase = words[0] === String(rank) && words[1] === "m_usage";
    if (isPhase && isAmount(usage) && usage <= 1 && isAmount(flops)) return { usage, flops };
    throw new InputError(
      `Cannot read ${shown(text)}: write "${rank} m_usage USAGE FLOPS", with a usage from 0 to 1`,
      { file, line },
    );
  });
}
