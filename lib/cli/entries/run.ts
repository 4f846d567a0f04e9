/** Starts `prony run` without the table of commands. */

import { command } from "../commands/run.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
