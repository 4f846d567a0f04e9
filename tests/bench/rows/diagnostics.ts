/** What the default diagnostics cost in time, and in files over a long run. */

import { join } from "@std/path";
import { openBundler } from "../../../lib/binary/build/bundler.ts";
import { buildCore } from "../../../lib/binary/build/core.ts";
import { writeFileAtomically } from "../../../lib/binary/build/project.ts";
import { inProject, TemporaryFolder } from "../../support/prony.ts";
import expected from "../expected.json" with { type: "json" };
import { generatedInputs } from "../inputs.ts";
import { measure, type Measurement } from "../measure.ts";
import type { Row, Settings } from "../row.ts";

/** For each of `--runs`. A few per cent show only over many. */
const PAIRS_PER_RUN = 7;
/** The same on both sides, since V8 paces its collector by it. */
const HEAP_MEBIBYTES = 4096;
const CPU_TIMER = ["bash", "-c", 'TIMEFORMAT="cpu %3U %3S"; time "$@"', "bash"];
const COUNTER = [
  "valgrind",
  "--tool=cachegrind",
  "--cache-sim=no",
  "--cachegrind-out-file=/dev/null",
  "--trace-children=yes",
];

interface Benchmark {
  readonly name: string;
  /** The words after `prony`, and the folder to run in. Outputs go to `scratch`. */
  prepare(scratch: TemporaryFolder): { words: string[]; folder: string };
}

const replayOf = (name: string): Benchmark => ({
  name,
  prepare() {
    const folder = join(generatedInputs("make-replay-inputs"), name);
    const words = Deno.readTextFileSync(join(folder, "args")).trim().split(" ");
    return { words: ["replay", ...words], folder };
  },
});

const batchOf = (name: string): Benchmark => ({
  name,
  prepare(scratch) {
    const stem = join(generatedInputs("make-batch-inputs"), name);
    const inputs = ["-p", `${stem}.xml`, "-w", `${stem}.json`];
    const flags = ["--scheduler", "easy", ...name.startsWith("energy") ? ["-E"] : []];
    return { words: ["batch", ...inputs, ...flags], folder: scratch.path };
  },
});

/** The binary, with its files in `scratch`. */
function usualCommand(prony: string, scratch: TemporaryFolder): string[] {
  const variables = [
    `TMPDIR=${scratch.path}`,
    `PRONY_RUN_DIR=${scratch.path}`,
    `PRONY_HEAP_MB=${HEAP_MEBIBYTES}`,
  ];
  return ["env", ...variables, prony];
}

/** The pipe opens only once the launcher has become the runtime, and that reads its input. */
const LAUNCH_PRINTER = `mkfifo pipe; "$@" 2> /dev/null & exec 3> pipe
  cat /proc/$!/cmdline; echo; cat /proc/$!/environ; exec 3>&-; wait; rm pipe`;

const STAND_INS = `--import-map=${inProject("lib/offline/import_map.json")}`;

/** Writes `bare.js`: the command with no diagnostics, from the binary's own bundler. */
async function bundleBare(command: string, folder: string): Promise<void> {
  const entry = `./.cache/bare-${command}.ts`;
  await writeFileAtomically(
    inProject(entry),
    `import { command } from "../lib/cli/commands/${command}.ts";
    import { runUndiagnosed } from "../tests/bench/programs/undiagnosed.ts";
    runUndiagnosed(command);`,
  );
  await using bundler = await openBundler({ entry }, [STAND_INS]);
  const [chunk] = await bundler.generate({ codeSplitting: false });
  Deno.writeTextFileSync(`${folder}/entry.js`, chunk!.code);
  // As in the binary, so that the compiled code is cached.
  Deno.writeTextFileSync(`${folder}/bare.js`, 'import("./entry.js");');
  Deno.copyFileSync(await buildCore(), `${folder}/core.wasm`);
}

/** What the launcher starts for a command, and the same with no perf map, handlers or recorder. */
function launchesOf(usual: readonly string[], command: string, scratch: TemporaryFolder) {
  const inputs = command === "batch" ? ["--hosts", "1", "-w", "pipe"] : ["-p", "pipe", "trace"];
  const printer = ["bash", "-c", LAUNCH_PRINTER, "bash", ...usual, command, ...inputs];
  const [words, environment] = measure(printer, scratch.path).stdout.split("\0\n")
    .map((text) => text.split("\0"));
  const base = `prony-${Deno.uid()}`, runtime = scratch.file(base, scratch.list(base)[0]!, "prony");
  const variables = environment!.filter((text) => /^(DENO_|PRONY_|LD_PRELOAD=)/.test(text));
  const flags = words!.slice(1, words!.indexOf(command));
  measure([Deno.execPath(), "run", "-A", STAND_INS, import.meta.filename!, command, scratch.path]);
  const bareVariables = [...variables, `DENO_DIR=${scratch.file("bare")}`];
  const bareFlags = flags.map((flag) => flag.replace(/,--perf-basic-prof,.*/, ""))
    .with(-1, scratch.file("bare.js"));
  return {
    full: ["env", ...variables, runtime, ...flags],
    bare: ["env", ...bareVariables, runtime, ...bareFlags],
  };
}

/** With CPU time in place of wall time. */
function timed(command: readonly string[], folder: string): Measurement {
  const run = measure([...CPU_TIMER, ...command], folder);
  const [, user, system] = /cpu ([\d.]+) ([\d.]+)\n$/.exec(run.stderr)!;
  return { ...run, seconds: Number(user) + Number(system) };
}

/** On one thread. Otherwise the count depends on when V8's compiler gets its turn. */
function instructionsOf(command: readonly string[], folder: string): number {
  const steady = command.map((word) => word.replace(/^--v8-flags=/, "$&--single-threaded,"));
  // Another flag needs another cache of compiled code.
  measure(steady, folder);
  const { stderr } = measure([...COUNTER, ...steady], folder);
  return Number(/I +refs: +([\d,]+)\n$/.exec(stderr)![1]!.replaceAll(",", ""));
}

function costRow({ name, prepare }: Benchmark): Row {
  return {
    name: `cost-${name}`,
    run({ prony, runs, countsInstructions }: Settings) {
      using scratch = new TemporaryFolder();
      const { words, folder } = prepare(scratch), usual = usualCommand(prony, scratch);
      const { full, bare } = launchesOf(usual, words[0]!, scratch);
      const pair = (index: number) => {
        // Each goes first in turn, so that a drift of the machine's speed cancels out.
        const early = index % 2 === 0 ? timed([...bare, ...words], folder) : undefined;
        const ours = timed([...usual, ...words], folder);
        const reference = early ?? timed([...bare, ...words], folder);
        if (ours.stdout !== reference.stdout) throw new Error("The two results differ");
        return { ours, reference, ratio: ours.seconds / reference.seconds };
      };
      // The first fills both caches of compiled code.
      const first = pair(0), target = { atMost: 1.03 };
      if (countsInstructions) {
        const ratio = instructionsOf([...full, ...words], folder) /
          instructionsOf([...bare, ...words], folder);
        return { ...first, ratio, referenceName: "off, instructions", target };
      }
      const pairs = Array.from({ length: PAIRS_PER_RUN * runs }, (_, index) => pair(index));
      const median = pairs.sort((a, b) => a.ratio - b.ratio)[pairs.length >> 1]!;
      return { ...median, referenceName: "off, CPU time", target };
    },
  };
}

const JOBS_IN_A_SHORT_RUN = 50_000;
const TIMES_LONGER = 10;

/** At its end it prints the size of the recording, and of all that is open but has no name. */
const WEIGHING_SCHEDULER = `export default (cluster) => ({
  onSubmitted: (job) => cluster.start(job),
  onEnd() {
    const entries = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => folder + "/" + name);
    const isUnlinked = (path) => {
      try {
        return Deno.readLinkSync(path).endsWith(" (deleted)");
      } catch {
        return false;
      }
    };
    const files = [
      ...entries(Deno.env.get("PRONY_RUN_DIR") + "/prony-runs-" + Deno.uid()),
      ...entries("/proc/self/fd").filter(isUnlinked),
    ];
    const sizes = new Map(files.map((path) => Deno.statSync(path)).map((f) => [f.ino, f.size]));
    console.log([...sizes.values()].reduce((sum, size) => sum + size));
  },
});`;

/** With the bytes of the diagnostics' files in place of the peak of memory. */
function weigh(command: readonly string[], scratch: TemporaryFolder, length: number): Measurement {
  const jobs = Array.from({ length }, (_, id) => ({ id, subtime: 2 * id, res: 1, profile: "p" }));
  const profiles = { p: { type: "delay", delay: 1 } };
  const workload = scratch.write("w.json", JSON.stringify({ nb_res: 1, jobs, profiles }));
  const scheduler = scratch.write("weigh.js", WEIGHING_SCHEDULER);
  const flags = ["-q", "--hosts", "1", "-w", workload, "--scheduler", scheduler];
  const run = measure([...command, "batch", ...flags], scratch.path);
  return { ...run, peakBytes: Number(run.stdout) };
}

const FILES_ROW: Row = {
  name: "cost-in-files",
  run({ prony }) {
    using scratch = new TemporaryFolder();
    const usual = usualCommand(prony, scratch);
    const reference = weigh(usual, scratch, JOBS_IN_A_SHORT_RUN);
    const ours = weigh(usual, scratch, TIMES_LONGER * JOBS_IN_A_SHORT_RUN);
    const ratio = ours.peakBytes / reference.peakBytes;
    return { ours, reference, referenceName: "a tenth as long", ratio, target: { atMost: 1.1 } };
  },
};

export const DIAGNOSTICS_ROWS: readonly Row[] = [
  ...Object.keys(expected.replay).map(replayOf).map(costRow),
  ...Object.keys(expected.batch).map(batchOf).map(costRow),
  FILES_ROW,
];

// Bundling is asynchronous and a row is not, so that step is a process of its own.
if (import.meta.main) await bundleBare(Deno.args[0]!, Deno.args[1]!);
