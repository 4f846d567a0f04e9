/** Runs a command with no diagnostics round it. */

import { parseArguments } from "../../../lib/base/flags/mod.ts";
import type { Command } from "../../../lib/cli/command.ts";
import { optionsOf } from "../../../lib/cli/format/help.ts";
import { NO_DIAGNOSTICS } from "../../support/no_diagnostics.ts";

export async function runUndiagnosed(command: Command): Promise<never> {
  const [name = "", ...words] = Deno.args;
  await command.run(parseArguments(name, words, optionsOf(command)), NO_DIAGNOSTICS, words);
  Deno.exit(0);
}
