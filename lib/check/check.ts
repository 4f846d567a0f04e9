/** Reads input files of any kind, and lists their faults. */

import {
  checkOptions,
  InputError,
  type OptionTypes,
  type Place,
  TEXTS,
  type Warn,
} from "../base/mod.ts";
import { createOutput, InputFile, makeTemporaryFile, readInputBytes } from "../base/io/mod.ts";
import { BATCH_TYPES, LOG_TYPES, withHostUnit } from "../batch/mod.ts";
import { readAssumptions, TRACE_TYPES } from "../mpi/mod.ts";
import type { Platform } from "../platform/mod.ts";
import type { CheckedFile, CheckOptions, CheckResult, FileKind } from "./api.ts";
import { checkEvents, checkLog, checkWorkflow, checkWorkload } from "./batch.ts";
import { FaultList } from "./faults.ts";
import { kindOf } from "./kinds.ts";
import { checkRun } from "./runs.ts";
import { checkHostfile, type Checking, checkPlatform, checkTrace } from "./simgrid.ts";
import { checkSite, checkSlurmConfiguration } from "./slurm.ts";

const { masterHost, addRoleToHosts, energy, sgCfg, forwardUnknownEvents } = BATCH_TYPES;

export const CHECK_TYPES: OptionTypes<CheckOptions> = {
  files: { ...TEXTS, isRequired: true },
  ...LOG_TYPES,
  ...TRACE_TYPES,
  cfg: TEXTS,
  ...{ masterHost, addRoleToHosts, energy, sgCfg, forwardUnknownEvents },
};

/** `onChecked` hears of each file as soon as it is done, since the next may take long. */
export function check(
  given: CheckOptions,
  { warn }: { warn: Warn },
  onChecked?: (file: CheckedFile) => void,
): CheckResult {
  checkOptions(given, CHECK_TYPES);
  // A bad option is no fault of a file.
  const options = { ...given, ...withHostUnit(given) };
  readAssumptions(options.assume ?? []);
  if (options.files.length === 0) throw new InputError("Missing FILE: name the files to check");
  using stack = new DisposableStack();
  const sources = Array.from(new Set(options.files), (name) => stack.use(new Source(name)));
  const files = Array.from(checkAll(sources, options, warn), (file) => (onChecked?.(file), file));
  return { faultCount: files.reduce((sum, { faultCount }) => sum + faultCount, 0), files };
}

/** Platforms come first and hostfiles next, since the others are checked against them. */
function* checkAll(
  sources: readonly Source[],
  options: CheckOptions,
  warn: Warn,
): Generator<CheckedFile> {
  const ofKind = (wanted: FileKind) => sources.filter(({ kind }) => kind === wanted);
  const platforms = ofKind("platform"), hostfiles = ofKind("hostfile");
  let platform: Platform | undefined, listedHosts: Int32Array | undefined;
  const read = (checking: Checking, kind: FileKind) => {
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
    else if (kind === "events") checkEvents(checking);
    else if (kind === "log") checkLog(checking);
    else if (kind === "site") checkSite(checking);
    else if (kind === "Slurm configuration") checkSlurmConfiguration(checking);
    else checkTrace(checking, kind === "trace");
  };
  const named = (text: string) =>
    sources.reduce((mended, { path, name }) => mended.split(path).join(name), text);
  const renamed = (place?: Place) => place && { ...place, file: named(place.file) };
  for (const { name, path, kind, faults } of new Set([...platforms, ...hostfiles, ...sources])) {
    const description: [string, string][] = [];
    const checking: Checking = {
      path,
      faults,
      options,
      platform,
      listedHosts,
      describe: (label, text) => void description.push([label, named(text)]),
      warn: (message, place) => warn(message, renamed(place)),
    };
    if (kind) faults.gather(() => read(checking, kind));
    if (kind && platform && faults.count === 0) {
      const files = { path, platform: platform.file, hostfile: listedHosts && hostfiles[0]!.path };
      faults.gather(() => checkRun(kind, files, options));
    }
    yield {
      file: name,
      // What is not text is handed to the reader of logs, and may well not be one.
      kind: kind === "log" && description.length === 0 ? undefined : kind,
      description,
      faults: faults.listed()
        .map(({ message, place }) => ({ message: named(message), ...renamed(place) })),
      faultCount: faults.count,
      isCutShort: faults.hasStopped,
    };
  }
}

/** A file that is to be checked. */
class Source {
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

  [Symbol.dispose](): void {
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
