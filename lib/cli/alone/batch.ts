/** A program that has only `prony batch`, and so loads as one module. */

import { command } from "../commands/batch.ts";
import { launch, runCommand } from "../launch.ts";

launch((words, diagnostics) => runCommand(command, words, diagnostics));
