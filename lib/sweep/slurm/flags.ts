/** The flags of `prony sweep` that concern Slurm. */

import { InputError } from "../../base/mod.ts";
import type { SlurmOptions } from "../api.ts";
import { type Arguments, choice, type Option, wholeNumber } from "../../base/flags/mod.ts";

/** They reach `sbatch` under the same names. */
const PASSED_ON: readonly Option[] = [
  { name: "partition", value: "NAME", help: "Slurm's partition" },
  { name: "account", value: "NAME", help: "the account to charge" },
  { name: "time", value: "TIME", help: "the time limit of each task, such as 30 or 2:00:00" },
  { name: "mem", value: "SIZE", help: "the memory of each task, such as 2G" },
];

const SUBMITTING: readonly Option[] = [
  ...PASSED_ON,
  {
    name: "sbatch",
    value: "OPTION",
    verbatimWords: 1,
    repeatable: true,
    help: "any other option for sbatch, as in --sbatch --qos=long",
  },
  { name: "pack", value: "N", help: "do N runs in each task, one after another" },
  { name: "detach", help: "submit, and do not wait" },
];

const MODES = [
  { name: "status", help: "tell where the runs of DIR stand, and change nothing" },
  { name: "collect", help: "gather the tasks of DIR that have ended, and submit nothing" },
  { name: "cancel", help: "cancel the tasks of DIR" },
  { name: "task", value: "ARRAY", help: "what each task calls on its node" },
] as const;

export const SLURM_OPTIONS: readonly Option[] = [
  { name: "on", value: "WHERE", help: "local (the default), or slurm for job arrays" },
  ...SUBMITTING,
  ...MODES,
];

/** A mode works on a folder alone, and needs no campaign. */
export function readSlurmMode(args: Arguments): typeof MODES[number]["name"] | undefined {
  const [mode, other] = MODES.map(({ name }) => name).filter((name) => args.has(name));
  if (mode === undefined || other === undefined) return mode;
  throw new InputError(`--${mode} and --${other} do not go together: keep one`);
}

/** Nothing for a local sweep. */
export function readSlurmOptions(args: Arguments): SlurmOptions | undefined {
  if (choice(args, "on", ["local", "slurm"]) !== "slurm") {
    const stray = SUBMITTING.find(({ name }) => args.has(name));
    if (stray === undefined) return undefined;
    throw new InputError(`--${stray.name} is for a cluster: add --on slurm, or leave it out`);
  }
  const named = PASSED_ON.flatMap(({ name }) => args.values(name).map((it) => `--${name}=${it}`));
  const sbatch = [...named, ...args.values("sbatch")];
  return { sbatch, pack: wholeNumber(args, "pack"), detach: args.has("detach") };
}
