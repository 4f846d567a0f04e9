/** Reads the flight recording of a run, be it live or killed. */

import { InputError } from "../base/mod.ts";
import { readInputBytes } from "../base/io/mod.ts";
import {
  ANSWER,
  bootId,
  BRAKE_FILE,
  decodeNotes,
  Gauge,
  gaugesOf,
  isAlive,
  lastEvents,
  MOST_EVENTS,
  readArea,
  rerunCommand,
  RUN_STATES,
  type RunState,
  SIGNATURE,
  SIGNATURE_START,
} from "../diagnostics/mod.ts";

export { RECORDING_SUFFIX } from "../diagnostics/mod.ts";

export interface FlightRecording {
  readonly host: string;
  readonly pid: number;
  /** The `key: value` lines of a crash report: `version`, `label`, `rank`, `job`, `command`… */
  readonly facts: ReadonlyMap<string, string>;
  /** Whether it still runs on this host. Of a run on another host, nobody here can tell. */
  readonly isLive: boolean;
  readonly state: RunState;
  readonly simulatedSeconds: number;
  readonly eventNumber: number;
  /** From 0 to 1. */
  readonly progress: number | undefined;
  /** The file that holds it, while it is braked. */
  readonly brakeFile: string | undefined;
  /** When it was last known to run, in seconds since 1970, and the memory that it had then. */
  readonly wallSeconds: number;
  readonly residentBytes: number;
  /** A shell command that runs it again, and brakes just before its last event. */
  readonly rerun: string;
  /** The frames that it last gave to `prony stack`. The count is odd while they are written. */
  readonly answer: { readonly count: number; readonly text: string };
  /** Lines such as `event 7 at 10.5 s: job w0!1 starts on 0-2`, the oldest first. */
  lastEvents(most?: number): string[];
}

/** Throws an `InputError` for a file that is foreign, cut off or of a later format. */
export function readRecording(path: string): FlightRecording {
  const bytes = new Uint8Array(readInputBytes(path, "flight recording"));
  const signature = new TextDecoder().decode(bytes.subarray(0, SIGNATURE.length));
  const refuse = (cause: string) => new InputError(cause, { file: path });
  if (!signature.startsWith(SIGNATURE_START)) throw refuse("This is not a flight recording");
  const notes = decodeNotes(bytes);
  if (signature.length === SIGNATURE.length && signature !== SIGNATURE) {
    throw refuse("This flight recording has a later format: read it with a later prony");
  }
  if (!notes) throw refuse("This flight recording is cut off");
  const gauges = gaugesOf(bytes), pid = gauges[Gauge.Pid]!, progress = gauges[Gauge.Progress]!;
  const facts = new Map(
    Array.from(notes.facts.matchAll(/^(\w+): (.*)$/gm), ([, key, value]) => [key!, value!]),
  );
  return {
    host: facts.get("host") ?? "?",
    pid,
    facts,
    isLive: notes.bootId === bootId() && isAlive({ pid, startTicks: gauges[Gauge.StartTicks]! }),
    state: RUN_STATES[gauges[Gauge.State]!] ?? "running",
    simulatedSeconds: gauges[Gauge.SimulatedSeconds]!,
    eventNumber: gauges[Gauge.EventNumber]!,
    progress: progress >= 0 ? Math.min(progress, 1) : undefined,
    brakeFile: readArea(bytes, BRAKE_FILE) || undefined,
    wallSeconds: gauges[Gauge.WallSeconds]!,
    residentBytes: gauges[Gauge.ResidentBytes]!,
    rerun: rerunCommand(bytes, notes),
    answer: { count: gauges[Gauge.AnswerCount]!, text: readArea(bytes, ANSWER) },
    lastEvents: (most = MOST_EVENTS) => lastEvents(bytes, most),
  };
}
