/** The flags that say what a trace cannot, for every command that reads one. */

import type { Option } from "../../base/flags/mod.ts";

export const TRACE_OPTIONS: readonly Option[] = [
  { name: "dialect", value: "2018|current", help: "a trace's spelling (default: detected)" },
  { name: "assume", value: "KEY:VALUE", repeatable: true, help: "what a recording has lost" },
];
