/** `prony check` */

import { InputError, plural, table } from "../../base/mod.ts";
import { readFlags } from "../../base/flags/mod.ts";
import { BATCH_OPTIONS, LOG_OPTIONS, readLogOptions } from "../../batch/mod.ts";
import { check, CHECK_TYPES, type CheckedFile } from "../../check/mod.ts";
import { writeStderr } from "../../diagnostics/mod.ts";
import { TRACE_OPTIONS } from "../../mpi/mod.ts";
import type { Command } from "../command.ts";
import { writeStdout } from "../format/output.ts";

const BATCH_FLAGS = ["master-host", "add-role-to-hosts", "energy", "sg-cfg"];

export const command: Command = {
  usage: "[OPTIONS] FILE...",
  description:
    "Reads platforms, hostfiles, traces, workloads, workflows, events, sites' logs, slurm.conf " +
    "and sites' folders, and writes nothing. It tells each file's kind by its content, lists every fault with " +
    "its line and fix, and describes what it read. Given one platform, it also replays a trace " +
    "and prepares a batch run, to find what they would refuse. The status is 2 if anything is wrong.",
  example: "prony check cluster.xml jobs.json",
  simulates: false,
  options: [
    ...LOG_OPTIONS,
    ...TRACE_OPTIONS,
    { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting of prony replay" },
    ...BATCH_OPTIONS.filter(({ name }) => BATCH_FLAGS.includes(name)),
    { name: "forward-unknown-events", help: "accept events of any type, as prony batch then does" },
  ],
  run(args, diagnostics) {
    const options = { ...readFlags(args, CHECK_TYPES), ...readLogOptions(args) };
    const { files, faultCount } = check({ ...options, files: args.operands }, diagnostics, print);
    const all = plural(files.length, "file"), faulty = files.filter((it) => it.faultCount > 0);
    if (faultCount === 0) return writeStdout(`No fault in ${all}.\n`);
    throw new InputError(`Found ${plural(faultCount, "fault")} in ${faulty.length} of ${all}.`);
  },
};

function print({ file, kind, description, faults, faultCount, isCutShort }: CheckedFile): void {
  const verdict = faultCount > 0 ? `, ${plural(faultCount, "fault")}` : "";
  writeStdout(`${file}: ${kind ?? "not read"}${verdict}\n${table(description)}`);
  const lines = faults.map(({ message }) => `${message}\n`), unlisted = faultCount - faults.length;
  if (unlisted > 0) {
    const stop = isCutShort ? ", and reading stopped there" : "";
    lines.push(`${file}: ${unlisted} more not listed${stop}: mend those above and check again\n`);
  }
  writeStderr(lines.join(""));
}
