/** The files that V8 writes when the launcher asks it to name compiled code. */

export interface V8Files {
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
  const log = `${folder}/v8-${Deno.pid}.log`;
  return {
    perfMap,
    logDescriptor: descriptorOf(log),
    unlink: () => [perfMap, log].forEach((path) => unlessGone(() => Deno.removeSync(path))),
  };
}

function descriptorOf(path: string): number | undefined {
  return unlessGone(() => {
    const name = path.slice(path.lastIndexOf("/"));
    for (const entry of Deno.readDirSync("/proc/self/fd")) {
      const target = unlessGone(() => Deno.readLinkSync(`/proc/self/fd/${entry.name}`));
      if (target?.includes(name)) return Number(entry.name);
    }
    return undefined;
  });
}

function unlessGone<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
