import { Naming } from "../../../lib/core/mod.ts";
import { Action, ACTION_NAMES } from "../../../lib/mpi/action.ts";
import { openTrace } from "../../../lib/mpi/trace/open.ts";
import type { TraceOptions } from "../../../lib/mpi/trace/trace.ts";

export type Files = Record<string, string | Uint8Array>;
export type Options = Omit<TraceOptions, "warn">;

export function withFiles<T>(files: Files, use: (folder: string) => T): T {
  const folder = Deno.makeTempDirSync();
  try {
    for (const [name, content] of Object.entries(files)) {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      Deno.writeFileSync(`${folder}/${name}`, bytes);
    }
    return use(folder);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

/** An action's meaningful fields in words. `3x8` is three elements of eight bytes. */
function describe(action: Action): string {
  const { source, destination, tag, root, amount } = action;
  const sent = `${action.sendCount}x${action.sendElementBytes}`;
  const received = `${action.receiveCount}x${action.receiveElementBytes}`;
  const eachSent = `${action.sendCounts}x${action.sendElementBytes}`;
  const eachReceived = `${action.receiveCounts}x${action.receiveElementBytes}`;
  const name = ACTION_NAMES[action.kind]!;
  const fields: Record<string, unknown[]> = {
    "compute sleep": [amount],
    "send Ssend isend": [sent, "to", destination, "tag", tag],
    "recv irecv": [received, "from", source, "tag", tag],
    "sendRecv": [sent, "to", destination, received, "from", source],
    "wait test": action.naming === Naming.Newest
      ? ["newest"]
      : [source, "to", destination, "tag", tag],
    "bcast": [sent, "root", root],
    "reduce": [sent, "flops", amount, "root", root],
    "allreduce scan exscan": [sent, "flops", amount],
    "alltoall allgather": [sent, received],
    "gather scatter": [sent, received, "root", root],
    "gatherv": [sent, eachReceived, "root", root],
    "scatterv": [eachSent, received, "root", root],
    "allgatherv": [sent, eachReceived],
    "alltoallv": [eachSent, eachReceived],
    "reducescatter": [eachReceived, "flops", amount],
  };
  const key = Object.keys(fields).find((names) => names.split(" ").includes(name));
  return [name, ...fields[key!] ?? []].join(" ");
}

/** Reads a whole trace, one action of each rank in turn. */
export function readTrace(path: string, options: Options = {}) {
  const warnings: string[] = [];
  const trace = openTrace(path, {
    ...options,
    warn: (message, place) => warnings.push(`${place?.line}: ${message}`),
  });
  try {
    const action = new Action(trace.rankCount);
    const actions = Array.from({ length: trace.rankCount }, (): string[] => []);
    const lines = actions.map((): number[] => []);
    for (let live = [...actions.keys()]; live.length > 0;) {
      live = live.filter((rank) => {
        if (!trace.next(rank, action)) return false;
        actions[rank]!.push(describe(action));
        lines[rank]!.push(trace.placeOf(rank, action.line).line!);
        return true;
      });
    }
    return { actions, lines, warnings, dialect: trace.dialect };
  } finally {
    trace.close();
  }
}

/** Reads the first of some files. */
export function readFiles(files: Files, options: Options = {}) {
  return withFiles(files, (folder) => readTrace(`${folder}/${Object.keys(files)[0]}`, options));
}
