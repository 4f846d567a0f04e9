/** Makes the rows of an SWF log into jobs for a site that is not the log's own. */

import type { CountedRows } from "../../logs/account.ts";
import type { Ledger } from "../../logs/ledger.ts";
import type { Row } from "../../logs/model.ts";
import { adjust } from "../../logs/rules.ts";
import { type Demand, ONE_CORE } from "../../workload/demand.ts";
import type { Configuration } from "../conf/read.ts";
import { Demands } from "./demand.ts";

/** A job's processors are tasks in the default partition, since its own is only a number. */
export function swfRows(
  read: readonly Row[],
  configuration: Configuration,
  ledger: Ledger,
): Pick<CountedRows, "rows" | "adjustedCount"> {
  const { partitions } = configuration, demands = new Demands(configuration, configuration);
  const partition = partitions.find(({ isDefault }) => isDefault) ?? partitions[0]!;
  const adjustedCount = read.filter((row) => adjust(row, false, ledger)).length;
  const bySize = new Map<number, Demand>();
  const rows = read.map((row) => {
    const demand = bySize.getOrInsertComputed(row.hostCount, (tasks) => ({ ...ONE_CORE, tasks }));
    const hostCount = demands.fewestNodes(demand, partition) ?? row.hostCount;
    const submission = { ...row.submission, partition: partition.name };
    return { ...row, demand, hostCount, submission };
  });
  return { rows, adjustedCount };
}
