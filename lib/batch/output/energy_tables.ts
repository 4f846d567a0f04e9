/** The two files that only a run with energy has. */

import type { Energy } from "../../models/mod.ts";
import type { JobRecord } from "../observer.ts";
import type { World } from "../setup.ts";
import type { OutputName } from "./files.ts";
import type { Table } from "./table.ts";
import type { EnergySummary } from "./tally.ts";

/** Over less time than the dates can show, a mean power is rounding noise. */
const SHORTEST_INTERVAL_SECONDS = 5e-7;

export class EnergyTables {
  private readonly consumption: Table;
  private readonly shares: Table;
  private lastDate = 0;
  private lastJoules = 0;

  constructor(
    private readonly world: World,
    private readonly energy: Energy,
    open: (name: OutputName, header: string) => Table,
  ) {
    this.consumption = open("consumed_energy.csv", "time,energy,event_type,wattmin,epower");
    this.shares = open("energy_shares.csv", "kind,workload_name,job_id,energy");
  }

  /** At a job's start, a job's end, or either end of a change of power state. */
  writeConsumption(eventType: "s" | "e" | "p"): void {
    const table = this.consumption, { now } = this.world.kernel;
    const joules = this.energy.total.joulesAt(now), elapsed = now - this.lastDate;
    table.real(now);
    table.real(joules);
    table.word(eventType);
    table.real(Math.max(0, this.energy.epsilonWatts));
    if (elapsed < SHORTEST_INTERVAL_SECONDS) table.word("NA");
    else table.real(Math.max(0, joules - this.lastJoules) / elapsed);
    table.endRow();
    this.lastDate = now;
    this.lastJoules = joules;
  }

  writeJobShare({ job, ownJoules }: JobRecord): void {
    this.writeShare("job", job.workload.name, job.shortId, ownJoules);
  }

  writeTotals({ unfinishedJobsJoules, idleJoules, totalJoules }: EnergySummary): void {
    if (unfinishedJobsJoules > 0) this.writeShare("unfinished", "", "", unfinishedJobsJoules);
    this.writeShare("idle", "", "", idleJoules);
    this.writeShare("total", "", "", totalJoules);
  }

  private writeShare(kind: string, workloadName: string, jobId: string, joules: number): void {
    const table = this.shares;
    table.word(kind);
    table.text(workloadName);
    table.text(jobId);
    table.real(Math.max(0, joules));
    table.endRow();
  }
}
