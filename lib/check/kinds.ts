/** Tells what a file is from its first lines, even if some of them are faulty. */

import { dirname, resolve } from "@std/path";
import { InputError } from "../base/mod.ts";
import { InputFile, statusOf, streamInput } from "../base/io/mod.ts";
import { isSacctDump, SITE_FILES } from "../batch/mod.ts";
import { manifestOf } from "../mpi/mod.ts";
import type { FileKind } from "./api.ts";

const HEAD_BYTES = 1 << 18, HEAD_LINES = 50;
const TRACE_LINE = /^\d+\s+[A-Za-z_]+(\s|$)/;
const LOG_LINE = /^[;\d]|\|.*\||\d:\d\d/;
const HOSTFILE_LINE = /^[^\s|;,]+(\s*:\s*\S+|(\s+\S*slots=\S+)+)?$/;

export function kindOf(path: string): FileKind {
  const { configuration, jobs } = SITE_FILES;
  if ([configuration, jobs].some((name) => statusOf(resolve(path, name)))) return "site";
  if (manifestOf(path) !== undefined) return "recording";
  const text = readHead(path).trimStart();
  if (text.startsWith("<")) {
    return /<adag[\s>/]/.test(text.replace(/<!--.*?-->/gs, "")) ? "workflow" : "platform";
  }
  // The reader of logs says how to export these jobs.
  if (isSacctDump(text)) return "log";
  if (/^[{[]/.test(text)) {
    const isEvents = !/"(jobs|profiles|nb_res)"\s*:/.test(text) && /"timestamp"\s*:/.test(text);
    return isEvents ? "events" : "workload";
  }
  const lines = text.split(/\r\n?|\n/).map((line) => line.replace(/(^|\s)#.*/s, "").trim())
    .filter((line) => line !== "").slice(0, HEAD_LINES);
  if (lines.length === 0) {
    throw new InputError("The file is empty: see that it was written in full", { file: path });
  }
  // The reader of logs also says what to do about a file that is not text.
  if (text.includes("\0")) return "log";
  const isSlurmLine = (line: string) => /^(\w+\s*=|include\s)/i.test(line);
  if (2 * lines.filter(isSlurmLine).length > lines.length) return "Slurm configuration";
  const mostly = (pattern: RegExp) =>
    2 * lines.filter((line) => pattern.test(line)).length >= lines.length;
  if (lines.some((line) => namesFile(line, dirname(path)))) return "trace list";
  if (mostly(TRACE_LINE) && !mostly(/\d:\d\d/)) return "trace";
  if (mostly(HOSTFILE_LINE)) return mostly(/\/|\.(txt|trace|gz)$/) ? "trace list" : "hostfile";
  if (mostly(LOG_LINE) || lines.some((line) => /\bJobID/i.test(line))) return "log";
  throw new InputError(
    "Cannot tell what this is: name a platform or a workflow (XML), a workload or events (JSON), " +
      "an SWF or sacct log, a slurm.conf, a trace, a list of trace files or a hostfile",
    { file: path },
  );
}

function namesFile(name: string, folder: string): boolean {
  return [name, resolve(folder, name)].some((path) => InputFile.find(path, "trace"));
}

function readHead(path: string): string {
  return streamInput(path, "file", (read) => {
    const head = new Uint8Array(HEAD_BYTES);
    let length = 0;
    for (let count = 1; count > 0 && length < HEAD_BYTES; length += count) {
      count = read(head.subarray(length));
    }
    return new TextDecoder().decode(head.subarray(0, length));
  });
}
