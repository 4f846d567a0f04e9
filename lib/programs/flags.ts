/** The flags of `prony run`. */

import { type Arguments, type Option, readFlags, requiredValue } from "../base/flags/mod.ts";
import { FIGURES_OPTION, readSanitizerOptions } from "../kernel/mod.ts";
import { APPROXIMATE_OPTION } from "../models/mod.ts";
import type { SimulationOptions } from "./api.ts";
import { SIMULATION_TYPES } from "./program_run.ts";

export const PROGRAM_OPTIONS: readonly Option[] = [
  { name: "platform", short: "p", value: "PLATFORM", help: "the platform, in SimGrid's XML" },
  { name: "cfg", value: "KEY:VALUE", repeatable: true, help: "a setting, named as in SimGrid" },
  { name: "seed", value: "SEED", help: "the seed of sim.random (default: 0)" },
  { name: "shuffle", value: "SEED", help: "take simultaneous events in another order" },
  { name: "explore", value: "N", help: "try N shuffles, and stop at the first that fails" },
  { name: "paje", value: "FILE", output: {}, help: "write a timeline of the MPI ranks" },
  { name: "perfetto", value: "FILE", output: {}, help: "write the same for the Perfetto viewer" },
  { name: "record", value: "DIR", output: {}, help: "write a trace of the MPI ranks, to replay" },
  APPROXIMATE_OPTION,
  FIGURES_OPTION,
  { name: "json", help: "print every actor's times as JSON; console.log then goes to stderr" },
];

export function readProgramOptions(args: Arguments): SimulationOptions {
  return {
    platform: requiredValue(args, "platform", "PLATFORM"),
    args: args.operands.slice(1),
    ...readFlags(args, SIMULATION_TYPES),
    ...readSanitizerOptions(args),
  };
}
