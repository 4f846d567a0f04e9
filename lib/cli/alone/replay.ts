/** A program that has only `prony replay`, and so loads as one module. */

import { command } from "../commands/replay.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
