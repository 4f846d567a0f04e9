/** The flags of `prony replay`. */

import {
  type Arguments,
  onlyOperand,
  type Option,
  readFlags,
  requiredValue,
} from "../base/flags/mod.ts";
import { InputError } from "../base/mod.ts";
import { FIGURES_OPTION, readSanitizerOptions } from "../kernel/mod.ts";
import { APPROXIMATE_OPTION } from "../models/mod.ts";
import { REPLAY_TYPES, type ReplayOptions } from "./replay.ts";
import { TRACE_OPTIONS } from "./trace/flags.ts";

export const REPLAY_OPTIONS: readonly Option[] = [
  { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
  { name: "hostfile", value: "FILE", help: "one host per line (default: all, sorted by name)" },
  { name: "ranks", short: "n", value: "N", help: "how many ranks (default: the trace's own)" },
  { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
  { name: "cpu-scale", value: "X", help: "predict for cores that are X times as fast" },
  ...TRACE_OPTIONS,
  {
    name: "paje",
    value: "FILE",
    output: {},
    help: "write a timeline of every action and message",
  },
  { name: "perfetto", value: "FILE", output: {}, help: "write the same for the Perfetto viewer" },
  { name: "explain", help: "also show the critical path and the busiest links" },
  APPROXIMATE_OPTION,
  FIGURES_OPTION,
  { name: "json", help: "print every rank's times as JSON, in place of the summary" },
];

export function readReplayOptions(args: Arguments): ReplayOptions {
  return {
    platform: requiredValue(args, "platform", "PLATFORM"),
    trace: onlyOperand(args, "TRACE"),
    ...readFlags(args, REPLAY_TYPES),
    ...args.has("cpu-scale") && { cpuScale: readScale(args.value("cpu-scale")!) },
    ...readSanitizerOptions(args),
  };
}

function readScale(text: string): number {
  if (REPLAY_TYPES.cpuScale.accepts(Number(text))) return Number(text);
  throw new InputError(`--cpu-scale takes a number above 0, such as 1.5, not "${text}"`);
}
