/** The diagnostics of this process. Importing this file installs nothing. */

import {
  type DebugCategory,
  type DebugLog,
  formatPlace,
  reasonOf,
  type Warn,
} from "../base/mod.ts";
import { internalErrorReport, processFacts, writeCrashFile } from "./crash/crash_report.ts";
import { DebugFile } from "./debug_file.ts";
import type { Diagnostics, Meter, Watch } from "./diagnostics.ts";
import { adviseHugePages } from "./huge_pages.ts";
import { expandPattern, identify, type Identity, labelOf } from "./identity.ts";
import { NativeSignals } from "./signals/native_signals.ts";
import { OutputClaims } from "./output_claims.ts";
import { Pauses } from "./brake/pauses.ts";
import { PlainSignals } from "./signals/plain_signals.ts";
import type { FlightRecorder } from "./recorder/recorder.ts";
import { RecorderSession, type RunDescription } from "./recorder/session.ts";
import { ADDRESS_SUFFIX, ownRunFile } from "./run_folder.ts";
import { type CrashSettings, type DiagnosticsSettings, readCrashSettings } from "./settings.ts";
import { describeStop, type Signals, StopError } from "./signals/signals.ts";
import { findV8Files } from "./crash/v8_files.ts";
import { writeStderr } from "./writing.ts";

export const INTERNAL_ERROR_STATUS = 70;
const FRAMES_OF_AN_ERROR = 64;

/** Takes over the signals of the process. Call it once, before anything else. */
export function startDiagnostics(): ProcessDiagnostics {
  Error.stackTraceLimit = FRAMES_OF_AN_ERROR;
  const diagnostics = new ProcessDiagnostics(identify(Deno.hostname(), Deno.pid, Deno.env.get));
  // What is thrown in a callback reaches no `catch` of the command.
  const crash = (event: Event, error: unknown) => {
    if (diagnostics.strayErrorHandler) {
      event.preventDefault();
      return diagnostics.strayErrorHandler(error);
    }
    diagnostics.reportInternalError(error);
    diagnostics.finish(INTERNAL_ERROR_STATUS);
    Deno.exit(INTERNAL_ERROR_STATUS);
  };
  addEventListener("error", (event) => crash(event, event.error));
  addEventListener("unhandledrejection", (event) => crash(event, event.reason));
  // A plug-in may end the process too.
  addEventListener("unload", () => diagnostics.expectExit());
  return diagnostics;
}

export class ProcessDiagnostics implements Diagnostics {
  stats?: Meter;
  wantsDebugger = false;
  strayErrorHandler: ((error: unknown) => void) | undefined;
  readonly adviseHugePages = adviseHugePages;
  readonly #identity: Identity;
  readonly #label: string;
  readonly #signals: Signals;
  readonly #claims = new OutputClaims();
  #crashFolder: string | undefined;
  #debugCategories: ReadonlySet<DebugCategory> = new Set();
  #debugFile: DebugFile | undefined;
  #pauses: Pauses | undefined;
  #session: RecorderSession | undefined;

  constructor(identity: Identity) {
    this.#identity = identity;
    this.#label = labelOf(identity);
    this.#crashFolder = crashFolderOf(readCrashSettings(), identity);
    this.#signals = handleSignals(identity, this.#crashFolder);
  }

  /** A sentence on why there is no signal library, if there is none. */
  get missing(): string | undefined {
    const reason = this.#signals.whyNoLibrary;
    return reason && `The signal library is missing, so signals give no backtrace: ${reason}`;
  }

  readonly debugLog: DebugLog = (category) => {
    if (!this.#debugCategories.has(category)) return undefined;
    return (message) => {
      const text = this.#labelled(`${category}: `, message);
      if (this.#debugFile) this.#debugFile.write(text);
      else writeStderr(text);
    };
  };

  readonly warn: Warn = (message, place) => {
    writeStderr(this.#labelled("", `warning: ${place ? `${formatPlace(place)}: ` : ""}${message}`));
  };

  configure(settings: DiagnosticsSettings, run: RunDescription): void {
    const identity = this.#identity;
    this.#crashFolder = crashFolderOf(settings, identity);
    this.#signals.setCrashFolder(this.#crashFolder);
    this.#startRecording(settings, run);
    this.#debugCategories = settings.debugCategories;
    this.wantsDebugger = settings.wantsDebugger;
    if (settings.debugFile !== undefined) {
      this.#debugFile = new DebugFile(expandPattern(settings.debugFile, identity), this.warn);
    }
    if (settings.brakeFile !== undefined || settings.wantsDebugger) {
      this.#pauses = new Pauses(settings, identity, (text) => this.#signals.say(text));
    }
    this.debugLog("run")?.(
      `start at ${new Date().toISOString()}, pid ${identity.pid}: prony ${Deno.args.join(" ")}`,
    );
  }

  claimOutput(pattern: string): string {
    const path = expandPattern(pattern, this.#identity);
    this.#signals.deferStops();
    this.#claims.claim(path);
    return path;
  }

  noteInputs(paths: readonly string[]): void {
    this.#session?.noteInputs(paths);
  }

  watch(describe: () => string, recorder: FlightRecorder): Watch {
    const signals = this.#signals, session = this.#session;
    const answerSignals = async () => {
      await signals.yieldToHandlers();
      const { stop, wantsState } = signals.takeRequests();
      if (wantsState) signals.say(this.#labelled("state: ", describe()));
      if (stop) throw new StopError(stop, this.#label, describe());
    };
    signals.deferStops();
    if (session) recorder.start(session.memory);
    session?.setState("running");
    const pausing = this.#pauses?.pausing(answerSignals), stopListening = signals.listen();
    return {
      attention: signals.attention,
      answerSignals,
      pausing: pausing && session ? session.noting(pausing) : pausing,
      noteProgress: (share) => session?.noteProgress(share),
      end() {
        stopListening();
        session?.setState("finishing");
      },
    };
  }

  onInterrupt(handler: () => void): void {
    this.#signals.onInterrupt(handler);
  }

  onStrayError(handler: (error: unknown) => void): void {
    this.strayErrorHandler = handler;
  }

  /** Writes the crash report of a bug in prony. */
  reportInternalError(error: unknown): void {
    const report = internalErrorReport(error, this.#identity) +
      (this.#session?.reportLines() ?? "");
    let outcome = "";
    try {
      if (this.#crashFolder !== undefined) {
        const path = writeCrashFile(report, this.#crashFolder, this.#identity);
        outcome = `${this.#label} this report is in "${path}"\n`;
      }
    } catch (failure) {
      outcome = `${this.#label} warning: Cannot write a crash file in "${this.#crashFolder}": ` +
        `${reasonOf(failure)}\n`;
    }
    this.#signals.say(report + outcome);
  }

  /** Call it on every way out. If a signal has asked for a stop, it ends the process. */
  finish(status: number): void {
    const { stop } = this.#signals.takeRequests();
    this.#claims.release(status !== 0);
    this.#pauses?.end();
    this.expectExit();
    // A signal that came after the last event has not been named yet.
    if (stop && status !== 128 + stop.number) {
      this.#signals.say(this.#labelled("", describeStop(stop)));
    }
    const outcome = stop ? describeStop(stop) : `status ${status}`;
    this.debugLog("run")?.(`end after ${(performance.now() / 1000).toFixed(3)} s, ${outcome}`);
    if (stop) this.#signals.raise(stop);
  }

  /** Call it after a good run, in a process that may be given another. */
  forgetRun(): void {
    this.finish(0);
    this.#signals.forgetRun();
    this.#session?.memory.close?.();
    this.#session = undefined;
  }

  /** The process is about to end of its own accord, so it leaves no recording and no report. */
  expectExit(): void {
    this.#signals.expectExit();
    this.#session?.removeFile();
  }

  #startRecording(settings: DiagnosticsSettings, run: RunDescription): void {
    const { recordingFolder, wantsDebugger, watchdogSeconds } = settings;
    const folder = recordingFolder && expandPattern(recordingFolder, this.#identity);
    const session = this.#session = new RecorderSession(run, folder, this.#identity);
    const addressFile = wantsDebugger && ownRunFile(ADDRESS_SUFFIX);
    if (addressFile) session.leftovers.unshift(addressFile);
    this.#signals.setRecording(session.bytes, session.leftovers);
    if (watchdogSeconds === Infinity) return;
    this.#signals.startWatchdog(watchdogSeconds);
    if (this.missing) this.warn("There is no watchdog, since the signal library is missing");
  }

  #labelled(topic: string, message: string): string {
    return message.split("\n").map((line) => `${this.#label} ${topic}${line}\n`).join("");
  }
}

function crashFolderOf(settings: CrashSettings, identity: Identity): string | undefined {
  return settings.writesCrashFiles ? expandPattern(settings.crashFolder, identity) : undefined;
}

function handleSignals(identity: Identity, crashFolder: string | undefined): Signals {
  const library = Deno.env.get("PRONY_INTERNAL_LIBRARY");
  const v8Files = findV8Files();
  const logDescriptor = v8Files?.logDescriptor;
  try {
    if (!library) return new PlainSignals("it needs Linux and a C compiler", logDescriptor);
    return new NativeSignals(library, {
      label: labelOf(identity),
      host: identity.host,
      facts: processFacts(identity),
      perfMap: v8Files?.perfMap,
      lineTable: Deno.env.get("PRONY_INTERNAL_LINES"),
      logDescriptor,
    }, crashFolder);
  } catch (error) {
    return new PlainSignals(reasonOf(error), logDescriptor);
  } finally {
    v8Files?.unlink();
  }
}
