/** How time and memory grow with the size of a replay, against the same shape at a small size. */

import { join } from "@std/path";
import { generatedInputs, seedFlags } from "../inputs.ts";
import { type Measurement, medianOf } from "../measure.ts";
import { checkResult, growthRuns, memoryUnder, type Row, type Settings } from "../row.ts";
import { replayWithProny } from "./replay.ts";

/** Events that are less than a nanosecond apart are merged, so sums by hand are not exact. */
const TOLERANCE = 1e-6;
const APPROXIMATE_TOLERANCE = 0.01;
/** Start-up is short and noisy. */
const RUNS_OF_A_PAIR = 7;

interface Sized extends Measurement {
  readonly messages: number;
  readonly makespan: number;
}

/** `words` are those of `make-growth-inputs`, which also says what the makespan must be. */
function replay(
  settings: Settings,
  words: string,
  runs = growthRuns(settings),
  ...flags: string[]
): Sized {
  const folder = generatedInputs("make-growth-inputs", ...words.split(" "), ...seedFlags(settings));
  const known = JSON.parse(Deno.readTextFileSync(join(folder, "known.json")));
  const run = medianOf(runs, () => replayWithProny(settings.prony, folder, ...flags));
  const { makespan } = JSON.parse(run.stdout);
  const nearest = Math.min(Math.max(makespan, known.earliest), known.latest);
  checkResult(
    "The makespan",
    makespan,
    nearest,
    flags.length > 0 ? APPROXIMATE_TOLERANCE : TOLERANCE,
  );
  return { ...run, messages: known.messages, makespan };
}

const LONG_TRACE_ROW: Row = {
  name: "long-trace",
  run(settings) {
    const reference = replay(settings, "ring 2000"), ours = replay(settings, "ring 20000");
    const growth = ours.peakBytes / reference.peakBytes;
    return {
      ours,
      reference,
      referenceName: "a tenth as long",
      ratio: ours.seconds / reference.seconds,
      target: { atMost: 11 },
      memory: { words: "<= 1.2 times", isMet: growth <= 1.2 },
      check: "by hand",
    };
  },
};

const SHAPES = {
  halo: { small: 1024, large: 65_536, mostBytes: 2e9 },
  alltoall: { small: 256, large: 1024, mostBytes: 1e9 },
};

/** The ratio is of the time per message. */
function manyRanksRow(shape: keyof typeof SHAPES, network: string, ...switches: string[]): Row {
  const { small, large, mostBytes } = SHAPES[shape];
  const flags = [`--network ${network}`, ...switches.map((name) => `--${name}`)].join(" ");
  return {
    name: [shape, "on", network, ...switches].join("-"),
    isVariant: switches.length > 0,
    run(settings) {
      const reference = replay(settings, `${shape} ${small} ${flags}`);
      const ours = replay(settings, `${shape} ${large} ${flags}`);
      return {
        ours,
        reference,
        referenceName: `${small} ranks`,
        ratio: (ours.seconds / ours.messages) / (reference.seconds / reference.messages),
        target: { atMost: 3 },
        memory: memoryUnder(mostBytes, ours),
        check: switches.length > 0 || network === "fat-tree" ? "bounds" : "by hand",
      };
    },
  };
}

/** The ratio is of the time. An approximate row also compares its small size with the exact run. */
function crowdRow(
  shape: string,
  network: string,
  small: number,
  atMost: number,
  isApproximate: boolean,
): Row {
  const wordsFor = (size: number) => `${shape} ${size} --network ${network} --staggered`;
  const flags = isApproximate ? ["--approximate"] : [];
  return {
    name: `${shape.replace("_", "-")}-on-${network}${isApproximate ? "-approximate" : ""}`,
    isVariant: true,
    run(settings) {
      const reference = replay(settings, wordsFor(small), growthRuns(settings), ...flags);
      if (isApproximate) {
        const exact = replay(settings, wordsFor(small), 1);
        checkResult("The makespan", reference.makespan, exact.makespan, APPROXIMATE_TOLERANCE);
      }
      const ours = replay(settings, wordsFor(4 * small), 1, ...flags);
      return {
        ours,
        reference,
        referenceName: `${small} ranks`,
        ratio: ours.seconds / reference.seconds,
        target: { atMost },
        check: isApproximate ? "bounds, and the exact run" : "bounds",
      };
    },
  };
}

const MILLION_HOSTS_ROW: Row = {
  name: "million-hosts",
  run(settings) {
    const reference = replay(settings, "pair 16", RUNS_OF_A_PAIR);
    const ours = replay(settings, "pair 1000000", RUNS_OF_A_PAIR);
    return {
      ours,
      reference,
      referenceName: "16 hosts",
      ratio: ours.seconds / reference.seconds,
      target: { atMost: 3 },
      memory: memoryUnder(200e6, ours),
      check: "by hand",
    };
  },
};

/** The slowest come last, so that the others do not wait for them. */
export const REPLAY_GROWTH_ROWS: readonly Row[] = [
  LONG_TRACE_ROW,
  MILLION_HOSTS_ROW,
  ...["backbone", "fat-tree"].flatMap((network) => [
    manyRanksRow("halo", network),
    manyRanksRow("halo", network, "staggered"),
    manyRanksRow("halo", network, "staggered", "allreduce"),
  ]),
  ...["backbone", "flat"].flatMap((network) => [
    manyRanksRow("alltoall", network),
    manyRanksRow("alltoall", network, "staggered"),
  ]),
  // 16 times the messages, at 3 times the cost of each.
  crowdRow("alltoallv", "flat", 256, 48, true),
  ...["allgather", "default_alltoall", "scan"]
    .map((shape) => crowdRow(shape, "fat-tree", 128, 30, false)),
];
