/** The jobs of a run and their site, with the changes that the options ask for. */

import { flagOf, InputError, labelledLines, type Warn } from "../../base/mod.ts";
import { BATCH_TYPES, type BatchOptions, isGiven } from "../options.ts";
import { chooseScheduler } from "../schedulers/choice.ts";
import type { Workload } from "../workload/model.ts";
import { BatchWorkloads, type JobSource } from "../workloads.ts";
import { readWithoutMachine } from "./inferred/read.ts";
import { withLoad } from "./load.ts";
import { RecordedSite } from "./recorded_site.ts";
import { readCap, withWalltimeCap } from "./walltime_cap.ts";

type Name = keyof BatchOptions;

const CHANGES: readonly Name[] = ["set", "addNodes", "maintenance", "maxWalltime", "load"];
/** A site's files say what these would. */
const NOT_FOR_SITES: readonly Name[] = [
  "platform",
  "hosts",
  "mmax",
  "mmaxWorkload",
  "addRoleToHosts",
  "hostUnit",
  "nodeSize",
  "jobSize",
  "allowOverrun",
  "fromEligible",
];

export function readJobs(options: BatchOptions, warn: Warn, isTranscribed: boolean): JobSource {
  const { site: folder, scheduler, load = 1, maxWalltime } = options;
  const given = (names: readonly Name[]) => names.filter((name) => isGiven(options[name]));
  const flag = (name: Name) => `--${flagOf(name, BATCH_TYPES[name])}`;
  for (const name of folder === undefined ? [] : given(NOT_FOR_SITES)) {
    throw new InputError(`Cannot use ${flag(name)} with --site, whose files decide that: drop it`);
  }
  for (const name of scheduler === "slurm" ? [] : given(["set", "maintenance"])) {
    throw new InputError(`Only the scheduler "slurm" heeds ${flag(name)}: add --scheduler slurm`);
  }
  const capSeconds = maxWalltime === undefined ? Infinity : readCap(maxWalltime);
  const read: JobSource = folder !== undefined
    ? new RecordedSite(folder, options, warn)
    : options.platform || options.hosts
    ? new BatchWorkloads(options, warn, isTranscribed)
    : readWithoutMachine(options, warn, isTranscribed);
  if (read.site === undefined && isGiven(options.addNodes)) {
    throw new InputError("This machine has no partitions: change --hosts or the platform instead", {
      file: "--add-nodes",
    });
  }
  if (folder !== undefined && scheduler !== "slurm" && chooseScheduler(options) === "built-in") {
    warn(
      `"${scheduler}" gives each job whole nodes, and knows nothing of the site's priorities, ` +
        "limits, dependencies, reservations and outages",
    );
  }
  const changed = (workload: Workload) => {
    const scaled = load === 1 ? workload : withLoad(workload, load);
    return capSeconds === Infinity ? scaled : withWalltimeCap(scaled, capSeconds);
  };
  const changes = given(CHANGES)
    .flatMap((name) => [options[name]].flat().map((value) => `${flag(name)} ${value}`));
  return {
    ...read,
    workloads: read.workloads.map(changed),
    unchanged: read.workloads,
    account(hostCount, isQuiet) {
      const text = read.account(hostCount, isQuiet);
      if (text === "" || changes.length === 0) return text;
      const line = ["changed", `${changes.join(" ")}: the real waits are from before`];
      return `${text.trimEnd()}\n${labelledLines([line], 18)}\n`;
    },
  };
}
