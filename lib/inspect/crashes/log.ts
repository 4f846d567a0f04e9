/** Finds the reports in a text file of any size. */

import { type ReadBytes, streamInput } from "../../base/io/mod.ts";
import { BacktraceReader } from "./backtrace_reader.ts";
import type { Report, ReportReader } from "./crash.ts";
import { SanitizerReader } from "./sanitizer_reader.ts";
import { ValgrindReader } from "./valgrind_reader.ts";

const CHUNK_BYTES = 32_768;
/** The rest of a longer line is dropped. */
const LONGEST_LINE = 16_384;

/** `srun --label`, Open MPI's `--tag-output` and MPICH's `-prepend-rank`. */
const RANK_PREFIX =
  /^(?: *(\d+):(?: |$)|\[[^\]\s]+,(\d+)\]<std(?:err|out)>:(?:(?<=@.*) )?|\[(\d+)\](?: |$))/;
const START_LINE = /^(\S+)\.(\d+) run: start at \S+ pid (\d+):/;
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;

type Origin = Pick<Report, "host" | "pid" | "rank">;

/** The lines of one rank, or those that have no label. */
class Stream {
  readonly #readers: ReportReader[];
  /** The processes that have logged their start, which tells their hosts. */
  readonly #started = new Map<number | undefined, Origin>();
  /** A debug file opens with such a line, and holds the stderr of the children too. */
  #isDebugFile: boolean | undefined;

  constructor(rank: number | undefined, reports: Report[]) {
    const emit = (report: Report) => {
      const isAlone = this.#isDebugFile && this.#started.size === 1;
      const only = isAlone ? this.#started.values().next().value : undefined;
      const origin = this.#started.get(report.pid) ?? only;
      report.host ??= origin?.host;
      report.rank ??= rank ?? origin?.rank;
      reports.push(report);
    };
    this.#readers = [
      new BacktraceReader(emit),
      new SanitizerReader(emit),
      new ValgrindReader(emit),
    ];
  }

  read(line: string): void {
    const [, host, rank, pid] = line.includes(" run: start") && START_LINE.exec(line) || [];
    this.#isDebugFile ??= host !== undefined;
    if (host) {
      this.#started.set(Number(pid), { host, rank: rank === pid ? undefined : Number(rank) });
    }
    for (const reader of this.#readers) reader.read(line);
  }

  end(): void {
    for (const reader of this.#readers) reader.end();
  }
}

interface Log {
  readonly reports: Report[];
  readonly endsInMidLine: boolean;
}

/** Throws an `InputError` if the file cannot be read. */
export function readLog(path: string): Log {
  const reports: Report[] = [];
  const streams = new Map<number | undefined, Stream>();
  const takeLine = (whole: string) => {
    const plain = whole.includes("\x1b") ? whole.replace(COLOUR, "") : whole;
    const line = plain.slice(0, LONGEST_LINE).trimEnd();
    const prefix = RANK_PREFIX.exec(line);
    const rank = prefix ? Number(prefix[1] ?? prefix[2] ?? prefix[3]) : undefined;
    let stream = streams.get(rank);
    if (!stream) streams.set(rank, stream = new Stream(rank, reports));
    stream.read(prefix ? line.slice(prefix[0].length) : line);
  };
  const lastLine = streamInput(path, "file", (read) => splitLines(read, takeLine));
  if (lastLine !== "") takeLine(lastLine);
  for (const stream of streams.values()) stream.end();
  return { reports, endsInMidLine: lastLine !== "" };
}

/** Returns what follows the last newline. */
function splitLines(read: ReadBytes, take: (line: string) => void): string {
  const chunk = new Uint8Array(CHUNK_BYTES), decoder = new TextDecoder();
  let rest = "";
  for (let count, isFirst = true; (count = read(chunk)) > 0; isFirst = false) {
    const text = decoder.decode(chunk.subarray(0, count), { stream: true });
    // A core dump lies next to the reports, is huge, and holds a copy of its own.
    if (isFirst && text.startsWith("\x7fELF")) break;
    const lines = (rest + text).split("\n");
    rest = lines.pop()!.slice(0, LONGEST_LINE);
    for (const line of lines) take(line);
  }
  return rest;
}
