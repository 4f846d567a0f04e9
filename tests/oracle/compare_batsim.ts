/**
 * Compares the schedules of prony and Batsim on a range of seeds, to the last digit printed. It
 * needs `batsim` and `batsched` on PATH. The files of each disagreement are kept.
 *
 *     deno run -A tests/oracle/compare_batsim.ts FIRST LAST
 */

import { join } from "@std/path";
import { BINARY } from "../support/prony.ts";
import { type BatchCase, randomTies, VARIANTS } from "./random_ties.ts";

const COLUMNS = ["job_id", "final_state", "starting_time", "finish_time", "allocated_resources"];
const TIMEOUT_MS = 60_000;
/** batsched adds this to each walltime. Without it, it aborts when a completion comes late. */
const MARGIN_SECONDS = 5;

function start([command, ...args]: string[], cwd: string, signal: AbortSignal) {
  return new Deno.Command(command!, { args, cwd, signal, stdout: "null", stderr: "null" }).output();
}

/** The jobs in the order of their rows, or nothing if the simulator or its scheduler fails. */
async function schedule(simulator: string[], variant: string | undefined, folder: string) {
  const stop = new AbortController(), timer = setTimeout(() => stop.abort(), TIMEOUT_MS);
  const socket = ["-s", `ipc://${folder}/socket`];
  const options = ["--rjms_delay", `${MARGIN_SECONDS}`, "--verbosity", "silent", ...socket];
  options.push("--variant_options", '{"pstate_compute": 0, "pstate_sleep": 1}');
  const scheduler = variant && start(["batsched", "-v", variant, ...options], folder, stop.signal)
    .then(({ success }) => success || stop.abort());
  const prefix = simulator[0] === BINARY ? "prony" : "batsim";
  const command = [...simulator, "-e", prefix, ...variant ? socket : []];
  const { success } = await start(command, folder, stop.signal);
  const isComplete = success && !stop.signal.aborted;
  stop.abort();
  await scheduler;
  clearTimeout(timer);
  if (!isComplete) return undefined;
  const [header, ...rows] = Deno.readTextFileSync(join(folder, `${prefix}_jobs.csv`)).trim()
    .split("\n").map((line) => line.split(","));
  const numberIn = (row: string[], name: string) => Number(row[header!.indexOf(name)]);
  // Batsim drops a walltime if rounding leaves less than nothing of it between two steps.
  const overruns = (row: string[]) =>
    numberIn(row, "execution_time") > numberIn(row, "requested_time") + 0.5;
  if (rows.some(overruns)) return undefined;
  // Only Batsim lengthens a job that is killed as it starts.
  for (const row of rows.filter((row) => row.includes("COMPLETED_KILLED"))) {
    if (numberIn(row, "execution_time") > 1e-5) continue;
    row[header!.indexOf("finish_time")] = row[header!.indexOf("starting_time")]!;
  }
  return rows.map((row) => COLUMNS.map((name) => row[header!.indexOf(name)]).join(" "));
}

async function compare({ policy, flags, files }: BatchCase, folder: string) {
  for (const [name, text] of Object.entries(files)) {
    Deno.writeTextFileSync(join(folder, name), text);
  }
  const args = [...flags, "-q", "--disable-schedule-tracing", "--disable-machine-state-tracing"];
  const variant = VARIANTS[policy];
  const expected = await schedule(["batsim", ...args], variant ?? policy, folder);
  if (expected === undefined) return { verdict: "Batsim fails" as const };
  const builtIn = ["--scheduler", policy, "--scheduler-option", `rjms_delay=${MARGIN_SECONDS}`];
  const found = variant
    ? await schedule([BINARY, "batch", ...args, ...builtIn], undefined, folder)
    : await schedule([BINARY, "batch", ...args], policy, folder);
  if (found?.join() === expected.join()) return { verdict: "agree" as const };
  const row = expected.findIndex((job, index) => job !== found?.[index]);
  return { verdict: "disagree" as const, detail: `${found?.[row]}, not ${expected[row]}` };
}

const [first, last] = Deno.args.map(Number);
if (first === undefined || last === undefined || !(first <= last)) {
  console.error("Usage: compare_batsim.ts FIRST LAST");
  Deno.exit(2);
}

const counts = { "agree": 0, "disagree": 0, "Batsim fails": 0 };
for (let seed = first; seed <= last; seed++) {
  const batchCase = randomTies(seed), folder = Deno.makeTempDirSync({ prefix: `ties-${seed}-` });
  const { verdict, detail } = await compare(batchCase, folder);
  counts[verdict]++;
  const title = `seed ${seed}, ${batchCase.policy} ${batchCase.flags.join(" ")}`;
  if (verdict === "Batsim fails") console.log(`${title}: ${verdict}`);
  if (verdict === "disagree") console.log(`${title}: ${detail}; see ${folder}`);
  else Deno.removeSync(folder, { recursive: true });
}
console.log(Object.entries(counts).map(([verdict, count]) => `${verdict}: ${count}`).join(", "));
Deno.exit(counts.disagree === 0 && counts.agree > 0 ? 0 : 1);
