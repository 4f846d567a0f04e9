/** Signals through the signal library. `../native/prony.h` declares the other side. */

import { inertText } from "../../base/mod.ts";
import { openCalls } from "../c_calls.ts";
import {
  preemptDenoHandlers,
  type Requests,
  type Signals,
  STOP_SIGNALS,
  type StopSignal,
} from "./signals.ts";

const SYMBOLS = {
  prony_prepare: {
    parameters: ["buffer", "buffer", "buffer", "buffer", "buffer", "i32"],
    result: "pointer",
  },
  prony_handle_signals: { parameters: [], result: "void" },
  prony_set_crash_folder: { parameters: ["buffer"], result: "void" },
  prony_set_recording: { parameters: ["buffer", "buffer", "usize"], result: "void" },
  prony_start_watchdog: { parameters: ["f64"], result: "void" },
  prony_take_interrupts: { parameters: [], result: "i32" },
  prony_say: { parameters: ["buffer"], result: "void" },
  prony_raise: { parameters: ["i32"], result: "void" },
} as const;

// The fields of `struct requests`.
const ATTENTION = 0;
const STOP_SIGNAL = 1;
const WANTS_STATE = 2;
const DEFERS_STOPS = 3;
const IS_STOPPING = 4;
const EXPECTS_EXIT = 5;
const FIELD_COUNT = 6;

const INTERRUPT_POLL_MILLISECONDS = 50;

/** All that the handlers will need, since they cannot ask later. */
export interface Preparation {
  readonly label: string;
  readonly host: string;
  /** The lines that end every crash report. */
  readonly facts: string;
  readonly perfMap: string | undefined;
  readonly lineTable: string | undefined;
  readonly logDescriptor: number | undefined;
}

export class NativeSignals implements Signals {
  readonly whyNoLibrary = undefined;
  readonly attention: Int32Array;
  readonly #library: Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];
  readonly #requests: Int32Array;

  constructor(libraryPath: string, preparation: Preparation, crashFolder: string | undefined) {
    this.#library = openCalls(libraryPath, SYMBOLS);
    const requests = this.#library.prony_prepare(
      cString(preparation.label),
      cString(preparation.host),
      cString(preparation.facts),
      cString(preparation.perfMap),
      cString(preparation.lineTable),
      preparation.logDescriptor ?? -1,
    );
    const sizeBytes = FIELD_COUNT * Int32Array.BYTES_PER_ELEMENT;
    this.#requests = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(requests!, sizeBytes));
    this.attention = this.#requests.subarray(ATTENTION, ATTENTION + 1);
    this.setCrashFolder(crashFolder);
    preemptDenoHandlers();
    this.#library.prony_handle_signals();
  }

  setCrashFolder(folder: string | undefined): void {
    this.#library.prony_set_crash_folder(cString(folder));
  }

  setRecording(bytes: Uint8Array<ArrayBuffer>, leftovers: readonly string[]): void {
    const paths = cString(leftovers.join("\0"))!;
    this.#library.prony_set_recording(bytes, paths, BigInt(paths.length));
  }

  startWatchdog(seconds: number): void {
    this.#library.prony_start_watchdog(seconds);
  }

  expectExit(): void {
    this.#requests[EXPECTS_EXIT] = 1;
  }

  forgetRun(): void {
    this.#library.prony_set_recording(null, cString(""), 1n);
    this.#requests[EXPECTS_EXIT] = this.#requests[DEFERS_STOPS] = 0;
  }

  deferStops(): void {
    this.#requests[DEFERS_STOPS] = 1;
  }

  listen(): () => void {
    return () => {};
  }

  yieldToHandlers(): undefined {}

  takeRequests(): Requests {
    const requests = this.#requests;
    // Cleared first, so that a signal between these lines raises it again.
    Atomics.store(requests, ATTENTION, 0);
    const stop = STOP_SIGNALS.find(({ number }) => number === Atomics.load(requests, STOP_SIGNAL));
    if (stop) requests[IS_STOPPING] = 1;
    return { stop, wantsState: Atomics.exchange(requests, WANTS_STATE, 0) !== 0 };
  }

  onInterrupt(handler: () => void): void {
    const look = () => this.#library.prony_take_interrupts() > 0 && handler();
    look();
    setInterval(look, INTERRUPT_POLL_MILLISECONDS);
  }

  say(text: string): void {
    this.#library.prony_say(cString(inertText(text)));
  }

  raise(signal: StopSignal): void {
    this.#library.prony_raise(signal.number);
  }
}

function cString(text: string | undefined): Uint8Array<ArrayBuffer> | null {
  return text === undefined ? null : new TextEncoder().encode(`${text}\0`);
}
