import type { Submission } from "../workload/demand.ts";
import type { Columns } from "./sacct_columns.ts";

/** Reads who submitted each job of a `sacct` export, and where to. Equal ones are one object. */
export function submissionReader(
  columns: Columns,
): (cells: readonly string[]) => Submission | undefined {
  const read = ["User", "Account", "Partition", "QOS"].map((name) => columns.other(name));
  if (!read.some(Boolean)) return () => undefined;
  const known = new Map<string, Submission>();
  return (cells) => {
    const names = read.map((column) => column?.of(cells) || undefined);
    const [user, account, partition, qos] = names;
    return known.getOrInsertComputed(names.join("\n"), () => ({ user, account, partition, qos }));
  };
}
