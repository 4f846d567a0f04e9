/** This user's runs on this host. */

import { unlessItFails } from "../base/io/mod.ts";
import { InputError, shellWord } from "../base/mod.ts";
import {
  ADDRESS_SUFFIX,
  isAlive,
  processKey,
  readSystemFile,
  RECORDING_SUFFIX,
  type RunFile,
  runFile,
  runFilesIn,
  runFolders,
} from "../diagnostics/mod.ts";
import { type Hold, holdOn } from "./holds.ts";
import { type FlightRecording, readRecording } from "./recording.ts";

export interface LiveRun extends Omit<FlightRecording, "state"> {
  readonly state: FlightRecording["state"] | Hold;
  /** The secret address of its inspector, or empty if it has none. */
  readonly inspector: string;
}

/** In the order in which they started. */
export function listRuns(): LiveRun[] {
  return recordingFiles().filter(isAlive).sort((a, b) => a.startTicks - b.startTicks)
    .flatMap((file) => openRun(file) ?? []);
}

/** A process that has taken over the pid of a run is not that run. */
export function findRun(pid: number): LiveRun {
  const files = recordingFiles().filter((file) => file.pid === pid);
  const [run] = files.filter(isAlive).flatMap((file) => openRun(file) ?? []);
  if (run) return run;
  const left = files.map(({ path }) => realPath(path)).find(Boolean);
  if (left) {
    throw new InputError(
      `Run ${pid} has ended: "prony crashes ${shellWord(left)}" reads what it left`,
    );
  }
  const cause = processKey(pid)
    ? `Process ${pid} is neither a simulation of yours nor a program under "prony exec", or it ` +
      "had no room for its recording"
    : `No process ${pid} runs on ${Deno.hostname()}`;
  throw new InputError(`${cause}. "prony ps" lists your runs on this host`);
}

/** The recordings that killed runs have left, wherever they lie. */
export function leftRecordings(): string[] {
  return recordingFiles().filter((file) => !isAlive(file)).flatMap(({ path }) =>
    realPath(path) ?? []
  );
}

function recordingFiles(): RunFile[] {
  return [...runFolders(false)].flatMap(runFilesIn)
    .filter(({ path }) => path.endsWith(RECORDING_SUFFIX));
}

function openRun(file: RunFile): LiveRun | undefined {
  try {
    const recording = readRecording(file.path);
    if (!recording.isLive || recording.pid !== file.pid) return undefined;
    const inspector = [...runFolders(false)]
      .map((folder) => readSystemFile(runFile(folder, file, ADDRESS_SUFFIX))).join("").trim();
    const hold = holdOn(file.pid, recording.state === "braked" ? "" : inspector);
    return { ...recording, state: hold ?? recording.state, inspector };
  } catch (error) {
    // It has only just begun, or has ended since the folder was read.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A recording in a crash folder is known here by a link. Nothing if there is no such file. */
function realPath(path: string): string | undefined {
  return unlessItFails(() => Deno.realPathSync(path));
}
