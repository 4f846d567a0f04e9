/** The life of the process round one command: its diagnostics, its arguments and its exit status. */

import { PronyError, reasonOf, SurroundingsError } from "../base/mod.ts";
import {
  configureDiagnostics,
  INTERNAL_ERROR_STATUS,
  memoryLimitAdvice,
  type ProcessDiagnostics,
  startDiagnostics,
  writeStderr,
} from "../diagnostics/mod.ts";
import { takeNextRun, WORKER_VARIABLE } from "../base/io/mod.ts";
import { parseArguments } from "../base/flags/mod.ts";
import type { Command } from "./command.ts";
import { commandHelp, optionsOf } from "./format/help.ts";
import { writeStdout } from "./format/output.ts";
import { describeRun } from "./run_description.ts";
import { Stats } from "./format/stats.ts";

/** From the user's words to the end of the work. */
type Dispatch = (words: readonly string[], diagnostics: ProcessDiagnostics) => Promise<void>;

/** Ends the process. Do not await it at the top level: a module that loads later may import yours. */
export async function launch(dispatch: Dispatch): Promise<never> {
  const diagnostics = startDiagnostics();
  let status = 0;
  try {
    await dispatch(isStartedAsBatsim() ? ["batch", ...Deno.args] : Deno.args, diagnostics);
    while (Deno.env.has(WORKER_VARIABLE)) {
      diagnostics.forgetRun();
      const words = takeNextRun();
      if (words === undefined) break;
      await dispatch(words, diagnostics);
    }
  } catch (thrown) {
    const error = asLimitReached(thrown) ?? thrown;
    if (error instanceof PronyError) writeStderr(`${error.message}\n`);
    else diagnostics.reportInternalError(error);
    status = error instanceof PronyError ? error.exitStatus : INTERNAL_ERROR_STATUS;
  }
  diagnostics.finish(status);
  Deno.exit(status);
}

/** Whether the executable was started through a link named `batsim`. */
export function isStartedAsBatsim(): boolean {
  return Deno.env.get("PRONY_INTERNAL_NAME") === "batsim";
}

/** Any call can meet a ulimit, which is no bug of ours. */
function asLimitReached(error: unknown): SurroundingsError | undefined {
  const reason = reasonOf(error), advice = memoryLimitAdvice();
  const lacksMemory = advice && /allocation failed|memory that it is allowed/i.test(reason);
  if (error instanceof PronyError) {
    return lacksMemory ? new SurroundingsError(`${error.message}\n${advice}`) : undefined;
  }
  if (lacksMemory) return new SurroundingsError(`Cannot go on: ${reason}. ${advice}`);
  if (reason.includes('(raise "ulimit')) return new SurroundingsError(`Cannot go on: ${reason}`);
}

/** `words` begin with the command's name. */
export async function runCommand(
  command: Command,
  [name = "", ...words]: readonly string[],
  diagnostics: ProcessDiagnostics,
): Promise<void> {
  const variant = await command.variantFor?.(words);
  if (variant) return await runCommand(variant[0], [name, ...variant[1]], diagnostics);
  const options = optionsOf(command);
  const args = parseArguments(name, words, options);
  if (args.has("help")) return writeStdout(commandHelp(name, command));
  if (command.simulates) {
    const run = describeRun(name, args, options);
    configureDiagnostics(diagnostics, args, run, command.debugCategories?.(args));
  }
  if (!args.has("stats")) return await command.run(args, diagnostics, words);
  const stats = diagnostics.stats = new Stats();
  try {
    await command.run(args, diagnostics, words);
  } finally {
    writeStderr(stats.report());
  }
}
