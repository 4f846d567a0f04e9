/** One batch simulation, from checked inputs to files that are whole or marked as partial. */

import { PronyError } from "../base/errors.ts";
import { shellWord } from "../base/text/shell.ts";
import type { Decider, Reply, Request } from "../batch/messages.ts";
import type { OutputFiles } from "../batch/output/files.ts";
import { Results } from "../batch/output/results.ts";
import type { WallClock } from "../batch/output/schedule_table.ts";
import type { Summary } from "../batch/output/tally.ts";
import { BatchSimulation } from "../batch/simulation.ts";
import type { Diagnostics } from "../diagnostics/diagnostics.ts";
import type { JobExplainer } from "./format/batch_explanation.ts";
import type { BatchInputs } from "./batch_inputs.ts";
import { drive } from "../kernel/driver.ts";

const FLUSH_MILLISECONDS = 500;

export async function runBatch(
  { world, scenario }: BatchInputs,
  decider: Decider,
  files: OutputFiles,
  diagnostics: Diagnostics,
  explainer?: JobExplainer,
): Promise<Summary> {
  const results = new Results(world, scenario),
    timed = new TimedDecider(decider, () => results.flush());
  const simulation = new BatchSimulation(
    world,
    scenario,
    timed,
    explainer?.watch(results) ?? results,
  );
  files.begin(commandLine());
  const failures: unknown[] = [];
  try {
    results.open(files);
    await drive(simulation, diagnostics);
    simulation.conclude();
  } catch (error) {
    failures.push(error);
  }
  failures.push(...timed.end());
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

/** Times the scheduler. Behind a slow one rows would sit in a buffer for hours, so it flushes. */
class TimedDecider implements Decider, WallClock {
  schedulingSeconds = 0;
  readonly #start = performance.now();
  #flushTime = this.#start;
  /** Only for a scheduler that is awaited, since the first timer of a process is slow to make. */
  #flusher: ReturnType<typeof setInterval> | undefined;
  #flushFailure: unknown;

  constructor(private readonly decider: Decider, private readonly flush: () => void) {}

  get simulationSeconds(): number {
    return (performance.now() - this.#start) / 1000;
  }

  decide(request: Request): Reply | Promise<Reply> {
    if (this.#flushFailure !== undefined) throw this.#flushFailure;
    const start = performance.now(), reply = this.decider.decide(request);
    if (reply instanceof Promise) return this.#waitFor(reply, start);
    if (this.#countSince(start) > this.#flushTime + FLUSH_MILLISECONDS) this.#flushNow();
    return reply;
  }

  /** Gives the failure of a flush that no request has met yet. */
  end(): unknown[] {
    if (this.#flusher !== undefined) clearInterval(this.#flusher);
    return this.#flushFailure === undefined ? [] : [this.#flushFailure];
  }

  #waitFor(reply: Promise<Reply>, start: number): Promise<Reply> {
    this.#flusher ??= setInterval(() => this.#flushNow(), FLUSH_MILLISECONDS);
    return reply.finally(() => this.#countSince(start));
  }

  #flushNow(): void {
    this.#flushTime = performance.now();
    try {
      this.flush();
    } catch (error) {
      this.#flushFailure ??= error;
    }
  }

  /** Returns the present time. */
  #countSince(start: number): number {
    const end = performance.now();
    this.schedulingSeconds += (end - start) / 1000;
    return end;
  }
}
