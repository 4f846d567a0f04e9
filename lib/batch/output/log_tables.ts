/** The result files that only the run of a log or of a site has. */

import { IdSet } from "../../base/mod.ts";
import type { BatchInputs } from "../inputs.ts";
import type { BatchOptions } from "../options.ts";
import type { OutputName } from "./files.ts";
import { LogFigures } from "./log_figures.ts";
import type { OutagesTable } from "./outages_table.ts";
import type { Table } from "./table.ts";

const WAIT_COLUMNS = ["mean", "median", "p95"] as const;
const GROUPS_HEADER = [
  "kind,name,nb_jobs",
  ...WAIT_COLUMNS.map((name) => `${name}_waiting_time`),
  "mean_bounded_slowdown,cpu_hours",
  ...WAIT_COLUMNS.map((name) => `log_${name}_waiting_time`),
].join();

type Open = (name: OutputName, header: string) => Table;

export class LogTables {
  readonly figures: LogFigures;
  readonly names: readonly OutputName[];
  #groups: Table | undefined;

  /** Nothing for a run that has neither a log nor a site. */
  static of(inputs: BatchInputs, options: BatchOptions): LogTables | undefined {
    return inputs.hasLog || inputs.scenario.site ? new LogTables(inputs, options) : undefined;
  }

  private constructor(
    private readonly inputs: BatchInputs,
    private readonly options: BatchOptions,
  ) {
    const { world, scenario: { site, workloads }, calendar } = inputs;
    const hasWaits = workloads.some(({ jobs }) => jobs.some((job) => job.logWaitSeconds! >= 0));
    this.figures = new LogFigures(world.resources, site);
    this.names = [
      "groups.csv",
      ...hasWaits ? ["log_waits.csv"] as const : [],
      ...calendar ? ["calendar.csv"] as const : [],
    ];
  }

  get hasOutages(): boolean {
    return this.#outages().length > 0;
  }

  /** Writes all that is known before the run. */
  open(open: Open, outages: OutagesTable | undefined): void {
    this.#groups = open("groups.csv", GROUPS_HEADER);
    if (this.names.includes("log_waits.csv")) this.#writeLogWaits(open);
    if (this.inputs.calendar) {
      const table = open("calendar.csv", "time,date");
      for (const [date, shown] of this.inputs.calendar.marks()) {
        table.real(date);
        table.word(shown);
        table.endRow();
      }
      table.flush();
    }
    for (const { nodes, start, end, cause } of this.#outages()) {
      outages!.writePlanned(IdSet.from(nodes), Math.max(0, start), end, cause);
    }
  }

  writeGroups(): void {
    const table = this.#groups;
    if (table === undefined) return;
    const aliases = this.options.site === undefined ? this.#accountAliases() : undefined;
    for (const group of this.figures.groups()) {
      table.word(group.kind);
      table.text(group.kind === "account" && aliases?.get(group.name) || group.name);
      table.integer(group.jobs);
      for (const name of WAIT_COLUMNS) table.real(group.waitSeconds[name]);
      table.real(group.meanBoundedSlowdown);
      table.real(group.cpuSeconds / 3600);
      for (const name of WAIT_COLUMNS) {
        if (group.logWaitSeconds === null) table.word("");
        else table.real(group.logWaitSeconds[name]);
      }
      table.endRow();
    }
  }

  /** A raw log holds people's names. Their numbers follow the log, so that all its runs agree. */
  #accountAliases(): Map<string, string> {
    const accounts = new Set<string | undefined>();
    for (const { jobs } of this.inputs.unchanged) {
      for (const job of jobs) accounts.add(job.submission?.account);
    }
    const names = [...accounts].filter((it): it is string => it !== undefined && !/^\d+$/.test(it));
    return new Map(names.map((name, at) => [name, `account${at + 1}`]));
  }

  #writeLogWaits(open: Open): void {
    const { workloads } = this.inputs.scenario, namesWorkloads = workloads.length > 1;
    const header = `job_id,log_waiting_time${namesWorkloads ? ",workload_name" : ""}`;
    const table = open("log_waits.csv", header);
    for (const { jobs, name } of workloads) {
      for (const { shortId, logWaitSeconds = -1 } of jobs) {
        if (logWaitSeconds < 0) continue;
        table.text(shortId);
        table.real(logWaitSeconds);
        if (namesWorkloads) table.text(name);
        table.endRow();
      }
    }
    table.flush();
  }

  /** The site's maintenance, and its outages, with the nodes of one period together. */
  #outages(): { nodes: readonly number[]; start: number; end: number; cause: string }[] {
    // No other scheduler knows of them, so they never take place in its run.
    if (this.options.scheduler !== "slurm") return [];
    const { reservations = [], outages = [] } = this.inputs.scenario.site ?? {};
    const together = Map.groupBy(outages, ({ start, end }) => `${start} ${end}`);
    return [
      ...reservations.filter(({ flags }) => flags.has("MAINT"))
        .map((it) => ({ ...it, cause: "maintenance" })),
      ...together.values()
        .map((all) => ({ ...all[0]!, nodes: all.map(({ node }) => node), cause: "drained" })),
    ];
  }
}
