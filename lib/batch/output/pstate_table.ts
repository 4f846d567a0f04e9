/** `pstate_changes.csv` */

import { IdSet } from "../../base/mod.ts";
import type { PstateSwitch } from "../observer.ts";
import type { World } from "../setup.ts";
import type { Table } from "./table.ts";

export const PSTATES_HEADER = "time,machine_id,new_pstate";

const TOWARDS_COMPUTING = -1, TOWARDS_SLEEP = -2;

export class PstateTable {
  constructor(private readonly world: World, private readonly table: Table) {
    const { resources } = world;
    const ids = IdSet.range(0, resources.computeCount + resources.storageCount);
    const idsByPstate = Map.groupBy(ids, (id) => resources.kindOf(id).initialPstate);
    for (const [pstate, group] of [...idsByPstate].sort(([one], [other]) => one - other)) {
      this.#write(IdSet.from(group), pstate);
    }
  }

  switchRequested({ hosts, isTowardsSleep }: PstateSwitch): void {
    this.#write(hosts, isTowardsSleep ? TOWARDS_SLEEP : TOWARDS_COMPUTING);
  }

  switchDone({ hosts, pstate }: PstateSwitch): void {
    this.#write(hosts, pstate);
  }

  #write(hosts: IdSet, pstate: number): void {
    const { table } = this;
    table.real(this.world.kernel.now);
    table.ids(hosts);
    table.integer(pstate);
    table.endRow();
  }
}
