/** Turns what a batch simulation reports into files and totals. */

import type { IdSet } from "../../base/mod.ts";
import type { BatchObserver, HostCounts, JobRecord, PstateSwitch } from "../observer.ts";
import type { Scenario, World } from "../setup.ts";
import type { JobSpec } from "../workload/model.ts";
import { CORES_HEADER, type CoreUse } from "./core_use.ts";
import { EnergyTables } from "./energy_tables.ts";
import type { OutputFiles, OutputName } from "./files.ts";
import { Gantt } from "../batsim4/results/gantt.ts";
import { hasRun } from "../batsim4/results/job_times.ts";
import { JOBS_HEADER, writeJobRow } from "../batsim4/results/jobs_table.ts";
import {
  SCHEDULE_HEADER,
  type WallClock,
  writeScheduleRow,
} from "../batsim4/results/schedule_table.ts";
import type { LogTables } from "./log_tables.ts";
import { OUTAGES_HEADER, OutagesTable } from "./outages_table.ts";
import { writeTotals } from "../batsim5/totals.ts";
import { PSTATES_HEADER, PstateTable } from "./pstate_table.ts";
import { Table } from "./table.ts";
import { type Summary, Tally } from "./tally.ts";

const STATES_HEADER = "time,nb_sleeping,nb_switching_on,nb_switching_off,nb_idle,nb_computing";

/** It writes nothing before `open`, so a simulation can be built and checked first. */
export class Results implements BatchObserver {
  private readonly tally: Tally;
  private readonly openFiles: (Table | Gantt)[] = [];
  private jobs: Table | undefined;
  private schedule: Table | undefined;
  private states: Table | undefined;
  private energy: EnergyTables | undefined;
  private pstates: PstateTable | undefined;
  /** Only for Batsim 5, whose totals are written at the end. */
  private batsim5Files: OutputFiles | undefined;
  private gantt: Gantt | undefined;
  private outages: OutagesTable | undefined;

  constructor(
    private readonly world: World,
    scenario: Scenario,
    private readonly onJobClosed?: (record: JobRecord) => void,
    private readonly logTables?: LogTables,
    private readonly cores?: CoreUse,
  ) {
    this.tally = new Tally(world, scenario, cores);
  }

  /** Replaces the files of an earlier run. Call `close` even if it throws. */
  open(files: OutputFiles): void {
    const { world } = this;
    const open = (name: OutputName, header: string) =>
      this.keep(new Table(files.pathOf(name), header));
    if (files.isBatsim5) this.batsim5Files = files;
    else this.schedule = open("schedule.csv", SCHEDULE_HEADER);
    this.jobs = open("jobs.csv", JOBS_HEADER);
    if (files.has("machine_states.csv")) this.states = open("machine_states.csv", STATES_HEADER);
    if (world.energy) this.energy = new EnergyTables(world, world.energy, open);
    if (files.has("outages.csv")) {
      this.outages = new OutagesTable(world.kernel, open("outages.csv", OUTAGES_HEADER));
    }
    if (this.cores) this.cores.table = open("cores.csv", CORES_HEADER);
    this.logTables?.open(open, this.outages);
    if (files.has("pstate_changes.csv")) {
      this.pstates = new PstateTable(world, open("pstate_changes.csv", PSTATES_HEADER));
    }
    if (files.has("schedule.trace")) {
      this.gantt = this.keep(new Gantt(files.pathOf("schedule.trace"), world));
    }
  }

  workloadBegan(): void {
    this.tally.workloadBegan();
  }

  jobSubmitted(job: JobSpec, isDynamic: boolean): void {
    if (job.earlier === undefined) this.tally.jobSubmitted(isDynamic);
  }

  jobStarted(record: JobRecord): void {
    this.energy?.writeConsumption("s");
    this.gantt?.jobStarted(record);
    this.cores?.change(record, 1);
  }

  jobEnded(record: JobRecord): void {
    this.tally.jobEnded();
    this.energy?.writeConsumption("e");
    this.gantt?.jobEnded(record);
    this.cores?.change(record, -1);
  }

  jobClosed(record: JobRecord): void {
    this.tally.jobClosed(record);
    this.onJobClosed?.(record);
    if (this.jobs) {
      writeJobRow(this.jobs, record, this.energy !== undefined, !this.batsim5Files);
    }
    if (hasRun(record)) this.energy?.writeJobShare(record);
    this.logTables?.figures.add(record);
  }

  hostsChanged(counts: HostCounts, isListed: boolean): void {
    this.tally.hostsChanged(counts);
    const table = this.states;
    if (table === undefined || !isListed) return;
    table.real(this.world.kernel.now);
    table.integer(counts.sleeping);
    table.integer(counts.switchingOn);
    table.integer(counts.switchingOff);
    table.integer(counts.idle);
    table.integer(counts.computing);
    table.endRow();
  }

  hostsLost(hosts: IdSet, cause: string, isFailure: boolean): void {
    if (isFailure) this.tally.hostsFailed(hosts.size);
    this.outages?.begin(hosts, cause);
  }

  hostsRegained(hosts: IdSet): void {
    this.outages?.end(hosts);
  }

  switchRequested(request: PstateSwitch): void {
    this.tally.switchRequested(request);
    this.energy?.writeConsumption("p");
    this.pstates?.switchRequested(request);
  }

  switchDone(request: PstateSwitch): void {
    this.energy?.writeConsumption("p");
    this.pstates?.switchDone(request);
  }

  /** Call it between two events. */
  flush(): void {
    for (const file of this.openFiles) file.flush();
  }

  /** Completes every file that can be, and then throws the first failure if there was one. */
  close(isPartial: boolean, clock: WallClock): Summary {
    const summary = this.tally.summarise(isPartial), failures: unknown[] = [];
    const steps = [
      () => this.schedule && writeScheduleRow(this.schedule, summary, clock),
      () => !isPartial && this.batsim5Files && writeTotals(this.batsim5Files, summary, clock),
      () => summary.energy && this.energy?.writeTotals(summary.energy),
      () => this.gantt?.writeEnd(isPartial),
      () => this.outages?.writeRest(),
      () => this.logTables?.writeGroups(),
      ...this.openFiles.splice(0).map((file) => () => file.close()),
    ];
    for (const step of steps) {
      try {
        step();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
    return summary;
  }

  private keep<File extends Table | Gantt>(file: File): File {
    this.openFiles.push(file);
    return file;
  }
}
