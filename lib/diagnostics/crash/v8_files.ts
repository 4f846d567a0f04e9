/** The files that V8 writes when the launcher asks it to name compiled code. */

import { unlessItFails } from "../../base/io/mod.ts";

const DESCRIPTORS_SEARCHED = 1024;

interface V8Files {
  /** The address and name of each compiled function. */
  readonly perfMap: string;
  /** V8 insists on a log as well, which nobody reads and which grows without end. */
  readonly logDescriptor: number | undefined;
  /** V8 goes on writing to the open files, and nothing is left when the process ends. */
  unlink(): void;
}

export function findV8Files(): V8Files | undefined {
  const folder = Deno.env.get("PRONY_INTERNAL_PERF_DIR");
  if (!folder) return undefined;
  const perfMap = `${folder}/perf-${Deno.pid}.map`;
  const logName = `/v8-${Deno.pid}.log`;
  return {
    perfMap,
    logDescriptor: descriptorOf(logName),
    unlink() {
      for (const path of [perfMap, folder + logName]) unlessItFails(() => Deno.removeSync(path));
    },
  };
}

/** Tries each number in turn, which is quicker than listing them. */
function descriptorOf(name: string): number | undefined {
  for (let descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++) {
    const target = unlessItFails(() => Deno.readLinkSync(`/proc/self/fd/${descriptor}`));
    if (target?.includes(name)) return descriptor;
  }
  return undefined;
}
