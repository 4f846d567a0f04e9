/** Starts `prony batch` without the table of commands. */

import { command } from "../commands/batch.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
