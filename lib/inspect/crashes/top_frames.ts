/** Which frames say where a process died, and when two stacks count as the same. */

import { type BacktraceFrame, fileName } from "./frame.ts";

const COMPARED_FRAMES = 5;

/** The C library's inner functions differ with the processor and the system, for the same fault. */
const SYSTEM_MODULE =
  /^(lib(c|pthread|gcc_s|stdc\+\+|(a|t|l|ub|hwa)san)[.-]|libclang_rt|ld-(linux|\d)|vgpreload_|linux-vdso|\[vdso)/;
const SYSTEM_FUNCTION =
  /^(_start$|\(below main\)|(abort|raise|gsignal|start_thread|_*clone3?|malloc_printerr)$|_int_(free|malloc|realloc)|__(GI_|libc_|pthread_|assert_|interceptor_|asan|tsan|sanitizer|restore_rt)|_gfortrani?_|for__|for_emit_diag|tbk_)/;
const SYSTEM_SOURCE = /libsanitizer\/|compiler-rt\/|\bsysdeps\/|^vg_replace_/;
const RUNTIME_MODULE = /^(memfd:)?(prony|deno)( \(deleted\))?$/;

/** What lies outside these only starts the process. */
const LIBC_START = /^__libc_start_/;
/** The return path of a signal handler has no name, so tools print that of a neighbour. */
const TRAMPOLINE = /^(_*(GI_+)?(libc_)?(sigaction|restore_rt|funlockfile)|killpg|_L_unlock_\d+)$/;
const TRAMPOLINE_MODULE = /^(lib(c|pthread)[.-]|linux-vdso|\[vdso)/;
const DEEPEST_HANDLER = 8;

/** Leaves out a signal handler's own frames, which `isHandler` knows, and its return path. */
export function belowHandler(
  frames: BacktraceFrame[],
  isHandler: (frame: BacktraceFrame) => boolean,
): BacktraceFrame[] {
  for (const [depth, frame] of frames.slice(0, DEEPEST_HANDLER).entries()) {
    const { name, module = "" } = frame;
    const isTrampoline = name === undefined
      ? TRAMPOLINE_MODULE.test(fileName(module))
      : TRAMPOLINE.test(name);
    if (isTrampoline) return frames.slice(depth + 1);
    if (!isHandler(frame)) return frames.slice(depth);
  }
  return frames;
}

export function isSystem({ kind, name = "", place = "", module = "" }: BacktraceFrame): boolean {
  return kind === undefined &&
    (SYSTEM_MODULE.test(fileName(module)) || SYSTEM_FUNCTION.test(name) ||
      SYSTEM_SOURCE.test(place));
}

/** Deno has no symbols, and which of its helpers a signal lands in is a matter of chance. */
export function isRuntime({ kind, module = "" }: BacktraceFrame): boolean {
  return kind === "engine" || RUNTIME_MODULE.test(fileName(module));
}

/** The innermost frames of the program itself, or failing that of whatever ran. */
export function topFrames(frames: readonly BacktraceFrame[]): BacktraceFrame[] {
  const own: BacktraceFrame[] = [], runtime: BacktraceFrame[] = [];
  for (const frame of frames) {
    if (isSystem(frame)) {
      if (own.length > 0 && LIBC_START.test(frame.name ?? "")) break;
      continue;
    }
    const isNowhere = frame.name === undefined && frame.module === undefined;
    if (isNowhere || isRuntime(frame)) runtime.push(frame);
    else if (own.push(frame) === COMPARED_FRAMES) break;
  }
  return (own.length > 0 ? own : runtime.length > 0 ? runtime : frames).slice(0, COMPARED_FRAMES);
}

/** Equal for stacks that go through the same functions. */
export function stackKey(frames: readonly BacktraceFrame[]): string {
  return topFrames(frames).map(frameKey).join("\n");
}

function frameKey(
  { kind, name, place = "", module = "", pageOffset, offset = pageOffset }: BacktraceFrame,
  depth: number,
): string {
  // Without a name, a function is known only by the call that leads to it.
  if (name === undefined) return depth === 0 ? fileName(module) : `${fileName(module)}+${offset}`;
  if (kind !== "script") return name.replace(/( \[clone )?\.(cold|part|isra|constprop)\b.*/, "");
  const needsLine = name === "(anonymous)" && depth > 0;
  return `${name} ${needsLine ? place : place.replace(/(:\d+)+$/, "")}`;
}
