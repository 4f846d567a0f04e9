/** `prony snapshot` */

import { readFlags, requiredValue } from "../../base/flags/mod.ts";
import { inertText, InputError, labelledLines, plural, shellWord } from "../../base/mod.ts";
import { SNAPSHOT_TYPES, takeSnapshot } from "../../snapshot/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

export const command: Command = {
  usage: "--since DATE -o DIR [OPTIONS]",
  description: "Saves this Slurm cluster's settings, accounts and jobs as a folder for " +
    '"prony batch --site". It runs on a login node as an ordinary user, and only reads. People\'s ' +
    "names are replaced, and no path, command or secret is kept.",
  example: "prony snapshot --since 2026-01-01 -o site",
  simulates: false,
  options: [
    { name: "since", value: "DATE", help: "the start of the period, such as 2026-01-01" },
    { name: "until", value: "DATE", help: "its end (default: now)" },
    { name: "output", short: "o", value: "DIR", output: {}, help: "the folder to write" },
    { name: "keep-names", help: "keep the names of users, accounts, jobs and reservations" },
  ],
  async run(args, diagnostics) {
    for (const word of args.operands) {
      throw new InputError(`Unexpected word "${word}": name the folder with -o DIR`);
    }
    const since = requiredValue(args, "since", "DATE"),
      output = requiredValue(args, "output", "DIR");
    const options = { ...readFlags(args, SNAPSHOT_TYPES), since, output };
    const { nodes, jobs, renamed } = await takeSnapshot(options, diagnostics);
    writeStdout(labelledLines([
      ["saved", `${plural(nodes, "node")} and ${plural(jobs, "job")}`],
      ["names", options.keepNames ? "kept, so mind who reads the folder" : "replaced"],
      ...renamed.map(([name, alias]) => ["  renamed", `${inertText(name)} is ${alias}`]),
      ["simulate it", `prony batch --site ${shellWord(output)}`],
    ], 18));
  },
};
