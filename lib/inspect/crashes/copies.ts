/** One report may stand in several files, and tell by its registers that it is the same. */

import { agree, type Crash } from "./crash.ts";
import { isCrashFile } from "./files.ts";
import { fileName } from "./frame.ts";

interface Original {
  readonly crash: Crash;
  /** Where it has been seen. A second sight in one place is another process that looks the same. */
  readonly sources: Set<string>;
}

/** Keeps the most telling report of each death. */
export function withoutCopies(crashes: readonly Crash[]): Crash[] {
  const originals = new Map<string, Original[]>();
  const crashFiles = new Set<string>(), dead = new Set<string>();
  const isCopy = (crash: Crash): boolean => {
    const { writer, host, pid, registers, timeSeconds, file } = crash;
    if (writer === "recorder") return dead.has(`${host} ${pid}`);
    if (writer === "prony") dead.add(`${host} ${pid}`);
    else if (registers === undefined) return false;

    const key = `${pid} ${registers}`, source = `${writer} ${file}`;
    const alike = originals.get(key) ?? [];
    originals.set(key, alike);
    if (isCrashFile(file)) {
      const name = `${key} ${timeSeconds} ${fileName(file)}`;
      if (crashFiles.has(name)) return true;
      crashFiles.add(name);
    } else {
      const original = alike.find((other) =>
        mayBeSame(crash, other.crash) && !other.sources.has(source)
      );
      original?.sources.add(source);
      if (original) return true;
    }
    alike.push({ crash, sources: new Set([source]) });
    return false;
  };
  return crashes.toSorted((a, b) => precedence(a) - precedence(b)).filter((crash) =>
    !isCopy(crash)
  );
}

function precedence({ file, writer }: Crash): number {
  return isCrashFile(file) ? 0 : writer === "prony" ? 1 : writer === "recorder" ? 3 : 2;
}

function mayBeSame(one: Crash, other: Crash): boolean {
  return agree(one.host, other.host) && agree(one.timeSeconds, other.timeSeconds);
}
