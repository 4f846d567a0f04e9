/** The tables that ping-pong benchmarks print: `osu_latency`'s, IMB's, and our own. */

import { stripVTControlCharacters } from "node:util";
import { InputError, numberIn, type Place } from "../base/mod.ts";

/** The one-way time of a message. */
export interface Timing {
  readonly sizeBytes: number;
  readonly seconds: number;
  /** That of two messages that cross, sent and received without blocking. Only we measure it. */
  readonly exchangeSeconds?: number;
}

/** What only our own ping-pong finds out. Each is a comment line above its table. */
const FACTS = {
  library: "library",
  firstHost: "first host",
  secondHost: "second host",
  cpuCount: "CPUs of a host",
  eagerBelowBytes: "eager below (bytes)",
  sendSeconds: "cost of a send (s)",
  receiveSeconds: "cost of a receive (s)",
  localSeconds: "empty message within a host (s)",
  localBytesPerSecond: "largest message within a host (bytes/s)",
  callSeconds: "call with no peer (s)",
  spread: "spread of the times",
} as const;
const TEXT_FACTS = ["library", "firstHost", "secondHost"] as const;

type Fact = keyof typeof FACTS;
export type Facts = { [Name in Fact]?: Name extends typeof TEXT_FACTS[number] ? string : number };

export interface Measurements {
  /** The name of what printed them. */
  readonly benchmark: string;
  /** By rising size. */
  readonly timings: readonly Timing[];
  readonly facts: Facts;
}

const VERSION = 1;
export const OWN_BENCHMARK = "prony's ping-pong";

/** A row starts with a size and has a time in microseconds, whose decimals show that it is whole. */
const TABLES = [
  {
    benchmark: OWN_BENCHMARK,
    title: /^# prony ping-pong, version (\d+)$/,
    row: /^(\d+) (\d+\.\d{4}) (\d+\.\d{4})$/,
  },
  {
    benchmark: "osu_latency",
    title: /^# OSU MPI(?:-\w+)? Latency Test\b/,
    row: /^(\d+) (\d+\.\d{2,})(?: |$)/,
  },
  {
    benchmark: "IMB's PingPong",
    title: /^# Benchmarking PingPong$/,
    row: /^(\d+) \d+ (\d+\.\d{2,}) /,
  },
];
const ANY_TITLE = /^# (OSU |Benchmarking |prony |All processes entering)/;
/** What `srun --label`, `mpirun --tag-output` and Hydra's `-l` put before a line. */
const RANK_LABEL = /^ ?(\d+:|\[[\d,]+\](<stdout>:)?)/;

export function formatMeasurements({ timings, facts }: Measurements): string {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  const microseconds = (seconds: number) => (1e6 * seconds).toFixed(4);
  return [
    `# prony ping-pong, version ${VERSION}`,
    ...known.map(([name, value]) => `# ${FACTS[name as Fact]}: ${value}`),
    "# bytes   one way (us)  exchange (us)",
    ...timings.map(({ sizeBytes, seconds, exchangeSeconds }) =>
      `${sizeBytes}`.padEnd(10) +
      `${microseconds(seconds).padEnd(13)} ${microseconds(exchangeSeconds!)}`
    ),
    "",
  ].join("\n");
}

/** Finds the one ping-pong among whatever else a job has printed. */
export function readMeasurements(text: string, file: string): Measurements {
  const lines = stripVTControlCharacters(text).split(/\r\n?|\n/)
    .map((line) => line.replace(/\s+/g, " ").replace(RANK_LABEL, "").trim());
  const [found, second] = lines.flatMap((line, start) =>
    TABLES.filter(({ title }) => title.test(line)).map((table) => ({ ...table, start }))
  );
  if (found === undefined) {
    throw new InputError(
      'There is no table of osu_latency, of IMB\'s PingPong or of "prony calibrate --ping-pong": ' +
        "keep the whole output, with the lines that start with #",
      { file },
    );
  }
  if (second !== undefined) {
    throw new InputError(
      `This is a second ping-pong, after that of line ${found.start + 1}: keep only one`,
      { file, line: second.start + 1 },
    );
  }
  const { benchmark, title, row, start } = found, version = title.exec(lines[start]!)![1];
  if (Number(version) > VERSION) {
    throw new InputError(`Cannot read version ${version}: use a newer prony`, {
      file,
      line: start + 1,
    });
  }
  const timings: Timing[] = [], facts: Facts = {};
  for (let at = start + 1; at < lines.length && !ANY_TITLE.test(lines[at]!); at++) {
    const line = lines[at]!, place = { file, line: at + 1 };
    if (/^\d+( \d|$)/.test(line)) timings.push(readRow(row.exec(line), timings.at(-1), place));
    else if (version !== undefined) Object.assign(facts, readFact(line, place));
  }
  return { benchmark, timings, facts };
}

function readRow(row: RegExpExecArray | null, before: Timing | undefined, place: Place): Timing {
  const sizeBytes = Number(row?.[1]), seconds = Number(row?.[2]) / 1e6;
  const exchangeSeconds = row?.[3] === undefined ? undefined : Number(row[3]) / 1e6;
  if (
    !Number.isSafeInteger(sizeBytes) ||
    !(seconds > 0 && seconds + (exchangeSeconds ?? 0) < Infinity)
  ) {
    throw new InputError(
      "This row gives no size and time above 0, as the benchmark prints them: mend or remove it",
      place,
    );
  }
  if (before !== undefined && sizeBytes <= before.sizeBytes) {
    throw new InputError("The sizes start again here: keep only one table", place);
  }
  return { sizeBytes, seconds, exchangeSeconds };
}

function readFact(line: string, place: Place): Facts {
  const [, label, text = ""] = /^# ([^:]+): (.*)$/.exec(line) ?? [];
  const name = Object.entries(FACTS).find((entry) => entry[1] === label)?.[0];
  if (name === undefined) return {};
  if (TEXT_FACTS.some((it) => it === name)) return { [name]: text };
  if (numberIn(text) >= 0) return { [name]: numberIn(text) };
  throw new InputError(`"${label}" takes a number from 0 up: mend or remove the line`, place);
}
