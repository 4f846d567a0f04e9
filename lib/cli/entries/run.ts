/** Starts `prony run` without the table of commands, all of whose files Deno would read. */

import { command } from "../commands/run.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
