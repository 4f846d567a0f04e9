/** Signals without the signal library: orderly stops and the state, but no stacks. */

import {
  preemptDenoHandlers,
  type Requests,
  type Signals,
  STOP_SIGNALS,
  type StopSignal,
} from "./signals.ts";
import { writeStderr } from "../writing.ts";

const LIBC_SYMBOLS = {
  signal: { parameters: ["i32", "usize"], result: "usize" },
  sigprocmask: { parameters: ["i32", "buffer", "pointer"], result: "i32" },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  dup2: { parameters: ["i32", "i32"], result: "i32" },
} as const;

const LINUX = { SIGHUP: 1, SIGUSR1: 10, SIGXFSZ: 25, SIG_SETMASK: 2, O_WRONLY: 1 };
const SIG_DFL = 0n;
const SIG_IGN = 1n;
const SIGNAL_SET_BYTES = 128;

export class PlainSignals implements Signals {
  readonly attention = new Int32Array(1);
  readonly #libc = openLibc();
  readonly #stopSignals: readonly StopSignal[];
  #stop: StopSignal | undefined;
  #wantsState = false;

  constructor(readonly whyNoLibrary: string, logDescriptor: number | undefined) {
    const libc = this.#libc;
    const ignoresHangUp = libc?.signal(LINUX.SIGHUP, SIG_DFL) === SIG_IGN;
    this.#stopSignals = STOP_SIGNALS.filter(({ name }) => name !== "SIGHUP" || !ignoresHangUp);
    if (Deno.build.os === "windows") return;
    preemptDenoHandlers();
    Deno.addSignalListener("SIGQUIT", () => this.#wantsState = true);
    if (!libc) return;
    if (ignoresHangUp) libc.signal(LINUX.SIGHUP, SIG_IGN);
    // No listener keeps Deno from opening its inspector on USR1.
    libc.signal(LINUX.SIGUSR1, SIG_IGN);
    libc.signal(LINUX.SIGXFSZ, SIG_IGN);
    if (logDescriptor !== undefined) {
      libc.dup2(libc.open(new TextEncoder().encode("/dev/null\0"), LINUX.O_WRONLY), logDescriptor);
    }
    // The launcher has blocked signals until now.
    libc.sigprocmask(LINUX.SIG_SETMASK, new Uint8Array(SIGNAL_SET_BYTES), null);
  }

  setCrashFolder(): void {}

  setRecording(): void {}

  startWatchdog(): void {}

  expectExit(): void {}

  forgetRun(): void {}

  /** A listener would make a blocked read deaf to signals, so stops wait only during `listen`. */
  deferStops(): void {}

  listen(): () => void {
    const listeners = this.#stopSignals
      .filter(({ name }) => Deno.build.os !== "windows" || name === "SIGINT")
      .map((signal) => ({ name: signal.name, onSignal: () => this.#stop ??= signal }));
    for (const { name, onSignal } of listeners) Deno.addSignalListener(name, onSignal);
    return () => {
      for (const { name, onSignal } of listeners) Deno.removeSignalListener(name, onSignal);
    };
  }

  yieldToHandlers(): Promise<void> {
    return new Promise((resolve) => setImmediate(resolve));
  }

  takeRequests(): Requests {
    const wantsState = this.#wantsState;
    this.#wantsState = false;
    return { stop: this.#stop, wantsState };
  }

  onInterrupt(handler: () => void): void {
    Deno.addSignalListener("SIGINT", handler);
  }

  say(text: string): void {
    writeStderr(text);
  }

  raise({ name, number }: StopSignal): void {
    if (Deno.build.os === "windows") return;
    this.#libc?.signal(number, SIG_DFL);
    Deno.kill(Deno.pid, name);
  }
}

function openLibc(): Deno.DynamicLibrary<typeof LIBC_SYMBOLS>["symbols"] | undefined {
  return Deno.build.os === "linux" ? Deno.dlopen("libc.so.6", LIBC_SYMBOLS).symbols : undefined;
}
