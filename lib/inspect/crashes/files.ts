/** From the paths that a user gives to the crashes in them. */

import { InputError, reasonOf } from "../../base/mod.ts";
import { fileIdentity } from "../../base/io/mod.ts";
import { runFolders } from "../../diagnostics/mod.ts";
import { readRecording, RECORDING_SUFFIX } from "../recording.ts";
import { Answers } from "../stacks/answers.ts";
import { rankIn } from "../stacks/stacks.ts";
import type { Crash, Report } from "./crash.ts";
import { readLog } from "./log.ts";

const EVENTS_OF_A_KILLED_RUN = 40;
const CRASH_FILE = /\.btr(\.gz)?$/;
const NO_REPORT = "holds no report";
const STILL_RUNNING = "belongs to a run that is still going";

export interface SkippedFile {
  readonly file: string;
  readonly reason: string;
}

export interface Harvest {
  readonly crashes: Crash[];
  readonly answers: Answers;
  readonly skipped: SkippedFile[];
  readonly fileCount: number;
}

export function isCrashFile(path: string): boolean {
  return CRASH_FILE.test(path);
}

/** With no path, reads the files of the current folder and what killed runs left on this host. */
export function readCrashes(paths: readonly string[]): Harvest {
  const collector = new Collector();
  for (const path of paths) collector.addGiven(path);
  if (paths.length > 0) return collector;
  for (const folder of [".", ...runFolders(false)]) collector.addFolder(folder, false);
  // Nobody has said that these files hold reports.
  const skipped = collector.skipped.filter(({ file, reason }) =>
    isCrashFile(file) || (reason !== NO_REPORT && reason !== STILL_RUNNING)
  );
  const { crashes, answers, fileCount } = collector;
  return { crashes, answers, skipped, fileCount };
}

class Collector implements Harvest {
  readonly crashes: Crash[] = [];
  readonly answers = new Answers();
  readonly skipped: SkippedFile[] = [];
  fileCount = 0;
  /** Paths may overlap, and a file may have several names. */
  readonly #seen = new Set<string>();

  addGiven(path: string): void {
    let status: Deno.FileInfo;
    try {
      status = Deno.statSync(path);
    } catch (error) {
      throw new InputError(`Cannot look for reports here: ${reasonOf(error)}`, { file: path });
    }
    if (status.isDirectory) this.addFolder(path, true);
    else this.#addFile(path, status);
  }

  /** Links to folders are not followed, and pipes are not opened: either could never end. */
  addFolder(folder: string, descends: boolean): void {
    const entries = this.#attempt(folder, () => [...Deno.readDirSync(folder)]) ?? [];
    for (const { name, isDirectory } of entries.sort((a, b) => a.name < b.name ? -1 : 1)) {
      const path = folder === "." ? name : `${folder.replace(/\/$/, "")}/${name}`;
      if (isDirectory) {
        if (descends) this.addFolder(path, true);
        continue;
      }
      const status = this.#attempt(path, () => Deno.statSync(path));
      if (status?.isFile) this.#addFile(path, status);
      else if (status) this.skipped.push({ file: path, reason: NO_REPORT });
    }
  }

  #attempt<T>(file: string, call: () => T): T | undefined {
    try {
      return call();
    } catch (error) {
      this.skipped.push({ file, reason: `cannot be read: ${reasonOf(error)}` });
    }
  }

  #addFile(file: string, status: Deno.FileInfo): void {
    const identity = fileIdentity(file, status)!;
    if (this.#seen.has(identity)) return;
    this.#seen.add(identity);
    this.fileCount++;
    const fileSeconds = (status.mtime?.getTime() ?? 0) / 1000;
    try {
      if (this.answers.take(file)) return;
      const { reports, reason } = file.endsWith(RECORDING_SUFFIX)
        ? readKilledRun(file)
        : readText(file);
      for (const report of reports) this.crashes.push({ ...report, file, fileSeconds });
      if (reason !== undefined) this.skipped.push({ file, reason });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.skipped.push({ file, reason: error.message.replace(`${file}: `, "") });
    }
  }
}

interface Reading {
  readonly reports: Report[];
  /** Why some or all of the file is left out. */
  readonly reason?: string;
}

function readText(file: string): Reading {
  const isOwn = isCrashFile(file), log = readLog(file);
  if (log.reports.every(({ isPlainExit }) => isPlainExit)) {
    return { reports: log.reports, reason: isOwn ? `is cut off, or ${NO_REPORT}` : NO_REPORT };
  }
  for (const report of isOwn ? log.reports : []) {
    report.isInOwnFile = true;
    report.host ??= /-\d+,([^/]+)\.btr(\.gz)?$/.exec(file)?.[1];
    const lacksEnd = log.endsInMidLine || (report.lastEvents && report.rerun === undefined);
    if (report.writer === "prony" ? lacksEnd : report.frames.length === 0) report.isCutOff = true;
  }
  const isWhole = ({ isCutOff, isTooNew }: Report) => !isCutOff && !isTooNew;
  if (log.reports.every(isWhole)) return { reports: log.reports };
  // In a log, a launcher often kills a process in the midst of its report. It died all the same.
  const reports = log.reports.filter((report) => isOwn ? isWhole(report) : !report.isTooNew);
  const reason = log.reports.some(({ isTooNew }) => isTooNew)
    ? "has a report of a later format: read it with a later prony"
    : "has a report that is cut off";
  return { reports, reason };
}

function readKilledRun(file: string): Reading {
  const recording = readRecording(file);
  if (recording.isLive) return { reports: [], reason: STILL_RUNNING };
  const { host, pid, facts, wallSeconds, eventNumber, simulatedSeconds, residentBytes } = recording;
  const report: Report = {
    writer: "recorder",
    cause: "killed without a report, as by SIGKILL or for lack of memory",
    frames: [],
    isInOwnFile: true,
    job: facts.get("job"),
    host,
    pid,
    rank: rankIn(facts.get("rank")),
    timeSeconds: wallSeconds > 0 && wallSeconds < 1e11 ? wallSeconds : undefined,
    message: `last seen at event ${eventNumber}, at ${simulatedSeconds} s of simulated time, ` +
      `with ${Math.round(residentBytes / 2 ** 20)} MiB of memory`,
    lastEvents: recording.lastEvents(EVENTS_OF_A_KILLED_RUN),
    rerun: recording.rerun,
  };
  return { reports: [report] };
}
