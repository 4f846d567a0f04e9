/** `prony exec`. The launcher does the work, and comes here only for help or for a misused flag. */

import { InputError, SurroundingsError } from "../../base/mod.ts";
import type { Arguments } from "../../base/flags/mod.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  usage: "[FLAGS] -- COMMAND...",
  description: "Runs a dynamically linked program with prony's label, brake, debug file and " +
    "crash file. The program keeps the pid, its exit status and its own signal handlers. In a " +
    "pattern, %h is the host, %p the pid, %r the rank and %j the Slurm job.",
  example: "mpirun prony exec --brake hold --debug-file logs/%h.%r --crash-dir logs -- ./solver",
  options: [
    { name: "debug", value: "LIST", help: "with run or all, log the start (PRONY_DEBUG)" },
    {
      name: "debug-file",
      value: "PATTERN",
      help: "append the program's stderr there (PRONY_DEBUG_FILENAME)",
    },
    {
      name: "brake",
      value: "FILE",
      help: "pause before main while FILE exists, for gdb -p (PRONY_BRAKE_FILE_NAME)",
    },
    {
      name: "brake-timeout",
      value: "SECONDS",
      help: "start the program regardless after that long (PRONY_BRAKE_TIMEOUT)",
    },
    {
      name: "crash-dir",
      value: "PATTERN",
      help: "where its crash file goes, by default the current folder (PRONY_BACKTRACE_DIR)",
    },
    { name: "no-backtrace", help: "write no crash file (PRONY_BACKTRACE=0)" },
  ],
  simulates: false,
  run: (args) => refuseWithoutLauncher("prony exec", args),
};

/** `start` is what a command line has before `--`. */
export function refuseWithoutLauncher(start: string, { operands }: Arguments): never {
  if (operands.length === 0) {
    throw new InputError(`Missing COMMAND: write "${start} -- ./program ARGUMENTS"`);
  }
  throw new SurroundingsError(
    `"${start}" needs the binary: build it with "deno task compile", on Linux with a C compiler`,
  );
}
