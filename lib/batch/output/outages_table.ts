/** `PREFIX_outages.csv` */

import { IdSet } from "../../base/mod.ts";
import type { Kernel } from "../../kernel/mod.ts";
import type { Table } from "./table.ts";

export const OUTAGES_HEADER = "start_time,end_time,hosts,cause";

interface Outage {
  readonly startDate: number;
  readonly cause: string;
}

/** A row for the hosts that went out together and came back together, written when they do. */
export class OutagesTable {
  readonly #outagesByHost = new Map<number, Outage>();

  constructor(private readonly kernel: Kernel, private readonly table: Table) {}

  begin(hosts: IdSet, cause: string): void {
    const outage = { startDate: this.kernel.now, cause };
    this.end(hosts);
    for (const id of hosts) this.#outagesByHost.set(id, outage);
  }

  end(hosts: IdSet): void {
    this.#write(hosts, this.kernel.now);
  }

  /** Writes a period that is known beforehand. */
  writePlanned(hosts: IdSet, startDate: number, endDate: number, cause: string): void {
    this.#writeRow(hosts, { startDate, cause }, endDate < Infinity ? endDate : undefined);
  }

  /** Writes the outages that last beyond the run, which have no end. */
  writeRest(): void {
    this.#write([...this.#outagesByHost.keys()], undefined);
  }

  #write(hosts: Iterable<number>, endDate: number | undefined): void {
    for (const [outage, ids] of Map.groupBy(hosts, (id) => this.#outagesByHost.get(id))) {
      if (outage === undefined) continue;
      for (const id of ids) this.#outagesByHost.delete(id);
      this.#writeRow(IdSet.from(ids), outage, endDate);
    }
  }

  #writeRow(hosts: IdSet, { startDate, cause }: Outage, endDate: number | undefined): void {
    const { table } = this;
    table.real(startDate);
    if (endDate === undefined) table.word("");
    else table.real(endDate);
    table.ids(hosts);
    table.text(cause);
    table.endRow();
  }
}
