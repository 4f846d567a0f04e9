/** Reads the workloads of a run: Batsim's, as files or objects, and the logs of sites. */

import { resolve } from "@std/path";
import { flagOf, InputError, stopAtFault, type Warn } from "../base/mod.ts";
import { decodeInput, readInputBytes } from "../base/io/mod.ts";
import { describeLog, warnAboutLog } from "./logs/account.ts";
import type { Calendar } from "./logs/calendar.ts";
import { LOG_TYPES, type LogOptions, type MachineSize, withHostUnit } from "./logs/model.ts";
import { readSiteLog } from "./logs/read.ts";
import { SiteLog } from "./logs/site_log.ts";
import type { SacctListener } from "./logs/sacct_jobs.ts";
import type { Site } from "./site/model.ts";
import type { Workload } from "./workload/model.ts";
import { parseWorkload } from "./workload/read.ts";
import { type BatchOptions, isGiven, type WorkloadFields } from "./options.ts";
import { buildWorkload } from "./workload/build.ts";

/** The jobs of a run, and what they say of its machine. */
export interface JobSource {
  readonly workloads: readonly Workload[];
  /** Those of the files, if an option has changed them. */
  readonly unchanged?: readonly Workload[];
  readonly hostCount: number | undefined;
  /** Whether the jobs come from a log or a site, whose figures are also given by group. */
  readonly hasLog: boolean;
  readonly calendar: Calendar | undefined;
  readonly site?: Site | undefined;
  /** Those that it read, besides what the options name. */
  readonly files?: readonly string[];
  /** What to print about it, for a run on `hostCount` hosts. It also gives the warnings. */
  account(hostCount: number, isQuiet: boolean): string;
}

export class BatchWorkloads implements JobSource {
  readonly workloads: readonly Workload[];
  readonly calendar: Calendar | undefined;
  readonly hasLog: boolean;
  /** What `--hosts` says, or else the largest machine of the logs. */
  readonly hostCount: number | undefined;
  readonly logs: readonly SiteLog[];
  readonly #source: string | undefined;

  constructor(
    options: BatchOptions,
    private readonly warn: Warn,
    isTranscribed: boolean,
    listenerOf?: (index: number) => SacctListener,
  ) {
    const givenCount = options.hosts, logs: SiteLog[] = this.logs = [];
    const isExternal = options.scheduler === undefined && !options.noSched;
    // Jobs are written as JSON for another process, a file of decisions or a transcript.
    const keepsNumbers = isExternal || isGiven(options.recordDecisions) || isTranscribed ||
      options.batsim === 5;
    const inputs = (options.workloads ?? []).map((given, at) => {
      if (typeof given !== "string") return workloadOfObject(given, at, warn);
      const input = readLogOrText(given, options, logs, listenerOf?.(at));
      if (typeof input === "string") {
        return parseWorkload(input, given, `w${at}`, warn, stopAtFault, keepsNumbers);
      }
      logs.push(input);
      return input;
    });
    for (const [name, type] of logs.length === 0 ? Object.entries(LOG_TYPES) : []) {
      if (!isGiven(options[name as keyof LogOptions])) continue;
      throw new InputError(
        `--${flagOf(name, type)} is for SWF and sacct logs, and -w names none: drop it`,
      );
    }
    if (logs.some(({ hostUnit }) => hostUnit !== logs[0]!.hostUnit)) {
      throw new InputError("Some logs count processors and others nodes: add --host-unit node");
    }
    this.#source = options.platform ? "the platform" : givenCount ? "--hosts" : undefined;
    if (this.#source === undefined && (logs.length === 0 || logs.length < inputs.length)) {
      throw new InputError("Missing machine: add --platform PLATFORM, or --hosts N");
    }
    this.hostCount = this.#source
      ? givenCount
      : Math.max(...logs.map((log) => log.machine.hostCount));

    this.workloads = inputs.map((input, at) => {
      if (!(input instanceof SiteLog)) return input;
      const hostCount = givenCount ?? input.knownMachine?.hostCount ?? 0;
      // Logs of successive months must follow each other.
      return input.toWorkload(`w${at}`, hostCount, input.startAmong(logs));
    });
    this.calendar = SiteLog.calendarOf(logs);
    this.hasLog = logs.length > 0;
  }

  /** The account of the logs, for a run on `hostCount` hosts. It also gives their warnings. */
  account(hostCount: number, isQuiet: boolean): string {
    for (const log of this.logs) warnAboutLog(log, isQuiet, this.warn);
    if (isQuiet) return "";
    return this.logs.map((log) => `${describeLog(log, this.#machine(log, hostCount))}\n`).join("");
  }

  #machine(log: SiteLog, hostCount: number): MachineSize {
    if (hostCount < (this.hostCount ?? 0)) return { hostCount, source: "--mmax or the roles" };
    if (this.#source !== undefined) return { hostCount, source: this.#source };
    return hostCount === log.machine.hostCount ? log.machine : { hostCount, source: "another log" };
  }
}

/** The paths of its traces start from the working directory. */
function workloadOfObject(fields: WorkloadFields, index: number, warn: Warn): Workload {
  const file = `workloads[${index}]`;
  return buildWorkload(fields, {
    name: `w${index}`,
    file: resolve(file),
    placeOfJob: () => ({ file }),
    report: (causeAndFix) => stopAtFault(new InputError(causeAndFix, { file })),
    warn: (message) => warn(message, { file }),
  });
}

/** A pipe can be read only once. The bytes are let go before JSON is parsed. */
function readLogOrText(
  file: string,
  given: LogOptions,
  earlierLogs: readonly SiteLog[],
  listener: SacctListener | undefined,
): SiteLog | string {
  const bytes = readInputBytes(file, "workload"), options = withHostUnit(given);
  return readSiteLog(bytes, file, options, earlierLogs, listener) ??
    decodeInput(bytes, file, "workload");
}
