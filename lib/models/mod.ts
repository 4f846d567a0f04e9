/**
 * How hosts and links are shared: flows for MPI and programs, parallel tasks for batch jobs, the
 * energy that they use, and the settings that choose among these.
 *
 * @module
 */

export { Energy, Meter } from "./energy/energy.ts";
export { readWattages, wattageText } from "./energy/wattage.ts";
export { APPROXIMATE_OPTION } from "./flow/flags.ts";
export { FlowMachine } from "./flow/flow_machine.ts";
export { LoneTransfer } from "./flow/lone_transfer.ts";
export type { NetworkModel } from "./flow/network_model.ts";
export type { Machine } from "./machine.ts";
export { type ProfileAudience, ProfilePlayer, type Repairs } from "./profile_player.ts";
export { BATSIM, Configuration, SMPIRUN } from "./settings/configuration.ts";
export { COLLECTIVE_NAMES, type CollectiveName } from "./settings/keys.ts";
export { readNetworkModel, readTcpGammaAlone } from "./settings/network.ts";
export { badValue, nonNegative, oneOf, positive, tableRows, yesOrNo } from "./settings/values.ts";
export {
  DatedEnds,
  secondsLeft,
  type TaskEnds,
  type TaskEndsClass,
  type Timed,
} from "./task/task_ends.ts";
export { TaskMachine } from "./task/task_machine.ts";
export { TaskWork } from "./task/task_work.ts";
export { machineViews } from "./views.ts";
