/** `prony completions` */

import { InputError, suggestion } from "../../base/mod.ts";
import type { Command, CommandEntry } from "../command.ts";
import { type Completed, SCRIPTS } from "../format/completions_scripts.ts";
import { optionsOf } from "../format/help.ts";
import { writeStdout } from "../format/output.ts";
import { onlyOperand } from "../../base/flags/mod.ts";

const SHELLS = [...SCRIPTS.keys()];

/** It is handed the table of commands, since that table holds it too. */
export const completionsCommand = (table: ReadonlyMap<string, CommandEntry>): Command => ({
  usage: SHELLS.join("|"),
  description: "Prints a script with which the shell completes prony's commands, flags and files.",
  example: "source <(prony completions bash)",
  simulates: false,
  options: [],
  async run(args) {
    const shell = onlyOperand(args, this.usage), script = SCRIPTS.get(shell);
    if (script === undefined) {
      const fix = suggestion(shell, SHELLS) || `: choose among ${SHELLS.join(", ")}`;
      throw new InputError(`No completions for "${shell}"${fix}`);
    }
    const commands: Completed[] = [];
    for (const [name, { summary, load }] of table) {
      const { command } = await load();
      commands.push({ name, summary, usage: command.usage, options: optionsOf(command) });
    }
    writeStdout(script(commands));
  },
});
