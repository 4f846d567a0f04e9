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

  /** Writes the outages that last beyond the run, which have no end. */
  writeRest(): void {
    this.#write([...this.#outagesByHost.keys()], undefined);
  }

  #write(hosts: Iterable<number>, endDate: number | undefined): void {
    const { table } = this;
    for (const [outage, ids] of Map.groupBy(hosts, (id) => this.#outagesByHost.get(id))) {
      if (outage === undefined) continue;
      for (const id of ids) this.#outagesByHost.delete(id);
      table.real(outage.startDate);
      if (endDate === undefined) table.word("");
      else table.real(endDate);
      table.ids(IdSet.from(ids));
      table.text(outage.cause);
      table.endRow();
    }
  }
}
