/** Runs a command in this process, which must be its own: it takes the current folder and stdout. */

import { PronyError, SurroundingsError } from "../../lib/base/errors.ts";
import { parseArguments } from "../../lib/base/flags/arguments.ts";
import { COMMANDS } from "../../lib/cli/commands.ts";
import { DIAGNOSTICS_OPTIONS } from "../../lib/diagnostics/flags.ts";
import { writeStderr } from "../../lib/diagnostics/writing.ts";
import { NO_DIAGNOSTICS } from "../support/no_diagnostics.ts";
import type { Sample } from "./samples.ts";

/** Two billion repeats are legal, so a simulation that answers signals is stopped, as by Ctrl-C. */
const MOST_SLICES = 20;
export const STOPPED = "Stopped, since it is long";

export interface Result {
  status: number;
  stdout: string;
  stderr: string;
  /** The files whose names start with `out`. */
  outputs: Record<string, string>;
}

/** Runs it in the current folder. What is no `PronyError` is thrown. */
export async function invoke({ words: [name, ...words], run }: Sample): Promise<Result> {
  const result: Result = { status: 0, stdout: "", stderr: "", outputs: {} };
  for (const stream of ["stdout", "stderr"]) {
    Deno[stream].writeSync = (bytes) => {
      result[stream] += new TextDecoder().decode(bytes);
      return bytes.length;
    };
  }
  try {
    const { command } = await COMMANDS.get(name).load();
    const args = parseArguments(name, words, [...command.options, ...DIAGNOSTICS_OPTIONS]);
    await (run ?? command.run)(args, quietDiagnostics(), words);
  } catch (error) {
    if (!(error instanceof PronyError)) throw error;
    writeStderr(`${error.message}\n`);
    result.status = error.exitStatus;
  } finally {
    delete Deno.stdout.writeSync;
    delete Deno.stderr.writeSync;
  }
  for (const { name, isFile } of Deno.readDirSync(".")) {
    if (isFile && name.startsWith("out")) result.outputs[name] = Deno.readTextFileSync(name);
  }
  return result;
}

function quietDiagnostics() {
  let sliceCount = 0;
  const answerSignals = () =>
    ++sliceCount > MOST_SLICES ? Promise.reject(new SurroundingsError(STOPPED)) : Promise.resolve();
  return {
    ...NO_DIAGNOSTICS,
    warn: (message) => writeStderr(`warning: ${message}\n`),
    watch: () => ({ ...NO_DIAGNOSTICS.watch(), answerSignals }),
  };
}
