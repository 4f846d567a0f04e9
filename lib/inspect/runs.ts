/** This user's runs on this host. */

import { unlessItFails } from "../base/io/mod.ts";
import { InputError, shellWord } from "../base/mod.ts";
import {
  ADDRESS_SUFFIX,
  isAlive,
  processKey,
  RECORDING_SUFFIX,
  type RunFile,
  runFile,
  runFilesIn,
  runFolders,
} from "../diagnostics/mod.ts";
import { type FlightRecording, readRecording } from "./recording.ts";

export interface LiveRun extends FlightRecording {
  /** The file with its inspector's address. It exists only if the run has an inspector. */
  readonly addressFile: string;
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
    ? `Process ${pid} is not a prony simulation of yours, or it had no room for its recording`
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
    const addresses = [...runFolders(false)].map((folder) => runFile(folder, file, ADDRESS_SUFFIX));
    return { ...recording, addressFile: addresses.find(realPath) ?? addresses[0]! };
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
