/** Starts `prony replay` without the table of commands. */

import { command } from "../commands/replay.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
