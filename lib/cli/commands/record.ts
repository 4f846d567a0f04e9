/** `prony record`. The launcher does the work, and comes here only for help or for a misused flag. */

import { choice, requiredValue } from "../../base/flags/mod.ts";
import type { Command } from "../command.ts";
import { command as exec, refuseWithoutLauncher } from "./exec.ts";

export const command: Command = {
  usage: "-o FOLDER [FLAGS] -- COMMAND...",
  description: "Runs one rank of an MPI program, and records its calls for a replay. The program " +
    "needs no recompiling, but must be linked dynamically, with Open MPI or an MPI of MPICH's " +
    'family. It also gets the diagnostics of "prony exec".',
  example: "mpirun -n 64 prony record -o solver.trace -- ./solver",
  options: [
    {
      name: "output",
      short: "o",
      value: "FOLDER",
      help: "where the recording goes; every host must see it",
    },
    {
      name: "clock",
      value: "wall|cpu|none",
      help: "what times computation (default: cpu if ranks share cores, else wall)",
    },
    ...exec.options,
  ],
  simulates: false,
  run(args) {
    requiredValue(args, "output", "FOLDER");
    choice(args, "clock", ["wall", "cpu", "none"]);
    refuseWithoutLauncher("prony record -o FOLDER", args);
  },
};
