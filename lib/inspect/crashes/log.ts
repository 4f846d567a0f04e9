/** Finds the reports in a text file of any size. */

import { type ReadBytes, streamInput } from "../../base/io/mod.ts";
import type { Emit, Report, ReportReader } from "./crash.ts";
import { Labels } from "./labels.ts";
import { ANY_CLUE, type Format, formatsOf } from "./readers/formats.ts";

const CHUNK_BYTES = 32_768;
/** The rest of a longer line is dropped. */
const LONGEST_LINE = 16_384;

const START_LINE = /^(\S+)\.(\d+) run: start at \S+ pid (\d+):/;
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;

type Origin = Pick<Report, "host" | "pid" | "rank">;

/** The lines of one rank, or those that have no label. */
class Stream {
  readonly #readers: ReportReader[] = [];
  /** The formats of which no line has come yet. */
  readonly #unseen: Set<Format>;
  readonly #emit: Emit;
  /** The processes that have logged their start, which tells their hosts. */
  readonly #started = new Map<number | undefined, Origin>();
  /** A debug file opens with such a line, and holds the stderr of the children too. */
  #isDebugFile: boolean | undefined;

  constructor(rank: number | undefined, formats: readonly Format[], reports: Report[]) {
    this.#unseen = new Set(formats);
    this.#emit = (report) => {
      // Slurm writes about a whole step through the stream of one of its tasks.
      if (report.writer === "slurmstepd") return void reports.push(report);
      if (this.#isDebugFile) report.isInOwnFile = true;
      const isAlone = this.#isDebugFile && this.#started.size === 1;
      const only = isAlone ? this.#started.values().next().value : undefined;
      const origin = this.#started.get(report.pid) ?? only;
      report.host ??= origin?.host;
      report.rank ??= rank ?? origin?.rank;
      reports.push(report);
    };
  }

  read(line: string): void {
    const [, host, rank, pid] = line.includes(" run: start") && START_LINE.exec(line) || [];
    this.#isDebugFile ??= host !== undefined;
    if (host) {
      this.#started.set(Number(pid), { host, rank: rank === pid ? undefined : Number(rank) });
    }
    if (this.#unseen.size > 0 && ANY_CLUE.test(line)) this.#addReaders(line);
    for (const reader of this.#readers) reader.read(line);
  }

  #addReaders(line: string): void {
    for (const format of this.#unseen) {
      if (!format.CLUE.test(line)) continue;
      this.#unseen.delete(format);
      this.#readers.push(new format(this.#emit));
    }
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
  const formats = formatsOf(path);
  const reports: Report[] = [];
  const streams = new Map<number | undefined, Stream>();
  const labels = new Labels((rank, line) => {
    let stream = streams.get(rank);
    if (!stream) streams.set(rank, stream = new Stream(rank, formats, reports));
    stream.read(line.slice(0, LONGEST_LINE).trimEnd());
  });
  const takeLine = (line: string) =>
    labels.read(line.includes("\x1b") ? line.replace(COLOUR, "") : line);
  const lastLine = streamInput(path, "file", (read) => splitLines(read, takeLine));
  if (lastLine !== "") takeLine(lastLine);
  labels.end();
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
    // A log that went through a mail or a ticket may have no-break spaces.
    const lines = (rest + text.replaceAll("\u00a0", " ")).split("\n");
    rest = lines.pop()!.slice(0, LONGEST_LINE);
    for (const line of lines) take(line);
  }
  return rest;
}
