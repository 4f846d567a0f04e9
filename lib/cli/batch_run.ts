/** One batch simulation, from checked inputs to files that are whole or marked as partial. */

import { PronyError } from "../base/errors.ts";
import { shellWord } from "../base/shell.ts";
import type { Decider, Reply, Request } from "../batch/messages.ts";
import type { OutputFiles } from "../batch/output/files.ts";
import { Results } from "../batch/output/results.ts";
import type { WallClock } from "../batch/output/schedule_table.ts";
import type { Summary } from "../batch/output/tally.ts";
import { BatchSimulation } from "../batch/simulation.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { BatchInputs } from "./batch_inputs.ts";
import { drive } from "./driver.ts";

const FLUSH_MILLISECONDS = 500;

export async function runBatch(
  { world, scenario }: BatchInputs,
  decider: Decider,
  files: OutputFiles,
  diagnostics: Diagnostics,
): Promise<Summary> {
  const results = new Results(world, scenario), timed = new TimedDecider(decider);
  const simulation = new BatchSimulation(world, scenario, timed, results);
  files.begin(commandLine());
  const failures: unknown[] = [];
  // Behind a slow scheduler, rows would otherwise sit in a buffer for hours.
  const flusher = setInterval(() => {
    try {
      results.flush();
    } catch (error) {
      failures.push(error);
    }
  }, FLUSH_MILLISECONDS);
  timed.beforeRequest = () => {
    if (failures.length > 0) throw failures[0];
  };
  try {
    results.open(files);
    await drive(simulation, diagnostics);
    simulation.conclude();
  } catch (error) {
    failures.push(error);
  }
  clearInterval(flusher);
  try {
    const summary = results.close(failures.length > 0, timed);
    if (failures.length === 0) {
      files.markWhole();
      return summary;
    }
  } catch (error) {
    failures.push(error);
  }
  throw explained([...new Set(failures)], files);
}

/** The first failure, which decides the status, with a word on the others and on the results. */
function explained(failures: readonly unknown[], files: OutputFiles): unknown {
  const [first] = failures;
  const causes = failures.map((error) => error instanceof PronyError ? error.message : `${error}`);
  for (const cause of causes) files.noteCause(cause);
  if (first instanceof PronyError) {
    first.message = [...causes, `The results are partial, as ${files.markerPath} says.`].join("\n");
  }
  return first;
}

/** As a shell would take it. */
function commandLine(): string {
  const words = Deno.args[0] === "batch" ? Deno.args : ["batch", ...Deno.args];
  return `prony ${words.map(shellWord).join(" ")}`;
}

class TimedDecider implements Decider, WallClock {
  schedulingSeconds = 0;
  beforeRequest = (): void => {};
  readonly #start = performance.now();

  constructor(private readonly decider: Decider) {}

  get simulationSeconds(): number {
    return (performance.now() - this.#start) / 1000;
  }

  decide(request: Request): Reply | Promise<Reply> {
    this.beforeRequest();
    const start = performance.now(), reply = this.decider.decide(request);
    if (reply instanceof Promise) return reply.finally(() => this.#countSince(start));
    this.#countSince(start);
    return reply;
  }

  #countSince(start: number): void {
    this.schedulingSeconds += (performance.now() - start) / 1000;
  }
}
