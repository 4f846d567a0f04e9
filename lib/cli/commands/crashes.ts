/** `prony crashes`: what went wrong, and where, in a job of many processes. */

import { crashGroupsAsJson, formatCrashGroups, groupCrashes } from "../../inspect/mod.ts";
import { writeCrashPage } from "../../report/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

export const command: Command = {
  usage: "[--json] [--html FILE] [PATH...]",
  description: "Groups the crashes in files and folders by signal and top frames, largest group " +
    "first. It reads the crash files of prony and PSM2, what killed runs left, and a job's raw " +
    "log, with the reports of Slurm, MPI, UCX, Fortran, Python, glibc, the sanitizers or " +
    "Valgrind. It merges the stacks that ranks wrote on request. With no PATH, it reads the files of the current folder and your killed runs on " +
    "this host.",
  example: "prony crashes crashes/ slurm-8841.out",
  options: [{ name: "json", help: "print the groups as JSON" }, {
    name: "html",
    value: "FILE",
    help: "also draw the groups and stacks in a page",
  }],
  simulates: false,
  async run(args) {
    const groups = await groupCrashes(args.operands);
    writeStdout(args.has("json") ? crashGroupsAsJson(groups) : formatCrashGroups(groups));
    if (args.has("html")) writeCrashPage(groups, args.value("html")!, args.operands);
  },
};
