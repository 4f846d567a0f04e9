/** Reads the files of `-w`, each of which is a Batsim workload or a site's log. */

import { InputError, stopAtFault, type Warn } from "../base/errors.ts";
import { decodeInput, readInputBytes } from "../base/io/input.ts";
import { describeLog, warnAboutLog } from "../batch/logs/account.ts";
import type { LogOptions, MachineSize } from "../batch/logs/model.ts";
import { readSiteLog } from "../batch/logs/read.ts";
import { RealWaits } from "../batch/logs/real_waits.ts";
import { SiteLog } from "../batch/logs/site_log.ts";
import type { Workload } from "../batch/workload/model.ts";
import { parseWorkload } from "../batch/workload/read.ts";
import type { Arguments } from "./command.ts";
import { LOG_OPTIONS, readLogOptions } from "./options/logs.ts";
import { wholeNumber } from "./options/values.ts";

export class BatchWorkloads {
  readonly workloads: readonly Workload[];
  /** Absent unless a log has some. */
  readonly realWaits: RealWaits | undefined;
  /** What `--hosts` says, or else the largest machine of the logs. */
  readonly hostCount: number | undefined;
  readonly #logs: readonly SiteLog[];
  readonly #source: string | undefined;

  constructor(private readonly args: Arguments, private readonly warn: Warn) {
    const options = readLogOptions(args), givenCount = wholeNumber(args, "hosts");
    const logs: SiteLog[] = this.#logs = [];
    const inputs = args.values("workload").map((file, at) => {
      const input = readLogOrText(file, options, logs);
      if (typeof input === "string") {
        return parseWorkload(input, file, `w${at}`, warn, stopAtFault, spellsRequests(args));
      }
      logs.push(input);
      return input;
    });
    const idleFlag = logs.length === 0 && LOG_OPTIONS.find(({ name }) => args.has(name));
    if (idleFlag) {
      throw new InputError(
        `--${idleFlag.name} is for SWF and sacct logs, and -w names none: drop it`,
      );
    }
    if (logs.some(({ hostUnit }) => hostUnit !== logs[0]!.hostUnit)) {
      throw new InputError("Some logs count processors and others nodes: add --host-unit node");
    }
    this.#source = args.has("platform") ? "the platform" : givenCount ? "--hosts" : undefined;
    if (this.#source === undefined && (logs.length === 0 || logs.length < inputs.length)) {
      throw new InputError("Missing flag: add --platform PLATFORM, or --hosts N");
    }
    this.hostCount = this.#source
      ? givenCount
      : Math.max(...logs.map((log) => log.machine.hostCount));

    const realWaits = new RealWaits(inputs.length > 1);
    this.workloads = inputs.map((input, at) => {
      if (!(input instanceof SiteLog)) return input;
      const hostCount = givenCount ?? input.knownMachine?.hostCount ?? 0;
      // Logs of successive months must follow each other.
      const workload = input.toWorkload(`w${at}`, hostCount, input.startAmong(logs));
      realWaits.add(workload, input);
      return workload;
    });
    this.realWaits = realWaits.count > 0 ? realWaits : undefined;
  }

  /** The account of the logs, for a run on `hostCount` hosts. It also gives their warnings. */
  account(hostCount: number): string {
    const { args } = this, isQuiet = args.has("quiet") || args.value("verbosity") === "quiet";
    for (const log of this.#logs) warnAboutLog(log, isQuiet, this.warn);
    const accounts = this.#logs.map((log) =>
      `${describeLog(log, this.#machine(log, hostCount))}\n`
    );
    return isQuiet ? "" : accounts.join("");
  }

  #machine(log: SiteLog, hostCount: number): MachineSize {
    if (hostCount < (this.hostCount ?? 0)) return { hostCount, source: "--mmax or the roles" };
    if (this.#source !== undefined) return { hostCount, source: this.#source };
    return hostCount === log.machine.hostCount ? log.machine : { hostCount, source: "another log" };
  }
}

/** Whether jobs will be written as JSON: for another process, a recording or a transcript. */
function spellsRequests(args: Arguments): boolean {
  const isExternal = !args.has("scheduler") && !args.has("no-sched");
  return isExternal || args.has("record-decisions") ||
    ["network-only", "debug"].includes(args.value("verbosity") ?? "");
}

/** A pipe can be read only once. The bytes are let go before JSON is parsed. */
function readLogOrText(
  file: string,
  options: LogOptions,
  earlierLogs: readonly SiteLog[],
): SiteLog | string {
  const bytes = readInputBytes(file, "workload");
  return readSiteLog(bytes, file, options, earlierLogs) ?? decodeInput(bytes, file, "workload");
}
