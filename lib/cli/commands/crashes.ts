/** `prony crashes`: what went wrong, and where, in a job of many processes. */

import { crashGroupsAsJson, formatCrashGroups, groupCrashes } from "../../inspect/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

export const command: Command = {
  usage: "[--json] [PATH...]",
  description: "Groups the crashes in files and folders by signal and top frames, largest group " +
    "first. It reads prony's crash files and what killed runs left, PSM2's crash files, and logs " +
    "with reports of these, glibc, the sanitizers or Valgrind. With no PATH, it reads the files " +
    "of the current folder and your killed runs on this host.",
  example: "prony crashes crashes/ slurm-8841.out",
  options: [{ name: "json", help: "print the groups as JSON" }],
  simulates: false,
  async run(args) {
    const groups = await groupCrashes(args.operands);
    writeStdout(args.has("json") ? crashGroupsAsJson(groups) : formatCrashGroups(groups));
  },
};
