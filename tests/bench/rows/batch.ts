/** `prony batch --scheduler easy` beside Batsim with batsched's `easy_bf`. */

import { join } from "@std/path";
import { missingPeers } from "../../support/peers.ts";
import { TemporaryFolder } from "../../support/prony.ts";
import expected from "../expected.json" with { type: "json" };
import { generatedInputs } from "../inputs.ts";
import { measure, type Measurement, medianOf } from "../measure.ts";
import { checkResult, type Row, type Settings } from "../row.ts";
import { replayWithSimGrid } from "./replay.ts";

interface Input {
  readonly name: keyof typeof expected.batch;
  readonly flags: readonly string[];
  readonly leastSpeedUp: number;
  /** Batsim 4.2.1 and batsched 1.4.0 together, on the machine of `YARDSTICK_SECONDS`. */
  readonly baselineSeconds: number;
  readonly baselineBytes: number;
}

const INPUTS: readonly Input[] = [
  { name: "delay-10k", flags: [], leastSpeedUp: 10, baselineSeconds: 19.4, baselineBytes: 220e6 },
  { name: "delay-100k", flags: [], leastSpeedUp: 30, baselineSeconds: 179, baselineBytes: 2e9 },
  { name: "ptask-2k", flags: [], leastSpeedUp: 10, baselineSeconds: 7.2, baselineBytes: 92e6 },
  {
    name: "energy-10k",
    flags: ["-E"],
    leastSpeedUp: 10,
    baselineSeconds: 15.8,
    baselineBytes: 194e6,
  },
];

/** What SimGrid took on wavefront-lu where the baselines were measured. */
const YARDSTICK_SECONDS = 11;
const QUIET_FLAGS = ["-q", "--disable-schedule-tracing", "--disable-machine-state-tracing"];

const WITH_BATSCHED = `endpoint=ipc://$PWD/socket
batsched -v easy_bf --rjms_delay 0 --verbosity silent -s "$endpoint" &
batsim -s "$endpoint" "$@" || { kill $!; exit 1; }
wait`;

/** Runs a simulator that takes Batsim's flags, and checks the totals that it writes. */
function simulate(command: readonly string[], { name, flags }: Input): Measurement {
  using folder = new TemporaryFolder();
  const stem = join(generatedInputs("make-batch-inputs"), name);
  const inputs = ["-p", `${stem}.xml`, "-w", `${stem}.json`];
  const run = measure([...command, ...inputs, ...flags, ...QUIET_FLAGS], folder.path);
  const [columns, cells] = folder.read("out_schedule.csv").split("\n").map((row) => row.split(","));
  const { tolerance, ...totals } = expected.batch[name];
  for (const [column, value] of Object.entries(totals)) {
    checkResult(column, Number(cells![columns!.indexOf(column)]), value, tolerance);
  }
  return run;
}

/** A link named batsim may lead to prony itself. */
function hasBatsim(): boolean {
  return missingPeers(["batsim", "batsched"]) === undefined &&
    !measure(["batsim", "--version"]).stdout.includes("prony");
}

export function batchRows(): Row[] {
  let slowness: number | undefined;
  const scaledBaseline = ({ baselineSeconds, baselineBytes }: Input): Measurement => {
    slowness ??= replayWithSimGrid("wavefront-lu", "Lazy").seconds / YARDSTICK_SECONDS;
    return {
      seconds: baselineSeconds * slowness,
      peakBytes: baselineBytes,
      stdout: "",
      stderr: "",
    };
  };
  return INPUTS.map((input) => ({
    name: input.name,
    run({ prony, runs }: Settings) {
      const ours = medianOf(runs, () => simulate([prony, "batch", "--scheduler", "easy"], input));
      const isMeasured = hasBatsim();
      const reference = isMeasured
        ? simulate(["sh", "-c", WITH_BATSCHED, "sh"], input)
        : scaledBaseline(input);
      return {
        ours,
        reference,
        referenceName: isMeasured ? "Batsim" : "Batsim, stated",
        ratio: reference.seconds / ours.seconds,
        target: { atLeast: input.leastSpeedUp },
      };
    },
  }));
}
