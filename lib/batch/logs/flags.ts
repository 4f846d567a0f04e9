/** The flags that say how a site's log is read. */

import { LOG_TYPES, type LogOptions, withHostUnit } from "./model.ts";
import { type Arguments, type Option, readFlags } from "../../base/flags/mod.ts";

export const LOG_OPTIONS: readonly Option[] = [
  { name: "columns", value: "A,B,...", help: "the columns of a sacct file with no header" },
  { name: "cluster", value: "NAME", help: "the cluster to use, of those in a sacct file" },
  { name: "host-unit", value: "UNIT", help: "a log's host is a processor (default) or a node" },
  { name: "node-size", value: "N", help: "a host is a node of N processors" },
  { name: "job-size", value: "WHICH", help: "asked (default for SWF) or given (for sacct)" },
  { name: "allow-overrun", help: "let a log's jobs run past their limit, as they did" },
  { name: "from-eligible", help: "submit sacct's jobs at their Eligible date" },
];

export function readLogOptions(args: Arguments): LogOptions {
  const columns = args.value("columns")?.replace(/[,|]$/, "").split(/[,|]/);
  return withHostUnit({ ...readFlags(args, LOG_TYPES), columns });
}
