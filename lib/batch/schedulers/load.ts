/** From the value of `--scheduler` to something that decides. */

import { InputError, suggestion } from "../../base/mod.ts";
import { MODULE_NAME } from "../../base/io/mod.ts";
import type { Decider } from "../messages.ts";
import type { Scenario } from "../setup.ts";
import { SchedulerAdapter } from "./adapter.ts";
import type { Cluster, Scheduler, SchedulerFactory } from "./api.ts";
import { type OnStrayError, PlugIn } from "./plug_in.ts";
import { conservative } from "./policies/conservative.ts";
import { easy } from "./policies/easy.ts";
import { easyClassic } from "./policies/easy_classic.ts";
import { checkFitness } from "./policies/fitness.ts";
import { type OptionName, type PolicySettings, readPolicySettings } from "./policies/options.ts";
import { needsPools, Pools } from "./policies/pools.ts";
import { powerSaver } from "./policies/power_saver.ts";
import { fcfs, filler, preempt, sequencer } from "./policies/simple.ts";
import type { SlurmAudience } from "./slurm/reasons.ts";

type BuiltIn = [
  create: (cluster: Cluster, settings: PolicySettings) => Scheduler,
  optionNames: readonly OptionName[],
  kind?: "plans",
];

/** batsched takes these two whatever its variant, so scripts pass them to any. */
const COMMON: readonly OptionName[] = ["queue_order", "rjms_delay"];

const BUILT_INS: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ["fcfs", [fcfs, COMMON]],
  ["filler", [filler, COMMON]],
  ["sequencer", [sequencer, COMMON]],
  ["easy", [easy, COMMON, "plans"]],
  ["conservative", [conservative, COMMON, "plans"]],
  ["easy-classic", [easyClassic, COMMON, "plans"]],
  ["preempt", [preempt, []]],
  ["power-saver", [powerSaver, [...COMMON, "sleep_delay"], "plans"]],
]);

export const BUILT_IN_NAMES: readonly string[] = [...BUILT_INS.keys(), "slurm"];

const NAMES_IN_BATSCHED: ReadonlyMap<string, string> = new Map([
  ["easy_bf", "easy"],
  ["conservative_bf", "conservative"],
  ["fcfs_fast", "fcfs"],
]);

/** Throws if the built-in policy `name` could not schedule these jobs on that many hosts. */
export function checkBuiltIn(
  name: string,
  options: ReadonlyMap<string, string>,
  scenario: Scenario,
  hostCount: number,
): void {
  const builtIn = BUILT_INS.get(name);
  if (builtIn === undefined) return;
  const [, optionNames, kind] = builtIn, settings = readPolicySettings(name, optionNames, options);
  checkFitness({ name, settings, plans: kind === "plans" }, scenario, hostCount);
}

interface LoadOptions extends SlurmAudience {
  /** Whether each decision of a plug-in says where it was taken. */
  readonly keepsStacks?: boolean;
  readonly onStrayError?: OnStrayError;
}

export async function loadScheduler(
  given: string | SchedulerFactory,
  options: ReadonlyMap<string, string>,
  { keepsStacks, onStrayError, ...audience }: LoadOptions = {},
): Promise<Decider & { settle?(): Promise<void> }> {
  if (typeof given === "function" || MODULE_NAME.test(given)) {
    const adapt = (factory: SchedulerFactory) =>
      new SchedulerAdapter((cluster) => factory(cluster), options, keepsStacks);
    return await PlugIn.load(given, adapt, onStrayError);
  }
  if (given === "slurm") {
    readPolicySettings(given, [], options);
    // It is as large as all the other policies together, so only its own runs load it.
    const { Slurm } = await import("./slurm/scheduler.ts");
    return new SchedulerAdapter((cluster, begins) => new Slurm(cluster, begins, audience), options);
  }
  const builtIn = BUILT_INS.get(given);
  if (builtIn) {
    const [policy, optionNames] = builtIn,
      settings = readPolicySettings(given, optionNames, options);
    const policyOn = (cluster: Cluster) =>
      policy(cluster, { ...settings, isShuffled: cluster.seed !== 0 });
    return new SchedulerAdapter(
      (cluster, begins) =>
        needsPools(begins) ? new Pools(cluster, given, policyOn) : policyOn(cluster),
      options,
    );
  }
  const hint = suggestion(NAMES_IN_BATSCHED.get(given) ?? given, BUILT_IN_NAMES);
  throw new InputError(
    `Unknown scheduler "${given}"${hint || "."} Give a .ts or .js file, a file of recorded ` +
      `decisions, or one of ${BUILT_IN_NAMES.join(", ")}`,
    { file: "--scheduler" },
  );
}
