/** A site's QOS: those of `qos.txt`, and a plain one for any other name. */

import { InputError } from "../../base/mod.ts";
import { PREEMPT_MODE } from "./conf/parameters.ts";
import type { Qos } from "./limits.ts";
import type { Overrides } from "./overrides.ts";
import { Settings } from "./settings.ts";
import { readCap, readRows, readSharedLimits } from "./tables.ts";
import { COUNT, type Form, itemsOf, NUMBER, TIME, TRES } from "./values.ts";

/** `sacctmgr` prints it as a time, but takes a bare number for seconds. */
const GRACE_TIME: Form<number> = {
  advice: "seconds, or HH:MM:SS",
  read: (text) => COUNT.read(text) ?? TIME.read(text),
};

/** The flags that are modelled, or that the log's jobs obey already. */
const KNOWN_FLAG =
  /^(Deleted|DenyOnLimit|NoReserve|OverPartQOS|Partition(MaxNodes|MinNodes|TimeLimit|QOS)|RequiresReservation|UsageFactorSafe)$/i;

/** `names` are those that jobs and partitions use. */
export function readQosList(
  file: string | undefined,
  names: Iterable<string>,
  overrides: Overrides,
): Qos[] {
  const rows = file === undefined ? [] : readRows(file, "QOS", ["name"]);
  const byName = new Map(
    rows.map(({ settings }) => [settings.text("Name")?.toLowerCase(), settings]),
  );
  for (const name of names) if (!byName.has(name)) byName.set(name, new Settings());
  return [...byName].flatMap(([name, settings]) => {
    if (name === undefined) return [];
    overrides.applyTo(settings, "qos", name);
    return readQos(name, settings);
  });
}

function readQos(name: string, settings: Settings): Qos {
  const isClusters = /^cluster$/i.test(settings.text("PreemptMode") ?? "");
  const per = (whose: "User" | "Account", short: string, long = short) =>
    [`${short}P${whose[0]}`, `${long}Per${whose}`] as const;
  return {
    name,
    priority: settings.read(COUNT, "Priority") ?? 0,
    usageFactor: settings.read(NUMBER, "UsageFactor") ?? 1,
    preempts: itemsOf(settings.text("Preempt")?.toLowerCase()),
    preemptMode: isClusters ? undefined : settings.read(PREEMPT_MODE, "PreemptMode"),
    preemptExemptSeconds: settings.read(TIME, "PreemptExemptTime"),
    graceSeconds: settings.read(GRACE_TIME, "GraceTime") ?? 0,
    flags: readFlags(settings),
    limits: {
      ...readSharedLimits(settings),
      maxTresPerUser: settings.read(TRES, ...per("User", "MaxTRES")),
      maxJobsPerUser: readCap(settings, ...per("User", "MaxJobs")),
      maxJobsAccruePerUser: readCap(settings, ...per("User", "MaxJobsAccrue")),
      maxSubmitJobsPerUser: readCap(settings, ...per("User", "MaxSubmit", "MaxSubmitJobs")),
      maxTresPerAccount: settings.read(TRES, ...per("Account", "MaxTRES")),
      maxJobsPerAccount: readCap(settings, ...per("Account", "MaxJobs")),
      maxJobsAccruePerAccount: readCap(settings, ...per("Account", "MaxJobsAccrue")),
      maxSubmitJobsPerAccount: readCap(settings, ...per("Account", "MaxSubmit", "MaxSubmitJobs")),
    },
  };
}

/** Others change what the limits mean, as `Relative` makes percentages of them. */
function readFlags(settings: Settings): Set<string> {
  const setting = settings.find("Flags"), flags = itemsOf(setting?.text);
  const limitsUsage = ["GrpTRESMins", "GrpWall"].some((key) => settings.text(key));
  const unknown = flags.find((flag) =>
    /^NoDecay$/i.test(flag) ? limitsUsage : !KNOWN_FLAG.test(flag)
  );
  if (unknown === undefined) return new Set(flags.map((flag) => flag.toLowerCase()));
  throw new InputError(
    `The QOS flag "${unknown}" is not modelled: drop it, and give the limits as they then apply`,
    setting!.place,
  );
}
