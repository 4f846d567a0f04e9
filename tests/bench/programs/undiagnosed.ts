/** Runs a command with no diagnostics round it. */

import { parseArguments } from "../../../lib/base/flags/mod.ts";
import type { Command } from "../../../lib/cli/command.ts";
import { optionsOf } from "../../../lib/cli/format/help.ts";
import type { Diagnostics } from "../../../lib/diagnostics/mod.ts";

const nothing = () => undefined;

const NO_DIAGNOSTICS: Diagnostics = {
  wantsDebugger: false,
  debugLog: nothing,
  warn: console.error,
  claimOutput: (pattern) => pattern,
  onInterrupt: nothing,
  noteInputs: nothing,
  onStrayError: nothing,
  watch: () => ({
    attention: new Int32Array(1),
    pausing: undefined,
    answerSignals: () => Promise.resolve(),
    noteProgress: nothing,
    end: nothing,
  }),
};

export async function runUndiagnosed(command: Command): Promise<never> {
  const [name = "", ...words] = Deno.args;
  await command.run(parseArguments(name, words, optionsOf(command)), NO_DIAGNOSTICS, words);
  Deno.exit(0);
}
