/** The traces that profiles name. They are opened with the workload, so that a bad path shows at once. */

import { dirname, resolve } from "@std/path";
import { InputError } from "../../base/mod.ts";
import { InputFile, readInputText } from "../../base/io/mod.ts";
import { manifestOf, openTrace } from "../../mpi/mod.ts";
import { type Fields, isAmount, shown } from "./fields.ts";
import type { MpiTrace, UsagePhase, UsageTrace } from "./model.ts";

export class TraceFiles {
  readonly #mpiTracesByPath = new Map<string, MpiTrace>();
  readonly #usageTracesByPath = new Map<string, UsageTrace>();

  /** Paths start from the folder of `workloadFile`, or else from the current one. */
  constructor(private readonly workloadFile: string | undefined) {}

  mpi(fields: Fields, key: string): MpiTrace | undefined {
    return this.#open(fields, key, this.#mpiTracesByPath, surveyMpiTrace);
  }

  usage(fields: Fields, key: string): UsageTrace | undefined {
    return this.#open(fields, key, this.#usageTracesByPath, readUsageList);
  }

  #open<Value extends object>(
    fields: Fields,
    key: string,
    valuesByPath: Map<string, Value>,
    read: (path: string) => Value,
  ): Value | undefined {
    const written = fields.json[key];
    if (typeof written !== "string") {
      return void fields.refuse(key, "the path of a list of trace files");
    }
    const path = resolve(dirname(this.workloadFile ?? "."), written);
    try {
      // A copy, since it becomes a profile.
      return { ...valuesByPath.getOrInsertComputed(path, read) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return void fields.fault(`has a faulty trace. ${error.message}`, key);
    }
  }
}

function surveyMpiTrace(path: string): MpiTrace {
  // It is judged, and its warnings come again, when a job replays it under the user's --assume.
  const assume = ["unmodelled:compute", "trace:complete"];
  const trace = openTrace(path, { listRelative: true, assume, warn: () => {} });
  trace.close();
  const { rankCount } = trace;
  const paths = Array.from({ length: rankCount }, (_, rank) => trace.placeOf(rank, 1).file);
  const files = filesAt([manifestOf(path) ?? path, ...paths]);
  return { kind: "mpi", traceList: path, rankCount, files };
}

function filesAt(paths: readonly string[]): InputFile[] {
  return [...new Set(paths)].flatMap((path) => InputFile.find(path, "trace") ?? []);
}

/** The lines that are neither blank nor comments. */
function linesOf(file: string): { text: string; line: number }[] {
  return readInputText(file, "usage trace").split("\n")
    .map((text, index) => ({ text: text.trim(), line: index + 1 }))
    .filter(({ text }) => text !== "" && !text.startsWith("#"));
}

function readUsageList(file: string): UsageTrace {
  const names = linesOf(file);
  if (names.length === 0) {
    throw new InputError("The list is empty: name one file per rank", { file });
  }
  const paths = names.map(({ text }) => resolve(dirname(file), text));
  return { kind: "usage", phasesByRank: paths.map(readPhases), files: filesAt([file, ...paths]) };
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
