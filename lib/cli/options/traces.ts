/** The flags that say what a trace cannot, for every command that reads one. */

import { readAssumptions } from "../../mpi/trace/assumptions.ts";
import { TRACE_TYPES, type TraceHints } from "../../mpi/trace/open.ts";
import type { Arguments, Option } from "../command.ts";
import { readFlags } from "./values.ts";

export const TRACE_OPTIONS: readonly Option[] = [
  { name: "dialect", value: "2018|current", help: "a trace's spelling (default: detected)" },
  { name: "assume", value: "KEY:VALUE", repeatable: true, help: "what a recording has lost" },
];

export function readTraceHints(args: Arguments): TraceHints {
  readAssumptions(args.values("assume")); // A bad flag is no fault of a trace.
  return readFlags(args, TRACE_TYPES);
}
