/** The flags that say how a site's log is read. */

import { InputError } from "../../base/errors.ts";
import { HOST_UNITS, JOB_SIZES, type LogOptions } from "../../batch/logs/model.ts";
import type { Arguments, Option } from "../command.ts";
import { choice, wholeNumber } from "./values.ts";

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
  const hostUnit = choice(args, "host-unit", HOST_UNITS);
  const processorsPerNode = wholeNumber(args, "node-size");
  if (processorsPerNode !== undefined && hostUnit === "processor") {
    throw new InputError("Cannot use both --node-size and --host-unit processor: keep one");
  }
  return {
    columns: args.value("columns")?.replace(/[,|]$/, "").split(/[,|]/),
    cluster: args.value("cluster"),
    hostUnit: processorsPerNode === undefined ? hostUnit : "node",
    processorsPerNode,
    jobSize: choice(args, "job-size", JOB_SIZES),
    allowsOverrun: args.has("allow-overrun"),
    arrivesWhenEligible: args.has("from-eligible"),
  };
}
