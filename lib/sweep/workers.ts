/** Spares short runs the start of a process, where one that has done other runs is as good. */

import { MODULE_NAME, ownProgram } from "../base/io/mod.ts";
import { readSystemFile } from "../diagnostics/mod.ts";
import { Child } from "./child.ts";
import type { Plan, Run } from "./model.ts";

/** Past either, a worker is replaced, so that what its runs leave behind stays small. */
const MOST_RUNS = 500;
const MOST_MEBIBYTES = 256;

/** The flags and variables that look at the whole process, or hold it. */
const WATCHING_FLAG = /^(--(stats|debug|brake|watchdog)|debug$)/;
const WATCHING_VARIABLE = /^(PRONY|HFI)_(DEBUG|BRAKE|WATCHDOG)/;
/** Earlier runs would use up these ulimits. */
const SUMMING_LIMIT = /^Max (cpu time|data size|address space) +\d/m;

/** The processes of one job of a sweep, which does a run at a time. */
export class Workers implements AsyncDisposable {
  readonly #areAllowed = !SUMMING_LIMIT.test(readSystemFile("/proc/self/limits")) &&
    !Object.keys(Deno.env.toObject()).some((name) => WATCHING_VARIABLE.test(name));
  #worker: Child | undefined;

  constructor(private readonly plan: Plan) {}

  /** Begins the run, whose `words` follow `prony`, with its streams in `folder`. */
  async start(run: Run, words: readonly string[], folder: string): Promise<Child> {
    const suitsWorker = this.#areAllowed && leavesNoTrace(this.plan, run), worker = this.#worker;
    if (
      suitsWorker && worker?.isIdle && worker.runCount < MOST_RUNS &&
      worker.peakMebibytes() < MOST_MEBIBYTES
    ) {
      worker.startNext(words, folder);
      return worker;
    }
    if (suitsWorker) await worker?.dismiss();
    const child = new Child(
      [...ownProgram(), ...words],
      this.plan.workingFolder,
      folder,
      suitsWorker,
    );
    if (suitsWorker) this.#worker = child;
    return child;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#worker?.dismiss();
  }
}

/** A user's code may change its process in any way, and a scheduler's command shares its streams. */
function leavesNoTrace({ command }: Plan, { flags }: Run): boolean {
  return command !== "run" &&
    !flags.some((word) =>
      word.startsWith("--scheduler-cmd") || MODULE_NAME.test(word) || WATCHING_FLAG.test(word)
    );
}
