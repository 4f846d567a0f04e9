/** The flight recording of this process, from the reading of its flags to its end. */

import { resolve } from "@std/path";
import { shellWord } from "../../base/mod.ts";
import { processFacts } from "../crash/crash_report.ts";
import type { Pausing } from "../diagnostics.ts";
import type { Identity } from "../identity.ts";
import { createRecordingFile, removeLeftovers } from "./file.ts";
import {
  BRAKE_FILE,
  encodeNotes,
  Gauge,
  gaugesOf,
  LISTED_INPUTS,
  type Notes,
  NOTES_OFFSET,
  RUN_STATES,
  type RunState,
  SIGNATURE,
  writeArea,
} from "./format.ts";
import type { RecordingMemory } from "./recorder.ts";
import { simulationLines } from "./words.ts";
import { bootId, processKey } from "../run_folder.ts";

const MILLISECONDS_BETWEEN_MEMORY_READS = 250;
/** A trace may list a million files. */
const MOST_LISTED_INPUTS = 32;

/** What the command line tells of a run. */
export interface RunDescription extends Pick<Notes, "rerunHead" | "rerunTail"> {
  readonly command: string;
  /** Its words that may name inputs. */
  readonly paths: ReadonlySet<string>;
}

export class RecorderSession {
  readonly memory: RecordingMemory;
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** What goes at a clean exit, or once a crash file is written. */
  readonly leftovers: string[];
  readonly #gauges: Float64Array;
  readonly #notes: Notes;
  readonly #paths: ReadonlySet<string>;
  #nextMemoryRead = 0;

  constructor(run: RunDescription, crashFolder: string | undefined, identity: Identity) {
    const facts = `${processFacts(identity)}command: ${run.command}\n`;
    const inputs = Array.from(this.#paths = run.paths, inputLine).join("");
    const notes = encodeNotes(this.#notes = { ...run, facts, inputs, bootId: bootId() });
    const key = processKey(identity.pid);
    const file = createRecordingFile(NOTES_OFFSET + notes.length, crashFolder, identity, key);
    this.leftovers = [...file.leftovers];
    const bytes = this.bytes = (this.memory = file.memory).bytes,
      gauges = this.#gauges = gaugesOf(bytes);
    bytes.set(notes, NOTES_OFFSET);
    gauges[Gauge.Pid] = identity.pid;
    gauges[Gauge.StartTicks] = key?.startTicks ?? 0;
    gauges[Gauge.Progress] = NaN;
    gauges[Gauge.WallSeconds] = Date.now() / 1000;
    // Last, so that `prony ps` never takes half a header for a whole one.
    new TextEncoder().encodeInto(SIGNATURE, bytes);
  }

  /** Adds those that the command line does not name. */
  noteInputs(paths: readonly string[]): void {
    const listed = [...new Set(paths)].filter((path) => !this.#paths.has(path));
    const lines = listed.slice(0, MOST_LISTED_INPUTS).map(inputLine);
    const rest = () =>
      listed.length > lines.length ? `more inputs: ${listed.length - lines.length}\n` : "";
    while (!writeArea(this.bytes, LISTED_INPUTS, lines.join("") + rest())) lines.pop();
  }

  setState(state: RunState, brakeFile = ""): void {
    writeArea(this.bytes, BRAKE_FILE, brakeFile);
    this.#gauges[Gauge.State] = RUN_STATES.indexOf(state);
  }

  /** The same, but for as long as it holds the run, the recording says so. */
  noting(pausing: Pausing): Pausing {
    const hold = async (where?: string) => {
      this.setState("braked", pausing.brake && absolute(pausing.brake.path));
      await pausing.hold(where).finally(() => this.setState("running"));
    };
    return { ...pausing, hold };
  }

  /** Call it between slices of events. */
  noteProgress(share: number): void {
    const now = Date.now(), gauges = this.#gauges;
    gauges[Gauge.Progress] = share;
    gauges[Gauge.WallSeconds] = now / 1000;
    if (now < this.#nextMemoryRead) return;
    this.#nextMemoryRead = now + MILLISECONDS_BETWEEN_MEMORY_READS;
    gauges[Gauge.ResidentBytes] = Deno.memoryUsage().rss;
  }

  reportLines(): string {
    return simulationLines(this.bytes, this.#notes);
  }

  /** The memory stays, for a crash on the way out. */
  removeFile(): void {
    removeLeftovers(this.leftovers.splice(0));
  }
}

/** For a reader in another folder. */
function absolute(path: string): string {
  try {
    return resolve(path);
  } catch {
    return path; // The current folder has been removed.
  }
}

/** Nothing for a word that names no file. */
function inputLine(path: string): string {
  try {
    const { isFile, isFifo, size, mtime } = Deno.statSync(path);
    if (isFifo) return `input: ${shellWord(path)}, a pipe\n`;
    return isFile ? `input: ${shellWord(path)}, ${size} bytes, ${mtime?.toISOString()}\n` : "";
  } catch {
    return "";
  }
}
