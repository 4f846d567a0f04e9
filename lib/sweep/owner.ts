/** Names a process in a file that other hosts may read. */

import { unlessItFails } from "../base/io/mod.ts";
import { bootId, processKey } from "../diagnostics/mod.ts";

export interface Owner {
  readonly host: string;
  readonly pid: number;
  /** Equal for two processes only if each can see the other. */
  readonly system: string;
  /** Absent where the system does not tell. */
  readonly startTicks: number | undefined;
}

export function ownerFor(pid: number): Owner {
  const startTicks = processKey(pid)?.startTicks;
  return { host: Deno.hostname(), pid, system: thisSystem(), startTicks };
}

/** Nothing where that cannot be told from here. */
export function isRunning({ pid, system, startTicks }: Partial<Owner>): boolean | undefined {
  if (pid === undefined || startTicks === undefined || system !== thisSystem()) return undefined;
  return processKey(pid)?.startTicks === startTicks;
}

function thisSystem(): string {
  // Containers share a boot, but not their process ids.
  return unlessItFails(() => `${bootId()} ${Deno.readLinkSync("/proc/self/ns/pid")}`) ??
    Deno.hostname();
}
