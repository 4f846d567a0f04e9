/** The report of an internal error. `../native/crash.c` writes the same format for a fatal signal. */

import { type Identity, labelOf } from "../identity.ts";
import { readSystemFile } from "../run_folder.ts";
import { createIfAbsent, writeText } from "../writing.ts";
import manifest from "../../../deno.json" with { type: "json" };

export const FORMAT_VERSION = 1;
const MOST_NAMES = 100;

/** The lines that say which process this is. They never hold the environment, which may hold secrets. */
export function processFacts(identity: Identity): string {
  const facts = {
    format: FORMAT_VERSION,
    version: `prony ${manifest.version}, Deno ${Deno.version.deno}`,
    label: labelOf(identity),
    host: identity.host,
    rank: identity.rank,
    job: identity.slurmJob,
    limit: memoryLimitAdvice(),
  };
  return Object.entries(facts)
    .map(([key, value]) => value === undefined ? "" : `${key}: ${value}\n`).join("");
}

/** Nothing unless the launcher has found such a limit. */
export function memoryLimitAdvice(): string | undefined {
  const limit = Deno.env.get("PRONY_INTERNAL_MEMORY_LIMIT");
  return limit && `${limit}, raise it if memory has run out`;
}

export function internalErrorReport(error: unknown, identity: Identity): string {
  const cause = error instanceof Error ? `${error.name}: ${error.message}` : Deno.inspect(error);
  const stack = error instanceof Error ? error.stack ?? "" : "";
  const frames = [...stack.matchAll(/^ {4}at (?:async )?(?:(.*?) \((.*)\)|(.*))$/gm)]
    .map(([, name, place, onlyPlace], depth) =>
      `  #${depth} ${name ?? "(anonymous)"} at ${sourcePlace(place ?? onlyPlace ?? "")}\n`
    );
  return `prony:${identity.pid} terminated with an internal error. Backtrace:\n` +
    frames.join("") +
    `cause: ${cause.replaceAll("\n", "\n  ")}\n` +
    `time: ${(Date.now() / 1000).toFixed(3)}\n` +
    processFacts(identity) + memoryLine();
}

function memoryLine(): string {
  const status = readSystemFile("/proc/self/status");
  const [resident, peak] = [/^VmRSS:\s*(\d+)/m, /^VmHWM:\s*(\d+)/m]
    .map((pattern) => Math.floor(Number(pattern.exec(status)?.[1] ?? 0) / 1024));
  return peak ? `memory: ${resident} MiB resident, ${peak} MiB at the peak\n` : "";
}

/** Drops the column, and the folder that prony's own sources happen to lie in. */
function sourcePlace(place: string): string {
  return place.replace(/(:\d+):\d+$/, "$1").replace(/^file:\/\/(.*\/(?=lib\/|main\.ts:))?/, "");
}

/** Returns the file's path. What already has that name, a link above all, is left alone. */
export function writeCrashFile(report: string, folder: string, { pid, host }: Identity): string {
  for (let attempt = 1; attempt <= MOST_NAMES; attempt++) {
    const path = `${folder}/prony-${pid},${host}${attempt > 1 ? `.${attempt}` : ""}.btr`;
    const file = createIfAbsent(path, 0o600);
    if (!file) continue;
    try {
      writeText(file, report);
      return path;
    } catch (error) {
      Deno.removeSync(path);
      throw error;
    } finally {
      file.close();
    }
  }
  throw new Error("File exists");
}
