/** `prony completions` */

import { InputError, suggestion } from "../../base/mod.ts";
import type { Command } from "../command.ts";
import { COMMANDS } from "../commands.ts";
import { type Completed, SCRIPTS } from "../format/completions_scripts.ts";
import { DIAGNOSTICS_OPTIONS } from "../../diagnostics/mod.ts";
import { HELP_OPTION } from "../format/help.ts";
import { writeStdout } from "../format/output.ts";
import { onlyOperand } from "../../base/flags/mod.ts";

const SHELLS = [...SCRIPTS.keys()];

export const command: Command = {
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
    for (const [name, { summary, load }] of COMMANDS) {
      const { options, simulates, usage } = (await load()).command;
      const all = [...options, ...simulates ? DIAGNOSTICS_OPTIONS : [], HELP_OPTION];
      commands.push({ name, summary, usage, options: all });
    }
    writeStdout(script(commands));
  },
};
