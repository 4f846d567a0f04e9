/** `prony check` */

import { InputError, type Warn } from "../../base/errors.ts";
import { InputFile, readInputBytes } from "../../base/io/input.ts";
import { createOutput, makeTemporaryFile } from "../../base/io/output.ts";
import { plural, table } from "../../base/text/wording.ts";
import { writeStderr } from "../../diagnostics/writing.ts";
import type { Platform } from "../../platform/platform.ts";
import { checkEvents, checkLog, checkWorkflow, checkWorkload } from "../../check/batch.ts";
import { FaultList } from "../../check/faults.ts";
import { type FileKind, kindOf } from "../../check/kinds.ts";
import { checkRun, RUN_OPTIONS } from "../check_runs.ts";
import { checkHostfile, type Checking, checkPlatform, checkTrace } from "../../check/simgrid.ts";
import type { Arguments, Command } from "../command.ts";
import { LOG_OPTIONS, readLogOptions } from "../options/logs.ts";
import { writeStdout } from "../format/output.ts";
import { readTraceHints, TRACE_OPTIONS } from "../options/traces.ts";

export const command: Command = {
  usage: "[OPTIONS] FILE...",
  description: "Reads platforms, hostfiles, traces, workloads, workflows, events and sites' logs " +
    "and writes nothing. It tells each file's kind by its content, lists every fault with " +
    "its line and fix, and describes what it read. Given one platform, it also replays a trace " +
    "and prepares a batch run, to find what they would refuse. The status is 2 if anything is wrong.",
  example: "prony check cluster.xml jobs.json",
  simulates: false,
  options: [
    ...LOG_OPTIONS,
    ...TRACE_OPTIONS,
    ...RUN_OPTIONS,
    { name: "forward-unknown-events", help: "accept events of any type, as prony batch then does" },
  ],
  run(args, { warn }) {
    if (args.operands.length === 0) throw new InputError("Missing FILE: name the files to check");
    readLogOptions(args); // A bad flag is no fault of a file.
    readTraceHints(args);
    const files = [...new Set(args.operands)].map((name) => new CheckedFile(name));
    try {
      checkAll(files, args, warn);
    } finally {
      for (const file of files) file.close();
    }
    const faulty = files.filter(({ faults }) => faults.count > 0);
    if (faulty.length === 0) return writeStdout(`No fault in ${plural(files.length, "file")}.\n`);
    const count = faulty.reduce((sum, { faults }) => sum + faults.count, 0);
    throw new InputError(
      `Found ${plural(count, "fault")} in ${faulty.length} of ${plural(files.length, "file")}.`,
    );
  },
};

/** Platforms come first and hostfiles next, since the others are checked against them. */
function checkAll(files: readonly CheckedFile[], args: Arguments, warn: Warn): void {
  const ofKind = (wanted: FileKind) => files.filter(({ kind }) => kind === wanted);
  const platforms = ofKind("platform"), hostfiles = ofKind("hostfile");
  let platform: Platform | undefined, listedHosts: Int32Array | undefined;
  const check = (checking: Checking, kind: FileKind) => {
    if (kind === "platform") {
      const found = checkPlatform(checking);
      if (platforms.length === 1) platform = found;
    } else if (kind === "hostfile") {
      if (platforms.length === 1 && platform === undefined) {
        return checking.describe("entries", "not checked until the platform is mended");
      }
      const found = checkHostfile(checking);
      if (hostfiles.length === 1) listedHosts = found;
    } else if (kind === "workload") checkWorkload(checking);
    else if (kind === "workflow") checkWorkflow(checking);
    else if (kind === "events") checkEvents(checking, args.has("forward-unknown-events"));
    else if (kind === "log") checkLog(checking, readLogOptions(args));
    else checkTrace(checking, kind === "trace");
  };
  for (const file of new Set([...platforms, ...hostfiles, ...files])) {
    const { path, kind, faults } = file, rows: string[][] = [];
    const checking: Checking = {
      path,
      faults,
      platform,
      listedHosts,
      roles: { masterHost: args.value("master-host"), roles: args.values("add-role-to-hosts") },
      traceHints: readTraceHints(args),
      describe: (label, text) => void rows.push([label, text]),
      warn: (message, place) =>
        warn(message, place?.file === path ? { ...place, file: file.name } : place),
    };
    if (kind) faults.gather(() => check(checking, kind));
    if (kind && platform && faults.count === 0) {
      const hostfile = listedHosts && hostfiles[0]!.path;
      const run = { path, platform: platform.file, hostfile };
      faults.gather(() => checkRun(kind, run, args));
    }
    const named = (text: string) =>
      files.reduce((mended, { path, name }) => mended.split(path).join(name), text);
    // What is not text is handed to the reader of logs, and may well not be one.
    const what = !kind || (kind === "log" && rows.length === 0) ? "not read" : kind;
    const verdict = faults.count > 0 ? `, ${plural(faults.count, "fault")}` : "";
    writeStdout(named(`${path}: ${what}${verdict}\n${table(rows)}`));
    writeStderr(named(faults.format(path)));
  }
}

class CheckedFile {
  readonly faults = new FaultList();
  /** For a pipe, a copy: it is read once for its kind and again in full. */
  path: string;
  kind: FileKind | undefined;

  constructor(readonly name: string) {
    this.path = name;
    this.faults.gather(() => {
      if (InputFile.find(name, "file") && !Deno.statSync(name).isFile) this.#copy();
      this.kind = kindOf(this.path);
    });
  }

  close(): void {
    if (this.path !== this.name) Deno.removeSync(this.path);
  }

  #copy(): void {
    const bytes = readInputBytes(this.name, "file");
    this.path = makeTemporaryFile("copy of a pipe");
    const copy = createOutput(this.path, "copy of a pipe");
    copy.bytes(bytes);
    copy.close();
  }
}
