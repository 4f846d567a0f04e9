/** A site's folder, read into a machine and the jobs that it ran. */

import { InputError, labelledLines, type Warn } from "../../base/mod.ts";
import { decodeInput, readInputBytes } from "../../base/io/mod.ts";
import { accountOfRows, type CountedRows, warnAboutLog } from "../logs/account.ts";
import { Calendar } from "../logs/calendar.ts";
import { Ledger } from "../logs/ledger.ts";
import type { LogOptions, Reading, Row } from "../logs/model.ts";
import { readLog } from "../logs/read.ts";
import { withDistinctIds } from "../logs/rules.ts";
import { workloadOfRows } from "../logs/workload.ts";
import type { Workload } from "../workload/model.ts";
import { parseWorkload } from "../workload/read.ts";
import { assembleSite } from "./assemble.ts";
import { AssociationTree } from "./associations.ts";
import { type Configuration, configurationOf, readConfSource } from "./conf/read.ts";
import { describeMachine, listOmissions } from "./description.ts";
import { SiteFolder } from "./folder.ts";
import { Requests } from "./jobs/requests.ts";
import { withoutPreemptedRuns } from "./jobs/reruns.ts";
import { SiteRows } from "./jobs/rows.ts";
import { swfRows } from "./jobs/swf_rows.ts";
import type { Outage, Reservation, Site } from "./model.ts";
import type { SiteOptions } from "./options.ts";
import { Overrides } from "./overrides.ts";
import { readOutages, readReservations } from "./periods.ts";
import { DAY } from "./values.ts";

/** For so long after the log's end, reservations go on recurring. */
const AFTERMATH_SECONDS = 30 * DAY;

/** Keeps a usage finite. */
const MOST_HALVINGS = 500;

interface Options extends SiteOptions, LogOptions {
  /** At most one, which takes the place of the folder's log. */
  readonly workloads?: readonly unknown[];
  readonly scheduler?: unknown;
}

export class RecordedSite {
  readonly site: Site;
  readonly workloads: readonly Workload[];
  readonly configuration: Configuration;
  readonly hostCount: number;
  readonly files: readonly string[];
  readonly hasLog = true;
  calendar: Calendar | undefined;
  /** Absent if the jobs come from JSON. */
  log: CountedRows | undefined;
  readonly #folder: SiteFolder;
  readonly #recorded: Configuration;
  readonly #associations: AssociationTree;
  #reservations: readonly Reservation[] = [];
  #outages: readonly Outage[] = [];

  constructor(path: string, private readonly options: Options, private readonly warn: Warn) {
    const folder = this.#folder = new SiteFolder(path),
      overrides = new Overrides(options.set ?? []);
    const source = readConfSource(folder.require("configuration"));
    const { clusterName } = this.#recorded = configurationOf(source);
    const configuration = this.configuration = configurationOf(source, overrides, options.addNodes);
    const associations = new AssociationTree(folder.find("associations"), clusterName);
    this.#associations = associations;
    const workloads = this.workloads = [this.#readJobs(this.#jobsFile())];
    const parts = {
      ...{ source: path, configuration, overrides, associations, workloads },
      calendar: this.calendar,
      qosFile: folder.find("qos"),
      reservations: this.#reservations,
      outages: this.#outages,
    };
    this.site = assembleSite(parts, options, warn);
    this.hostCount = configuration.nodes.length;
    this.files = [...new Set([...folder.files, ...configuration.files])];
  }

  /** Labels and their texts: all that was read. */
  describe(): string[][] {
    const { site, log, calendar } = this, users = site.associations.filter(({ user }) => user);
    const { addedCount } = this.#associations;
    const added = addedCount > 0 ? `, ${addedCount} of them in the log alone` : "";
    const reservationCount = new Set(site.reservations.map(({ name }) => name)).size;
    return [
      ...describeMachine(site),
      ["accounting", `${site.qos.length} QOS, and associations of users: ${users.length}${added}`],
      ["periods", `reservations: ${reservationCount}, outages: ${site.outages.length}`],
      ...log ? accountOfRows(log) : [],
      ...calendar ? [["first submission", calendar.marks()[0]![1]]] : [],
    ];
  }

  /** What a run prints first. It also gives the warnings. */
  account(_hostCount: number, isQuiet: boolean): string {
    const omitted = listOmissions(this.configuration);
    if (this.log) warnAboutLog(this.log, isQuiet, this.warn);
    if (isQuiet && omitted) this.warn(`Not modelled: ${omitted}`, { file: this.site.source });
    const lines = [["site", this.site.source], ...this.describe()];
    if (omitted) lines.push(["not modelled", omitted]);
    return isQuiet ? "" : `${labelledLines(lines, 18)}\n`;
  }

  #jobsFile(): string {
    const [file = this.#folder.require("jobs"), ...others] = this.options.workloads ?? [];
    if (typeof file === "string" && others.length === 0) return file;
    throw new InputError("With --site, one file may take the place of its jobs: name one -w FILE");
  }

  #readJobs(file: string): Workload {
    const ledger = new Ledger(), requests = new Requests(true);
    const bytes = readInputBytes(file, "workload");
    const reading = readLog(bytes, file, this.options, ledger, requests);
    if (reading === undefined) {
      return parseWorkload(decodeInput(bytes, file, "workload"), file, "w0", this.warn);
    }
    const sorted = withDistinctIds(reading.rows, ledger).sort(inSubmissionOrder);
    const wasPreempted = ({ line }: { line: number }) =>
      /^pr/i.test(requests.byLine.get(line)?.state ?? "");
    const read = withoutPreemptedRuns(sorted, wasPreempted, ledger);
    const origin = reading.hasCalendarDates ? read[0]!.submitDate : 0;
    const lastDate = read.reduce(
      (last, row) => Math.max(last, row.submitDate + Math.max(0, row.waitSeconds) + row.runSeconds),
      origin,
    );
    const { since = origin, until = lastDate } = reading.hasCalendarDates
      ? this.#folder.manifest
      : {};
    const calendar = this.#calendarOf(reading, origin, until - origin);
    if (reading.hasCalendarDates) this.#readPeriods(this.calendar = calendar, until - origin);
    this.#readUsage(since - origin);
    const { rows, adjustedCount } = reading.format === "SWF"
      ? swfRows(read, this.configuration, ledger)
      : new SiteRows(read, requests.byLine, {
        recorded: this.#recorded,
        changed: this.configuration,
        associations: this.#associations,
        reservations: this.#reservations,
        calendar,
        since: since - origin,
        until: until - origin,
        withdrawsJobs: this.options.scheduler === "slurm",
      }, ledger);
    this.log = { file, ledger, rows, adjustedCount };
    if (rows.length === 0) {
      const { reason, example } = ledger.entries("skipped")[0]!;
      throw new InputError(`No job is left to simulate: ${reason}`, { file, line: example.line });
    }
    return workloadOfRows(rows, origin, {
      name: "w0",
      file,
      hostCount: this.configuration.nodes.length,
    });
  }

  #calendarOf({ clockChanges }: Reading, origin: number, spanSeconds: number): Calendar {
    const { timeZone } = this.#folder.manifest;
    if (timeZone === undefined) return new Calendar(origin, clockChanges);
    const calendar = Calendar.inZone(timeZone, origin, spanSeconds);
    if (calendar !== undefined) return calendar;
    throw new InputError(`No time zone is named "${timeZone}": write one like Europe/Paris`, {
      file: this.#folder.require("manifest"),
    });
  }

  #readPeriods(calendar: Calendar, lastDate: number): void {
    const { nodeTable } = this.configuration;
    const reservations = this.#folder.find("reservations"), events = this.#folder.find("events");
    if (reservations !== undefined) {
      const end = lastDate + AFTERMATH_SECONDS;
      this.#reservations = readReservations(reservations, nodeTable, calendar, end);
    }
    // The state in `slurm.conf` is only a node's first, so the events know better.
    this.#outages = events === undefined
      ? nodeTable.down.map((node) => ({ node, start: 0, end: lastDate }))
      : readOutages(events, nodeTable, calendar, lastDate);
  }

  /** The usage is that of `date`, so it starts as much higher as it will have decayed by then. */
  #readUsage(date: number): void {
    const file = this.#folder.find("usage");
    const { halfLifeSeconds = Infinity } = this.configuration.parameters.priority ?? {};
    const halvings = Math.min(MOST_HALVINGS, date / halfLifeSeconds);
    if (file !== undefined) this.#associations.readUsage(file, 2 ** halvings);
  }
}

/** Within a second, Slurm's ids tell the order. `sacct` lists an array where its last task falls. */
function inSubmissionOrder(one: Row, other: Row): number {
  const numberOf = ({ id }: Row, part: number) => parseInt(`${id}`.split("_")[part] ?? "0");
  return one.submitDate - other.submitDate || numberOf(one, 0) - numberOf(other, 0) ||
    numberOf(one, 1) - numberOf(other, 1) || 0;
}
