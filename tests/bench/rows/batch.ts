/** `prony batch --scheduler easy` beside Batsim with batsched's `easy_bf`, and beside itself. */

import { join } from "@std/path";
import { missingPeers } from "../../support/peers.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import expected from "../expected.json" with { type: "json" };
import { generatedInputs, seedFlags } from "../inputs.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, growthRuns, memoryUnder, once, type Row, type Settings } from "../row.ts";
import { replayWithSimGrid } from "./replay.ts";

interface Input {
  readonly name: keyof typeof expected.batch;
  readonly flags: readonly string[];
  readonly leastSpeedUp: number;
  readonly mostBytes?: number;
  /** Batsim 4.2.1 and batsched 1.4.0 together, on the machine of `YARDSTICK_SECONDS`. */
  readonly baselineSeconds: number;
  readonly baselineBytes: number;
}

const INPUTS: readonly Input[] = [
  { name: "delay-10k", flags: [], leastSpeedUp: 130, baselineSeconds: 19.4, baselineBytes: 220e6 },
  {
    name: "delay-100k",
    flags: [],
    leastSpeedUp: 400,
    mostBytes: 300e6,
    baselineSeconds: 179,
    baselineBytes: 2e9,
  },
  { name: "ptask-2k", flags: [], leastSpeedUp: 45, baselineSeconds: 7.2, baselineBytes: 92e6 },
  {
    name: "energy-10k",
    flags: ["-E"],
    leastSpeedUp: 70,
    baselineSeconds: 15.8,
    baselineBytes: 194e6,
  },
];

/** What SimGrid took on wavefront-lu where the baselines were measured. */
const YARDSTICK_SECONDS = 11;
export const QUIET_FLAGS = ["-q", "--disable-schedule-tracing", "--disable-machine-state-tracing"];

/** A command that runs a simulator, with the flags that follow, beside that variant of batsched. */
export function withBatsched(variant: string, simulator: readonly string[]): string[] {
  const script = `endpoint=ipc://$(mktemp -u)
batsched -v ${variant} --rjms_delay 0 --verbosity silent -s "$endpoint" &
"$@" -s "$endpoint" || { kill $!; exit 1; }
wait`;
  return ["sh", "-c", script, "sh", ...simulator];
}

/** The one row of `out_schedule.csv`, by column. */
export function totalsIn(folder: TemporaryFolder): Record<string, number> {
  const [columns, cells] = folder.read("out_schedule.csv").split("\n").map((row) => row.split(","));
  return Object.fromEntries(columns!.map((column, index) => [column, Number(cells![index])]));
}

const TOTALS_TOLERANCE = 1e-6;

export function stemOf(name: string, settings: Settings): string {
  const only = name in expected.batch ? [] : ["--only", name];
  return join(generatedInputs("make-batch-inputs", ...only, ...seedFlags(settings)), name);
}

/** Runs a simulator that takes Batsim's flags, and checks the totals that it writes. */
function simulate(command: readonly string[], name: string, settings: Settings): Measurement {
  using folder = new TemporaryFolder();
  const stem = stemOf(name, settings), input = INPUTS.find((input) => input.name === name);
  const inputs = ["-p", `${stem}.xml`, "-w", `${stem}.json`, ...input?.flags ?? []];
  const run = measure([...command, ...inputs, ...QUIET_FLAGS], folder.path);
  const found = totalsIn(folder);
  const check = (totals: Record<string, number>, tolerance: number) => {
    for (const [column, value] of Object.entries(totals)) {
      checkResult(column, found[column], value, tolerance);
    }
  };
  const { nb_jobs_success, ...sums } = JSON.parse(Deno.readTextFileSync(`${stem}.known.json`));
  check({ nb_jobs_success }, 0);
  check(sums, TOTALS_TOLERANCE);
  if (input && settings.seed === undefined) {
    const { tolerance, ...totals } = expected.batch[input.name];
    check(totals, tolerance);
  }
  return run;
}

export function schedule(
  policy: string,
  name: string,
  runs: number,
  settings: Settings,
): Measurement {
  const run = () => simulate([settings.prony, "batch", "--scheduler", policy], name, settings);
  return once(settings, `${policy} ${name}`, () => medianOf(runs, run));
}

/** A link named batsim may lead to prony itself. */
export function hasBatsim(): boolean {
  return missingPeers(["batsim", "batsched"]) === undefined &&
    !measure(["batsim", "--version"]).stdout.includes("prony");
}

function scaledBaseline(
  { baselineSeconds, baselineBytes }: Input,
  settings: Settings,
): Measurement {
  const slowness = replayWithSimGrid("wavefront-lu", "Lazy", settings).seconds / YARDSTICK_SECONDS;
  return { seconds: baselineSeconds * slowness, peakBytes: baselineBytes, stdout: "", stderr: "" };
}

function withBatsim(name: string, settings: Settings): Measurement {
  return once(
    settings,
    `Batsim ${name}`,
    () => simulate(withBatsched("easy_bf", ["batsim"]), name, settings),
  );
}

/** The same batsched decides for both, so only the simulator's share of the time can shrink. */
export const ZEROMQ_ROW: Row = {
  name: "zeromq-10k",
  missing: () => hasBatsim() ? undefined : "Batsim",
  run(settings) {
    const command = withBatsched("easy_bf", [settings.prony, "batch"]);
    const ours = simulate(command, "delay-10k", settings),
      reference = withBatsim("delay-10k", settings);
    const ratio = reference.seconds / ours.seconds;
    return {
      ours,
      reference,
      referenceName: "Batsim",
      ratio,
      target: { atLeast: 3 },
      check: "Batsim",
    };
  },
};

export const BATCH_ROWS: readonly Row[] = INPUTS.map((input) => ({
  name: input.name,
  run(settings) {
    const { name, mostBytes } = input, stem = stemOf(name, settings);
    const ours = schedule("easy", name, settings.runs, settings), isMeasured = hasBatsim();
    const reference = isMeasured ? withBatsim(name, settings) : scaledBaseline(input, settings);
    return {
      ours,
      reference,
      referenceName: isMeasured ? "Batsim" : "Batsim, stated",
      ratio: reference.seconds / ours.seconds,
      target: { atLeast: input.leastSpeedUp },
      memory: mostBytes === undefined ? undefined : memoryUnder(mostBytes, ours),
      check: settings.seed === undefined ? "Batsim" : "totals",
      inputs: [`${stem}.xml`, `${stem}.json`],
    };
  },
}));

/** The queues differ fourfold, so what is quadratic grows 16 times. */
const GROWTHS = [
  { name: "delay-1m", policy: "easy", small: "delay-100k", large: "delay-1m", atMost: 12 },
  { name: "queue-easy", policy: "easy", small: "queue-5000", large: "queue-20000", atMost: 16 },
  {
    name: "queue-conservative",
    policy: "conservative",
    small: "queue-250",
    large: "queue-1000",
    atMost: 16,
    // Its limit is on the time per completion.
    divisor: 4,
  },
];

export const BATCH_GROWTH_ROWS: readonly Row[] = GROWTHS.map((growth) => ({
  name: growth.name,
  run(settings) {
    const { policy, small, large, atMost, divisor = 1 } = growth;
    const reference = schedule(policy, small, growthRuns(settings), settings);
    const ours = schedule(policy, large, growthRuns(settings), settings);
    const ratio = ours.seconds / reference.seconds / divisor;
    return { ours, reference, referenceName: small, ratio, target: { atMost }, check: "totals" };
  },
}));
